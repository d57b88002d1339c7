package change

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/policyrecord"
)

func built(t *testing.T, settings policyrecord.Settings) *policyrecord.Policy {
	t.Helper()
	policy, problems := policyrecord.Build(settings)
	if problems != nil {
		t.Fatal(problems)
	}
	return policy
}

const twoClasses = `plans.free.limits.tenant.rate=1000/h; plans.free.quota=100/day; plans.pro.limits.tenant.rate=9000/h; plans.pro.quota=900/day;
	identity.default_plan=free; @.routes=GET /items weight=2|GET /items/{id}; @.limits.tenant.rate=60/min; @.plans.pro.tenant.rate=600/min;
	classes.reports.routes=POST /reports; classes.reports.limits.tenant.rate=5/min; classes.reports.limits.tenant.algorithm=sliding_window;
	classes.watched.routes=/search; classes.watched.mode=observe; classes.watched.limits.tenant.rate=5/s; classes.watched.bounds.body=1kB`

func TestWhatRaises(t *testing.T) {
	const renamed = "-@; classes.new.routes=GET /items weight=2|GET /items/{id}; classes.new.plans.pro.tenant.rate=600/min; classes.new.limits.tenant.rate="
	// Steps before a > are made to both policies. The answer lists the classes, with * for NoClass.
	for steps, want := range map[string]string{
		"@.limits.tenant.rate=61/min":                                       "reads",
		"@.limits.tenant.rate=59/min":                                       "",
		"@.limits.tenant.rate=3600/h":                                       "reads",
		"-@.plans":                                                          "",
		"@.limits.tenant.algorithm=sliding_window":                          "",
		"@.limits.tenant.algorithm=fixed_window":                            "reads",
		"classes.reports.limits.tenant.algorithm=token_bucket":              "reports",
		"classes.reports.limits.tenant.algorithm=fixed_window":              "reports",
		"classes.reports.limits.tenant.rate=1/12s":                          "",
		"classes.reports.limits.tenant.rate=1/13s":                          "",
		"classes.reports.limits.tenant.rate=2/25s":                          "reports", // slower, but six can fall in one minute
		"@.limits.tenant.counted=instance":                                  "reads",
		"@.mode=observe":                                                    "reads",
		"deployment.mode=observe":                                           "default reads reports watched",
		"@.public=true":                                                     "reads",
		"@.exempt=plan":                                                     "reads",
		"@.billing=none":                                                    "reads",
		"@.outage.ceiling=8/min":                                            "",
		"@.outage.ceiling=8/min > @.outage.ceiling=9/min":                   "reads",
		"@.outage.ceiling=8/min > -@.outage":                                "reads",
		"@.outage.action=reject > -@.outage":                                "reads",
		"@.outage.for=1m > -@.outage; @.outage.action=reject":               "",
		"@.bounds.body=1kB > @.bounds.body=2kB":                             "reads",
		"@.adaptive=true":                                                   "reads",
		"@.objective.p95=1s > @.objective.p95=2s":                           "",
		"@.evidence.supports=1000/s; @.owner=me":                            "",
		"classes.watched.limits.tenant.rate=500/s; -classes.watched.bounds": "",
		"classes.watched.exempt=plan":                                       "watched", // The plan's limits are enforced there too.
		"classes.watched.mode=enforce":                                      "",
		"-classes.watched":                                                  "",
		"deployment.mode=observe > @.limits.tenant.rate=9/s; -plans.free.quota; identity.lookup.url=http://a/me": "",

		"@.routes=GET /items|GET /items/{id}":                                                      "reads",
		"@.routes=GET /items weight=3|GET /items/{id}":                                             "",
		"@.routes=GET /items weight=2|GET /items/{id}|GET /items/search":                           "",
		"@.routes=GET /items weight=2|GET /items/{id}|HEAD /items":                                 "reads",
		"@.routes=GET /items weight=2|GET /items/{id}|/new":                                        "",
		"@.routes=GET /items weight=2":                                                             "default",
		"@.routes=GET /items weight=2|GET /items/{id} credential=key":                              "default",
		"@.routes=GET /items weight=2|GET /items/{id}|POST /reports; classes.reports.routes=/none": "reads",
		"@.routes=GET /items weight=2; classes.reports.routes=POST /reports|GET /items/{id}":       "",
		"classes.watched.routes=/search|GET /items/new":                                            "watched",
		"classes.new.routes=/new; classes.new.limits.tenant.rate=1000/s":                           "",
		"classes.new.routes=/new; classes.new.mode=observe; classes.new.limits.tenant.rate=1/s":    "",
		"classes.new.routes=GET /items/new; classes.new.limits.tenant.rate=60/min":                 "new", // a second allowance
		renamed + "60/min": "",
		renamed + "61/min": "new",

		"plans.free.limits.tenant.rate=2000/h":                         "default reads watched", // Reports stay within the old rate by their own.
		"plans.pro.quota=901/day":                                      "default reads reports watched",
		"plans.pro.quota_mode=soft":                                    "default reads reports watched",
		"-plans.pro":                                                   "",
		"identity.default_plan=pro":                                    "default reads reports watched",
		"-identity.default_plan":                                       "default reads reports watched",
		"identity.default_plan=pro > identity.default_plan=free":       "",
		"plans.mid.limits.tenant.rate=5000/h; plans.mid.quota=500/day": "",
		"plans.mid.limits.tenant.rate=5000/h; plans.mid.quota=500/day; @.plans.mid.tenant.rate=700/min": "reads",
		"plans.mid.limits.tenant.rate=5000/h":                                                     "default reads reports watched",
		"deployment.limits.deployment.concurrency=5 > deployment.limits.deployment.concurrency=6": "default reads reports watched",

		"identity.lookup.url=http://a/me":                       "*",
		"deployment.approval=none":                              "*",
		"deployment.approval=two_person":                        "",
		"deployment.approval=two_person > -deployment.approval": "*",
		"deployment.upstream=http://b; deployment.name=other":   "",
	} {
		both, then, staged := strings.Cut(steps, " > ")
		if !staged {
			both, then = "", steps
		}
		before := edit(t, edit(t, nil, twoClasses), both)
		after := edit(t, before, then)
		raised := Compare(built(t, before), built(t, after)).Raises()
		classes := slices.Sorted(maps.Keys(raised))
		if i := slices.Index(classes, NoClass); i >= 0 {
			classes[i] = "*"
		}
		if got := strings.Join(classes, " "); got != want {
			t.Errorf("%s: raises %v, want %q", steps, raised, want)
		}
		for _, path := range raised.Paths() {
			if same(before.Clone(), after.Clone(), path) {
				t.Errorf("%s: blames %s, which did not change", steps, path)
			}
		}
	}
}

