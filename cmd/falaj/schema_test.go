package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/falaj-gateway/falaj/policyrecord"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// compiledSchema is read by a validator that shares nothing with the policy's parser.
func compiledSchema(t *testing.T) *jsonschema.Schema {
	printed := must(json.Marshal(policySchema(must(english()))))
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("urn:policy", must(jsonschema.UnmarshalJSON(bytes.NewReader(printed)))); err != nil {
		t.Fatal(err)
	}
	return must(compiler.Compile("urn:policy"))
}

func validate(schema *jsonschema.Schema, policy string) error {
	asJSON, err := yaml.YAMLToJSON([]byte(policy))
	if err != nil {
		return err
	}
	return schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))))
}

func TestTheSchemaAcceptsEveryPolicyThatWeShow(t *testing.T) {
	schema := compiledSchema(t)
	if err := validate(schema, string(policyrecord.Starter(""))); err != nil {
		t.Error(err)
	}
	whole := regexp.MustCompile(`(?s)(.+)`)
	// In a script, each file begins with a line "-- name --".
	archived := regexp.MustCompile(`\.ya?ml --\n((?:[^-\n].*\n|\n)+)`)
	for files, finder := range map[string]*regexp.Regexp{
		"cmd/falaj/testdata/*/*.txtar": archived, "web/demo/policy.yaml": whole,
		"policyrecord/testdata/*.yaml": whole, "cmd/deploy/debian/policy.yaml": whole,
	} {
		var policies int
		for _, path := range must(filepath.Glob("../../" + files)) {
			for _, found := range finder.FindAllStringSubmatch(string(must(os.ReadFile(path))), -1) {
				// Scripts hold wrong policies on purpose.
				_, problems := policyrecord.Parse(path, []byte(found[1]))
				if problems != nil && finder == archived {
					continue
				}
				if policies++; validate(schema, found[1]) != nil {
					t.Errorf("%s: %v", path, validate(schema, found[1]))
				}
			}
		}
		if policies == 0 {
			t.Errorf("%s has no policy", files)
		}
	}
}

func TestTheSchemaAndTheParserAgree(t *testing.T) {
	schema := compiledSchema(t)
	agree := func(policy string, valid bool) {
		t.Helper()
		_, problems := policyrecord.Parse("", []byte(policy))
		if err := validate(schema, policy); (err == nil) != valid || (problems == nil) != valid {
			t.Errorf("%s: the schema says %v, and the parser %v", policy, err, problems)
		}
	}
	for _, c := range []struct{ around, good, bad string }{
		{"%: {}", "deployment|classes", "deploymnet|class"},
		{"classes: {default: {limits: {%: {rate: 1/s}}}}", "tenant|ip", "tennant"},
		{"classes: {default: {limits: {tenant: {%: 5}}}}", "concurrency", "concurency|rate"},
		{
			"classes: {default: {limits: {tenant: {rate: '%'}}}}",
			"600/min|600 / Minute|1,000 per hour|3/10min|١٠٠/دقيقة|5 req/s|1/1h 30m|0/s", "|lots|600|600/|/min|600/month|600/fortnight|-1/s|1.5/s|1/s/s",
		},
		{"classes: {default: {limits: {tenant: {concurrency: %}}}}", "0|'1,000'|١٠٠", "-1|1.5|many|2000000000|null|[1]"},
		{"classes: {default: {mode: %}}", "observe", "shadow"},
		{"classes: {default: {bounds: {timeout: %}}}", "500ms|1.5h|1h 30m", "60|soon"},
		{"classes: {default: {bounds: {body: %}}}", "1024|1MiB|2 MB|512kb|٢ ميغابايت", "1m|big|-1"},
		{"classes: {default: {bounds: {graphql: %}}}", "true|{depth: 5}", "{deep: 5}|5"},
		{"classes: {default: {bounds: {page_size: %}}}", "{param: limit, max: 5}", "{max: 5}"},
		{"classes: {a: {routes: %}}", "/a|[/a, {match: /b, weight: 2}]", "[{match: /a, wieght: 2}]|[{weight: 2}]"},
		{"plans: {a: {quota: %}}", "5/month|5 a day|٥/شهر", "5/week|5"},
		{"tenants: {a: {keys: [{name: b, %: " + strings.Repeat("a", 64) + "}]}}", "sha256", "sha265"},
		{"deployment: {upstream: %}", "'http://127.0.0.1:9000'", "'localhost:9000'"},
	} {
		for values, valid := range map[string]bool{c.good: true, c.bad: false} {
			for value := range strings.SplitSeq(values, "|") {
				agree(strings.Replace(c.around, "%", value, 1), valid)
			}
		}
	}
}

func TestTheSchemaDescribesEverySetting(t *testing.T) {
	root := compiledSchema(t)
	for _, field := range policyrecord.Fields() {
		at := root
		for name := range strings.SplitSeq(field.Path, ".") {
			if name == "*" {
				at, _ = at.AdditionalProperties.(*jsonschema.Schema)
			} else {
				at = at.Properties[name]
			}
		}
		if at == nil || at.Description == "" {
			t.Errorf("%s is %+v", field.Path, at)
		}
	}
}
