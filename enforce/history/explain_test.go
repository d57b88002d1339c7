package history_test

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
)

func TestExplainNamesTheLimitAndWhoSpentIt(t *testing.T) {
	r := newRig(t, history.Options{})
	r.at(30 * time.Minute)
	r.record(500, admitted("acme", "long-before", 1))
	r.at(59*time.Minute + 30*time.Second)
	r.record(40, admitted("acme", "batch", 10))
	r.record(10, with(admitted("acme", "web", 0), func(d *enforce.Decision) { d.User = "u1" }))
	r.record(99, admitted("rival", "theirs", 0))
	id := r.record(7, refused("acme", "web"))
	r.at(60*time.Minute + 20*time.Second)
	r.record(3, with(refused("acme", "web"), func(d *enforce.Decision) { d.Route = "GET /items" }))
	r.record(50, with(refused("acme", "web"), func(d *enforce.Decision) { d.Class = "trial"; observe(d) }))
	r.Note(r.clock.Now(), history.OutageBegan)

	for range 2 {
		x := must(r.Explain(r.ctx, history.Subject{Tenant: "acme"}, history.Around(origin.Add(time.Hour))))
		same(t, "outcome", x.Outcome, history.FoundRefusals)
		same(t, "traffic", x.Traffic, history.Traffic{Admitted: 100, Refused: 10, Observed: 50, Units: 100})
		same(t, "first event", x.Events[0].Kind, history.OutageBegan)
		same(t, "incidents", len(x.Incidents), 2)
		for _, incident := range []*history.Incident{&x.Incidents[0], must(r.Request(r.ctx, id)).Incident} {
			same(t, "answer", []any{incident.Count, incident.Exact, incident.Party, incident.Version, incident.Check.Limit, len(incident.Episodes)},
				[]any{int64(10), true, history.PartyCustomer, uint64(12), readsLimit, 2})
			same(t, "between", history.Range{From: incident.First, To: incident.Last}, span(3570*time.Second, 3620*time.Second))
			same(t, "refused", incident.Keys, []history.Tally{{Name: "web", Count: 10}})
			same(t, "spending keys", incident.Spenders.Keys, []history.Tally{{Name: "batch", Count: 40}, {Name: "web", Count: 10}})
			same(t, "spending users", incident.Spenders.Users, []history.Tally{{Name: "u1", Count: 10}})
		}
		r.restart()
	}

	r.at(5 * day)
	check(r.Tidy(r.ctx))
	x := r.explain(history.Subject{Tenant: "acme"}, 59*time.Minute, 60*time.Minute)
	same(t, "refusals stay by the minute", []any{x.Traffic.Refused, x.Traffic.Admitted, x.Hourly}, []any{int64(7), int64(550), true})
	same(t, "spenders by the hour", x.Incidents[0].Spenders.Range, span(0, time.Hour))
	same(t, "top spender", x.Incidents[0].Spenders.Keys[0], history.Tally{Name: "long-before", Count: 500})
}