// loosenings has, by each field's key, a policy and a change to that field that raises it.
var loosenings = map[string]string{
	"currency": "$ > deployment.currency=KWD", "deployment_mode": "> deployment.mode=observe", "approval": "> deployment.approval=none",
	"trusted_proxies": "> deployment.trusted_proxies=10.0.0.1", "deployment_budget": "$; deployment.budget=1/day > deployment.budget=2/day",
	"rate": "> @.limits.tenant.rate=2/s", "burst": "> @.limits.tenant.burst=61", "algorithm": "> @.limits.tenant.algorithm=fixed_window",
	"max_wait":    "@.limits.tenant.algorithm=leaky_bucket > @.limits.tenant.max_wait=6s",
	"concurrency": "@.limits.user.concurrency=1 > @.limits.user.concurrency=2", "counted": "> @.limits.tenant.counted=instance",
	"breaker": "@.upstream=http://b; @.breaker=true > @.breaker=false", "breaker_errors": "deployment.breaker=true > deployment.breaker.errors=60%",
	"breaker_requests": "deployment.breaker=true > deployment.breaker.requests=99", "breaker_window": "deployment.breaker=true > deployment.breaker.window=5s",
	"breaker_pause": "deployment.breaker=true > deployment.breaker.pause=1s",
	"signal_url":    "~ > deployment.signals.db.url=http://b/load", "signal_path": "~ > deployment.signals.db.path=x", "signal_stale": "~ > deployment.signals.db.stale=1h",
	"signal_high": "~ > @.adaptive.signals.db.high=9", "signal_low": "~ > @.adaptive.signals.db.low=2", "objective_p95": "~ > @.objective.p95=2s",
	"adaptive": "> @.adaptive=true", "adaptive_min": "~ > @.adaptive.min=0.9", "adaptive_max": "~ > @.adaptive.max=2", "adaptive_step": "~ > @.adaptive.step=20%",
	"adaptive_interval": "~ > @.adaptive.interval=5s", "adaptive_errors": "~ > @.adaptive.errors=50%",
	"jwks_url": "& > identity.jwt.jwks_url=https://b/keys", "issuer": "& > identity.jwt.issuer=b", "audience": "& > identity.jwt.audience=b",
	"tenant_claim": "& > identity.jwt.tenant_claim=jti", "user_claim": "& > identity.jwt.user_claim=jti",
	"jwt_algorithms": "&; identity.jwt.algorithms=RS256 > identity.jwt.algorithms=RS256|ES256",
	"lookup_url":     "> identity.lookup.url=http://a/me", "lookup_cookies": "identity.lookup.url=http://a/me > identity.lookup.cookies=s",
	"lookup_cache": "identity.lookup.url=http://a/me > identity.lookup.cache=1h", "unverified": "> identity.unverified=pass",
	"default_plan": "> identity.default_plan=pro", "test_rate": "> identity.test_keys.rate=1/s",
	"quota": "> plans.free.quota=101/day", "quota_mode": "> plans.free.quota_mode=soft", "plan_budget": "$; plans.pro.budget=1/day > plans.pro.budget=2/day",
	"routes": "> @.routes=GET /items", "class_mode": "> @.mode=observe", "public": "> @.public=true", "exempt": "> @.exempt=suspension",
	"field_from":   "@.limits.field.from=body.a; @.limits.field.rate=9/h > @.limits.field.from=body.b",
	"field_region": "@.limits.field.from=body.a; @.limits.field.rate=9/h > @.limits.field.region=SA",
	"bound_body":   "@.bounds.body=1kB > -@.bounds", "records_path": "@.bounds.records.max=5 > @.bounds.records.path=x",
	"records_max": "@.bounds.records.max=5 > @.bounds.records.max=6", "bound_files": "@.bounds.files=1 > @.bounds.files=2",
	"bound_file_size": "@.bounds.file_size=1kB > @.bounds.file_size=2kB", "bound_response": "@.bounds.response=1kB > -@.bounds",
	"page_size_param": "@.bounds.page_size.param=n; @.bounds.page_size.max=9 > @.bounds.page_size.param=m",
	"page_size_max":   "@.bounds.page_size.param=n; @.bounds.page_size.max=9 > @.bounds.page_size.max=10",
	"graphql":         "@.bounds.graphql=true > -@.bounds", "graphql_depth": "@.bounds.graphql=true > @.bounds.graphql.depth=99",
	"graphql_complexity": "@.bounds.graphql=true > @.bounds.graphql.complexity=99999", "timeout": "> @.bounds.timeout=2m",
	"bound_duration": "@.bounds.duration=2m > @.bounds.duration=3m", "weigh_by": "@.bounds.records.max=5; @.weigh.by=records > -@.weigh",
	"weigh_per": "@.bounds.records.max=5; @.weigh.by=records > @.weigh.per=2", "outage_action": "@.outage.action=reject > -@.outage",
	"outage_ceiling": "@.outage.ceiling=9/min > @.outage.ceiling=10/min", "outage_for": "> @.outage.for=1h",
	"background":    "classes.jobs.routes=/jobs > -classes.jobs.routes; classes.jobs.background=true",
	"spend_reserve": "$ > @.spend.reserve=0.1", "spend_per": "$; @.bounds.records.max=5; @.spend.per=record > @.spend.per=request",
	"class_budget": "$; @.spend.budget=9/day > -@.spend.budget", "spend_idempotency": "$; @.spend.idempotency=required > -@.spend.idempotency",
	"spend_models": "$; -@.spend; @.spend.models=a input=2 output=2 > @.spend.models=a input=1 output=2", "cost_path": "$ > @.spend.cost_path=x",
	"release_on": "$ > @.spend.release_on=4xx 5xx", "status_url": "$ > @.spend.status_url=http://a/{operation}",
	"billing": "> @.billing=none", "idempotency": "@.idempotency=required > -@.idempotency",
}

