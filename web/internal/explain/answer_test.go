package explain_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store/bolt"
	"github.com/falaj-gateway/falaj/web/internal/explain"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

const refusals = history.FoundRefusals

func (r *rig) publish(path, value string) {
	live := r.Publisher.Live()
	edit := publish.Edit{Base: live.Number, Settings: live.Settings.Clone()}
	r.check(edit.Settings.Set(path, value).Err())
	must(r.Publisher.Publish(r.t.Context(), admin, edit))
}

func TestTheWholeAnswer(t *testing.T) {
	r := newRig(t)
	_, batch := r.issue(tenant.KeySpec{Name: "nightly-sync", User: "analyst"})
	r.publish("classes.reads.limits.tenant.rate", "10/min")
	r.pass(time.Minute)
	r.call(4, batch, "/items")
	r.call(9, r.key, "/items/1")
	r.pass(time.Minute)
	id := r.call(10, batch, "/items")
	r.pass(time.Hour)
	r.publish("classes.reads.limits.tenant.rate", "999/min")

	const want = `Between 14:06 and 14:07 on 2 Jan 2027, 12 requests from Acme were refused. ` +
		`The cause was the customer's own limit in the class reads: 10 a minute, up to 10 at once, for each tenant, in this deployment. ` +
		`The keys that used most of it were “nightly-sync” and “backend”, in that order. The only user on record as using it was analyst.
Each request to GET /items counts as 2. Policy version 2 was in force, published by the-admin on 2 Jan 2027, 14:05.
Searched: 2 Jan 2027, 13:55 to 14:16. Times are in Asia/Riyadh (UTC+3).`
	answer := r.ask("acme 14:05").is(refusals, want).
		replies("12 requests from your account were refused", "10 a minute", "“nightly-sync” and “backend”", "Retry-After", "share this limit", "UTC+3")
	r.ask(id).is(refusals, "At 14:07:00 on 2 Jan 2027, this request from Acme was refused.", "10 a minute", "try again in 12 seconds", "12 requests").
		replies("the request that you asked about was refused", "12 requests")
	r.ask("acme/analyst 14:05").is(refusals, "5 requests from the user analyst of Acme were refused").replies("5 requests from the user analyst were")

	arabic := r.Catalogue.Printer(locales.Arabic)
	answer.holds(answer.Narrate(arabic).Lead.Text(arabic), []string{"رُفض 12 طلبًا من \u2068Acme\u2069.", "من المفتاحين"}, true)
}

func TestEachCauseHasItsOwnWordsAndAdvice(t *testing.T) {
	during := func(r *rig, path string) (id string) {
		r.Upstream = func(http.ResponseWriter, *http.Request) { id = r.call(1, r.key, path) }
		r.call(1, r.key, path)
		return id
	}
	for name, c := range map[string]struct {
		refuse       func(*rig) (id string)
		party        history.Party
		says, advice string
	}{
		"slots": {func(r *rig) string { return during(r, "/reports") },
			history.PartyCustomer, "class reports: 1 request in progress at a time, for", "let a request finish"},
		"slots with no rate": {func(r *rig) string { return during(r, "/exports") },
			history.PartyCustomer, "class exports: 1 request in progress at a time, for", "1 request in progress"},
		"user": {func(r *rig) string { return r.call(2, r.AddKey("acme", "analyst"), "/search") },
			history.PartyCustomer, "The user analyst reached it.", "that each user has"},
		"key": {func(r *rig) string { return r.call(2, r.key, "/uploads") },
			history.PartyCustomer, "The key “backend” reached it.", "that each API key has"},
		"plan": {func(r *rig) string {
			_, _, err := r.Tenants.Put(r.t.Context(), admin, tenant.Profile{ID: "acme", Plan: "tiny"})
			r.check(err)
			return r.call(3, r.key, "/items/1")
		}, history.PartyCustomer, "set by its plan: 2 an hour", "for all requests together"},
		"override": {func(r *rig) string {
			limits := policyrecord.Limits{policyrecord.ScopeTenant: {Burst: new(int64(2))}}
			r.check(r.Tenants.SetOverride(r.t.Context(), admin, "acme", tenant.Override{Class: "reads", Limits: limits, Reason: "private note"}))
			return r.call(3, r.key, "/items/1")
		}, history.PartyCustomer, "an override for this tenant, set by the-admin on", "up to 2 at once"},
		"zero": {func(r *rig) string { return r.call(1, r.key, "/closed") },
			history.PartyCustomer, "0 a minute", "Waiting or trying again will not help"},
		"capacity": {func(r *rig) string {
			r.call(1, r.addTenant("rival", "Rival"), "/shared")
			return r.call(1, r.key, "/shared")
		}, history.PartyCapacity, "our capacity, not the customer's limit. A limit that everyone shares was full: 4,321 an hour", "too busy"},
		"store": {func(r *rig) string {
			r.DiskFails.Store(true)
			return r.call(1, r.key, "/reports")
		}, history.PartyStore, "the class reports had no fallback", "a fault on our side"},
		"ceiling": {func(r *rig) string {
			r.DiskFails.Store(true)
			return r.call(2, r.key, "/cached")
		}, history.PartyStore, "fallback ceiling: 1 a minute", "a fault on our side"},
		"suspended": {func(r *rig) string {
			r.check(r.Tenants.Suspend(r.t.Context(), admin, "acme", "private note"))
			return r.call(1, r.key, "/items/1")
		}, history.PartyRequest, "suspension", "while an account is suspended"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			id := c.refuse(r)
			r.DiskFails.Store(false)
			r.Restart() // The answer comes from the file.
			for _, question := range []string{id, "acme"} {
				answer := r.ask(question).is(refusals, c.says).replies(c.advice).neverReplies("4,321", "ival", "private note", "1 a minute")
				if len(answer.Findings) != 1 || answer.Findings[0].Party != c.party {
					t.Errorf("the findings are %+v, want one of %s", answer.Findings, c.party)
				}
			}
		})
	}
}

