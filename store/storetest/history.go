package storetest

import (
	"cmp"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// History holds an engine to the answers that several recorders on one history must give.
func History(t *testing.T, newHistory NewHistory) {
	for name, test := range map[string]func(*deployment){
		"a flood over three replicas":       floodReadsAsOne,
		"a fresh id":                        freshIDIsPending,
		"a rolling restart":                 rollingRestartIsNoGap,
		"a crash":                           crashIsAGapOfItsOwn,
		"a replica that was cut off":        returnTakesTheGapBack,
		"concurrent writers":                concurrentWritersAddUp,
		"what was only in memory":           memoryIsShared,
		"names that the leader has deleted": deletedNamesComeBack,
		"the size cap":                      leaderHoldsTheSizeCap,
		"against a plain log":               replicasAgainstAPlainLog,
	} {
		t.Run(name, func(t *testing.T) { test(newDeployment(t, newHistory)) })
	}
}

func floodReadsAsOne(d *deployment) {
	replicas := []*historyReplica{d.start("a"), d.start("b"), d.start("c")}
	var ids []string
	for i, r := range replicas {
		r.record(5, admission("acme", 1))
		ids = append(ids, r.record(10*(i+1), refusal("acme")))
		r.record(1, refusal(fmt.Sprint("only-on-", i)))
	}
	d.flush(replicas...)
	for i, r := range replicas {
		page := answer(r.Rejections(d.Context(), history.Filter{Subject: history.Subject{Tenant: "acme"}}, "", 1))
		row := page.Items[0]
		d.same("the list", []any{page.Next, row.Matched, row.Count, row.Keys.Tallies[0].Count}, []any{"", int64(60), int64(60), int64(60)})
		d.same("rows of everyone", len(answer(r.Rejections(d.Context(), history.Filter{}, "", 0)).Items), 4)

		x := answer(r.Explain(d.Context(), history.Subject{Tenant: "acme"}, history.Range{}))
		d.same("traffic", x.Traffic, history.Traffic{Admitted: 15, Units: 15, Refused: 60})
		d.same("incidents", []any{len(x.Incidents), x.Incidents[0].Count, x.Incidents[0].Spenders.Keys[0].Count, x.Exact}, []any{1, int64(60), int64(15), true})

		request := answer(r.Request(d.Context(), ids[(i+1)%3]))
		d.same("another's id", []any{request.Outcome, request.Episode.Tenant, request.Incident.Count}, []any{history.FoundRefusals, "acme", int64(60)})
	}
}

func freshIDIsPending(d *deployment) {
	a, b := d.start("a"), d.start("b")
	quota := refusal("acme")
	quota.Reason = enforce.QuotaExhausted
	id := b.record(1, quota)
	x := answer(a.Request(d.Context(), id))
	d.same("before it is written", []any{x.Outcome, x.Kind, x.Code}, []any{history.Pending, history.Refused, enforce.QuotaExhausted})
	d.flush(b)
	x = answer(a.Request(d.Context(), id))
	d.same("afterwards", []any{x.Outcome, x.Episode.Party()}, []any{history.FoundRefusals, history.PartyCustomer})
}

func rollingRestartIsNoGap(d *deployment) {
	replicas := []*historyReplica{d.start("a"), d.start("b")}
	for i, name := range []string{"a", "b"} {
		d.clock.Advance(time.Hour)
		replicas[i].record(3, refusal("acme"))
		replicas[i].stop()
		replicas[i] = d.start(name)
	}
	d.succeed(replicas[0].Tidy(d.Context()))
	d.same("timeline", replicas[0].timeline(), []string{"a started", "b started", "a stopped", "a started", "b stopped", "b started"})
	d.same("refused", replicas[0].totals().Refused, int64(6))
}

func crashIsAGapOfItsOwn(d *deployment) {
	a, b := d.start("a"), d.start("b")
	d.clock.Advance(time.Hour)
	d.flush(a, b) // Idle, as in the background: it still says that it is there.
	lost := b.record(1, refusal("acme"))
	here, there := a.record(1, admission("acme", 49)), b.record(1, admission("acme", 49))
	b.crash()
	d.clock.Advance(5 * time.Second)
	d.succeed(a.Tidy(d.Context()))
	d.same("too soon to tell", answer(a.Request(d.Context(), lost)).Outcome, history.Pending)
	for range 2 {
		d.clock.Advance(15 * time.Second)
		d.succeed(a.Tidy(d.Context()))
	}
	gaps := a.totals().Gaps
	d.same("gaps", []any{len(gaps), gaps[0].Replica, gaps[0].From.Sub(historyOrigin), gaps[0].To.Sub(historyOrigin)},
		[]any{1, "b", 59 * time.Minute, time.Hour + 20*time.Second})
	d.same("a lost id", answer(a.Request(d.Context(), lost)).Outcome, history.GapInRecord)
	d.same("admitted by the one that crashed", answer(a.Request(d.Context(), there)).Outcome, history.GapInRecord)
	d.same("admitted by the other", answer(a.Request(d.Context(), here)).Outcome, history.NoRefusals)
}

func returnTakesTheGapBack(d *deployment) {
	a, b := d.start("a"), d.start("b")
	b.record(3, refusal("acme"))
	b.link.unconfirmed.Store(true)
	d.same("the write", b.Flush(d.Context()) != nil, true)
	d.alive.Delete(b.run)
	b.record(4, refusal("acme"))
	d.clock.Advance(26 * time.Hour)
	d.succeed(a.Tidy(d.Context()))
	d.same("while it is away", []any{a.totals().Refused, len(a.totals().Gaps), b.totals().Refused}, []any{int64(3), 1, int64(7)})

	b.link.unconfirmed.Store(false)
	d.flush(b)
	d.same("once it is back", []any{a.totals().Refused, len(a.totals().Gaps)}, []any{int64(7), 0})
}

func concurrentWritersAddUp(d *deployment) {
	const rounds = 15
	replicas := []*historyReplica{d.start("a"), d.start("a"), d.start("b")} // Two lead at once.
	var running sync.WaitGroup
	for i, r := range replicas {
		running.Go(func() {
			for round := range rounds {
				past := historyOrigin.Add(time.Duration(round-rounds) * 30 * time.Minute)
				r.Record(past, refusal(fmt.Sprint("shared-", round)))
				r.Record(past, refusal(fmt.Sprint("own-", i, "-", round)))
				if err := cmp.Or(r.Flush(d.Context()), r.Tidy(d.Context())); err != nil {
					d.Error(err)
				}
			}
		})
		running.Go(func() {
			for least := int64(0); least < 2*rounds && !d.Failed(); {
				refused := r.totals().Refused
				if refused < least || refused > 6*rounds {
					d.Errorf("%d refusals were counted after %d", refused, least)
				}
				least = refused
			}
		})
	}
	running.Wait()
	totals := replicas[2].totals()
	d.same("totals", []any{totals.Refused, totals.TenantCount, totals.Tenants[rounds-1].Count, totals.Tenants[rounds].Count},
		[]any{int64(6 * rounds), 4 * rounds, int64(3), int64(1)})
}

func memoryIsShared(d *deployment) {
	a, b := d.start("a"), d.start("b")
	file, problems := policyrecord.Parse("draft.yaml", []byte(`deployment: {name: test, upstream: "http://127.0.0.1:9000"}`))
	d.succeed(problems.Err())
	policy := file.Policy
	var trial *enforce.Trial
	for i, r := range []*historyReplica{b, a} {
		r.Routed(d.clock.Now(), admission("acme", 49), time.Duration(i+1)*time.Second)
		r.Routed(d.clock.Now(), refusal("acme"), 0)
		r.Unrouted("GET", fmt.Sprint("/orders/", i))
		r.record(1, admission(fmt.Sprint("near-", i), int64(i)))
		trial = answer(enforce.NewTrial(1, 1, policy, d.clock.Now()))
		r.ShareTrial(trial)
	}
	d.flush(a, b)
	check := func(when string, near, tried int) {
		route := answer(a.RouteTraffic(d.Context())).Routes[history.RouteKey{Class: "reads", Route: "GET /items"}]
		d.same("the route "+when, []any{route.Admitted, route.Refused, route.Latency(50) < route.Latency(95)}, []any{int64(2), int64(2), true})
		d.same("unrouted "+when, answer(a.UnroutedPaths(d.Context())), []history.UnroutedPath{{Method: "GET", Path: "/orders/{id}", Count: 2}})
		d.same("near "+when, len(answer(a.Nearest(d.Context(), 8))), near)
		d.same("tried "+when, answer(a.TrialTally(d.Context(), trial)).Replicas, tried)
	}
	check("with both", 2, 2)
	d.same("the nearest", *answer(a.Nearest(d.Context(), 1))[0].Limit, *readsLimit)
	d.same("another revision", answer(a.TrialTally(d.Context(), answer(enforce.NewTrial(1, 2, policy, d.clock.Now())))).Replicas, 1)
	b.stop()
	d.clock.Advance(time.Hour)
	check("with one stopped", 0, 1)
	d.clock.Advance(24 * time.Hour)
	d.same("unrouted a day later", answer(a.UnroutedPaths(d.Context()))[0].Count, int64(1))
}

func deletedNamesComeBack(d *deployment) {
	a, b := d.start("a"), d.start("b")
	b.record(1, refusal("departed"))
	b.record(1, refusal("returning"))
	d.flush(b)
	for range 3 {
		d.clock.Advance(20 * 24 * time.Hour)
		a.record(1, refusal("staying"))
		d.flush(a)
		d.succeed(a.Tidy(d.Context()))
	}
	a.record(3, refusal("new"))
	b.record(4, refusal("returning"))
	d.flush(a, b)
	for _, r := range []*historyReplica{a, b, d.start("c")} {
		d.same("tenants", r.totals().Tenants, []history.Tally{{Name: "returning", Count: 4}, {Name: "new", Count: 3}, {Name: "staying", Count: 2}})
	}
}

func leaderHoldsTheSizeCap(d *deployment) {
	d.maxBytes = 300 << 10
	a, b := d.start("a"), d.start("b")
	for range 8 {
		for i := range 400 {
			b.record(1, refusal(fmt.Sprint("t", i)))
		}
		d.clock.Advance(time.Hour)
		d.flush(a, b)
	}
	d.succeed(b.Tidy(d.Context()))
	d.same("after a follower's turn", b.totals().Refused, int64(3200))
	d.succeed(a.Tidy(d.Context()))
	d.succeed(b.link.View(d.Context(), func(reader history.Reader) error {
		d.same("within the cap", answer(reader.Usage()).Bytes <= d.maxBytes, true)
		return nil
	}))
	gap := b.totals().Gaps[0]
	kept := answer(b.Totals(d.Context(), history.Selection{Range: history.Range{From: gap.To}})).Refused
	d.same("after the gap", []any{gap.Kind, kept, kept > 0}, []any{history.Trimmed, 400 * int64(d.clock.Since(gap.To)/time.Hour), true})
}
