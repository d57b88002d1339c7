package redis

import (
	"bytes"
	"cmp"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/store/storetest"
)

// replica is a Counters with its log. Unless a test is about timeouts, it has a long one, so that a
// busy machine is no outage.
type replica struct {
	*Counters
	t   testing.TB
	log *syncBuffer
}

type syncBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func tryOpen(t testing.TB, options Options) (*replica, error) {
	r := &replica{t: t, log: &syncBuffer{}}
	options.Log, options.Timeout = slog.New(slog.NewTextHandler(r.log, nil)), cmp.Or(options.Timeout, 10*time.Second)
	if options.Clock == nil {
		options.Clock = clockwork.NewRealClock()
	}
	var err error
	if r.Counters, err = Open(t.Context(), options); err == nil {
		t.Cleanup(func() {
			if r.Close(); t.Failed() {
				t.Log(r.log)
			}
		})
	}
	return r, err
}

func open(t testing.TB, options Options) *replica {
	t.Helper()
	r, err := tryOpen(t, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func openUp(t testing.TB, options Options) *replica {
	t.Helper()
	r := open(t, options)
	r.awaitUp()
	return r
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened that " + what)
		}
	}
}

func (r *replica) awaitUp() {
	r.t.Helper()
	eventually(r.t, "the store was up", func() bool { _, down := r.Outage(); return !down })
}

func (r *replica) awaitDown() {
	r.t.Helper()
	eventually(r.t, "the store was down", func() bool { _, down := r.Outage(); return down })
}

// perMonth is a limit of which nothing refills while a test runs.
func perMonth(units int64) limit.Check {
	return limit.Check{Item: 1, Rule: storetest.CounterRule(limit.SlidingWindow, units, 31*24*time.Hour), Cost: 1}
}

func slots(count int64) limit.Check { return limit.Check{Item: 2, HasSlots: true, Slots: count} }

func (r *replica) try(owner uint64, local bool, checks ...limit.Check) (*limit.Claim, error) {
	claim := &limit.Claim{Owner: owner, Local: local, Checks: append([]limit.Check(nil), checks...)}
	return claim, r.Take(r.t.Context(), r.options.Clock.Now(), claim)
}

func (r *replica) take(owner uint64, checks ...limit.Check) *limit.Claim {
	r.t.Helper()
	claim, err := r.try(owner, false, checks...)
	if err != nil {
		r.t.Fatal(err, ": ", r.Status().Cause)
	}
	return claim
}

// admits makes claims that fall back if they must, and returns how many were granted.
func (r *replica) admits(tries int, owner uint64, checks ...limit.Check) (granted int) {
	for range tries {
		if claim, err := r.try(owner, true, checks...); err != nil {
			r.t.Error(err)
		} else if claim.Granted {
			granted++
		}
	}
	return granted
}

// stored is what Redis itself has for a check.
func (r *replica) stored(owner uint64, check limit.Check) limit.Result {
	r.t.Helper()
	check.Observed, check.Cost = true, 0
	claim := &limit.Claim{Owner: owner, Checks: []limit.Check{check}, WouldRefuse: true}
	eventually(r.t, "Redis answered", func() bool { return r.Take(r.t.Context(), r.options.Clock.Now(), claim) == nil })
	return claim.Checks[0].Result
}

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}