func TestEveryCodeCanBeWorded(t *testing.T) {
	r := newRig(t)
	for _, code := range []enforce.Reason{enforce.CapacityExhausted, enforce.Unauthenticated, enforce.TenantMismatch, enforce.BadRequest} {
		r.ask(r.History.Record(r.Clock.Now(), &enforce.Decision{Reason: code, Tenant: "acme", Class: "reads", Version: 1})).is(refusals)
	}
	for _, code := range []enforce.Reason{enforce.UpstreamFailed, enforce.UpstreamTimeout, enforce.BadRequest} {
		r.History.RecordLate(r.Clock.Now(), &enforce.Decision{Reason: code, Tenant: "acme", Class: "reads", Version: 7})
	}
	r.ask("acme").is(refusals, "4 requests from Acme were refused.", "3 requests from Acme were admitted and then failed. The causes follow",
		"version 7 was in force, but is no longer in the records")
}

func TestTheUpstreamsOwn429(t *testing.T) {
	r := newRig(t)
	fine := r.call(1, r.key, "/items/1")
	r.pass(time.Second)
	r.Upstream = func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) }
	limited := r.call(2, r.key, "/items/1")
	r.ask("acme").is(refusals, "2 requests from Acme were admitted and then failed. The cause was the upstream's own 429").
		replies("Your account's limits were not the cause")
	r.ask(limited).is(explain.Admitted, "may be one of those", "upstream's own 429").replies("the likely reason")
	r.ask(fine).is(explain.Admitted, "no limit refused it", "came from the upstream").neverSays("429").replies("was accepted")
}

func TestAnswersWithoutRefusalsDiffer(t *testing.T) {
	r := newRig(t)
	refused := r.call(6, r.key, "/items/1")
	r.pass(time.Hour)
	r.call(3, r.key, "/items/1")
	r.pass(time.Hour)
	observed := r.call(3, r.key, "/trial")
	r.pass(time.Hour)
	r.ask("acme 15:05").is(history.NoRefusals, "Acme sent 3 requests, and all were admitted.", "There were refusals on 2 Jan 2027, 14:05.").
		replies("we refused no request from your account")
	r.ask("acme 16:05").is(explain.OnlyObserved, "2 requests from Acme would have been refused").replies("we refused no request").neverReplies("1 an hour")
	r.ask(observed).is(explain.OnlyObserved, "only because of observe mode", "1 an hour").replies("was accepted").neverReplies("1 an hour")
	r.ask("acme 17:00").is(history.NoTraffic, "no request from Acme reached this deployment").replies("no record of any request")

	r.pass(31 * 24 * time.Hour)
	r.ask("acme 2027-01-02 14:05").is(history.PastRetention, "further back than history is kept").replies("no longer go back that far")
	r.ask(refused).is(history.PastRetention, "was refused. Its id gives the reason: Rate limit reached.", "12 seconds").replies("Retry-After")
}

// newCrashingRig has a history file, in which crash forges what a kill leaves.
func newCrashingRig(t *testing.T) *rig {
	nodetest.KeepToFiles(t)
	return newRig(t)
}

// crash stops the node as if it had been killed, and starts it again.
func (r *rig) crash(downtime time.Duration, lost func()) {
	r.check(r.Close())
	lost()
	store := must(bolt.OpenHistory(filepath.Join(r.data, "history.db")))
	mark := history.Mark{Running: true, Complete: r.Clock.Now()}
	mark.Run, mark.Batch = must(store.Join(r.t.Context(), mark)), 1
	r.check(store.Write(r.t.Context(), &history.Batch{Mark: mark}))
	r.check(store.Close())
	r.pass(downtime)
	r.Restart()
}

