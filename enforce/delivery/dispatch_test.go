package delivery

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const day = 24 * time.Hour

func TestEachDestinationKeepsItsPace(t *testing.T) {
	timeline(t, func(r *rig) {
		a := r.hand("acme", "a", 100).Destination
		r.hand("acme", "b", 15)
		r.pass(999 * time.Millisecond)
		r.wantSent("a", 10)
		r.wantSent("b", 10)
		for i, attempt := range r.sentTo("a") {
			if attempt.Time.Sub(r.began) != time.Duration(i)*100*time.Millisecond || string(attempt.Payload) != fmt.Sprint(i) {
				r.t.Errorf("attempt %d sent %s after %v", i, attempt.Payload, attempt.Time.Sub(r.began))
			}
		}
		r.change(a.ID, Settings{Pace: new("1/min")})
		r.pass(30 * time.Second)
		r.restart()
		r.pass(29 * time.Second)
		r.wantSent("a", 10)
		r.pass(time.Second)
		r.wantSent("a", 11)
		r.change(a.ID, Settings{Pace: new("100/s")})
		r.pass(time.Second)
		r.wantCounts(Counts{Delivered: 115})

		// An empty queue saves up no burst, and does not forget its last attempt.
		r.pass(time.Hour)
		r.hand("acme", "b", 1)
		r.hand("acme", "b", 1)
		r.wantSent("b", 16)
	})
}

func TestADestinationThatTakesItsTimeStillGetsItsPace(t *testing.T) {
	timeline(t, func(r *rig) {
		r.answers(func(context.Context, Attempt) Outcome {
			time.Sleep(3 * time.Second)
			return Outcome{Status: 204}
		})
		to := r.hand("acme", "a", 101).Destination
		r.pass(3*time.Second - 1)
		r.wantSent("a", 1)
		r.pass(10 * time.Second)
		r.wantSent("a", 101)
		if r.pass(3 * time.Second); r.report(to.ID).Health != Slow {
			r.t.Errorf("its health is %s", r.report(to.ID).Health)
		}
	})
}

func TestTenAttemptsOverThreeDaysThenReplay(t *testing.T) {
	timeline(t, func(r *rig) {
		r.answers(refuse)
		first := r.hand("acme", "a", 3)
		id, to := first.Delivery.ID, first.Destination.ID
		r.want(r.Mend(r.t.Context(), operator(), Replay, id), "delivery_not_failed")
		r.pass(2 * day)
		r.restart()
		r.wantCounts(Counts{Waiting: 3})
		r.pass(2 * day)
		r.wantSent("a", 3*MaxAttempts)
		r.wantCounts(Counts{Failed: 3})
		failed := must(r.Deliveries(r.t.Context(), "", Failed, records.PageRequest{})).Items
		if last := failed[0].Last; last.Status != 500 || last.Cause != Refused || failed[0].At.Sub(failed[2].At) < time.Second {
			r.t.Errorf("the failures are %+v; want the last answer, at jittered times", failed)
		}
		if troubled := must(r.Troubled(r.t.Context(), records.PageRequest{})).Items; len(troubled) != 1 || troubled[0].Health != Failing {
			r.t.Errorf("the troubled are %+v", troubled)
		}

		r.answers(accept)
		r.want(r.Mend(r.t.Context(), operator(), Replay, id), "")
		r.pass(time.Second)
		if again := r.sentTo("a")[3*MaxAttempts]; again.ID != id || string(again.Payload) != "0" {
			r.t.Errorf("the replay sent %+v", again)
		}
		if count := must(r.MendAll(r.t.Context(), operator(), Discard, to)); count != 2 {
			r.t.Errorf("%d were discarded", count)
		}
		r.wantCounts(Counts{Delivered: 1})
	})
}

func TestRetryAfterPausesTheWholeDestination(t *testing.T) {
	for asked, want := range map[time.Duration]time.Duration{90 * time.Second: 90 * time.Second, 100 * day: maxPause} {
		timeline(t, func(r *rig) {
			r.answers(func(context.Context, Attempt) Outcome { return Outcome{Status: 429, Cause: Refused, RetryAfter: asked} })
			to := r.hand("acme", "a", 5).Destination
			r.answers(accept)
			r.hand("acme", "b", 5)
			r.pass(want / 2)
			r.restart()
			r.pass(want/2 - 1)
			r.wantSent("a", 1)
			r.wantSent("b", 5)
			if health := r.report(to.ID).Health; health != Paused {
				r.t.Errorf("its health is %s", health)
			}
			r.pass(time.Second)
			r.wantCounts(Counts{Delivered: 10})
		})
	}
}

