package accept

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/views/phrase"
)

func subjectOf(t testing.TB, policy string) evidence.Subject {
	t.Helper()
	file, problems := policyrecord.Parse("policy.yaml", []byte(policy))
	if problems != nil {
		t.Fatal(problems)
	}
	subject := evidence.Subject{Settings: file.Settings}
	for _, tenant := range file.Tenants {
		for class, limits := range tenant.Overrides {
			subject.Overrides = append(subject.Overrides, evidence.Override{Tenant: tenant.ID, Plan: tenant.Plan, Class: class, Limits: limits})
		}
	}
	return subject
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// result is a run whose every word has been found in both languages.
type result struct {
	evidence.Run
	t     *testing.T
	words phrase.RunWords
}

func run(t *testing.T, policy string, options Options) result {
	t.Helper()
	got, err := Run(t.Context(), subjectOf(t, policy), options)
	if err != nil {
		t.Fatal(err)
	}
	catalogue, err := locales.Load()
	if err != nil {
		t.Fatal(err)
	}
	r := result{Run: got, t: t}
	for _, language := range []locales.Language{locales.Arabic, locales.English} {
		r.words = phrase.Run(catalogue.Printer(language), got, "SAR")
		if missing := regexp.MustCompile(locales.MissingMark + `[^ ]*|<no value>`).FindString(fmt.Sprint(r.words)); missing != "" {
			t.Errorf("in %s, a result lacks words: %s", language, missing)
		}
	}
	return r
}

// crowdedOut says that a finding is of the reads that the policy's own numbers leave no room for.
func crowdedOut(s evidence.Scenario, f evidence.Finding) bool {
	cause := map[string]string{"read": evidence.Starved, "objective": evidence.Slowed}[f.Code]
	return slices.ContainsFunc(s.Remarks, func(r evidence.Remark) bool {
		return r.Code == cause && r.Class == f.Class && maps.Equal(r.Args, f.Args)
	})
}

// holds fails the test for each finding that the gateway broke, and for each request that the suite got wrong.
func (r result) holds() result {
	r.t.Helper()
	for i, s := range r.words.Scenarios {
		for j, f := range s.Findings {
			if !f.Holds && !crowdedOut(r.Scenarios[i], r.Scenarios[i].Findings[j]) {
				r.t.Errorf("%s: %s (%s): %s: expected %s, observed %s", s.Name, f.Class, f.Caller, f.Text, f.Expected, f.Observed)
			}
		}
		for j, remark := range r.Scenarios[i].Remarks {
			if remark.Code == "unfit" {
				r.t.Errorf("%s: %s", s.Name, s.Remarks[j])
			}
		}
	}
	return r
}

func (r result) scenario(name evidence.ScenarioName) evidence.Scenario {
	return r.Scenarios[slices.IndexFunc(r.Scenarios, func(s evidence.Scenario) bool { return s.Name == name })]
}

func (r result) verdicts(want string) {
	r.t.Helper()
	var got []string
	for _, s := range r.Scenarios {
		got = append(got, string(s.Verdict))
	}
	if strings.Join(got, " ") != want {
		r.t.Errorf("the verdicts are %v, want %s", got, want)
	}
}

// shows wants a scenario's findings to include each "class code preloaded+observed".
func (r result) shows(name evidence.ScenarioName, wanted ...string) {
	r.t.Helper()
	var got []string
	for _, f := range r.scenario(name).Findings {
		got = append(got, fmt.Sprintf("%s %s %s+%d", f.Class, f.Code, f.Args["Preloaded"], f.Observed))
	}
	for _, want := range wanted {
		if !slices.Contains(got, want) {
			r.t.Errorf("%s does not show %q, only %q", name, want, got)
		}
	}
}

func (r result) remarks(name evidence.ScenarioName, class, code string) {
	r.t.Helper()
	got := r.scenario(name).Remarks
	if !slices.ContainsFunc(got, func(remark evidence.Remark) bool { return remark.Class == class && remark.Code == code }) {
		r.t.Errorf("%s does not remark %s on %q, only %v", name, code, class, got)
	}
}

const allPassed = "passed passed passed passed passed passed"

func TestTheDemosPolicyPassesEveryScenario(t *testing.T) {
	t.Parallel()
	var news []Progress
	policy := read(t, "../demo/policy.yaml")
	r := run(t, policy, Options{Version: "v1.2.3", Progress: func(p Progress) { news = append(news, p) }}).holds()
	r.verdicts(allPassed)
	r.shows(evidence.Burst, "reads burst +5", "reads burst +10", "writes window_start 54+6", "reports slots +2", "otp burst +3", "search observed 5+3")
	r.shows(evidence.Isolation, "reports saturated +2", "reads objective +0")
	r.shows(evidence.LostAnswer, "sms executions_answer +1", "sms charge_answer +250000", "sms answered +3", "sms executions_worker +1")
	if r.Binary != "v1.2.3" || r.Subject != subjectOf(t, policy).Digest() {
		t.Errorf("the run is of %s by %s", r.Subject, r.Binary)
	}
	for _, s := range r.Scenarios {
		started := slices.Index(news, Progress{Scenario: s.Name})
		ended := slices.IndexFunc(news, func(p Progress) bool { return p.Scenario == s.Name && p.Result != nil && p.Result.Verdict == s.Verdict })
		if started < 0 || ended < started || len(news) != 12 || s.Store != "bbolt" || s.Replicas != 1 {
			t.Errorf("%s ran on %d of %s, and was news at %d and %d of %d", s.Name, s.Replicas, s.Store, started, ended, len(news))
		}
	}
}

func TestEveryPolicyInTheRepositoryPasses(t *testing.T) {
	t.Parallel()
	policies := map[string]string{"starter": string(policyrecord.Starter("http://127.0.0.1:9000"))}
	files, _ := filepath.Glob("../../policyrecord/testdata/*.yaml")
	for _, file := range files {
		policies[filepath.Base(file)] = read(t, file)
	}
	pages, _ := filepath.Glob("../../docs/*.md")
	chapters, _ := filepath.Glob("../../docs/*/*.md")
	for _, page := range append(append(pages, chapters...), "../../README.md") {
		for i, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(read(t, page), -1) {
			if _, problems := policyrecord.Parse(page, []byte(block[1])); problems == nil {
				policies[fmt.Sprint(strings.TrimPrefix(page, "../../"), i)] = block[1]
			}
		}
	}
	if len(policies) < 15 {
		t.Fatalf("only %d policies were found", len(policies))
	}
	for name, policy := range policies {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if r := run(t, policy, Options{}).holds(); !r.Passed() {
				t.Error(r.words.Summary)
			}
		})
	}
}