// TestEveryFieldStatesItsDirection fails for a new field until it says that it never loosens, or a
// change to it is seen to be a raise.
func TestEveryFieldStatesItsDirection(t *testing.T) {
	expand := strings.NewReplacer(
		"$", "deployment.currency=SAR; @.spend.reserve=0.25",
		"~", "@.adaptive=true; @.objective.p95=1s; @.adaptive.signals.db.high=5; @.adaptive.signals.db.low=1; deployment.signals.db.url=http://a/load",
		"&", "identity.jwt.jwks_url=https://a/keys; identity.jwt.issuer=a; identity.jwt.audience=a; identity.jwt.tenant_claim=org")
	seen := map[string]bool{}
	for _, field := range policyrecord.Fields() {
		key := strings.TrimPrefix(field.Key, "field.")
		if field.Loosens == policyrecord.Never || field.Loosens != "" && (seen[key] || strings.HasPrefix(field.Path, "tenants.")) {
			continue
		}
		seen[key] = true
		both, then, known := strings.Cut(expand.Replace(loosenings[key]), ">")
		if field.Loosens == "" || !known {
			t.Errorf("%s: state its direction in the field table and, unless that is Never, add a loosening of %q here", field.Path, key)
			continue
		}
		t.Run(key, func(t *testing.T) {
			before := edit(t, edit(t, nil, "deployment.upstream=http://a; "+twoClasses), both)
			if len(Compare(built(t, before), built(t, edit(t, before, then))).Raises()) == 0 {
				t.Errorf("%s is no raise", then)
			}
		})
	}
}