func TestGoneDisablesAndHoldsTheRest(t *testing.T) {
	timeline(t, func(r *rig) {
		r.answers(func(context.Context, Attempt) Outcome {
			time.Sleep(time.Second)
			return Outcome{Status: 410, Cause: Gone}
		})
		to := r.hand("acme", "a", 5).Destination
		r.pass(day)
		r.wantCounts(Counts{Waiting: 4, Failed: 1})
		r.want(failure(r.Hand(r.t.Context(), operator(), Message{Destination: to.ID, Payload: []byte("1")})), "destination_disabled")
		if report := r.report(to.ID); report.Health != Disabled || !report.Gone {
			r.t.Errorf("it is %+v", report)
		}
		r.answers(accept)
		r.change(to.ID, Settings{URL: new(hook("b")), Disabled: new(false)})
		must(r.MendAll(r.t.Context(), operator(), Replay, to.ID))
		r.pass(time.Second)
		r.wantSent("b", 5)
	})
}

func TestDeadDestinationsDelayNoOther(t *testing.T) {
	timeline(t, func(r *rig) {
		var flying, most atomic.Int64
		r.answers(func(ctx context.Context, a Attempt) Outcome {
			defer flying.Add(-1)
			for now := flying.Add(1); now > most.Load(); {
				most.Store(now)
			}
			return byName(ctx, a)
		})
		r.hand("careless", "live", 1)
		r.pass(time.Second)
		for i := range 40 {
			r.hand("careless", fmt.Sprint("dead", i), 3)
		}
		// A newcomer shares its slots with those that are not yet known to be slow.
		r.hand("acme", "new", 1)
		for round := range 10 {
			r.hand("careless", "live", 30)
			r.pass(2900 * time.Millisecond)
			r.wantSent("live", 31+30*round)
			if r.pass(time.Second); round == 7 {
				r.restart()
			}
		}
		if waited := r.sentTo("new")[0].Time.Sub(r.began) - time.Second; waited > 2*patience {
			r.t.Errorf("the newcomer waited %v", waited)
		}
		if most.Load() != 9 {
			r.t.Errorf("%d attempts were in flight at once, want 4 untried, 4 slow and the prompt one", most.Load())
		}
	}, func(b *Bounds) { b.InFlight = 4 })
}

func TestPromptDestinationsThatDieTogetherAreCutShort(t *testing.T) {
	timeline(t, func(r *rig) {
		for _, name := range []string{"dead1", "dead2", "live"} {
			r.hand("acme", name, 1)
		}
		r.pass(time.Second)
		r.answers(byName)
		cut := r.hand("acme", "dead1", 1).Delivery.ID
		r.hand("acme", "dead2", 1)
		r.hand("acme", "live", 1)
		r.pass(patience)
		r.wantSent("live", 2)
		if d, _, _ := r.Delivery(r.t.Context(), cut); d.State != Waiting || d.Last.Cause != CutShort {
			r.t.Errorf("the oldest attempt's delivery is %+v", d)
		}
		r.wantCounts(Counts{Waiting: 2, Delivered: 4})
	}, func(b *Bounds) { b.InFlight = 2 })
}

func TestTenantsTakeTurns(t *testing.T) {
	timeline(t, func(r *rig) {
		r.answers(func(context.Context, Attempt) Outcome {
			time.Sleep(time.Second)
			return Outcome{Status: 200}
		})
		for i := range 10 {
			r.hand("large", fmt.Sprint("large", i), 5)
		}
		r.hand("small", "small", 20)
		r.pass(30 * time.Second)
		// A destination's first attempt has a slot of another pool.
		if large, small := len(r.sentTo("large"))-10, len(r.sentTo("small"))-1; small < 13 || large < 13 {
			r.t.Errorf("ten destinations of one tenant had %d turns, and the one of another %d", large, small)
		}
		r.pass(time.Minute)
	}, func(b *Bounds) { b.InFlight = 1 })
}

func TestAStopCostsNoAttempt(t *testing.T) {
	timeline(t, func(r *rig) {
		r.answers(byName)
		id := r.hand("acme", "dead", 1).Delivery.ID
		r.answers(accept)
		r.restart()
		r.pass(0)
		if d, _, _ := r.Delivery(r.t.Context(), id); d.State != Delivered || d.Attempts != 1 || r.sentTo("dead")[1].ID != id {
			r.t.Errorf("it is %+v", d)
		}
	})
}