func TestExplainOutcomes(t *testing.T) {
	r := newRig(t, history.Options{})
	r.record(1, admitted("calm", "k1", 49))
	r.record(1, with(refused("trial", "k3"), observe))
	r.record(5, refused("acme", "k2"))
	for i := range 100 {
		stranger := with(refused("", ""), func(d *enforce.Decision) { d.Address = netip.AddrFrom4([4]byte{10, 0, 0, byte(i)}) })
		r.record(1, stranger)
		r.record(1, refused("", ""))
	}
	r.at(time.Minute)
	r.record(1, refused("acme", "k4"))
	r.at(time.Hour)
	r.record(1, admitted("calm", "k1", 49))
	check(r.Flush(r.ctx))
	r.crash(10 * time.Minute)

	dropped := netip.MustParseAddr("10.0.0.3")
	for _, c := range []struct {
		name     string
		subject  history.Subject
		from, to time.Duration
		outcome  history.Outcome
		refused  int64
		exact    bool
	}{
		{"tenant", history.Subject{Tenant: "acme"}, 0, time.Minute, history.FoundRefusals, 5, true},
		{"key", history.Subject{Key: "k4"}, 0, 2 * time.Minute, history.FoundRefusals, 1, true},
		{"key, a minute early", history.Subject{Key: "k4"}, 0, time.Minute, history.NoRefusals, 0, true},
		{"admitted", history.Subject{Tenant: "calm"}, 0, time.Minute, history.NoRefusals, 0, true},
		{"only observed", history.Subject{Tenant: "trial"}, 0, time.Minute, history.NoRefusals, 0, true},
		{"silent", history.Subject{Tenant: "calm"}, time.Minute, 9 * time.Minute, history.NoTraffic, 0, true},
		{"unknown", history.Subject{Tenant: "nobody"}, 0, time.Minute, history.NoTraffic, 0, true},
		{"busiest of a crowd", history.Subject{Unverified: true, Address: netip.MustParseAddr("192.0.2.1")}, 0, time.Minute, history.FoundRefusals, 100, false},
		{"dropped from a crowd", history.Subject{Address: dropped}, 0, time.Minute, history.Inconclusive, 0, false},
		{"with a user too", history.Subject{User: "u", Address: dropped}, 0, time.Minute, history.Inconclusive, 0, false},
		{"a user beside a crowd of addresses", history.Subject{User: "u"}, 0, time.Minute, history.NoRefusals, 0, true},
		{"after the crowd", history.Subject{Address: dropped}, time.Minute, 2 * time.Minute, history.NoRefusals, 0, true},
		{"another's crowd", history.Subject{Tenant: "acme", Address: dropped}, 0, time.Minute, history.NoRefusals, 0, true},
		{"crash", history.Subject{Tenant: "calm"}, 65 * time.Minute, 66 * time.Minute, history.GapInRecord, 0, false},
		{"refusals beside a crash", history.Subject{Tenant: "acme"}, 0, 2 * time.Hour, history.FoundRefusals, 6, false},
		{"too old", history.Subject{Tenant: "acme"}, -40 * day, -31 * day, history.PastRetention, 0, false},
	} {
		x := r.explain(c.subject, c.from, c.to)
		same(t, c.name, []any{x.Outcome, x.Traffic.Refused, x.Exact}, []any{c.outcome, c.refused, c.exact})
	}
	same(t, "partly too old", r.explain(history.Subject{}, -40*day, time.Minute).Clipped, true)
	same(t, "list of a dropped address", must(r.Rejections(r.ctx, history.Filter{Subject: history.Subject{Address: dropped}}, "", 0)).Incomplete, true)
}

func TestOddQuestionsGetAnAnswer(t *testing.T) {
	r := newRig(t, history.Options{})
	r.record(1, refused("acme", strings.Repeat("k", 100_000)))
	check(r.Flush(r.ctx))
	same(t, "long key", matched(r.list(history.Filter{Subject: history.Subject{Key: strings.Repeat("k", 100_000)}})), 1)
	ages := history.Range{From: time.Date(1, 1, 2, 0, 0, 0, 0, time.UTC), To: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)}
	for want, ranges := range [][]history.Range{{span(time.Hour, -time.Hour), {From: ages.To}, {To: ages.From}}, {ages, {}}} {
		for _, asked := range ranges {
			same(t, "listed", matched(r.list(history.Filter{Range: asked})), int64(want))
			same(t, "total", must(r.Totals(r.ctx, history.Selection{Range: asked})).Refused, int64(want))
			same(t, "explained", must(r.Explain(r.ctx, history.Subject{}, asked)).Traffic.Refused, int64(want))
			for _, step := range []time.Duration{-1, 1, 1<<63 - 1} {
				if points := must(r.Series(r.ctx, history.Selection{Range: asked}, step)).Points; len(points) > 1500 || len(points) < want {
					t.Errorf("%d points for %v", len(points), asked)
				}
			}
		}
	}
	if _, err := r.Rejections(r.ctx, history.Filter{}, "-", 0); !errors.Is(err, history.ErrBadCursor) {
		t.Errorf("a bad cursor gave %v", err)
	}
}

func TestParties(t *testing.T) {
	ceiling := []enforce.Check{{Limit: &enforce.Limit{Name: "reads.fallback", Ceiling: true}}}
	for code, want := range map[enforce.Reason]history.Party{
		enforce.ConcurrencyLimited: history.PartyCustomer, enforce.CapacityExhausted: history.PartyCapacity,
		enforce.AdmissionUnavailable: history.PartyStore, enforce.UpstreamLimited: history.PartyUpstream,
		enforce.TenantSuspended: history.PartyRequest,
	} {
		same(t, string(code), (&history.Episode{Cause: history.Cause{Code: code}}).Party(), want)
	}
	capped := history.Episode{Cause: history.Cause{Code: enforce.RateLimited, Limit: "reads.fallback"}, Checks: ceiling}
	same(t, "a fallback's ceiling", capped.Party(), history.PartyStore)
}

