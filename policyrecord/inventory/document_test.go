package inventory

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/falaj-gateway/falaj/policyrecord"
)

func read(t testing.TB, text string) *Document {
	t.Helper()
	d, problems := Read([]byte(text))
	if problems != nil {
		t.Fatalf("%v\n%s", problems, text)
	}
	return d
}

func shop(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/shop.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func (d *Document) patterns() string {
	var patterns []string
	for _, o := range d.routes {
		patterns = append(patterns, o.pattern.String())
	}
	return strings.Join(patterns, ", ")
}

func codes(problems policyrecord.Problems) string {
	var all []string
	for _, p := range problems {
		all = append(all, strings.TrimPrefix(p.Code, "openapi."))
	}
	return strings.Join(all, " ")
}

func TestBasePaths(t *testing.T) {
	for servers, want := range map[string]string{
		`[]`:                                     "GET /a",
		`[{url: "https://api.example.com"}]`:     "GET /a",
		`[{url: "http://localhost:8000/v1/"}]`:   "GET /v1/a",
		`[{url: "api.example.com/v1"}]`:          "GET /v1/a",
		`[{url: "//api.example.com/v1"}]`:        "GET /v1/a",
		`[{url: ./v1.2}, {url: v1.2}]`:           "GET /v1.2/a",
		`[{url: "{{baseUrl}}/v1"}]`:              "GET /v1/a",
		`[{url: "https://a/v1"}, {url: /beta/}]`: "GET /v1/a, GET /beta/a",
		`[{url: "{root}/x", variables: {root: {default: "https://example.com/api"}}}]`:                  "GET /api/x/a",
		`[{url: "https://example.com{base}", variables: {base: {default: /api/v3}}}]`:                   "GET /api/v3/a",
		`[{url: "{s}://h:{p}/{v}", variables: {s: {default: http}, v: {default: v1, enum: [v1, v2]}}}]`: "GET /v1/a, GET /v2/a",
		`[{url: "https://h/{account}/api", variables: {account: {default: demo}}}]`:                     "GET /{account}/api/a",
		`[{url: "https://h/{v}", variables: {v: {enum: [a, b, c, d, e, f, g, h, i]}}}]`:                 "GET /{v}/a",
	} {
		if got := read(t, "openapi: 3.0.3\npaths: {/a: {get: {}}}\nservers: "+servers).patterns(); got != want {
			t.Errorf("%s: got %s, want %s", servers, got, want)
		}
	}
	const nested = `{"openapi": "3.1.0", "servers": [{"url": "/v1"}], "paths": {
		"/a": {"servers": [{"url": "/path"}], "get": {}, "put": {"servers": [{"url": "/own"}]}}, "/b": {"$ref": "#/x/b~1c"}, "x-note": {"get": {}}},
		"x": {"b/c": {"get": {}}}}`
	if got := read(t, nested).patterns(); got != "GET /path/a, PUT /own/a, GET /v1/b" {
		t.Errorf("got %s", got)
	}
	if got := read(t, `{"swagger": 2.0, "basePath": "/api/", "paths": {"/": {"get": {}}}}`).patterns(); got != "GET /api" {
		t.Errorf("got %s", got)
	}
}

func TestPathsBecomeRoutes(t *testing.T) {
	for path, want := range map[string]string{
		"/a/{item-id}/":              "GET /a/{item-id}|",
		"/a/{user.id}/{2}":           "GET /a/{user}/{name}|",
		"/a/{id}.{format}":           "GET /a/{id}|widened",
		"/a/report-{year}/{n}:run":   "GET /a/{year}/{n}|widened",
		"/a/items:search":            "GET /a/items:search|",
		"/a/:id":                     "GET /a/{id}|",
		"/a/{proxy+}":                "GET /a/{proxy...}|",
		"/a/*":                       "GET /a/{name...}|",
		"/v1/{name=shelves/*}":       "GET /v1/shelves/{name}|",
		"/v1/{name=files/**}":        "GET /v1/files/{name...}|",
		"/a?action=list":             "GET /a|",
		"/a{?page}":                  "GET /a|",
		"/طلبات/price list":          "GET /طلبات/price%20list|",
		"/a/../b":                    "|route.dot_segment",
		strings.Repeat("/long", 300): "|path_too_long",
	} {
		d := read(t, fmt.Sprintf(`{"openapi": "3.0.0", "paths": {%q: {"get": {}}, "/": {"put": {}}}}`, path))
		if got := strings.TrimPrefix(strings.TrimPrefix(d.patterns(), "PUT /"), ", ") + "|" + codes(d.Remarks); got != want {
			t.Errorf("%.40s: got %s, want %s", path, got, want)
		}
	}
}

func TestCollidingPathsKeepOnlyWhatBothState(t *testing.T) {
	d := read(t, `
openapi: 3.0.0
paths:
  /a/{id}: {get: {security: [], parameters: [{name: limit, in: query, schema: {maximum: 10}}]}}
  /A/{key}/: {get: {parameters: [{name: limit, in: query, schema: {maximum: 50}}]}}
  /b/{id}.csv: {get: {parameters: [{name: limit, in: query, schema: {maximum: 10}}]}}
  /b/{id}.json: {get: {}}`)
	if len(d.routes) != 2 || codes(d.Remarks) != "merged widened merged" {
		t.Fatalf("got %s with %s", d.patterns(), codes(d.Remarks))
	}
	if a, b := d.routes[0], d.routes[1]; a.public || a.bounds.pageSize != 50 || b.bounds != (bounds{}) {
		t.Errorf("got %+v and %+v", a, b)
	}
}

func TestWork(t *testing.T) {
	body := func(content string) string { return "post: {requestBody: {content: {" + content + "}}}" }
	json := func(schema string) string { return body("application/json: {schema: " + schema + "}") }
	query := func(rest string) string { return "get: {parameters: [{in: query, " + rest + "}]}" }
	const file = "{type: string, format: binary, maxLength: 900}"
	for _, c := range []struct {
		item   string
		kind   kind
		bounds bounds
	}{
		{query(`name: per_page, schema: {maximum: 1e2}`), lists, bounds{pageParam: "per_page", pageSize: 100}},
		{query(`name: "page[size]", maximum: 51, exclusiveMaximum: true`), lists, bounds{pageParam: "page[size]", pageSize: 50}},
		{query(`name: $top, schema: {anyOf: [{exclusiveMaximum: 21}, {type: "null"}]}`), lists, bounds{pageParam: "$top", pageSize: 20}},
		{query(`name: limit, schema: {enum: [10, 25]}`), lists, bounds{pageParam: "limit", pageSize: 25}},
		{query(`name: limit, schema: {oneOf: [{maximum: 5}, {type: string}]}`), lists, bounds{}},
		{query(`name: limit, schema: {maximum: 2147483647}`), lists, bounds{}},
		{query(`name: size, schema: {maximum: 512}`), reads, bounds{}},
		{query(`name: size, schema: {maximum: 30}}, {in: query, name: page`), lists, bounds{pageParam: "size", pageSize: 30}},
		{query(`name: limit`) + ", parameters: [{in: query, name: limit, schema: {maximum: 9}}]", lists, bounds{}},
		{"get: {}, parameters: [{in: query, name: limit, schema: {maximum: 9}}]", lists, bounds{pageParam: "limit", pageSize: 9}},
		{"get: {responses: {200: {schema: {type: array}}}}", lists, bounds{}},
		{"get: {responses: {200: {schema: {properties: {id: {}, items: {type: array}}}}}}", reads, bounds{}},
		{json("{type: array, maxItems: 20}"), batches, bounds{records: 20}},
		{json(`{properties: {data: {properties: {rows: {type: [array, "null"], maxItems: 7}}}}}`), batches, bounds{recordsPath: "data.rows", records: 7}},
		{json("{properties: {name: {}, tags: {type: array, maxItems: 5}}}"), writes, bounds{}},
		{body("application/json: {schema: {type: array, maxItems: 5}}, text/xml: {schema: {type: array, maxItems: 5}}"), batches, bounds{}},
		{body("application/x-ndjson: {}"), batches, bounds{}},
		{body("text/plain: {schema: {type: string, maxLength: 5}}"), writes, bounds{}},
		{body("image/png: {schema: " + file + "}"), uploads, bounds{body: 900}},
		{body("image/png: {schema: " + file + "}, image/gif: {}"), uploads, bounds{}},
		{body("multipart/form-data: {schema: {properties: {a: " + file + ", b: {format: binary}}}}"), uploads, bounds{files: 2}},
		{body("multipart/form-data: {schema: {properties: {a: " + file + ", b: {items: " + file + "}}}}"), uploads, bounds{fileSize: 900}},
		{"post: {parameters: [{in: formData, name: f, type: file}]}", uploads, bounds{files: 1}},
		{"post: {parameters: [{in: body, name: b, schema: {type: array, maxItems: 3}}]}", batches, bounds{records: 3}},
	} {
		if got := read(t, "openapi: 3.1.0\npaths: {/a: {"+c.item+"}}").routes[0]; got.kind != c.kind || got.bounds != c.bounds {
			t.Errorf("%s: got %+v, want kind %d with %+v", c.item, got.work, c.kind, c.bounds)
		}
	}
}

func TestOnlyWhatNeedsNoSecurityIsPublic(t *testing.T) {
	for _, c := range []struct {
		document, operation string
		public              bool
	}{
		{"", "", false},
		{"security: []", "", true},
		{"security: []", "security: [{key: []}]", false},
		{"security: [{key: []}]", "security: []", true},
		{"", "security: [{key: []}, {}]", true},
		{"security:", "", false},
	} {
		if got := read(t, "openapi: 3.0.0\n"+c.document+"\npaths: {/a: {get: {"+c.operation+"}}}").routes[0].public; got != c.public {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	clean := shop(t)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), "---\n" + clean, wide} {
		if got, want := read(t, saved).patterns(), read(t, clean).patterns(); got != want {
			t.Errorf("%.20q: got %s, want %s", saved, got, want)
		}
	}
}

func TestAnotherFileIsReportedAndNotRead(t *testing.T) {
	d := read(t, `{"openapi": "3.0.0", "paths": {"/a": {"$ref": "testdata/shop.yaml#/paths/~1orders"},
		"/b": {"get": {"parameters": [{"$ref": "testdata/shop.yaml#/components/parameters/Limit"}]}}}}`)
	if d.patterns() != "GET /b" || d.routes[0].bounds != (bounds{}) || codes(d.Remarks) != "unread path_elsewhere" {
		t.Errorf("got %+v", d)
	}
}

func TestAWrongFileIsNamed(t *testing.T) {
	var many strings.Builder
	for i := range policyrecord.MaxListItems + 1 {
		fmt.Fprintf(&many, `"/a%d": {"get": {}},`, i)
	}
	// Every path is an alias of one whose every method has the same thousands of parameters.
	var aliased strings.Builder
	for i := range 500 {
		fmt.Fprintf(&aliased, "  /a%d: *item\n", i)
	}
	bomb := "openapi: 3.0.0\np: &p {name: " + strings.Repeat("n", 1000) + "}\nop: &op {parameters: [" + strings.Repeat("*p, ", 2000) +
		"]}\nitem: &item {get: *op, put: *op}\npaths:\n" + aliased.String()
	for text, want := range map[string]string{
		"": "empty_file",
		"a: [" + strings.Repeat("1,", maxYAMLMarks): "too_dense",
		"PK\x03\x04\x00":                     "not_text",
		"\n<!doctype html>":                  "web_page",
		"id,name\n1,a":                       "not_openapi",
		"[1]":                                "not_openapi",
		`{"swaggerVersion": "1.2"}`:          "version",
		`{"info": {}, "item": []}`:           "postman",
		"deployment: {upstream: x}":          "policy",
		"openapi: 3.1.0\nwebhooks: {}":       "no_operations",
		"openapi: 3.1.0\npaths: {$ref: a}":   "elsewhere",
		"openapi: 3.1.0\n---\nopenapi: 3":    "several_documents",
		"openapi: 3.1.0\npaths: &a {/a: *a}": "unknown_anchor",
		"openapi: 3.1.0\npaths:\n\t/a: {}":   "tab_indent",
		"{\"openapi\": \"3\",\n\n}":          "syntax",
		"a: " + strings.Repeat("[", 5000):    "too_deep",
		strings.Repeat("[", 20_000):          "syntax",
		strings.Repeat("#", MaxYAMLBytes+1):  "too_large",
		bomb:                                 "too_complex",
		`{"openapi": "3.0.0", "paths": {` + many.String() + `"/": {}}}`: "too_many",
	} {
		if _, problems := Read([]byte(text)); codes(problems) != want {
			t.Errorf("%.50q: got %v, want %s", text, problems, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(shop(f))
	f.Add(`{"swagger": "2.0", "paths": {"/{a}.b": {"post": {"parameters": [{"in": "body", "schema": {"$ref": "#/s"}}]}}}, "s": {"allOf": [{"$ref": "#/s"}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		d, problems := Read([]byte(text))
		if problems != nil {
			return
		}
		file, _, problems := d.Starter("", keyAndNumber)
		if _, invalid := policyrecord.Parse("", file); slices.Concat(problems, invalid) != nil {
			t.Errorf("%v %v\n%s", problems, invalid, file)
		}
	})
}
