package policyrecord

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func limitOf(t *testing.T, pairs ...string) Limit {
	t.Helper()
	var limit Limit
	for pair := range slices.Chunk(pairs, 2) {
		equal(t, pair[0], limit.Set(pair[0], pair[1]), nil)
	}
	return limit
}

func TestLevelsMergeFieldByField(t *testing.T) {
	p := mustParse(t, fixture(t, "full.yaml")).Policy
	for _, c := range []struct {
		plan     string
		override []string
		want     Effective
	}{
		{"", nil, Effective{Rate: Rate{600, time.Minute}, Burst: 50, Algorithm: TokenBucket, RateFrom: LevelClass, BurstFrom: LevelClass}},
		{"gone", nil, Effective{Rate: Rate{600, time.Minute}, Burst: 50, Algorithm: TokenBucket, RateFrom: LevelClass, BurstFrom: LevelClass}},
		{"pro", []string{"rate", "9/s", "concurrency", "0"}, Effective{Rate: Rate{9, time.Second}, Burst: 500, Algorithm: TokenBucket,
			HasConcurrency: true, RateFrom: LevelOverride, BurstFrom: LevelClassPlan, ConcurrencyFrom: LevelOverride}},
		{"pro", []string{"algorithm", "fixed_window"}, Effective{Rate: Rate{6000, time.Minute}, Burst: 6000, Algorithm: FixedWindow,
			RateFrom: LevelClassPlan, BurstFrom: LevelClassPlan}},
		{"", []string{"algorithm", "leaky_bucket"}, Effective{Rate: Rate{600, time.Minute}, Burst: 50, Algorithm: LeakyBucket,
			MaxWait: 5 * time.Second, RateFrom: LevelClass, BurstFrom: LevelClass}},
		{"", []string{"rate", "0/s"}, Effective{Rate: Rate{0, time.Second}, Algorithm: TokenBucket, RateFrom: LevelOverride, BurstFrom: LevelOverride}},
		// An override that a later policy made too slow to refill stays within the arithmetic's bounds.
		{"pro", []string{"rate", "1/day"}, Effective{Rate: Rate{1, day}, Burst: 366, Algorithm: TokenBucket, RateFrom: LevelOverride, BurstFrom: LevelClassPlan}},
	} {
		c.want.Level, c.want.Class, c.want.Scope, c.want.Counted, c.want.HasRate = LevelClass, "reads", ScopeTenant, PerDeployment, true
		equal(t, fmt.Sprint(c.plan, c.override), p.Applying(p.Classes["reads"], c.plan, Limits{ScopeTenant: limitOf(t, c.override...)})[0], c.want)
	}
}

func TestApplyingOrderAndModes(t *testing.T) {
	p := mustParse(t, fixture(t, "full.yaml")).Policy
	var got []string
	for _, e := range p.Applying(p.Classes["reports"], "free", Limits{ScopeKey: limitOf(t, "rate", "1/s")}) {
		got = append(got, fmt.Sprint(e.Level, " ", e.Scope, " ", e.Observed))
	}
	equal(t, "limits", got, []string{
		"class tenant true", "class key true", "class deployment true", "plan tenant false", "deployment ip false", "deployment deployment false",
	})
}

func TestCeiling(t *testing.T) {
	p := mustParse(t, fixture(t, "full.yaml")).Policy
	for _, c := range []struct{ class, plan, want string }{
		{"reads", "pro", "60/min"},
		{"default", "free", "none"},
		{"default", "trial", "600/min"},
		{"reports", "", "600/min"}, // its own rate is only observed
	} {
		got := "none"
		if rate, capped := p.Classes[c.class].Ceiling(p.Applying(p.Classes[c.class], c.plan, nil)); capped {
			got = rate.String()
		}
		equal(t, c.class+" "+c.plan, got, c.want)
	}
}

func TestASettingThatServesOnePlanIsKept(t *testing.T) {
	p := mustParse(t, minimal+`
plans: {free: {}, pro: {}}
classes:
  default:
    limits: {tenant: {burst: 5, max_wait: 1s}}
    plans:
      free: {tenant: {rate: 1/s, algorithm: sliding_window}}
      pro: {tenant: {rate: 9/s, algorithm: leaky_bucket}}
`).Policy
	class := p.Classes[DefaultClass]
	equal(t, "no plan", p.Applying(class, "", nil), nil)
	equal(t, "bursts", []int64{p.Applying(class, "free", nil)[0].Burst, p.Applying(class, "pro", nil)[0].Burst}, []int64{1, 5})
}

