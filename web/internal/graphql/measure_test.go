package graphql

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	asJSON     = "application/json"
	asDocument = "application/graphql"
	asForm     = "application/x-www-form-urlencoded"
)

var defaults = policyrecord.GraphQLBound{Depth: 15, Complexity: 10_000}

func within(c Cost) bool { return c.Depth <= defaults.Depth && c.Complexity <= defaults.Complexity }

func jsonBody(text, variables string) string {
	quoted, _ := json.Marshal(text)
	return fmt.Sprintf(`{"query": %s, "variables": %s}`, quoted, variables)
}

func post(contentType, body string) (Cost, error) {
	return Measure(http.MethodPost, nil, contentType, []byte(body), defaults)
}

func TestCostIsTheSameHoweverAQueryIsSent(t *testing.T) {
	for _, c := range []struct {
		text, variables string
		want            Cost
	}{
		{`{a}`, `null`, Cost{1, 1}},
		{`{a {b c} d}`, `{}`, Cost{2, 4}},
		{`{x: a {b} y: a {b}}`, `[]`, Cost{2, 4}},
		{`{a {...F ... on T {c} ... @skip(if: true) {d}}} fragment F on T {b {e}}`, `{}`, Cost{3, 5}},
		{`{a(first: 10) {b(last: 5) {c}}}`, `{}`, Cost{3, 110}},
		{`{a(first: 3, last: 9, first: 4) {b}}`, `{}`, Cost{2, 18}},
		{`{ids(per_page: 50) avatar(size: 512)}`, `{}`, Cost{1, 51}},
		{`{a(size: 20) {b}}`, `{}`, Cost{2, 40}},
		{`{a(first: 0) {b} c(first: null) {d}}`, `{}`, Cost{2, 4}},
		{`{a(take: -10) {b}}`, `{}`, Cost{2, 20}},
		{`{a(limit: -1) {b}}`, `{}`, Cost{2, Unbounded}},
		{`{a(limit: "25") b(limit: 1e2) c(limit: 1.5) d(first: "Nan", last: "x")}`, `{}`, Cost{1, 128}},
		{`{a(input: {options: [{pageSize: 7}, {pageSize: 8}]}) {b}}`, `{}`, Cost{2, 16}},
		{`{a(page: {size: 30, number: 900}) {b}}`, `{}`, Cost{2, 60}},
		{`mutation {upload(input: {size: 5000000}) {id}}`, `{}`, Cost{2, 2}},
		{`query($n: Int) {a(first: $n) {b}}`, `{"n": 40}`, Cost{2, 80}},
		{`query($n: Int = 70) {a(first: $n) {b}}`, `{"N": 1}`, Cost{2, 140}},
		{`query($n: Int = 70) {a(first: $n) {b}}`, `{"n": 5}`, Cost{2, 10}},
		{`query($n: Int) {a(first: $n) {b}}`, `{"n": 2, "\u006e": 9, "n": 3}`, Cost{2, 18}},
		{`query($in: In) {a(input: $in) {b}}`, `{"in": {"paging": {"count": "12"}}}`, Cost{2, 24}},
		{`query($in: In = {limit: 6}) {...F} fragment F on Q {a(where: {x: $in}) {b}}`, `{}`, Cost{2, 12}},
		{`query($limit: Int) {a(id: $limit)}`, `{"limit": 99999}`, Cost{1, 1}},
		{`query A {a {b {c}}} query B {d(first: 9)}`, `{}`, Cost{3, 9}},
		{`{a} fragment Unused on T {b(first: 9)}`, `{}`, Cost{1, 9}},
		{`{a(first: 4294967296) {b(first: 4294967296) {c}} d(first: 1e999)}`, `{}`, Cost{3, Unbounded}},
		{"\ufeff# تعليق\r\n{a(text: \"\"\"say \"hi\"\n\"\"\")}", `{}`, Cost{1, 1}},
	} {
		parameters := url.Values{"query": {c.text}, "variables": {c.variables}}
		if got, err := Measure(http.MethodGet, parameters, "", nil, defaults); got != c.want || err != nil {
			t.Errorf("%s by GET: %v, %v; want %v", c.text, got, err, c.want)
		}
		bodies := []string{jsonBody(c.text, c.variables), "\ufeff " + jsonBody(c.text, c.variables), parameters.Encode()}
		if c.variables == `{}` {
			bodies = append(bodies, c.text)
		}
		for _, body := range bodies {
			for _, contentType := range []string{asJSON, asDocument, asForm, "", "text/plain; charset=UTF-8"} {
				if got, err := post(contentType, body); got != c.want || err != nil {
					t.Errorf("%s as %q: %v, %v; want %v", body, contentType, got, err, c.want)
				}
			}
		}
	}
}

