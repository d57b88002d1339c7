package capacity_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

const twoPlans = `
plans: {free: {}, pro: {}}
classes:
  reads:
    routes: [{match: GET /items, weight: 2}]
    limits: {tenant: {rate: 60/min}}
    plans: {pro: {tenant: {rate: 10/s}}}
    objective: {p95: 300ms}
  reports:
    routes: [POST /reports]
    limits: {tenant: {concurrency: 2}}
`

// census makes the demand of reads 10×1 + 3×10 a second, and that of reports 13×2 at once.
func census() capacity.Census { return capacity.Census{Plans: map[string]int64{"free": 10, "pro": 3}} }

func rateOf(text string) policyrecord.Limits {
	rate, _ := policyrecord.ParseRate(text)
	return policyrecord.Limits{policyrecord.ScopeTenant: {Rate: &rate}}
}

func (r *rig) judge(change capacity.Change) []evidence.Raise {
	return must(records.Read(r.t.Context(), r.store, func(reader records.Reader) ([]evidence.Raise, error) {
		return capacity.Judge(reader, r.clock.Now(), change)
	}))
}

func (r *rig) demand(policy *policyrecord.Policy, of capacity.Census, class string) string {
	survey := must(records.Read(r.t.Context(), r.store, func(reader records.Reader) ([]evidence.Raise, error) {
		return capacity.Survey(reader, r.clock.Now(), policy, of)
	}))
	return spell(survey[slices.IndexFunc(survey, func(raise evidence.Raise) bool { return raise.Class == class })].After)
}

func TestDemand(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		name, class, edits, want string
		census                   func(*capacity.Census)
	}{
		{name: "by plan", class: "reads", want: "40/s -"},
		{name: "slots", class: "reports", want: "- 26"},
		{name: "no limit", class: "default", want: "- -"},
		{name: "a plan's limit across classes", class: "reads", edits: "plans.pro.limits.tenant.rate=5/s", want: "25/s -"},
		{name: "exempt from it", class: "reads", edits: "plans.pro.limits.tenant.rate=5/s ~exempt=plan", want: "40/s -"},
		{name: "a shared limit", class: "reads", edits: "~limits.deployment.rate=30/s deployment.limits.deployment.concurrency=7", want: "30/s 7"},
		{name: "an observed deployment", class: "reads", edits: "deployment.mode=observe ~mode=enforce deployment.limits.deployment.rate=5/s", want: "40/s -"},
		{name: "what is observed spends no rate", class: "reads", edits: "~mode=observe deployment.limits.deployment.rate=5/s deployment.limits.deployment.concurrency=7", want: "- 7"},
		{name: "strangers", class: "reads", edits: "~public=true ~limits.ip.rate=5/s", want: "- -"},
		{name: "unverified callers", class: "reads", edits: "identity.unverified=pass deployment.limits.deployment.rate=500/s", want: "500/s -"},
		{name: "users cannot be counted", class: "default", edits: "classes.default.limits.user.rate=5/s", want: "- -"},
		{name: "adaptation", class: "reads", edits: "~adaptive=true ~adaptive.max=2", want: "80/s -"},
		{name: "an empty plan has one tenant", class: "reads", edits: "~plans.big.tenant.rate=100/s plans.big.quota=9/day", want: "140/s -"},
		{name: "a slow rate", class: "default", edits: "classes.default.limits.tenant.rate=7/h", want: "91/h -"},
		{name: "rounded up", class: "default", edits: "classes.default.limits.tenant.rate=500/min", want: "109/s -"},
		{name: "each replica", class: "reads", edits: "~limits.tenant.counted=instance", want: "120/s -", census: func(c *capacity.Census) { c.Replicas = 3 }},
		{name: "overrides", class: "reads", want: "130/s -", census: func(c *capacity.Census) {
			c.Overrides = []evidence.Override{{Tenant: "a", Plan: "pro", Class: "reads", Limits: rateOf("100/s")}, {Tenant: "a", Plan: "pro", Class: "gone", Limits: rateOf("9/s")}}
		}},
		{name: "beyond any number", class: "reads", edits: "~limits.tenant.rate=1000000000/s", want: "- -", census: func(c *capacity.Census) { c.Plans["free"] = 1e12 }},
		{name: "a plan caps its classes together", edits: "plans.free.limits.tenant.rate=2/s plans.pro.limits.tenant.rate=20/s", want: "80/s -"},
		{name: "an exempt class adds to the deployment's limit", edits: "deployment.limits.deployment.rate=500/s ~exempt=deployment", want: "540/s -"},
	} {
		of := census()
		if c.census != nil {
			c.census(&of)
		}
		if got := r.demand(edited(c.edits), of, c.class); got != c.want {
			t.Errorf("%s: the demand is %s, want %s", c.name, got, c.want)
		}
	}
}

