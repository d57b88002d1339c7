package inventory

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/policyrecord"
)

func keyAndNumber(key string, args policyrecord.Args) string {
	return fmt.Sprint(strings.TrimPrefix(key, "inventory.work."), " ", args["Most"])
}

func policyOf(t testing.TB, rest string) *policyrecord.Policy {
	t.Helper()
	file, problems := policyrecord.Parse("", []byte("deployment: {upstream: \"http://127.0.0.1:9000\"}\n"+rest))
	if problems != nil {
		t.Fatal(problems)
	}
	return file.Policy
}

func propose(t testing.TB, policy *policyrecord.Policy, document string) *Proposal {
	t.Helper()
	proposal, problems := read(t, document).Propose(policy, keyAndNumber)
	if problems != nil {
		t.Fatal(problems)
	}
	return proposal
}

func TestStarterIsAValidObservingPolicy(t *testing.T) {
	text, remarks, problems := read(t, shop(t)).Starter("http://127.0.0.1:7000", keyAndNumber)
	file, invalid := policyrecord.Parse("", text)
	if problems != nil || invalid != nil || codes(remarks) != "widened" {
		t.Fatalf("%v %v %v\n%s", problems, invalid, remarks, text)
	}
	for path, want := range map[string]string{
		"reads.routes":                      "GET /v2/invoices/{id} note=download 0\nGET /v2/orders/{id}",
		"lists.routes":                      "GET /v2/customers note=page_unbounded 0",
		"lists.bounds.page_size.max":        "",
		"lists-100.routes":                  "GET /v2/orders note=page 100",
		"lists-100.bounds.page_size.max":    "100",
		"writes.routes":                     "POST /v2/orders\nDELETE /v2/orders/{id}",
		"batches-500.routes":                "POST /v2/orders/bulk note=records 500 background 0",
		"batches-500.bounds.records.path":   "orders",
		"uploads-5MiB.bounds.files":         "3",
		"uploads-5MiB.bounds.file_size":     "5MiB",
		"public-reads.routes":               "GET /health",
		"public-reads.public":               "true",
		"public-reads.limits.ip.rate":       "120/min",
		"public-reads.limits.tenant.rate":   "",
		"batches-500.limits.tenant.rate":    "20/min",
		"lists-100.bounds.page_size.param":  "limit",
		"uploads-5MiB.bounds.page_size.max": "",
		"batches-500.bounds.records.max":    "500",
	} {
		if got := file.Settings["classes."+path].String(); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	for name, class := range file.Policy.Classes {
		if class.Mode != policyrecord.Observe {
			t.Errorf("%s enforces", name)
		}
	}
}

func TestAProposalOnlyAdds(t *testing.T) {
	live := policyOf(t, `
classes:
  reads: {routes: ["GET /v2/orders/{rest...}"], limits: {tenant: {rate: 5/min}}}
  exports: {routes: ["/{version}/invoices/all"]}
  lists: {routes: [GET /other], mode: observe, limits: {tenant: {rate: 7/min}}}
  writes: {routes: [POST /other], mode: observe, bounds: {body: 1KiB}}
  default: {limits: {tenant: {rate: 9/min}}}`)
	p := propose(t, live, shop(t))
	var got []string
	for _, class := range p.Classes {
		got = append(got, fmt.Sprint(class.Name, " ", class.Routes, " ", class.New, " ", p.Policy.Classes[class.Name].Mode))
	}
	want := "lists 1 false observe, writes-2 2 true observe, batches-500 1 true observe, uploads-5MiB 1 true observe, public-reads 1 true observe"
	if strings.Join(got, ", ") != want || p.Added != 6 || p.Routed != 2 || codes(p.Remarks) != "widened overlaps" || codes(p.Cautions) != "leaves_default opens" {
		t.Errorf("got %v, %d added, %d routed, %s, %s", got, p.Added, p.Routed, codes(p.Remarks), codes(p.Cautions))
	}
	for path, value := range live.Settings {
		if !strings.HasPrefix(p.Policy.Settings[path].String(), value.String()) {
			t.Errorf("%s became %v", path, p.Policy.Settings[path])
		}
	}
	if again := propose(t, p.Policy, shop(t)); again.Added != 0 || again.Cautions != nil || !again.Policy.Settings.Equal(p.Policy.Settings) {
		t.Errorf("a second proposal adds %d", again.Added)
	}
}

func TestNoRequestLeavesAnEnforcedRoute(t *testing.T) {
	const seed = 4
	random := rand.New(rand.NewPCG(seed, seed))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	path := func(parts ...string) (path string) {
		for range 1 + random.IntN(3) {
			path += "/" + pick(parts...)
		}
		return path
	}
	pattern := func() string { return path("a", "b", "a.csv", "{x}") + pick("", "", "", "/{rest...}") }
	added := 0
	for range 300 {
		stated := pick("", "GET ", "HEAD ") + pattern() + pick("", "", " credential=key")
		live := policyOf(t, fmt.Sprintf("classes: {held: {routes: [%q]}}", stated))
		p := propose(t, live, fmt.Sprintf(`{"openapi": "3.0.0", "paths": {%q: {%q: {}}}}`, pattern(), pick("get", "head", "put", anyMethod)))
		added += p.Added
		before, after := CoverageOf(live), CoverageOf(p.Policy)
		for range 200 {
			method, sent, where := pick("GET", "HEAD", "PUT"), strings.Split(path("a", "b", "c", "a.csv", "b.csv")[1:], "/"), before.enforced[0].needs
			was, _ := winner(&before.table, where, method, sent)
			if is, _ := winner(&after.table, where, method, sent); was.class == "held" && is.class != "held" {
				t.Fatalf("seed %d: %s %v left %s for %s", seed, method, sent, stated, is.pattern)
			}
		}
	}
	if added < 150 {
		t.Errorf("only %d routes were added", added)
	}
}

// manyOperations has a list and a write on each path, and as many distinct page sizes as asked.
func manyOperations(paths, sizes int) string {
	var text strings.Builder
	text.WriteString("openapi: 3.0.0\npaths:\n")
	for i := range paths {
		fmt.Fprintf(&text, `  /things%d/{id}/parts:
    get:
      summary: Lists the parts of a thing, the newest first.
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, maximum: %d}}
      responses:
        "200": {description: A page, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Part"}}}}}
    post:
      summary: Adds a part to a thing.
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Part"}}}}
      responses:
        "201": {description: The part, content: {application/json: {schema: {$ref: "#/components/schemas/Part"}}}}
`, i, 1+i%sizes)
	}
	return text.String() + "components: {schemas: {Part: {properties: {id: {type: string}, name: {type: string}}}}}\n"
}

func TestRareBoundsAreLeftOut(t *testing.T) {
	p := propose(t, policyOf(t, ""), manyOperations(maxVariants+10, 10))
	if lists := p.Policy.Classes["lists"]; len(p.Classes) != maxVariants+2 || len(lists.Routes) != 2 || lists.Bounds.PageSize != nil ||
		codes(p.Remarks) != "rare_bounds rare_bounds" {
		t.Errorf("got %+v with %s", p.Classes, codes(p.Remarks))
	}
}

func BenchmarkStarterOf2000Operations(b *testing.B) {
	text := manyOperations(1000, 3)
	for b.Loop() {
		if _, _, problems := read(b, text).Starter("", keyAndNumber); problems != nil {
			b.Fatal(problems)
		}
	}
}

func TestRefusalOf(t *testing.T) {
	for class, want := range map[string]Refusal{
		"":                                        {Point: AtHeaders},
		"public: true":                            {Point: AtUpstream},
		"public: true, bounds: {body: 1KiB}":      {AtHeaders, Chunked},
		"bounds: {records: {max: 5}}":             {AtBody, Sooner},
		"bounds: {graphql: true}":                 {AtBody, Sooner},
		"public: true, bounds: {files: 1}":        {Point: AtBody},
		"mode: observe, bounds: {files: 1}":       {Never, Shared},
		"public: true, limits: {ip: {rate: 1/s}}": {Point: AtHeaders},
		"public: true, limits: {field: {from: query.phone, rate: 1/s}}": {Point: AtHeaders},
		"public: true, limits: {field: {from: body.phone, rate: 1/s}}":  {Point: AtBody},
		"public: true, mode: observe, limits: {ip: {rate: 1/s}}":        {Point: Never},
	} {
		policy := policyOf(t, "classes: {c: {routes: [/a], "+class+"}}")
		if got := RefusalOf(policy, policy.Classes["c"]); got != want {
			t.Errorf("%s: got %v, want %v", class, got, want)
		}
	}
}