func TestAStoreOutageStopsTheSendingAndLosesNothing(t *testing.T) {
	timeline(t, func(r *rig) {
		to := r.hand("acme", "a", 100).Destination
		r.disk.down.Store(true)
		message := Message{Destination: to.ID, Reference: "order-1", Payload: []byte("1")}
		if failure(r.Hand(r.t.Context(), operator(), message)) == nil {
			r.t.Error("a delivery was accepted without a commit")
		}
		r.pass(time.Minute)
		r.wantSent("a", 1+laneInFlight)

		r.disk.unsure.Store(true)
		r.disk.down.Store(false)
		if failure(r.Hand(r.t.Context(), operator(), message)) == nil {
			r.t.Error("a delivery was accepted without a confirmed commit")
		}
		r.pass(time.Minute)
		r.disk.unsure.Store(false)
		if !must(r.Hand(r.t.Context(), operator(), message)).Repeated {
			r.t.Error("the unconfirmed delivery was not found")
		}
		r.pass(time.Minute)
		r.wantSent("a", 101)
		r.wantCounts(Counts{Delivered: 101})
	})
}

func TestOnlyTheLeaderSends(t *testing.T) {
	timeline(t, func(r *rig) {
		r.want(r.Close(r.t.Context()), "")
		var leader atomic.Int64
		r.instance(func() bool { return leader.Load() == 0 })
		r.instance(func() bool { return leader.Load() == 1 })
		r.Queue = r.instance(func() bool { return false })
		r.pass(time.Millisecond)
		r.hand("acme", "a", 50)
		r.wantSent("a", 0)
		r.pass(pollEvery + 990*time.Millisecond)
		r.wantSent("a", 10)
		leader.Store(1)
		r.pass(10 * time.Second)
		r.wantSent("a", 50)
		sent := r.sentTo("a")
		for i := 1; i < len(sent); i++ {
			if gap := sent[i].Time.Sub(sent[i-1].Time); gap < 100*time.Millisecond-catchUp {
				r.t.Errorf("attempt %d came after %v", i, gap)
			}
		}
	})
}

func TestTwoLeadersKeepTheBooksRight(t *testing.T) {
	timeline(t, func(r *rig) {
		r.instance(func() bool { return true })
		random := rand.New(rand.NewPCG(1, 2))
		r.answers(func(ctx context.Context, a Attempt) Outcome {
			r.mu.Lock()
			takes, fails := time.Duration(random.IntN(400))*time.Millisecond, random.IntN(20) == 0
			r.mu.Unlock()
			if time.Sleep(takes); fails && time.Since(r.began) < 3*time.Second {
				return refuse(ctx, a)
			}
			return accept(ctx, a)
		})
		r.hand("acme", "a", 60)
		r.hand("acme", "b", 60)
		r.pass(time.Minute)
		r.wantCounts(Counts{Delivered: 120})
	})
}

func TestAnIdleQueueLeavesItsStoresAlone(t *testing.T) {
	timeline(t, func(r *rig) {
		r.hand("acme", "a", 3)
		for _, stretch := range []time.Duration{2 * day, 100 * day} {
			r.pass(stretch)
			before := r.disk.uses.Load() + r.records.uses.Load()
			if r.pass(stretch / 4); r.disk.uses.Load()+r.records.uses.Load() != before {
				r.t.Errorf("the stores were used after %v", stretch)
			}
		}
		r.wantCounts(Counts{})
	})
}

func TestWhatHasEndedIsKeptWithinBounds(t *testing.T) {
	timeline(t, func(r *rig) {
		r.hand("acme", "a", chunk+60)
		r.pass(2 * tidyEvery)
		r.wantCounts(Counts{Delivered: 10})
		r.answers(refuse)
		r.hand("acme", "b", 1)
		r.pass(30 * day)
		r.wantCounts(Counts{Failed: 1})
		r.restart()
		r.pass(4 * day)
		r.wantCounts(Counts{})
	}, func(b *Bounds) { b.KeptDelivered = 10 })
}

func TestRemovingADestinationDeletesItsDeliveries(t *testing.T) {
	timeline(t, func(r *rig) {
		a, b := r.hand("acme", "a", chunk+50).Destination, r.hand("acme", "b", 1).Destination
		r.pass(time.Second)
		r.want(r.Remove(r.t.Context(), operator(), a.ID), "")
		r.pass(time.Second)
		r.wantSent("a", 11)
		r.wantCounts(Counts{Delivered: 1})

		// An instance that does not lead leaves it to whichever next does.
		r.want(r.Close(r.t.Context()), "")
		r.Queue = r.instance(func() bool { return false })
		r.want(r.Remove(r.t.Context(), operator(), b.ID), "")
		r.restart()
		if r.pass(0); len(r.stored("")) != 1 {
			r.t.Errorf("beside the totals there is %v", r.stored(""))
		}
	})
}