func TestEveryIDOfAFloodIsExplainedAfterARestart(t *testing.T) {
	r := newRig(t, history.Options{})
	ids := map[int]string{}
	for i := range 20_000 {
		d := refused(fmt.Sprint("t", i%7), fmt.Sprint("k", i))
		d.Cause.Remaining, d.Wait = int64(i), time.Duration(i)*time.Hour/4
		if id := r.Record(origin.Add(time.Duration(i)*time.Millisecond), d); i%199 == 0 {
			ids[i] = id
		}
	}
	r.restart()
	for i, id := range ids {
		if !regexp.MustCompile(`^req_[a-z0-9]{56}$`).MatchString(id) {
			t.Fatalf("the id %q has another shape", id)
		}
		x := must(r.Request(r.ctx, id))
		same(t, id, []any{x.Outcome, x.Code, x.At, x.Remaining, x.Wait, x.Episode.Tenant}, []any{
			history.FoundRefusals, enforce.RateLimited, origin.Add(time.Duration(i) * time.Millisecond),
			int64(i), time.Duration(i) * time.Hour / 4, fmt.Sprint("t", i%7),
		})
	}
	r.at(31 * day)
	x := must(r.Request(r.ctx, ids[199]))
	same(t, "past retention", []any{x.Outcome, x.Code, x.Remaining}, []any{history.PastRetention, enforce.RateLimited, int64(199)})
}

func TestAdmittedIDFindsOnlyItsOwnLateEpisode(t *testing.T) {
	r := newRig(t, history.Options{})
	d := admitted("acme", "k", 9)
	failed, rival := r.record(1, d), r.record(1, admitted("rival", "k", 9))
	elsewhere := r.record(1, with(admitted("acme", "k", 9), func(d *enforce.Decision) { d.Route = "GET /other" }))
	trial := with(refused("trial", "k"), observe)
	observed := r.record(1, trial)
	r.at(time.Second)
	afterwards := r.record(1, d)
	r.at(3 * time.Hour)
	check(r.Tidy(r.ctx))
	d.Reason, trial.Reason = enforce.UpstreamLimited, enforce.UpstreamTimeout
	r.RecordLate(origin, d)
	r.RecordLate(origin, trial)
	r.restart()

	x := must(r.Request(r.ctx, failed))
	same(t, "admitted", []any{x.Outcome, x.Kind, x.Episode == nil, len(x.Possibly)}, []any{history.NoRefusals, history.Admitted, true, 1})
	same(t, "possibly", x.Possibly[0].Code, enforce.UpstreamLimited)
	for _, id := range []string{rival, elsewhere, afterwards} {
		same(t, "another request", len(must(r.Request(r.ctx, id)).Possibly), 0)
	}
	x = must(r.Request(r.ctx, observed))
	same(t, "observed", []any{x.Kind, x.Episode.Limit, x.Possibly[0].Code, x.Possibly[0].Limit}, []any{history.Observed, "reads", enforce.UpstreamTimeout, ""})
}

func TestIDsThatAreNotOurs(t *testing.T) {
	r := newRig(t, history.Options{})
	id := r.record(1, refused("acme", "k"))
	for _, pasted := range []string{" " + id + "\r\n", `"` + id + `",`, strings.ToUpper(id), "\u2066" + id + "\u2069", id[:30] + "\n" + id[30:], "`" + id + "`"} {
		same(t, pasted, must(r.Request(r.ctx, pasted)).Outcome, history.FoundRefusals)
	}
	elsewhere := newRig(t, history.Options{Secret: []byte("another deployment's secret")})
	cases := map[string]error{
		"": history.ErrMalformedID, "acme": history.ErrMalformedID, id[:59]: history.ErrMalformedID, id + "a": history.ErrMalformedID,
		id[:59] + "0": history.ErrForeignID, elsewhere.record(1, refused("acme", "k")): history.ErrForeignID,
	}
	for i := len("req_"); i < len(id); i++ {
		for _, typo := range "ab7" {
			cases[id[:i]+string(typo)+id[i+1:]] = history.ErrForeignID
		}
	}
	delete(cases, id)
	for text, want := range cases {
		if _, err := r.Request(r.ctx, text); !errors.Is(err, want) {
			t.Errorf("%q gave %v, want %v", text, err, want)
		}
	}
}
