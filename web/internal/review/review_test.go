package review_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
	"github.com/falaj-gateway/falaj/web/internal/review"
)

const readsRate = "classes.reads.limits.tenant.rate"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// edited sets paths to values, given in turn. The value "-" removes a whole section.
func edited(base policyrecord.Settings, pathsAndValues ...string) policyrecord.Settings {
	settings := base.Clone()
	for i := 0; i < len(pathsAndValues); i += 2 {
		if pathsAndValues[i+1] == "-" {
			settings.Remove(pathsAndValues[i])
		} else {
			must(0, settings.Set(pathsAndValues[i], pathsAndValues[i+1]).Err())
		}
	}
	return settings
}

func impactOf(t *testing.T, r *nodetest.Rig, pathsAndValues ...string) review.Impact {
	live := r.Publisher.Live()
	return must(review.Edit(t.Context(), r.Node, nodetest.Actor(), publish.Edit{Base: live.Number, Settings: edited(live.Settings, pathsAndValues...)})).Impact
}

func TestMergeSettlesEachConflictEitherWay(t *testing.T) {
	file, _ := policyrecord.Parse("", []byte(nodetest.Policy))
	const routes, proRate = "classes.reads.routes", "classes.reads.plans.pro.tenant.rate"
	for name, c := range map[string]struct {
		mine, theirs []string
		conflict     string
		// The outcomes, where they are not simply one side's edit.
		ifMine, ifTheirs []string
	}{
		"one value":            {mine: []string{readsRate, "6/min"}, theirs: []string{readsRate, "7/min"}, conflict: readsRate},
		"a removed value":      {mine: []string{readsRate, "6/min"}, theirs: []string{readsRate, ""}, conflict: readsRate},
		"they delete a class":  {mine: []string{readsRate, "6/min"}, theirs: []string{"classes.reads", "-"}, conflict: "classes.reads"},
		"I delete a class":     {mine: []string{"classes.reads", "-"}, theirs: []string{readsRate, "7/min", "classes.reads.owner", "x"}, conflict: "classes.reads"},
		"they delete the plan": {mine: []string{proRate, "700/min"}, theirs: []string{"plans.pro", "-"}, conflict: "plans.pro"},
		"I delete the plan":    {mine: []string{"plans.pro", "-"}, theirs: []string{proRate, "700/min"}, conflict: "plans.pro"},
		"a route's weight": {
			mine: []string{routes, "GET /v1/items weight=3\nGET /mine"}, theirs: []string{routes, "GET /v1/items weight=4"}, conflict: routes,
			ifTheirs: []string{routes, "GET /v1/items weight=4\nGET /mine"},
		},
	} {
		base := file.Settings
		mine, theirs := edited(base, append(c.mine, "deployment.currency", "SAR")...), edited(base, append(c.theirs, "deployment.name", "other")...)
		if open := review.Merge(base, mine, theirs, map[string]review.Side{c.conflict: "both"}); open.Settled() || !slices.Equal(open.Conflicts, []review.Conflict{{Path: c.conflict}}) {
			t.Errorf("%s: the conflicts are %v", name, open.Conflicts)
		}
		for side, outcome := range map[review.Side][]string{review.Mine: slices.Concat(c.mine, c.ifMine), review.Theirs: slices.Concat(c.theirs, c.ifTheirs)} {
			merged := review.Merge(base, mine, theirs, map[string]review.Side{c.conflict: side})
			if want := edited(base, append(outcome, "deployment.currency", "SAR", "deployment.name", "other")...); !merged.Settled() || !merged.Settings.Equal(want) {
				t.Errorf("%s, choosing %s:\n%s", name, side, merged.Settings.YAML())
			}
		}
	}
}