func TestDemandIsEachTenantsAllowanceAddedUp(t *testing.T) {
	r, random := newRig(t), rand.New(rand.NewPCG(9, 9))
	for round := range 50 {
		own, planRate, shared := [2]int{1 + random.IntN(50), 1 + random.IntN(50)}, 1+random.IntN(50), 1+random.IntN(900)
		policy := edited(fmt.Sprintf("~routes=/a ~limits.tenant.rate=%d/s ~plans.pro.tenant.rate=%d/s plans.pro.limits.tenant.rate=%d/s ~limits.deployment.rate=%d/s", own[0], own[1], planRate, shared))
		var tenants []*tenant.Tenant
		want := 0
		for i := range 2 + random.IntN(40) {
			one, allowed := &tenant.Tenant{ID: fmt.Sprint(i), Plan: [2]string{"free", "pro"}[i%2]}, own[i%2]
			if rate := 1 + random.IntN(90); random.IntN(3) == 0 {
				expires := r.clock.Now().Add(time.Duration(random.IntN(2)) * time.Hour)
				if one.Overrides = []tenant.Override{{Class: "reads", Limits: rateOf(fmt.Sprint(rate, "/s")), Expires: expires}}; expires.After(r.clock.Now()) {
					allowed = rate
				}
			}
			if one.Plan == "pro" {
				allowed = min(allowed, planRate)
			}
			tenants, want = append(tenants, one), want+allowed
		}
		if got := r.demand(policy, capacity.TakeCensus(slices.Values(tenants), 1, r.clock.Now()), "reads"); got != fmt.Sprint(min(want, shared), "/s -") {
			t.Fatalf("round %d: the demand is %s, want %d within %d", round, got, want, shared)
		}
	}
}

func TestARaiseNeedsEvidenceThatCoversIt(t *testing.T) {
	r := newRig(t)
	const faster, reports = "~limits.tenant.rate=2/s ", "classes.reports."
	for _, c := range []struct {
		class, edits string
		want         evidence.Shortfall
	}{
		{"reads", faster, evidence.NoEvidence},
		{"reads", faster + "~evidence.supports=50/s", ""},
		{"reads", faster + "~evidence.supports=2999/min", evidence.ShortRate},
		{"reads", faster + "~evidence.concurrency=900", evidence.ShortRate},
		{"reads", faster + reports + "evidence.supports=900/s deployment.evidence.supports=900/s", evidence.NoEvidence},
		{"reads", faster + "~evidence.supports=45/s ~limits.deployment.rate=45/s", ""},
		{"reads", "~limits.tenant.rate= ~evidence.supports=900/s", evidence.NoLimit},
		{"reads", "~limits.tenant.rate= ~evidence.supports=900/s ~limits.deployment.rate=900/s", ""},
		{"reads", "~mode=observe ~evidence.supports=900/s", evidence.NoLimit},
		{"reads", "~mode=observe ~evidence.concurrency=9 deployment.limits.deployment.concurrency=9", ""},
		{"reads", "~limits.tenant.burst=500 ~evidence.supports=40/s", ""},
		{"reads", "~limits.tenant.burst=500 ~evidence.supports=39/s", evidence.ShortRate},
		{"reads", "~routes=GET+/items ~evidence.supports=79/s", evidence.ShortRate},
		{"reads", "~routes=GET+/items ~evidence.supports=80/s", ""},
		{"reports", reports + "limits.tenant.concurrency=3 " + reports + "evidence.concurrency=38", evidence.ShortConcurrency},
		{"reports", reports + "limits.tenant.concurrency=3 " + reports + "evidence.concurrency=39", ""},
		{"reports", reports + "limits.tenant.concurrency= " + reports + "evidence.concurrency=900", evidence.NoLimit},
		{"reports", reports + "bounds.timeout=5m " + reports + "evidence.concurrency=26", ""},
		{"default", "classes.default.bounds.timeout=5m classes.default.evidence.supports=900/s", evidence.NoLimit},
		{"new", "classes.new.routes=/new classes.new.limits.tenant.rate=1/s classes.new.evidence.supports=13/s", ""},
	} {
		raises := r.judge(capacity.Change{Before: r.policy, After: edited(c.edits), Census: census(), Loosened: map[string][]string{c.class: {"classes." + c.class}}})
		if len(raises) != 1 || raises[0].Shortfall != c.want || raises[0].Supported != (c.want == "") {
			t.Errorf("%s: got %+v, want the shortfall %q", c.edits, raises, c.want)
		}
	}
}

func TestAnOverrideReplacesTheTenantsOwn(t *testing.T) {
	r, of := newRig(t), census()
	override := func(rate string) []evidence.Override {
		return []evidence.Override{{Tenant: "a", Plan: "pro", Class: "reads", Limits: rateOf(rate)}}
	}
	of.Overrides = override("20/s")
	raise := r.judge(capacity.Change{Before: r.policy, After: r.policy, Census: of, Overrides: override("70/s"), Loosened: map[string][]string{"reads": nil}})[0]
	equal(t, spell(raise.Before)+", "+spell(raise.After), "50/s -, 100/s -")
}

func TestTheDeploymentsEvidenceAnswersForLimitsAcrossClasses(t *testing.T) {
	const path = "deployment.limits.deployment.rate"
	r := newRig(t)
	for edits, want := range map[string]string{
		"":                                   "default:no_evidence reads:no_evidence reports:no_evidence",
		"deployment.evidence.supports=599/s": "default:no_evidence reads:no_evidence reports:no_evidence :rate",
		"deployment.evidence.supports=600/s": ":",
		"deployment.evidence.supports=600/s ~evidence.supports=40/s": "reads: :",
	} {
		var got []string
		for _, raise := range r.judge(capacity.Change{
			Before: edited(path + "=500/s"), After: edited(path + "=600/s " + edits), Census: census(), Loosened: map[string][]string{capacity.Deployment: {path}},
		}) {
			got = append(got, raise.Class+":"+string(raise.Shortfall))
		}
		equal(t, strings.Join(got, " "), want)
	}
}