func TestAGapIsNeverNoRefusals(t *testing.T) {
	r := newCrashingRig(t)
	r.call(7, r.addTenant("noor", "Noor"), "/items/1")
	var lost string
	r.crash(time.Minute, func() {
		lost = r.History.Record(r.Clock.Now(), &enforce.Decision{Reason: enforce.ConcurrencyLimited, Tenant: "acme", Class: "reports"})
	})
	r.ask("acme today").is(history.GapInRecord, "has a gap between 14:04 and 14:06 on 2 Jan 2027", "Nothing was refused at any other time").
		replies("incomplete between 14:04 and 14:06 on 2 Jan 2027", "At any other, we refused none")
	r.ask("noor 14:05").is(refusals, "at least 2 requests", "counts may be too low").replies("at least 2 requests")
	r.ask(lost).is(history.GapInRecord, "was refused", "Too many at once", "the record has a gap").replies("let a request finish")

	for i := range 20 {
		r.callFrom(fmt.Sprint("192.0.2.", i), 1, "", "/items/1")
	}
	r.ask("192.0.2.2 today").is(history.GapInRecord).neverSays("any other time").replies("we cannot tell")
	r.crash(time.Hour, func() {})
	r.ask("acme 14:40").is(history.GapInRecord, "the record has a gap then").replies("we cannot tell")
}

func TestPeopleAtOneAddressAreNotOneCustomer(t *testing.T) {
	r := newRig(t)
	r.callFrom("203.0.113.7", 7, r.key, "/items/1")
	if answer := r.ask("203.0.113.7").is(refusals, "from the address 203.0.113.7 of Acme"); answer.text != "" || answer.Choices[0].Query() != "acme/203.0.113.7" {
		t.Errorf("the reply is %q, and the choices %v", answer.text, answer.Choices)
	}
	r.callFrom("198.51.100.9", 778, "", "/open")
	id := r.callFrom("203.0.113.7", 4, "", "/open")
	others := []string{"Acme", "backend", "/items", "198.51.100.9", "777", "780"}
	r.ask("203.0.113.7").is(refusals, "5 requests").replies("3 requests from the address 203.0.113.7", "each network address").neverReplies(others...)
	r.ask(id).is(refusals, "780 requests from callers with no valid credential", "198.51.100.9").replies("1 an hour").neverReplies(others...)
	r.ask("acme/203.0.113.7").is(refusals).replies("2 requests").neverReplies("/open")

	for i := range 20 {
		r.callFrom(fmt.Sprint("192.0.2.", i), 1, "", "/items/1")
	}
	r.ask("192.0.2.1").is(history.Inconclusive, "A request id would settle it.").replies("Falaj-Request-Id")
}

func TestKeysThatEnded(t *testing.T) {
	r := newRig(t)
	oldID, old := r.issue(tenant.KeySpec{Name: "mobile"})
	next, secret, err := r.Tenants.RotateKey(t.Context(), admin, "acme", oldID, time.Hour)
	r.check(err)
	r.call(4, old, "/items/1")
	r.call(2, secret, "/items/1")
	r.ask("acme").is(refusals, "“mobile” ("+oldID+") and “mobile” ("+next.ID+")")
	r.pass(2 * time.Hour)
	r.call(1, old, "/items/1")
	r.ask(old+" 16:05").is(history.NoTraffic, "This key stopped working on 2 Jan 2027, 15:05.").replies("switch to a current key")
	r.ask(old + " 14:05").is(history.NoRefusals).neverSays("stopped working")
}

func TestADayOfOneCauseIsOneFinding(t *testing.T) {
	r := newRig(t)
	for range 3 {
		r.call(7, r.key, "/items/1")
		r.pass(time.Hour)
	}
	r.ask("acme today").is(refusals, "Between 14:05 and 16:05 on 2 Jan 2027, 6 requests from Acme were refused. The cause")
	for range 20 {
		r.call(7, r.key, "/items/1")
		r.pass(5 * time.Minute)
	}
	r.ask("acme today").is(refusals, ", 46 requests from Acme", "at least 40 requests", "Name a shorter time")
}

func TestTimeline(t *testing.T) {
	r := newRig(t)
	r.pass(3 * time.Hour)
	for _, step := range []func(){
		func() { r.publish("classes.reads.limits.tenant.rate", "2/min") },
		func() { r.addTenant("rival", "") },
		func() { r.AddKey("acme", "") },
		r.Restart,
		func() { r.call(3, r.key, "/items/1") },
		func() { r.History.Note(r.Clock.Now(), history.OutageBegan) },
	} {
		r.pass(time.Minute)
		step()
	}
	var got []string
	for _, e := range r.ask("acme 17:10").Timeline {
		switch {
		case e.Policy != nil:
			got = append(got, fmt.Sprint("version ", e.Policy.Number, " changes ", len(e.Changes)))
		case e.Audit != nil:
			got = append(got, e.Audit.Action)
		case e.Event != nil:
			got = append(got, string(e.Event.Kind))
		default:
			got = append(got, string(e.Spell.Code))
		}
	}
	want := []string{"version 1 changes 0", "version 2 changes 1", "key_issued", "stopped", "started", "rate_limited", "outage_began"}
	if !slices.Equal(got, want) {
		t.Errorf("the timeline is %v, want %v", got, want)
	}
}