func TestTheWorstReadingCounts(t *testing.T) {
	const paged = `"query($n: Int = 50) {a(first: $n)}"`
	for name, c := range map[string]struct {
		url, body string
		want      int64
	}{
		"a batch":                      {"", `[{"query": "{a b}"}, {"query": ` + paged + `, "variables": {"n": 7}}]`, 9},
		"a dearer query in the URL":    {"query={a(first:9)}", `{"query": "{a}"}`, 9},
		"a dearer query in the body":   {"query={a}", `{a(first: 9)}`, 9},
		"a repeated parameter":         {"query={a}&QUERY={a(first:9)}&query={b}", "", 9},
		"a repeated key":               {"", `{"query": "{a}", "query": "{a(first: 9)}", "query": null}`, 9},
		"a key in another case":        {"", `{"query": "{a}", "Qu\u0065ry": "{a(first: 9)}"}`, 9},
		"a key that Go folds":          {"", `{"query": ` + paged + `, "variableſ": {"n": 90}}`, 90},
		"variables in the URL":         {`variables={"n":90}`, `{"query": ` + paged + `, "variables": {"n": 1}}`, 90},
		"variables that may be unread": {`variables={"n":1}`, `{"query": ` + paged + `}`, 50},
		"variables in another case":    {"", `{"query": ` + paged + `, "Variables": {"n": 1}}`, 50},
		"variables given twice":        {"", `{"query": ` + paged + `, "variables": {"n": 1}, "variables": null}`, 50},
		"variables in a string":        {"", `{"query": ` + paged + `, "variables": "{\"n\": 90}"}`, 90},
		"an operation not named":       {"", `{"query": "query A {a} query B {b c}", "operationName": "A"}`, 2},
		"a form's text inside JSON":    {"", `{"query": "{a}", "variables": {"link": "/?a=1&query=b"}}`, 1},

		"a persisted query":           {"", `{"query": "", "extensions": {"persistedQuery": {"sha256Hash": "ab"}}}`, 10_000},
		"a persisted query by GET":    {"documentId=ab", "", 10_000},
		"one with its text":           {"", `{"query": "{a}", "extensions": {"persistedQuery": {}}}`, 1},
		"one with a very large page":  {"", `{"id": "ab", "variables": {"first": 20000}}`, 20_000},
		"a batch of persisted ones":   {"", `[{"id": "ab"}, {"id": "cd"}]`, 20_000},
		"a GET for an explorer, free": {"theme=dark", "", 0},
	} {
		query, err := url.ParseQuery(c.url)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Measure(http.MethodGet, query, asJSON, []byte(c.body), defaults); got.Complexity != c.want || err != nil {
			t.Errorf("%s: %v, %v; want %d", name, got, err, c.want)
		}
	}
	if _, err := Measure(http.MethodPost, url.Values{"query": {"{a}"}}, asJSON, []byte(`[{"id": "ab"}]`), defaults); err == nil {
		t.Error("a batch was counted without the query in its URL")
	}
}

