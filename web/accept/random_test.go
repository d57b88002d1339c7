package accept

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/policyrecord"
)

var (
	firstSeed = flag.Uint64("first-seed", 1, "the seed of the first random policy")
	seeds     = flag.Uint64("seeds", 6, "how many random policies to run")
	servers   = flag.Bool("servers", false, "run them on Redis and PostgreSQL")
)

type dice struct{ *rand.Rand }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// maybe gives text once in so many times.
func (d dice) maybe(times int, text string) string {
	if d.IntN(times) == 0 {
		return text
	}
	return ""
}

func mapping(members ...string) string {
	return "{" + strings.Join(strings.FieldsFunc(strings.Join(members, "\n"), func(r rune) bool { return r == '\n' }), ", ") + "}"
}

func (d dice) rate() string {
	return d.pick("1", "2", "3", "7", "12", "25", "60", "61", "500", "9973", "1000000", "1000000000", d.pick("0", "40", "40")) + "/" +
		d.pick("1ms", "250ms", "s", "7s", "min", "min", "90min", "h", "day", "7 days", "31 days")
}

func (d dice) limit(scope string) string {
	concurrency := "concurrency: " + d.pick("1", "2", "3", "8", "40", "300", d.pick("0", "50", "50"))
	counted := d.maybe(8, "counted: instance")
	if scope != "field" && scope != "key" && counted == "" {
		counted = d.maybe(8, "counted: global")
	}
	from := ""
	if scope == "field" {
		from = "from: " + d.pick("body.phone", "body.user.phone", "query.phone", "header.X-Phone")
	}
	if d.IntN(6) == 0 {
		return scope + ": " + mapping(concurrency, counted, from)
	}
	burst := d.maybe(2, "burst: "+d.pick("1", "4", "10", "30", "2000"))
	return scope + ": " + mapping("rate: "+d.rate(), d.maybe(4, concurrency), counted, from, d.pick(
		"algorithm: token_bucket\n"+burst, "algorithm: fixed_window", "algorithm: sliding_window",
		"algorithm: leaky_bucket\n"+burst+"\n"+d.maybe(2, "max_wait: "+d.pick("10ms", "2s", "1h"))))
}

func (d dice) limits(times int, scopes ...string) string {
	var stated []string
	for _, scope := range scopes {
		stated = append(stated, d.maybe(times, d.limit(scope)))
	}
	return mapping(stated...)
}

func (d dice) budget() string {
	return "budget: " + d.pick("0.10", "1.00", "7.77", "5000.00", "0") + "/" + d.pick("day", "month")
}

func (d dice) class(name string) string {
	route := func(path string) string {
		return mapping(fmt.Sprintf("match: %q", d.pick("", "GET ", "POST ", "PUT ", "DELETE ", "HEAD ")+path), d.maybe(3, "weight: "+d.pick("2", "3")),
			d.maybe(6, "host: "+d.pick("api.example.com", `"*.example.com"`)), d.maybe(6, "credential: "+d.pick("key", "jwt", "cookie")))
	}
	routes := "routes: [" + route(d.pick("/"+name, "/{v}/"+name+"/{id}", "/"+name+"/{rest...}", "/تقارير/"+name)) + d.maybe(3, ", "+route("/"+name+"/all/of/it")) + "]"
	paid := d.pick("reserve: 0.25", "reserve: 0.01\nper: record", `models: {"small-*": {input: 0.5625, output: 2.25}}`, "reserve: 0.03\nmodels: {large: {input: 900, output: 30}}")
	return name + ": " + mapping(
		d.pick(routes, routes, routes, routes, routes+"\npublic: true", "background: true"),
		"limits: "+d.limits(3, "tenant", "user", "key", "ip", "field", "deployment"), d.maybe(3, "plans: {pro: "+d.limits(2, "tenant", "user")+"}"),
		d.maybe(7, "mode: "+d.pick("observe", "enforce")), d.maybe(6, "exempt: ["+d.pick("ip", "deployment", "plan")+"]"),
		d.pick("", "", "", "bounds: {body: 4KiB, timeout: 1ms, response: 1}", "bounds: {page_size: {param: limit, max: 10}, duration: 5ms}",
			"bounds: {records: {path: data.items, max: 6}}\nweigh: {by: records, per: 3}", "bounds: {records: {max: 9}}",
			"bounds: {graphql: {complexity: 20}}\nweigh: {by: complexity, per: 10}", "bounds: {graphql: true, files: 1}"),
		d.pick("", "", "outage: {action: reject}", "outage: {ceiling: "+d.rate()+"}", "outage: {for: "+d.pick("1s", "2h", "31 days")+"}",
			"idempotency: "+d.pick("optional", "required"), "spend: "+mapping(paid, d.maybe(2, d.budget()), d.maybe(2, "idempotency: required"))),
		d.maybe(4, "queue: {wait: 2s}"), d.maybe(4, "objective: {p95: 300ms}"), d.maybe(6, "priority: low"),
		d.maybe(6, "billing: "+d.pick("none", "attempted")), d.maybe(8, "adaptive: true"))
}

