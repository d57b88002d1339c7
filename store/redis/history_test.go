package redis

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/store/servertest"
)

// call is an operation on one tenant that has a rate of units and some slots.
type call struct {
	owner  uint64
	cost   int64
	finish bool
	refund bool
	// mayRefuse allows a refusal with room left, as after a failure: it errs that way.
	mayRefuse bool
}

type books struct{ used, busy int64 }

const historyUnits, historySlots = 150, 3

var booksModel = porcupine.Model{
	Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
		byOwner := make([][]porcupine.Operation, 4)
		for _, each := range history {
			owner := each.Input.(call).owner
			byOwner[owner-1] = append(byOwner[owner-1], each)
		}
		return byOwner
	},
	Init: func() any { return books{} },
	Step: func(state, input, output any) (bool, any) {
		b, c := state.(books), input.(call)
		switch {
		case c.refund:
			return true, books{b.used - c.cost, b.busy}
		case c.finish:
			return true, books{b.used, b.busy - 1}
		}
		claim := output.(*limit.Claim)
		fits := b.used+c.cost <= historyUnits && b.busy < historySlots
		if !claim.Granted {
			return !fits || c.mayRefuse, b
		}
		b = books{b.used + c.cost, b.busy + 1}
		return fits && (c.mayRefuse || claim.Checks[0].Remaining == historyUnits-b.used && claim.Checks[1].Busy == b.busy), b
	},
}

// recordHistory has callers take, refund and release on both replicas, and disturbs Redis meanwhile.
// A claim that gets an error is left out of the history, so it must have taken nothing.
func recordHistory(t *testing.T, both [2]*replica, fails bool, disturb func()) {
	var mu sync.Mutex
	var history []porcupine.Operation
	var tick atomic.Int64
	record := func(c call, began int64, claim *limit.Claim) {
		mu.Lock()
		defer mu.Unlock()
		history = append(history, porcupine.Operation{Input: c, Call: began, Output: claim, Return: tick.Add(1)})
	}
	var callers sync.WaitGroup
	for i := range 8 {
		callers.Go(func() {
			r, random := both[i%2], rand.New(rand.NewPCG(uint64(i), 0))
			for step := range 40 {
				if i == 0 && step == 10 {
					disturb()
				}
				c, check := call{owner: 1 + random.Uint64N(4), cost: 1 + random.Int64N(3), mayRefuse: fails}, perMonth(historyUnits)
				// Two tenants use up their rate. They get no refunds, which a flood would see late.
				exhausts := c.owner <= 2
				if exhausts {
					c.cost *= 3
				}
				check.Cost = c.cost
				began := tick.Add(1)
				claim, err := r.try(c.owner, false, check, slots(historySlots))
				if err != nil {
					r.awaitUp()
					continue
				}
				if record(c, began, claim); !claim.Granted {
					continue
				}
				began = tick.Add(1)
				refund := !exhausts && random.IntN(4) == 0
				if refund {
					r.Refund(time.Now(), claim)
				}
				r.Release(claim)
				r.stored(c.owner, slots(1)) // Neither waits, and both are done when a later claim is.
				if record(call{owner: c.owner, finish: true}, began, nil); refund {
					record(call{owner: c.owner, cost: c.cost, refund: true}, began, nil)
				}
			}
		})
	}
	callers.Wait()
	if len(history) < 100 || porcupine.CheckOperationsTimeout(booksModel, history, time.Minute) != porcupine.Ok {
		t.Errorf("a history of %d operations is too short, or not linearizable", len(history))
	}
}

func TestHistoriesAreLinearizable(t *testing.T) {
	t.Parallel()
	server := servertest.StartRedis(t)
	both := pair(t, Options{URL: server.URL})
	recordHistory(t, both, false, func() { server.Do("SCRIPT", "FLUSH") })
	expect(t, "the log after NOSCRIPT", both[0].log.String()+both[1].log.String(), "")
}

func TestHistoriesAcrossFailuresAdmitNothingExtra(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*servertest.Redis, *replica){
		"flush":   func(server *servertest.Redis, _ *replica) { server.Flush() },
		"restart": func(server *servertest.Redis, _ *replica) { server.Restart() },
		"pause":   func(server *servertest.Redis, r *replica) { server.Pause(); r.awaitDown(); server.Resume() },
	} {
		t.Run(name, func(t *testing.T) {
			server := servertest.StartRedis(t)
			both := pair(t, Options{URL: server.URL, Timeout: brief})
			recordHistory(t, both, true, func() { fail(server, both[0]) })
		})
	}
}
