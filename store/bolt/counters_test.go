package bolt_test

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"

	"github.com/jonboulle/clockwork"
	"go.etcd.io/bbolt"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store/bolt"
)

// These tests run in a synctest bubble: the files are real, and time passes only while every
// goroutine waits.

type counterFile struct {
	*bolt.Counters
	t    *testing.T
	path string
	// fault, if set, runs before each commit.
	fault atomic.Pointer[func() error]
}

func openCounterFile(t *testing.T, path string) *counterFile {
	t.Helper()
	f := &counterFile{t: t, path: path}
	var err error
	f.Counters, err = bolt.OpenCounters(path, bolt.CounterOptions{
		Clock: clockwork.NewRealClock(), Log: slog.New(slog.DiscardHandler),
		Fault: func() error {
			if fault := f.fault.Load(); fault != nil {
				return (*fault)()
			}
			return nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.close)
	return f
}

func newCounterFile(t *testing.T) *counterFile {
	return openCounterFile(t, filepath.Join(t.TempDir(), "counters.db"))
}

func (f *counterFile) close() {
	if f.Counters != nil {
		if err := f.Close(); err != nil {
			f.t.Error(err)
		}
		f.Counters = nil
	}
}

func (f *counterFile) restart() *counterFile {
	f.close()
	return openCounterFile(f.t, f.path)
}

// crash opens what the disk holds at this moment, as the next start after a kill would.
func (f *counterFile) crash() *counterFile {
	synctest.Wait()
	return openCounterFile(f.t, fileHolding(f.t, readWhole(f.t, f.path)))
}

func perDay(algorithm limit.Algorithm, units int64) *limit.Rule {
	day := 24 * time.Hour.Microseconds()
	rule := &limit.Rule{Limit: uint64(algorithm) << 62, Algorithm: algorithm, Units: units, Burst: units, PeriodMicros: day}
	switch algorithm {
	case limit.FixedWindow:
		rule.Zone, _ = time.LoadLocation("Asia/Dubai")
	case limit.LeakyBucket:
		rule.MaxWaitMicros = day
	}
	return rule
}

func claimOf(owner uint64, rule *limit.Rule) *limit.Claim {
	return &limit.Claim{Owner: owner, Checks: []limit.Check{{Item: rule.Limit, Rule: rule, Cost: 1, HasSlots: true, Slots: 1 << 20}}}
}

func (f *counterFile) spend(owner uint64, rule *limit.Rule, times int) {
	f.t.Helper()
	for range times {
		claim := claimOf(owner, rule)
		if err := f.Take(f.t.Context(), time.Now(), claim); err != nil || !claim.Granted {
			f.t.Fatalf("not granted: %v", err)
		}
		f.Release(claim)
	}
}

func (f *counterFile) peek(owner uint64, rule *limit.Rule) limit.Result {
	claim := claimOf(owner, rule)
	if err := f.Peek(f.t.Context(), time.Now(), claim); err != nil {
		f.t.Fatal(err)
	}
	return claim.Checks[0].Result
}

var everyAlgorithm = []limit.Algorithm{limit.TokenBucket, limit.FixedWindow, limit.SlidingWindow, limit.LeakyBucket}

func TestCountersRestartExactly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newCounterFile(t)
		for range 5 {
			time.Sleep(37 * time.Minute)
			for _, algorithm := range everyAlgorithm {
				f.spend(7, perDay(algorithm, 100), 9)
			}
		}
		var before []limit.Result
		for _, algorithm := range everyAlgorithm {
			before = append(before, f.peek(7, perDay(algorithm, 100)))
		}
		f = f.restart().restart()
		for i, algorithm := range everyAlgorithm {
			if after := f.peek(7, perDay(algorithm, 100)); after != before[i] || after.Remaining > 70 {
				t.Errorf("algorithm %d: %+v before the restart, %+v after", algorithm, before[i], after)
			}
		}
	})
}

func TestCountersRememberUseAboveALoweredLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, high := newCounterFile(t), perDay(limit.TokenBucket, 8)
		f.spend(7, high, 6)
		f.Retune(time.Now(), nil, func(_, _ uint64) *limit.Rule { return perDay(limit.TokenBucket, 1) })
		if got := f.restart().peek(7, high).Remaining; got != 2 {
			t.Errorf("%d remain", got)
		}
	})
}

func TestCountersRecoverOnASlowDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newCounterFile(t)
		f.fault.Store(new(func() error { return errors.New("input/output error") }))
		if err := f.Take(t.Context(), time.Now(), claimOf(7, perDay(limit.TokenBucket, 5))); err == nil {
			t.Fatal("no outage")
		}
		f.fault.Store(new(func() error { time.Sleep(bolt.DefaultStoreTimeout * 3 / 4); return nil }))
		time.Sleep(time.Second)
		f.spend(7, perDay(limit.TokenBucket, 5), 5)
	})
}

func TestCountersRefuseAFileOfRecords(t *testing.T) {
	_, err := bolt.OpenCounters(fileHolding(t, sampleFile(t)), bolt.CounterOptions{Clock: clockwork.NewRealClock()})
	if !errors.Is(err, bolt.ErrForeign) {
		t.Errorf("opening gave %v", err)
	}
}

func TestCountersCrashGivesNothingBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, algorithm := range everyAlgorithm {
			f, rule := newCounterFile(t), perDay(algorithm, 50)
			for left := int64(49); left > 30; left-- {
				f.spend(7, rule, 1)
				crashed := f.crash()
				if got := crashed.peek(7, rule).Remaining; got > left || got < left-5 {
					t.Errorf("algorithm %d: %d were left, and %d after a crash", algorithm, left, got)
				}
				crashed.close()
			}
		}
	})
}

func TestCountersCrashCostsAQuotaAtMost100(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		zone, _ := time.LoadLocation("Asia/Dubai")
		f, rule := newCounterFile(t), limit.NewQuotaRule(1, policyrecord.Quota{Units: 50_000, Per: policyrecord.Monthly}, 31, zone)
		for left := int64(50_000 - 67); left > 49_500; left -= 67 {
			f.spend(7, rule, 67)
			crashed := f.crash()
			if got := crashed.peek(7, rule).Remaining; got > left || got < left-100 {
				t.Errorf("%d were left, and %d after a crash", left, got)
			}
			crashed.close()
		}
		f.Amend(time.Now(), []limit.Amendment{{Key: limit.Key{Owner: 7, Item: 1}, Rule: rule, At: time.Now(), AtLeast: 9000}})
		time.Sleep(time.Second)
		crashed := f.crash()
		if err := crashed.Reset(t.Context(), time.Now(), 7); err != nil {
			t.Fatal(err)
		}
		_, end := limit.Month(time.Now(), zone, 31)
		if got := crashed.peek(7, rule); got.Remaining != 40_900 || got.Reset != time.Until(end) {
			t.Errorf("after an amendment, a crash and a reset: %+v, want 40900 until %v", got, end)
		}
	})
}

func TestCountersCrashWhenQuietCostsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, rule := newCounterFile(t), perDay(limit.FixedWindow, 100)
		f.spend(7, rule, 5)
		time.Sleep(21 * time.Second)
		if got := f.crash().crash().peek(7, rule).Remaining; got != 95 {
			t.Errorf("%d remain", got)
		}
	})
}

func TestCountersNoticeAFailedOrStalledDiskWithin250ms(t *testing.T) {
	for name, fault := range map[string]func(mended <-chan struct{}) error{
		"failed":  func(<-chan struct{}) error { return errors.New("input/output error") },
		"stalled": func(mended <-chan struct{}) error { <-mended; return nil },
	} {
		for _, gap := range []time.Duration{time.Millisecond, 30 * time.Millisecond, 190 * time.Millisecond, time.Second} {
			t.Run(name+"/a request every "+gap.String(), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { testOutage(t, fault, gap) })
			})
		}
	}
}