func TestEstimateFollowsPlansAndOverrides(t *testing.T) {
	r := nodetest.Open(t, nodetest.Policy)
	keys := []string{r.AddTenant("plain", "free"), r.AddTenant("planned", "pro"), r.AddTenant("excepted", "free")}
	own := policyrecord.Limits{policyrecord.ScopeTenant: {Rate: &policyrecord.Rate{Units: 50, Period: time.Minute}}}
	must(0, r.Tenants.SetOverride(t.Context(), nodetest.Actor(), "excepted", tenant.Override{Class: "reads", Limits: own}))
	for _, key := range slices.Repeat(keys, 5) {
		r.Call(key, http.MethodGet, "/v1/items/1")
	}
	lowered := impactOf(t, r, readsRate, "2/h")
	if lowered.Requests != 15 || lowered.Worse != 1 || len(lowered.Tenants) != 1 || lowered.Tenants[0].Tenant != "plain" || lowered.Proposed != 3 || lowered.BlindSpots != nil {
		t.Errorf("lowering the class's own rate: %+v", lowered)
	}
	deleted := impactOf(t, r, "classes.reads", "-", "classes.default.limits.tenant.rate", "1/h")
	if deleted.Worse != 3 || deleted.Proposed != 12 || !slices.Contains(deleted.BlindSpots, review.BlindRoutes) {
		t.Errorf("sending the class to a limited default: %+v", deleted)
	}
}

func TestEstimateCountsCallersWithNoKey(t *testing.T) {
	r := nodetest.Open(t, nodetest.Policy)
	r.Set("deployment.mode", "observe", "classes.reports.public", "true")
	r.Call(r.AddTenant("acme", ""), http.MethodGet, "/v1/items/1")
	r.Call("", http.MethodOptions, "/v1/items/1", "Origin", "https://app.example.com", "Access-Control-Request-Method", "GET")
	for _, path := range []string{"/v1/items/1", "/v1/items/2", "/other"} {
		r.Call("", http.MethodGet, path)
	}
	r.Call("", http.MethodPost, "/v1/reports")
	for want, edit := range [][]string{
		0: {"classes.reports.public", ""},
		1: {"classes.reports.public", "", "classes.reports.mode", "enforce"},
		2: {"classes.reads.mode", "enforce"},
		3: {"deployment.mode", "enforce"},
	} {
		if got := impactOf(t, r, edit...).Keyless; got != int64(want) {
			t.Errorf("%v would refuse %d calls with no key, want %d", edit, got, want)
		}
	}
}

func TestRequestAgreesWithTheGateway(t *testing.T) {
	r := nodetest.Open(t, nodetest.Policy)
	keys := map[string]string{"": "", "acme": r.AddTenant("acme", "pro"), "barred": r.AddTenant("barred", "")}
	must(0, r.Tenants.Suspend(t.Context(), nodetest.Actor(), "barred", ""))
	var class string
	r.Upstream = func(_ http.ResponseWriter, request *http.Request) { class = request.Header.Get("Falaj-Class") }
	for _, setting := range [][]string{{"classes.reports.public", "true"}, {"deployment.mode", "observe"}, {"classes.reads.mode", "enforce"},
		{"classes.reads.exempt", "suspension"}, {"identity.unverified", "pass"}, {"classes.reports.routes", "GET /v1/items credential=key"},
	} {
		r.Set(setting...)
		for id, key := range keys {
			for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodPost} {
				for _, path := range []string{"/v1/items/1", "/V1//items/", "/v1/reports.json", "/v1/items?_method=GET", "/v1/../x", "/v1%2Fitems", "/other"} {
					r.Time.Advance(time.Minute)
					class = ""
					met, reason := must(review.Request(r.Node, review.Question{Method: method, Target: path, Tenant: id})), r.Call(key, method, path).Header().Get("Falaj-Reason")
					if string(met.Refusal) != reason || class != "" && met.Problem == nil && met.Classes[0].Class().Name != class {
						t.Errorf("after %v, %s %s of %q is in %q with reason %q; the tester says %+v", setting, method, path, id, class, reason, met)
					}
				}
			}
		}
	}
}

func TestRequestTakesWhatPeoplePaste(t *testing.T) {
	r := nodetest.Open(t, nodetest.Policy)
	for _, c := range []struct{ method, target string }{
		{" post ", "v1/reports"}, {"POST", "HTTPS://api.example.com:8443/v1/reports?a=b#top"}, {"GET", "POST /v1/reports HTTP/1.1"}, {"POST", "\u2066/v1/reports\u2069\n"},
	} {
		if met := must(review.Request(r.Node, review.Question{Method: c.method, Target: c.target})); met.Method != http.MethodPost || met.Path != "/v1/reports" {
			t.Errorf("%q is read as %s %s", c, met.Method, met.Path)
		}
	}
	for _, target := range []string{"", "?", "#", "\xff\n?#?", "http://"} {
		must(review.Request(r.Node, review.Question{Target: target}))
	}
}