func TestHugeLimitsAreReachedExactly(t *testing.T) {
	t.Parallel()
	r := run(t, `
deployment: {timezone: Asia/Beirut, limits: {deployment: {concurrency: 1000000}}}
plans: {pro: {quota: 1000000/month, budget: 900000.00/month}}
classes:
  reads:
    routes: [GET /items]
    limits: {tenant: {rate: 1000000000/31 days, algorithm: sliding_window, concurrency: 3000}}
  sms:
    routes: [POST /sms]
    limits: {field: {from: body.to.phone, rate: 50000/day}}
    spend: {reserve: 0.01}
`, Options{sabotage: sabotage{only: evidence.Burst}}).holds()
	r.shows(evidence.Burst, "reads burst 999999994+6", "reads early +0", "reads due 999999994+6", "reads slots 2994+6",
		"reads window_end 999994+6", "reads window_rest +0", "sms window_start 89999994+6", "sms burst 49994+6")
	r.remarks(evidence.Burst, "", "preloaded")
	r.remarks(evidence.Burst, "reads", "too_many_slots")
}

func TestWhatDoesNotApplyIsNoPass(t *testing.T) {
	t.Parallel()
	const onlyOutage = "not_applicable not_applicable not_applicable passed not_applicable not_applicable"
	for _, policy := range []string{`deployment: {upstream: "http://127.0.0.1:9000"}`, "deployment: {mode: observe}"} {
		r := run(t, policy, Options{}).holds()
		r.verdicts(onlyOutage)
		r.remarks(evidence.LostAnswer, "", "no_operations")
		if s := r.scenario(evidence.Burst); s.Replicas != 0 || s.Store != "" {
			t.Errorf("a scenario that ran nothing says that it ran on %d of %q", s.Replicas, s.Store)
		}
	}
}

func TestWhatIsLeftOutIsRemarkedOn(t *testing.T) {
	t.Parallel()
	r := run(t, `
deployment: {limits: {deployment: {concurrency: 4}}}
classes:
  closed: {routes: [POST /closed], limits: {tenant: {rate: 0/min}, user: {rate: 5/min}}, spend: {reserve: 1}}
  dashboard: {routes: [{match: /dashboard, credential: cookie}], limits: {tenant: {rate: 5/min}}}
  exports: {routes: [POST /exports], limits: {tenant: {concurrency: 4}, key: {rate: 9/min, counted: deployment}}}
  reads: {routes: [GET /items], limits: {tenant: {rate: 9/min, counted: global}}}
`, Options{}).holds()
	r.shows(evidence.Burst, "closed burst +0")
	r.remarks(evidence.Burst, "closed", "hidden")
	r.remarks(evidence.Burst, "dashboard", "no_request")
	r.remarks(evidence.Isolation, "reads", "starved")
	r.remarks(evidence.Rotation, "exports", "per_key")
	r.remarks(evidence.LostAnswer, "closed", "closed")
	r.remarks(evidence.Deployments, "reads", "no_global_store")
	r.verdicts("passed unprotected passed passed not_applicable passed")
}

func TestAReaderThatOneClassCrowdsOutIsNoPassThoughAnotherLeavesItRoom(t *testing.T) {
	t.Parallel()
	r := run(t, `
deployment: {limits: {deployment: {concurrency: 4}}}
classes:
  exports: {routes: [POST /exports], limits: {tenant: {concurrency: 4}}}
  reports: {routes: [POST /reports], limits: {tenant: {concurrency: 1}}}
  reads: {routes: [GET /items]}
`, Options{sabotage: sabotage{only: evidence.Isolation}}).holds()
	r.shows(evidence.Isolation, "reads read_wait +0")
	if r.verdicts("unprotected"); !strings.Contains(r.words.Summary, "from a busy neighbour: reads.") {
		t.Error(r.words.Summary)
	}
}