func TestWhichOverridesRaise(t *testing.T) {
	policy := built(t, edit(t, nil, twoClasses+"; @.limits.tenant.concurrency=2"))
	terms := func(class, text string) Terms {
		var limits policyrecord.Limits
		if err := json.Unmarshal([]byte(text), &limits); err != nil {
			t.Fatal(err)
		}
		return Terms{Plan: "free", Overrides: map[string]policyrecord.Limits{class: limits}}
	}
	for _, c := range []struct {
		class, was, is string
		raises         bool
	}{
		{"reads", `null`, `{"tenant":{"rate":"600/min"}}`, false},
		{"reads", `null`, `{"tenant":{"rate":"601/min"}}`, true},
		{"reads", `null`, `{"tenant":{"burst":601}}`, true},
		{"reads", `null`, `{"tenant":{"concurrency":3}}`, true},
		{"reads", `null`, `{"tenant":{"counted":"instance"}}`, true},
		{"reads", `null`, `{"user":{"rate":"9999/s"}}`, false}, // Users had no limit.
		{"reads", `{"tenant":{"rate":"900/min"}}`, `{"tenant":{"rate":"800/min"}}`, false},
		{"reads", `{"tenant":{"rate":"900/min"}}`, `{"tenant":{"rate":"800/min","concurrency":3}}`, true},
		{"reads", `{"tenant":{"rate":"1/min"}}`, `null`, false},
		{"default", `null`, `{"tenant":{"rate":"9000/h"}}`, false},
		{"default", `null`, `{"tenant":{"rate":"9001/h"}}`, true},
		{"watched", `null`, `{"tenant":{"rate":"9999/s"}}`, false},
	} {
		if got := Compare(policy, policy).Overridden(terms(c.class, c.was), terms(c.class, c.is)); len(got) > 0 != c.raises {
			t.Errorf("%+v: %v", c, got)
		}
	}
	// An override that lay unused comes to life when a class takes its name.
	dormant := terms("new", `{"tenant":{"rate":"9999/s"}}`)
	renamed := built(t, edit(t, policy.Settings, "-classes.reports; classes.new.routes=POST /reports; classes.new.limits.tenant.rate=1/min"))
	if got := Compare(policy, renamed).Overridden(dormant, dormant); !slices.Equal(got, []string{"new"}) {
		t.Errorf("a dormant override raises %v", got)
	}
}