func TestWhatCannotBeCounted(t *testing.T) {
	for _, c := range []struct{ contentType, body, want string }{
		{asJSON, ``, "no query"},
		{asJSON, `{}`, "no query"},
		{asJSON, `[]`, "no query"},
		{asJSON, `[{"query": "{a}"}, {}]`, "no query"},
		{asJSON, `[[{"query": "{a}"}]]`, "one string"},
		{asJSON, `{"query": ["{a}"]}`, "one string"},
		{asJSON, `{"query": "{a}", "variables": [{}, {}]}`, "one JSON object"},
		{asJSON, `{"query": "{a}", "_json": [{"query": "{b}"}]}`, "JSON array"},
		{asJSON, `{"query": "{a}"} {"query": "{b}"}`, "followed by"},
		{asJSON, `{"query": "{a}"`, "EOF"},
		{asJSON, `{query: '{a}'}`, "single quote"},
		{asJSON, `{"query": "{a"}`, "Expected"},
		{asJSON + "; charset=utf-7", `{"query": "{a}"}`, "UTF-8"},
		{asJSON + ", " + asForm, `{"query": "{a}"}`, "content type"},
		{"multipart/form-data; boundary=b", `query={a}`, "multipart"},
		{asForm, `{"query": "{a}", "x": "&query={b}&"}`, "also reads as a form"},
		{"", `{a} #;%71uery={b}`, "also reads as a form"},
		{asForm, `query={a}&x=1;query={b}`, "semicolon"},
		{asForm, `query={a}&variables[n]=900`, "one JSON object"},
		{asDocument, `fragment F on T {a}`, "no operation"},
		{asDocument, `{...F}`, "not defined"},
		{asDocument, `{...F} fragment F on T {a} fragment F on T {b}`, "twice"},
		{asDocument, `{...F} fragment F($n: Int = 9) on T {a(first: $n)}`, "variables of its own"},
		{asDocument, `{...F} fragment F on T {a {...G}} fragment G on T {__type {...F}}`, "spreads itself"},
		{asDocument, `{a} fragment Unused on T {...Unused}`, "spreads itself"},
		{asDocument, "{a(x: [\"\"\"s\"\"\"\" \"]) b(first: 900) c(x: [#\"\n])}", "three quotes"},
		{asDocument, "{a #\u2028 b(first: 900)\n}", "line separator"},
	} {
		if got, err := post(c.contentType, c.body); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s as %q: %v, %v; want an error with %q", c.body, c.contentType, got, err, c.want)
		}
	}
}

// chain is fragments that each spread the next so many times; the last holds end.
func chain(length, spreads int, end string) string {
	var text strings.Builder
	text.WriteString("{...F0}")
	for i := range length {
		fmt.Fprintf(&text, " fragment F%d on T {%s}", i, strings.Repeat(fmt.Sprintf("a {...F%d} ", i+1), spreads))
	}
	return text.String() + fmt.Sprintf(" fragment F%d on T {%s}", length, end)
}

func excessive() map[string]string {
	return map[string]string{
		"exponential": chain(1000, 2, "a"),
		"cycle":       chain(2000, 1, "...F0"),
		"long chain":  chain(2000, 1, "a"),
		"deep fields": strings.Repeat("{a", 300_000) + strings.Repeat("}", 300_000),
		"deep value":  "{a(b: " + strings.Repeat("[", 10_000) + strings.Repeat("]", 10_000) + ")}",
		"deep JSON":   `{"query": "{a}", "variables": {"a": ` + strings.Repeat("[", 1_000_000),
		"deep extra":  `{"query": "{a}", "extensions": ` + strings.Repeat("[", 1_000_000),
		"wide":        "{" + strings.Repeat("a ", 20_000) + "}",
		"directives":  "{a " + strings.Repeat("@b ", 300_000) + "}",
		"long batch":  "[" + strings.Repeat(`{"query": "{a}"},`, maxBatch) + `{"query": "{a}"}]`,
		"many texts":  "{" + strings.Repeat(`"query": "{a}",`, 60_000) + `"query": "{a}"}`,
		"too long":    "{a}" + strings.Repeat(" ", MaxBytes),
	}
}

func TestExcessiveRequestsAreRefused(t *testing.T) {
	for name, body := range excessive() {
		if got, err := post(asJSON, body); err == nil && within(got) {
			t.Errorf("%s passes, at %v", name, got)
		}
	}
	if got, err := post(asJSON, excessive()["exponential"]); err != nil || got != (Cost{1001, Unbounded}) {
		t.Errorf("exponential fragments cost %v, %v", got, err)
	}
}