func TestCheckOverride(t *testing.T) {
	p := mustParse(t, fixture(t, "full.yaml")).Policy
	for _, c := range []struct {
		class    string
		override Limits
		want     string
	}{
		{"reads", nil, ""},
		{"reads", Limits{ScopeTenant: limitOf(t, "algorithm", "sliding_window")}, ""},
		{"reads", Limits{ScopeTenant: limitOf(t, "rate", "0/s")}, ""},
		{"reads", Limits{ScopeTenant: limitOf(t, "burst", "1")}, "override_too_small at tenant.burst"},
		{"reads", Limits{ScopeTenant: limitOf(t, "burst", "0")}, "zero_burst at tenant.burst"},
		{"reads", Limits{ScopeTenant: limitOf(t, "rate", "1/day")}, "slow_refill at tenant.rate"},
		{"reports", Limits{ScopeTenant: limitOf(t, "burst", "5")}, "needs_bucket at tenant.burst"},
		{"reads", Limits{ScopeIP: limitOf(t, "rate", "5/s")}, "unknown_field at ip"},
		{"reads", Limits{ScopeKey: {Rate: &Rate{Units: 5}}}, "out_of_range at key.rate"},
		{"nothing", nil, "unknown_class"},
	} {
		got := strings.TrimPrefix(p.CheckOverride(c.class, "pro", c.override).Error(), "invalid policy: ")
		equal(t, fmt.Sprint(c.class, c.override), got, c.want)
	}
}

func TestRecordsStateWhatApplies(t *testing.T) {
	full, starter := mustParse(t, fixture(t, "full.yaml")).Policy, mustParse(t, string(Starter(""))).Policy
	identities := mustParse(t, fixture(t, "identities.yaml")).Policy
	workers := mustParse(t, `deployment: {upstream: "http://127.0.0.1:9", breaker: true, limits: {ip: {rate: 5/s}}}
classes: {sync: {background: true, limits: {tenant: {concurrency: 1}}}}`).Policy
	for _, c := range []struct {
		policy             *Policy
		class, topic, want string
	}{
		{full, "reads", "burst", "bucket[ free trial] bucket[pro] bucket bucket[free] window[pro] bucket bucket"},
		{full, "reads", "responses", "rate_limited capacity_exhausted no_room admission_unavailable unauthenticated forbidden bad_request upstream"},
		{full, "reports", "mode", "observe wider_enforce"},
		{full, "reports", "responses", "rate_limited capacity_exhausted no_room unauthenticated forbidden bad_request upstream"},
		{full, "reports", "approximations", "steps boundary[pro] crash crash_observed"},
		{full, "otp", "outage", "fallback ceiling[ trial] own_rate[free pro] public"},
		{full, "otp", "counter", "stored expiry slots instance"},
		{full, "otp", "owner", "none"},
		{identities, "otp", "metered", "public jwt lookup cookies field_public field_missing field_region plan_tenant[free] deployment_ip deployment_deployment"},
		{identities, "callbacks", "metered", "any_credential jwt lookup cookies nobody exempt_ip exempt_deployment exempt_plan exempt_suspension"},
		{identities, "callbacks", "responses", "admission_unavailable identity_down unauthenticated mismatch bad_request upstream"},
		{identities, "batches", "responses", "rate_limited concurrency_limited capacity_exhausted no_room admission_unavailable identity_down " +
			"unauthenticated forbidden bad_request body_too_large bounds_exceeded response_too_large upstream"},
		{identities, "batches", "unit", "weights route by_records_per heaviest refusal"},
		{identities, "batches", "test_keys", "rate apart field deployment"},
		{identities, "dashboard", "bounds", "records files file_size page_size observed timeout"},
		{starter, "reads", "responses", "forbidden upstream"},
		{starter, "reads", "metered", "unverified class_tenant plan_tenant[free pro] deployment_ip"},
		{workers, "sync", "metered", "workers class_tenant"},
		{workers, "sync", "concurrency", "slots leased"},
		{workers, "sync", "upstream", "none"},
		{workers, "sync", "test_keys", "none"},
		{workers, "sync", "responses", "concurrency_limited no_room admission_unavailable forbidden"},
	} {
		var got []string
		for _, topic := range c.policy.Record(c.policy.Classes[c.class]).Topics {
			for _, s := range topic.Statements {
				if key, ok := strings.CutPrefix(s.Key, "record."+c.topic+"."); ok {
					got = append(got, strings.TrimSuffix(key+fmt.Sprint(s.Plans), "[]"))
				}
			}
		}
		equal(t, c.class+" "+c.topic, strings.Join(got, " "), c.want)
	}
}

func TestSlotsPathNamesTheSettingThatGaveThem(t *testing.T) {
	p := mustParse(t, `
deployment: {limits: {deployment: {concurrency: 9}}}
plans: {pro: {limits: {tenant: {concurrency: 8}}}}
classes:
  reads:
    routes: [/items]
    limits: {tenant: {concurrency: 1}, user: {concurrency: 1}}
    plans: {pro: {tenant: {concurrency: 2}}}
`).Policy
	var got []string
	for _, e := range p.Applying(p.Classes["reads"], "pro", Limits{ScopeKey: limitOf(t, "concurrency", "1")}) {
		got = append(got, e.SlotsPath("pro"))
	}
	equal(t, "paths", got, []string{
		"classes.reads.plans.pro.tenant.concurrency", "classes.reads.limits.user.concurrency", "overrides.reads.key.concurrency",
		"plans.pro.limits.tenant.concurrency", "deployment.limits.deployment.concurrency",
	})
}
