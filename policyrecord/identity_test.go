package policyrecord

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestIdentitiesAndBoundsAreFilledIn(t *testing.T) {
	file := mustParse(t, fixture(t, "identities.yaml"))
	p, classes := file.Policy, file.Policy.Classes
	equal(t, "identity", p.Identity, Identity{
		JWT: &JWT{
			JWKSURL: "https://id.example.com/keys/?app=1", Issuer: "https://id.example.com/", Audience: "api",
			Algorithms: []string{"RS256", "PS256", "ES256", "EdDSA"}, TenantClaim: "org_id", UserClaim: "sub",
		},
		Lookup:      &Lookup{URL: "http://127.0.0.1:9000/whoami", Cookies: []string{"app_session"}, Cache: time.Minute},
		DefaultPlan: "free", TestRate: Rate{10, time.Minute},
	})
	equal(t, "no identity", mustParse(t, minimal).Policy.Identity, Identity{TestRate: Rate{10, time.Minute}})
	equal(t, "routes", append(classes["batches"].Routes, classes["dashboard"].Routes...), []Route{
		{Match: "POST /{version}/batches", Weight: 2, Note: `Writes each record: weight=2, "twice".`},
		{Match: "POST /{version}/batches", Weight: 1, Host: "bulk.example.com"},
		{Match: "POST /{version}/batches", Weight: 1, Credential: CredentialCookie},
	})
	equal(t, "bounds", []Bounds{classes["batches"].Bounds, classes["dashboard"].Bounds, classes["search"].Bounds}, []Bounds{
		{
			Timeout: time.Minute, Duration: new(5 * time.Minute), BodyBytes: new(int64(2e6)),
			Records: &RecordsBound{"data.items", 500}, ResponseBytes: new(int64(50 << 20)),
		},
		{Timeout: time.Minute, Files: new(int64(3)), FileBytes: new(int64(512e3)), PageSize: &PageSizeBound{"page[size]", 100}, Records: &RecordsBound{Max: 20}},
		{Timeout: time.Minute, GraphQL: &GraphQLBound{DefaultGraphQLDepth, 50}},
	})
	equal(t, "fields", []FieldSource{*classes["otp"].Field, *classes["batches"].Field}, []FieldSource{{"body", "phone", "SA"}, {"header", "X-Device", "AE"}})
	equal(t, "heaviest", []int64{classes["batches"].Heaviest(), classes["dashboard"].Heaviest(), classes["otp"].Heaviest()}, []int64{10, 20, 1})
	equal(t, "inspects", []bool{classes["otp"].Inspects(), classes["graphql"].Inspects(), classes["callbacks"].Inspects()}, []bool{true, true, false})
	tenant := file.Tenants[0]
	equal(t, "tenant", []any{tenant.Service, tenant.BillingDay, tenant.Keys[0].Test}, []any{true, 15, true})
	equal(t, "YAML", mustParse(t, string(file.Settings.YAML())).Settings, file.Settings)
	equal(t, "JSON", mustParse(t, string(file.Settings.JSON())).Settings, file.Settings)
	equal(t, "warnings", file.Warnings(), nil)
}

func TestGraphQLIsASwitchOrASection(t *testing.T) {
	byDefault := &GraphQLBound{DefaultGraphQLDepth, DefaultGraphQLComplexity}
	for written, want := range map[string]*GraphQLBound{"true": byDefault, "{}": byDefault, "false": nil, "{depth: 4}": {4, DefaultGraphQLComplexity}} {
		p := mustParse(t, minimal+"classes: {default: {bounds: {graphql: "+written+"}}}").Policy
		equal(t, written, p.Classes[DefaultClass].Bounds.GraphQL, want)
	}
}

func TestExemptionsFieldsAndTestKeysDecideWhatApplies(t *testing.T) {
	p := mustParse(t, fixture(t, "identities.yaml")).Policy
	describe := func(limits []Effective) (lines []string) {
		for _, e := range limits {
			lines = append(lines, fmt.Sprintf("%s %s %d %d", e.Level, e.Scope, e.Burst, e.Concurrency))
		}
		return lines
	}
	equal(t, "exempt", p.Applying(p.Classes["callbacks"], "free", nil), nil)
	equal(t, "field", describe(p.Applying(p.Classes["otp"], "free", nil)),
		[]string{"class field 3 0", "plan tenant 1000 0", "deployment ip 40 0", "deployment deployment 5000 2000"})
	equal(t, "test keys", describe(p.ForTestKeys(p.Classes["batches"])),
		[]string{"test tenant 10 0", "class field 0 1", "class deployment 0 8", "deployment deployment 0 2000"})
	equal(t, "exempt test keys", describe(p.ForTestKeys(p.Classes["callbacks"])), []string{"test tenant 10 0"})
	observing := mustParse(t, minimal+"  mode: observe\n").Policy
	equal(t, "observed", observing.ForTestKeys(observing.Classes[DefaultClass])[0].Observed, false)
}

func TestEveryWarningIsGivenOnItsLine(t *testing.T) {
	for name, text := range examples(t, "warnings.txt") {
		file := mustParse(t, text)
		equal(t, name, placed(file.Warnings()), marked(text))
		equal(t, name+" without lines", len(file.Policy.Warnings()), len(marked(text)))
	}
	starter := mustParse(t, string(Starter("")))
	equal(t, "starter", starter.Warnings(), nil)
	many := mustParse(t, minimal+"classes:\n  a:\n    routes:\n"+repeated(2*MaxWarnings, "      - /r%d credential=jwt\n"))
	equal(t, "bounded", strings.Count(codes(many.Warnings()), "no_source_of_jwt"), MaxWarnings)
}