func TestAReaderThatMissesItsStatedObjectiveFailsTheSuite(t *testing.T) {
	t.Parallel()
	const slots, queue = "concurrency: 4", "rate: 1/s, burst: 10, algorithm: leaky_bucket"
	for _, c := range []struct{ shared, own, p95, verdict, finding, remark string }{
		{slots, "concurrency: 4", "50ms", "failed", "reads read +0", evidence.Starved},
		{slots, "concurrency: 3", "50ms", "passed", "reads read +20", ""},
		{queue, "rate: 1/h, burst: 1", "50ms", "failed", "reads objective +1000", evidence.Slowed},
		{queue, "rate: 1/h, burst: 1", "1s", "passed", "reads objective +1000", ""},
	} {
		r := run(t, fmt.Sprintf(`
deployment: {limits: {deployment: {%s}}}
classes:
  exports: {routes: [POST /exports], priority: low, limits: {tenant: {%s}}}
  reads: {routes: [GET /items], objective: {p95: %s}}
`, c.shared, c.own, c.p95), Options{sabotage: sabotage{only: evidence.Isolation}}).holds()
		r.verdicts(c.verdict)
		if r.shows(evidence.Isolation, c.finding); c.remark != "" {
			r.remarks(evidence.Isolation, "reads", c.remark)
		}
	}
}

func TestHundredsOfClassesAreBoundedAndTheFocusComesFirst(t *testing.T) {
	t.Parallel()
	policy := "classes:\n"
	for i := range 700 {
		policy += fmt.Sprintf("  c%03d: {routes: [GET /c%d], limits: {tenant: {rate: %d/min}}}\n", i, i, i+1)
	}
	r := run(t, policy, Options{Focus: []string{"c699"}, sabotage: sabotage{only: evidence.Deployments}}).holds()
	r.shows(evidence.Deployments, "c699 independent 694+6")
	r.remarks(evidence.Deployments, "", "left_out")
	if findings := len(r.Scenarios[0].Findings); findings != 3*150 {
		t.Errorf("there are %d findings", findings)
	}
}

func TestNoAddressOfThePolicyIsCalled(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	real := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer real.Close()
	r := run(t, strings.ReplaceAll(`
deployment: {upstream: "URL", signals: {pool: {url: "URL/pool", every: 1s}}}
identity:
  jwt: {jwks_url: "URL/keys", issuer: "URL", audience: api, tenant_claim: org.id}
  lookup: {url: "URL/whoami", cookies: [session]}
classes:
  reads: {routes: [GET /items], limits: {tenant: {rate: 2/day}}, adaptive: {signals: {pool: {high: 9, low: 1}}}}
  tokens: {routes: [{match: GET /items, credential: jwt, host: "*.example.com"}], limits: {user: {rate: 2/day}}, upstream: "URL/other"}
  sms: {routes: [POST /sms], spend: {reserve: 1, status_url: "URL/status/{operation}"}}
`, "URL", real.URL), Options{}).holds()
	r.verdicts(allPassed)
	r.shows(evidence.Burst, "tokens period +2")
	tried := r.scenario(evidence.Rotation).Findings[2]
	if calls.Load() != 0 || tried.Code != "credentials" || tried.Args["Number"] != "5" {
		t.Errorf("the policy's servers got %d calls, and rotation found %v", calls.Load(), tried)
	}
}

func TestACancelledRunEndsAndLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var requests atomic.Int64
	_, err := Run(ctx, subjectOf(t, read(t, "../demo/policy.yaml")), Options{sabotage: sabotage{handler: before(func(request) {
		if requests.Add(1) == 100 {
			cancel()
		}
	})}})
	if left, _ := os.ReadDir(folder); !errors.Is(err, context.Canceled) || len(left) > 0 || requests.Load() > 200 {
		t.Errorf("after %d requests it gave %v, and left %v", requests.Load(), err, left)
	}
}

func TestWhatCannotBeRunIsAnError(t *testing.T) {
	t.Parallel()
	valid, invalid := subjectOf(t, "deployment: {mode: observe}"), policyrecord.Settings{"deployment.mode": {Text: "sometimes"}}
	overridden := evidence.Subject{Settings: valid.Settings, Overrides: []evidence.Override{{Tenant: "acme", Class: "unknown"}}}
	for want, c := range map[string]struct {
		subject evidence.Subject
		options Options
	}{
		"deployment.mode":   {subject: evidence.Subject{Settings: invalid}},
		"the peer's policy": {valid, Options{Peer: invalid}},
		"never_global":      {subject: subjectOf(t, "classes: {a: {routes: [/a], limits: {key: {rate: 1/s, counted: global}}}}")},
		"override of acme":  {subject: overridden},
		"--postgres":        {valid, Options{Redis: "redis://127.0.0.1:1"}},
	} {
		if _, err := Run(t.Context(), c.subject, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}
