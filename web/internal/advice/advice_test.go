package advice

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

const policy = `
deployment: {name: sa-riyadh, timezone: Asia/Riyadh, currency: SAR, upstream: "http://127.0.0.1:9000"}
plans:
  free: {quota: 100000/month, budget: 1.00/day}
  small: {quota: 10/month}
  daily: {quota: 5/day}
  basic: {quota: 100/month, budget: 5.00/month}
  pro: {quota: 200000/month, budget: 500.00/month}
  internal: {quota: 150000/month}
classes:
  reads:
    routes: [GET /item, {match: GET /list, weight: 2}]
    limits: {tenant: {rate: 5/min}}
    plans: {pro: {tenant: {rate: 600/min}}, internal: {tenant: {rate: 600/min}}}
  exports: {routes: [GET /export], limits: {tenant: {rate: 100/h, burst: 10}}}
  open: {routes: [GET /open]}
  scarce: {routes: [GET /scarce], limits: {deployment: {rate: 2/min}}}
  users: {routes: [GET /me], limits: {tenant: {rate: 500/min}, user: {rate: 1/min}}}
  sms: {routes: [GET /sms], spend: {reserve: 0.25}}
`

// rig starts on 2 January 2027, at 14:05 in Riyadh.
type rig struct {
	*nodetest.Rig
	*Adviser
	t    *testing.T
	keys map[string]string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newRig takes tenants as "ID" on the plan free, or as "ID:PLAN".
func newRig(t *testing.T, tenants ...string) *rig {
	t.Parallel()
	r := &rig{Rig: nodetest.Open(t, policy), t: t, keys: map[string]string{}}
	r.Adviser = New(r.Node)
	for _, entry := range tenants {
		id, plan, named := strings.Cut(entry, ":")
		if !named {
			plan = "free"
		}
		r.keys[id] = r.AddTenant(id, plan)
	}
	return r
}

func (r *rig) send(id, path string, times int) {
	for range times {
		r.Call(r.keys[id], http.MethodGet, path)
	}
}

func (r *rig) english() *locales.Printer { return r.Catalogue.Printer(locales.English) }

func (r *rig) equal(got, want any) {
	r.t.Helper()
	if !reflect.DeepEqual(got, want) {
		r.t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func (r *rig) suggestion(class string) (Suggestion, string) {
	limits := must(r.Limits(r.t.Context()))
	g := limits.Suggestions[slices.IndexFunc(limits.Suggestions, func(g Suggestion) bool { return g.Class == class })]
	return g, strings.Join(g.Say(r.english(), limits.Range), " ")
}

func TestRefusalRatesSayWhoseLimitItWas(t *testing.T) {
	r := newRig(t, "a", "b")
	r.send("a", "/item", 12)
	r.Time.Advance(2 * time.Hour)
	r.send("a", "/item", 8)   // 3 over its rate
	r.send("a", "/scarce", 4) // 2 over the deployment's
	r.send("b", "/item", 5)
	r.send("nobody", "/item", 1)
	rates := must(r.Refusals(t.Context(), history.Range{From: r.Time.Now().Add(-time.Hour)}))
	own, ours, bad := Part{3, enforce.RateLimited, 3}, Part{2, enforce.CapacityExhausted, 2}, Part{1, enforce.Unauthenticated, 1}
	r.equal(rates.Rate, Rate{18, 6, own, ours, bad})
	r.equal(rates.Tenants, []TenantRate{{"a", Rate{12, 5, own, ours, Part{}}}, {"", Rate{1, 1, Part{}, Part{}, bad}}})
	r.equal(rates.Routes, []RouteRate{
		{history.RouteKey{Class: "reads", Route: "GET /item"}, Rate{14, 4, own, Part{}, bad}},
		{history.RouteKey{Class: "scarce", Route: "GET /scarce"}, Rate{4, 2, Part{}, ours, Part{}}},
	})
	all := must(r.Refusals(t.Context(), history.Range{}))
	r.equal([]int64{all.Requests, all.Refused, all.Routes[0].Requests, all.Routes[0].Customer.Count}, []int64{30, 13, 26, 10})
}

func TestSuggestionIsTwiceTheP95AndBecomesADraft(t *testing.T) {
	r := newRig(t, "a", "b", "c", "large", "flood", "special")
	own := policyrecord.Limits{policyrecord.ScopeTenant: {Rate: &policyrecord.Rate{Units: 900, Period: time.Minute}}}
	r.equal(r.Tenants.SetOverride(t.Context(), nodetest.Actor(), "special", tenant.Override{Class: "reads", Limits: own}), nil)
	r.send("special", "/item", 30)
	for minute := range 61 {
		if minute == 10 {
			g, said := r.suggestion("exports")
			r.equal(g.Verdict, TooLittle)
			r.equal(said, "Active minutes: 30 of the 100 needed. Traffic must cover at least 1 hour.")
		}
		if minute > 0 {
			r.Time.Advance(time.Minute)
		}
		r.send("a", "/item", 1)
		r.send("b", "/item", 2)
		if minute%20 == 5 { // Three minutes of 61 lie above the p95.
			r.send("b", "/item", 18)
		}
		r.send("c", "/list", 3) // With the next, 7 units, of which 2 are refused.
		r.send("c", "/item", 1)
		r.send("large", "/item", 20)
		if minute < 5 {
			r.send("flood", "/item", 80)
		}
		for _, id := range []string{"a", "b", "c"} {
			r.send(id, "/export", 1)
			r.send(id, "/open", 1)
			r.send(id, "/me", 1)
		}
	}
	r.send("a", "/me", 60)
	// The busy minutes are 1, 2, 7, 20 and a flood. Twice 7 rounds to 15. Spread evenly, the first minute
	// has the burst as well: large loses 5 in each of 58 minutes, and flood all but 15 + 5 × 15.
	g, said := r.suggestion("reads")
	r.equal(fmt.Sprintln(g.Verdict, g.P95, g.Suggested.Rate, g.Suggested.Burst, g.Sampled, g.Floods, g.Minutes), "raise 7 15/min 15 5 1 244\n")
	r.equal(g.Worst, []Refused{{"flood", 400, 310}, {"large", 1220, 290}})
	r.equal([]int{g.StillRefused, g.MaybeRefused}, []int{2, 1})
	r.equal(said, "The p95 of demand is 7 a minute. Tenants counted: 4. Set aside as floods: 1.")
	g, _ = r.suggestion("exports")
	r.equal(fmt.Sprintln(g.Verdict, g.P95, g.Window, g.Suggested.Rate, g.Suggested.Burst), "raise 60 1h0m0s 120/h 12\n")
	g, _ = r.suggestion("open")
	r.equal(fmt.Sprintln(g.Verdict, g.Suggested.Rate, g.StillRefused), "set 2/min 0\n")
	g, _ = r.suggestion("users") // Of a's last 61, the rate and the burst let 4 through.
	r.equal(fmt.Sprintln(g.Verdict, g.Suggested.Rate, g.NewlyRefused, g.Requests), "harsh 2/min 57 243\n")
	_, said = r.suggestion("sms")
	r.equal(said, "Active tenants: 0 of the 3 needed. Active minutes: 0 of the 100 needed.")

	_, err := r.Propose(t.Context(), nodetest.Actor(), r.english(), "sms", "")
	r.equal(errors.Is(err, records.ErrConflict), true)
	for class, want := range map[string]string{"reads": "15/min ", "exports": "120/h 12"} {
		draft := must(r.Propose(t.Context(), nodetest.Actor(), r.english(), class, "free"))
		section := "classes." + class + ".plans.free.tenant."
		r.equal(draft.Settings[section+"rate"].Text+" "+draft.Settings[section+"burst"].Text, want)
		r.equal(must(r.Propose(t.Context(), nodetest.Actor(), r.english(), class, "free")).ID, draft.ID)
		must(r.Publisher.PublishDraft(t.Context(), nodetest.Actor(), draft.ID, draft.Revision))
		g, _ = r.suggestion(class)
		r.equal(g.Verdict, Fits)
	}
}

func TestResizedKeepsRoomForABusyMinute(t *testing.T) {
	for _, c := range []struct {
		algorithm                                          policyrecord.Algorithm
		units, burst, wanted, busy, heaviest, rate, atOnce int64
	}{
		{policyrecord.TokenBucket, 600, 50, 1100, 550, 1, 1200, 100},
		{policyrecord.TokenBucket, 600, 50, 20, 10, 1, 20, 10},
		{policyrecord.TokenBucket, 600, 50, 2, 1, 8, 2, 8},
		{policyrecord.TokenBucket, 100, 100, 1, 30, 1, 1, 30}, // A rate by the second.
		{policyrecord.FixedWindow, 100, 100, 1, 30, 1, 30, 30},
		{policyrecord.SlidingWindow, 10, 10, 4_001, 9, 1, 5_000, 5_000},
		{policyrecord.TokenBucket, 10, 10, 1 << 40, 9, 1, policyrecord.MaxUnits, policyrecord.MaxUnits},
	} {
		got := resized(policyrecord.Effective{Algorithm: c.algorithm, Rate: policyrecord.Rate{Units: c.units}, Burst: c.burst}, c.wanted, c.busy, c.heaviest)
		if got.Rate.Units != c.rate || got.Burst != c.atOnce {
			t.Errorf("%+v gives %d with a burst of %d", c, got.Rate.Units, got.Burst)
		}
	}
}

func (r *rig) quota(plan string) string {
	plans := must(r.Quotas(r.t.Context())).Plans
	q := plans[slices.IndexFunc(plans, func(q PlanQuota) bool { return q.Plan == plan })]
	return fmt.Sprintf("%s; %d of %d; %d %d %d", q.Say(r.english()), q.TenantsExhausted, q.Tenants, q.Exhausted, q.Lasted, q.Open)
}

func TestMedianCountsThoseWhoNeverRunOut(t *testing.T) {
	r := newRig(t, "a:small", "b:small", "c:small", "d:small", "e:small", "x:basic", "y:basic", "z:basic")
	r.send("a", "/open", 10)
	r.send("x", "/open", 100)
	for _, id := range []string{"b", "c", "d", "e", "y", "z"} {
		r.send(id, "/open", 1)
	}
	r.equal(r.quota("small"), "Too early to say: too many periods are still open; 1 of 5; 1 0 4")
	r.Time.Advance(3 * day)
	r.send("b", "/open", 9)
	r.Time.Advance(15 * day)
	r.send("c", "/open", 12)
	// The three that ran out did so on days 2, 5 and 20. Their own median is 5.
	r.equal(r.quota("small"), "By day 20 of the period; 3 of 5; 3 0 2")
	r.equal(r.Usage.Fold(t.Context()), nil) // Units that are stored after a period has closed are adjustments.
	r.Time.Advance(15 * day)
	r.equal(r.quota("small"), "By day 20 of the period; 3 of 5; 3 2 0")
	r.equal(r.quota("basic"), "None: most periods end with some left; 1 of 3; 1 2 0")
	r.equal(r.quota("pro"), "No use yet; 0 of 0; 0 0 0")
}

func TestMedianOfADailyQuotaIsATimeOfDay(t *testing.T) {
	r := newRig(t, "a:daily", "b:daily", "c:daily")
	r.send("a", "/open", 6)
	r.send("c", "/open", 4)
	r.Time.Advance(90 * time.Minute)
	r.send("b", "/open", 6)
	r.Time.Advance(time.Hour)
	r.send("b", "/open", 1)
	r.Time.Advance(day)
	r.equal(r.quota("daily"), "By 15:35 each day; 2 of 3; 2 1 0")
}

func TestYoungPeriodsNeitherMakeNorHideAMedian(t *testing.T) {
	old := []life{{"", 4 * day, true}, {"", 6 * day, true}, {"", outlasted, false}}
	if got, found := median(append(slices.Repeat([]life{{"", day, false}}, 3), old...)); !found || got != 6*day {
		t.Errorf("with as many young periods as old, the median is %v", got)
	}
	if got, found := median(append(slices.Repeat([]life{{"", day, false}}, 4), old...)); found {
		t.Errorf("with more young periods than old, the median is %v", got)
	}
}

func TestUpgradeCandidates(t *testing.T) {
	r := newRig(t, "rate", "huge", "burst", "tester", "user", "suspended", "service", "worker:internal", "moved",
		"daily:daily", "spent:small", "once:small", "ahead:basic", "spike:basic", "texter", "spender:basic")
	ctx, actor := t.Context(), nodetest.Actor()
	put := func(profile tenant.Profile) {
		_, _, err := r.Tenants.Put(ctx, actor, profile)
		r.equal(err, nil)
	}
	put(tenant.Profile{ID: "service", Plan: "free", Service: true})
	put(tenant.Profile{ID: "worker", Plan: "internal", Service: true})
	_, testKey, err := r.Tenants.IssueKey(ctx, actor, "tester", tenant.KeySpec{Name: "staging", Test: true})
	r.equal(err, nil)
	r.keys["tester"], r.keys["user"] = testKey, r.AddKey("user", "user-1")
	r.send("burst", "/item", 200)
	r.send("once", "/open", 15)
	r.send("spike", "/open", 80)
	for range 4 { // From 3 to 6 January.
		r.Time.Advance(day)
		for _, id := range []string{"rate", "huge", "suspended", "service", "moved"} {
			r.send(id, "/item", 20)
		}
		r.send("tester", "/item", int(r.Publisher.Live().Policy.Identity.TestRate.Units)+15)
		r.send("user", "/me", 15)
		r.send("daily", "/open", 6)
		r.send("spent", "/open", 3)
		r.send("ahead", "/open", 10)
		r.send("spike", "/open", 1)
		r.send("texter", "/sms", 5)
		r.send("spender", "/sms", 2)
	}
	r.send("huge", "/list", 700)
	r.equal(r.Tenants.Suspend(ctx, actor, "suspended", ""), nil)
	put(tenant.Profile{ID: "moved", Plan: "pro"})

	found, got := must(r.Upgrades(ctx)), map[string]string{}
	for _, c := range found.Candidates {
		got[c.Tenant.ID] = strings.ReplaceAll(strings.Join(append(c.Say(r.english(), found.Currency), c.Covering), " "), "\u00a0", " ")
	}
	// 5.587 of January's 31 days have passed. ahead's pace is 30 units in 4.587 days, and spender has spent 2.00.
	want := map[string]string{
		"rate":    "Met its rate of 5 a minute for reads on 4 of the last 7 days. pro",
		"huge":    "Met its rate of 5 a minute for reads on 4 of the last 7 days. ",
		"daily":   "Used up its quota of 5 a day on 4 of the last 7 days. free",
		"spent":   "Used up its quota of 10 a month on day 6 of the billing period. basic",
		"ahead":   "Is on course for 206 by the end of the billing period, against a quota of 100 a month. free",
		"texter":  "Met its budget of SAR 1.00 a day on 4 of the last 7 days. daily",
		"spender": "Is on course to spend SAR 11.10 by the end of the billing period, against a budget of SAR 5.00 a month. daily",
	}
	for id := range r.keys {
		if got[id] != want[id] {
			t.Errorf("%s: got %q, want %q", id, got[id], want[id])
		}
	}
}
