package explain_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/explain"
)

func (r *rig) post(path, body string) (id string) {
	request := r.Request(r.key, http.MethodPost, path, "Content-Type", "application/json")
	request.Body, request.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
	return r.Send(request).Header().Get("Falaj-Request-Id")
}

func TestBoundsAndTheirKin(t *testing.T) {
	for name, c := range map[string]struct {
		refuse       func(*rig) (id string)
		party        history.Party
		says, advice string
	}{
		"body": {func(r *rig) string { return r.post("/batch", "["+strings.Repeat(" ", 2998)+"]") },
			history.PartyRequest, "A body may be at most 2 kB. The request that was recorded had at least 3 kB.", "at most 2 kB"},
		"records": {func(r *rig) string { return r.post("/batch", "[1,2,3,4]") },
			history.PartyRequest, "in one request is 3. The request that was recorded had at least 4.", "split the work"},
		"page size": {func(r *rig) string { return r.call(1, r.key, "/pages?limit=all") },
			history.PartyRequest, "The largest page size is 50. The request that was recorded gave a value", "page size is 50"},
		"two readings": {func(r *rig) string { return r.post("/batch", `{"a":`) },
			history.PartyRequest, "can be read in more than one way", "repeats no name"},
		"weight": {func(r *rig) string { r.post("/batch", "[1,2,3]"); return r.post("/batch", "[1,2,3]") },
			history.PartyCustomer, "the more records it holds", "the more records it holds"},
		"field": {func(r *rig) string { return r.call(2, r.key, "/codes?phone=0501234567") },
			history.PartyCustomer, "The value itself is never recorded.", "for any one value"},
		"test key": {func(r *rig) string {
			_, secret := r.issue(tenant.KeySpec{Name: "sandbox", Test: true})
			return r.call(11, secret, "/items")
		}, history.PartyCustomer, "test keys together, in this deployment. The key “sandbox” reached it.", "low on purpose"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			id := c.refuse(r)
			r.Restart()
			r.ask(id).is(refusals, c.says).replies(c.advice)
			answer := r.ask("acme").is(refusals, c.says).replies(c.advice).neverSays("501234567", "counts as")
			if len(answer.Findings) != 1 || answer.Findings[0].Party != c.party {
				t.Errorf("the findings are %+v, want one of %s", answer.Findings, c.party)
			}
			r.pass(31 * 24 * time.Hour)
			r.ask(id).is(history.PastRetention, "Its id gives the reason")
		})
	}
}

func TestAnObservedBound(t *testing.T) {
	r := newRig(t)
	r.publish("classes.batch.mode", "observe")
	r.ask(r.post("/batch", "[1,2,3,4]")).is(explain.OnlyObserved, "in one request is 3").neverReplies("records in one")
	r.ask("acme").is(explain.OnlyObserved, "would have been refused", "in one request is 3")
}

func TestBoundsOnTheAnswer(t *testing.T) {
	r := newRig(t)
	r.Upstream = func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "5000")
		w.WriteHeader(http.StatusOK)
	}
	id := r.call(1, r.key, "/pages")
	r.ask(id).is(explain.Admitted, "An answer may be at most 1 kB.").replies("at most 1 kB", "smaller page")
	r.History.RecordLate(r.Clock.Now(), &enforce.Decision{Reason: enforce.UpstreamTimeout, Tenant: "acme", Class: "pages", Version: 1})
	r.publish("classes.pages.bounds.duration", "9s")
	r.ask("acme").is(refusals, "may take at most 20 seconds", "larger than the class pages allows").replies("at most 20 seconds")
}

func TestEveryBoundCanBeWorded(t *testing.T) {
	r := newRig(t)
	for _, bound := range []policyrecord.Bound{policyrecord.BoundFiles, policyrecord.BoundFileSize, policyrecord.BoundDepth, policyrecord.BoundComplexity} {
		checks := []enforce.Check{{Limit: &enforce.Limit{Name: string(bound), Bound: bound, Effective: policyrecord.Effective{Burst: 7}}, Busy: 8}}
		d := &enforce.Decision{Reason: enforce.BoundsExceeded, Tenant: "acme", Class: "batch", Version: 1, Checks: checks, Cause: &checks[0]}
		r.ask(r.History.Record(r.Clock.Now(), d)).is(refusals, " 7", "at least 8")
	}
}