// introspection asks for everything that a tool does, with types unwrapped nine times.
var introspection = `query {__schema {
	description queryType {name kind} mutationType {name kind} subscriptionType {name kind}
	directives {name description isRepeatable locations args(includeDeprecated: true) {...Input}}
	types {
		kind name description specifiedByURL isOneOf
		fields(includeDeprecated: true) {...Old args(includeDeprecated: true) {...Input} type {...Ref}}
		inputFields(includeDeprecated: true) {...Input} enumValues(includeDeprecated: true) {...Old}
		interfaces {...Ref} possibleTypes {...Ref}
	}}}
	fragment Old on __Field {name description isDeprecated deprecationReason}
	fragment Input on __InputValue {...Old defaultValue type {...Ref}}
	fragment Ref on __Type {kind name ` + strings.Repeat("ofType {kind name ", 9) + strings.Repeat("}", 10)

func TestIntrospection(t *testing.T) {
	if got, err := post(asDocument, introspection); err != nil || got.Depth != 6 || got.Complexity > 300 {
		t.Errorf("a tool's introspection costs %v, %v", got, err)
	}
	for text, passes := range map[string]bool{
		`{__type(name: "A") {fields {type {fields {name type {name}}}}}}`:                                          true,
		`{form {fields {group {fields {group {fields {name}}}}}}}`:                                                 true,
		`{__schema {types {fields {type {fields {type {fields {name}}}}}}}}`:                                       false,
		`{__type(name: "A") {possibleTypes {interfaces {possibleTypes {name}}}}}`:                                  false,
		`{a {...F} __type(name: "A") {fields {type {...F}}}} fragment F on __Type {x: fields {type {fields {a}}}}`: false,
		"{a " + strings.Repeat("{ofType ", 15) + strings.Repeat("}", 16):                                           false,
	} {
		if got, err := post(asDocument, text); err != nil || within(got) != passes {
			t.Errorf("%s costs %v, %v", text, got, err)
		}
	}
}

func FuzzMeasure(f *testing.F) {
	f.Add("", asJSON, jsonBody(introspection, `{"a": [{"first": 1}]}`))
	f.Add(`query=query($n:Int=2){a(last:$n)}&variables={"n":3}`, asForm, `query={a(limit:{first:1e3})}`)
	f.Add("id=1", "", `[{"query": "{a}", "variables": "{}"}, {"extensions": {}}]`)
	f.Add("", asDocument, chain(3, 2, "...F1"))
	f.Fuzz(func(t *testing.T, rawQuery, contentType, body string) {
		query, _ := url.ParseQuery(rawQuery)
		got, err := Measure(http.MethodPost, query, contentType, []byte(body), defaults)
		if err == nil && (got.Depth < 1 || got.Complexity < got.Depth || got.Complexity > Unbounded) {
			t.Errorf("an impossible cost: %v", got)
		}
	})
}

func BenchmarkMeasure(b *testing.B) {
	bodies := excessive()
	bodies["ordinary"] = jsonBody(`query Orders($n: Int) {shop {name orders(first: $n) {edges {node {id total
		customer {name email} lines(first: 10) {sku quantity}}} pageInfo {hasNextPage endCursor}}}}`, `{"n": 25}`)
	bodies["introspection"] = jsonBody(introspection, `{}`)
	bodies["large variables"] = jsonBody(`mutation($rows: [Row]) {add(rows: $rows)}`,
		`{"rows": [`+strings.Repeat(`{"sku": "A-1042", "note": "leave it at the gate", "quantity": 12},`, 15_000)+`{}]}`)
	bodies["dense variables"] = jsonBody(`{a}`, `{"a": [`+strings.Repeat("1,", 500_000)+`1]}`)
	for name, text := range bodies {
		body := []byte(text)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _ = Measure(http.MethodPost, nil, asJSON, body, defaults)
			}
		})
	}
}