func testOutage(t *testing.T, fault func(<-chan struct{}) error, gap time.Duration) {
	const allowance, bound = 100_000, 250 * time.Millisecond
	f, rule := newCounterFile(t), perDay(limit.FixedWindow, allowance)
	f.spend(7, rule, 1)
	mended, began := make(chan struct{}), time.Now()
	f.fault.Store(new(func() error { return fault(mended) }))
	var granted atomic.Int64
	var callers sync.WaitGroup
	for time.Since(began) < time.Second {
		time.Sleep(gap)
		callers.Go(func() {
			arrived, claim := time.Now(), claimOf(7, rule)
			err := f.Take(t.Context(), arrived, claim)
			if err == nil {
				granted.Add(1)
				f.Release(claim)
			}
			if err == nil && arrived.Sub(began) > bound || time.Since(arrived) > bound {
				t.Errorf("a request %v into the outage took %v and gave %v", arrived.Sub(began), time.Since(arrived), err)
			}
		})
	}
	callers.Wait()
	fallback := claimOf(7, rule)
	fallback.Local = true
	if _, down := f.Outage(); !down || f.Take(t.Context(), time.Now(), fallback) != nil || !fallback.Granted {
		t.Fatal("no outage, or no local decision in it")
	}
	f.Release(fallback)

	f.fault.Store(nil)
	close(mended)
	time.Sleep(bound)
	if _, down := f.Outage(); down {
		t.Fatal("the store did not come back")
	}
	time.Sleep(30 * time.Second)
	if got := f.crash().peek(7, rule); got.Remaining != allowance-2-granted.Load() || f.peek(7, rule).Busy != 0 {
		t.Errorf("%d were admitted, but the disk says %+v", 2+granted.Load(), got)
	}
}

func TestCountersFileStaysLevelAndWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const owners, rounds = 20_000, 45 // 30 MB of entries
		f, rule := newCounterFile(t), perDay(limit.FixedWindow, 1000)
		idle := perDay(limit.SlidingWindow, 3)
		f.spend(owners+1, idle, 2)
		claim := claimOf(0, rule)
		claim.Local, claim.Checks[0].HasSlots = true, false
		for range rounds {
			for claim.Owner = 1; claim.Owner <= owners; claim.Owner++ {
				if err := f.Take(t.Context(), time.Now(), claim); err != nil {
					t.Fatal(err)
				}
			}
			time.Sleep(100 * time.Millisecond)
		}
		f = f.restart()
		for owner := uint64(1); owner <= owners; owner++ {
			if got := f.peek(owner, rule).Remaining; got != 1000-rounds {
				t.Fatalf("owner %d has %d left", owner, got)
			}
		}
		if got := f.peek(owners+1, idle).Remaining; got != 1 {
			t.Errorf("a counter that was never touched again has %d left", got)
		}
		if info, err := os.Stat(f.path); err != nil || info.Size() > 17<<20 {
			t.Errorf("the file has %d bytes: %v", info.Size(), err)
		}
	})
}

func TestCountersFreeIdleMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, quick := newCounterFile(t), perDay(limit.TokenBucket, 86_400)
		for owner := range uint64(20) {
			f.spend(owner+1, quick, 1)
		}
		f.spend(99, perDay(limit.TokenBucket, 1), 1)
		time.Sleep(time.Minute + time.Second)
		if f.Len() != 1 || !f.peek(99, perDay(limit.TokenBucket, 1)).OverRate {
			t.Errorf("%d counters remain; only the exhausted one should", f.Len())
		}
	})
}

func TestCountersRefuseAChangedValue(t *testing.T) {
	f := newCounterFile(t)
	claim := claimOf(7, perDay(limit.TokenBucket, 5))
	claim.Local = true
	if err := f.Take(t.Context(), time.Now(), claim); err != nil {
		t.Fatal(err)
	}
	f.close()
	editWithBbolt(t, f.path, func(tx *bbolt.Tx) error {
		key, chunk := tx.Bucket([]byte("journal")).Cursor().First()
		chunk = bytes.Clone(chunk)
		chunk[len(chunk)-7]--
		return tx.Bucket([]byte("journal")).Put(key, chunk)
	})
	_, err := bolt.OpenCounters(f.path, bolt.CounterOptions{Clock: clockwork.NewRealClock()})
	if !errors.Is(err, bolt.ErrDamaged) {
		t.Errorf("opening gave %v", err)
	}
}