func TestCallersOfAnIdentitySource(t *testing.T) {
	var down atomic.Bool
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch {
		case down.Load():
			w.WriteHeader(http.StatusBadGateway)
		case request.Header.Get("Authorization") == "Bearer known":
			_, _ = io.WriteString(w, `{"tenant":"acme","user":"analyst"}`)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer source.Close()
	r := newRig(t)
	r.publish("identity.lookup.url", source.URL)

	r.ask(r.call(6, "known", "/items/1")).is(refusals, "using it was analyst").neverSays("key").neverReplies("API key")

	var id string
	for i := 0; i < 500 && !strings.Contains(r.ask("203.0.113.7").staff, "unknown credentials"); i++ {
		id = r.callFrom("203.0.113.7", 1, fmt.Sprint("made-up-", i), "/items/1")
	}
	r.ask(id).is(refusals, "too many unknown credentials").neverSays("no limit", "counts as").replies("expired or wrong credential")

	down.Store(true)
	answer := r.ask(r.call(1, "other", "/items/1")).is(refusals, "The cause was the identity source").neverSays("store").replies("could not check who")
	if party := answer.Findings[0].Party; party != history.PartyIdentity {
		t.Errorf("the party is %s", party)
	}

	// Observe mode lets such a caller through, and records no check.
	observed := &enforce.Decision{Observed: enforce.AdmissionUnavailable, Class: "trial", Version: 1}
	r.ask(r.History.Record(r.Clock.Now(), observed)).is(explain.OnlyObserved, "the identity source, not")
}

func TestWaitsAreInWords(t *testing.T) {
	catalogue := must(locales.Load())
	for wait, want := range map[time.Duration]string{
		11200 * time.Millisecond: "12 seconds", 359 * time.Second: "5 minutes and 59 seconds", 3599500 * time.Millisecond: "1 hour",
		7261 * time.Second: "2 hours and 2 minutes", 49*time.Hour + time.Second: "2 days and 2 hours",
	} {
		if got := explain.WaitInWords(catalogue.Printer(locales.English), wait); got != want {
			t.Errorf("%s is %q, want %q", wait, got, want)
		}
	}
	if got := explain.WaitInWords(catalogue.Printer(locales.Arabic), 122*time.Second); got != "دقيقتين وثانيتين" {
		t.Errorf("in Arabic it is %q", got)
	}
}

func TestWhatIsNotRecordedIsNotClaimed(t *testing.T) {
	r := newCrashingRig(t)
	unused, _ := r.issue(tenant.KeySpec{})
	earlier, secret := r.issue(tenant.KeySpec{})
	r.call(1, secret, "/items/1")
	r.pass(time.Hour)
	r.call(1, r.key, "/items/1")
	r.ask(unused+" 15:05").is(history.NoTraffic, "has never been used").replies("never been used")
	r.ask(earlier+" 15:05").is(history.NoTraffic, "last used on 2 Jan 2027, 14:05").replies("last used on")
	r.ask(earlier+" 14:05").is(history.NoRefusals, "no request from the key").neverSays("not counted", "last used")
	r.ask("acme/analyst2").is(history.NoRefusals, "a mistyped id gets this same answer").replies("the user that you asked about").neverReplies("analyst2")
	r.ask("acme/analyst2 yesterday").is(history.NoTraffic).neverReplies("analyst2")
	r.ask("203.0.113.99").is(history.NoRefusals, "not counted by address").replies("cannot tell whether any came")
	r.pass(time.Hour)
	r.call(1, secret, "/items/1")
	r.ask(earlier+" 15:05").is(history.NoRefusals, "not counted by key")
	r.crash(time.Minute, func() {})
	r.ask(unused+" 15:05").is(history.NoRefusals, "not counted by key").neverSays("never")
}