func (d dice) plan(name string) string {
	quota := "quota: " + d.pick("0", "1", "9", "20000") + "/" + d.pick("day", "month") + d.maybe(4, "\nquota_mode: soft")
	return name + ": " + mapping("limits: "+d.limits(3, "tenant", "user", "key"), d.maybe(2, quota), d.maybe(2, d.budget()))
}

// randomPolicy grows a valid policy, by keeping each random part that leaves it so.
func randomPolicy(seed uint64) string {
	d := dice{rand.New(rand.NewPCG(seed, 9))}
	jwt := `jwt: {jwks_url: "https://id.example.com/keys", issuer: id, audience: api, tenant_claim: ` + d.pick("org", "sub", "org.id") + d.maybe(4, ", algorithms: [EdDSA]") + "}"
	policy := "identity: " + mapping(d.maybe(2, jwt), d.maybe(2, `lookup: {url: "https://api.example.com/whoami", cookies: [session]}`),
		d.maybe(6, "unverified: pass"), d.maybe(3, "default_plan: free")) + "\n"
	keep := func(part func() string) {
		for range 200 {
			if grown := policy + part() + "\n"; valid(grown) {
				policy = grown
				return
			}
		}
	}
	keep(func() string { return "plans: " + mapping(d.plan("free"), d.plan("pro")) })
	keep(func() string {
		return "deployment: " + mapping("timezone: "+d.pick("UTC", "Asia/Riyadh", "Asia/Beirut", "America/Santiago", "Asia/Kathmandu", "Australia/Lord_Howe"),
			d.maybe(8, "mode: observe"), d.maybe(4, d.budget()), d.maybe(4, "breaker: true"), "limits: "+d.limits(3, "ip", "deployment"))
	})
	keep(func() string { return "classes:\n  " + d.class("first") })
	for _, name := range []string{"second", "third"} {
		keep(func() string { return "  " + d.class(name) })
	}
	keep(func() string { return "tenants: {acme: {plan: pro, overrides: {first: {" + d.limit("tenant") + "}}}}" })
	return policy
}

func valid(policy string) bool {
	_, problems := policyrecord.Parse("policy.yaml", []byte(policy))
	return problems == nil
}

func TestACorrectGatewayPassesRandomPolicies(t *testing.T) {
	t.Parallel()
	var options Options
	if *servers {
		options, _ = onServers(t)
	}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			if options.Postgres == "" {
				t.Parallel()
			}
			policy := randomPolicy(seed)
			if !strings.Contains(policy, "third") {
				t.Fatalf("no policy grew from the seed:\n%s", policy)
			}
			if run(t, policy, options).holds(); t.Failed() {
				t.Log(policy)
			}
		})
	}
}
