package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store/bolt"
)

// memoryResult is what it costs to hold many counters, each used some number of times.
type memoryResult struct {
	Algorithm    policyrecord.Algorithm `json:"algorithm"`
	Counters     int                    `json:"counters"`
	Uses         int                    `json:"uses"`
	HeapBytes    float64                `json:"heap_bytes_per_counter"`
	FileBytes    float64                `json:"file_bytes_per_counter"`
	ReopenMillis float64                `json:"reopen_ms"`
}

// repeatedUses shows the one algorithm whose counters grow: a sliding window remembers each use.
const repeatedUses = 5

func (b *bench) measureMemory(ctx context.Context) error {
	for _, algorithm := range algorithms {
		uses := []int{1}
		if algorithm == policyrecord.SlidingWindow {
			uses = append(uses, repeatedUses)
		}
		for _, n := range uses {
			result := memoryResult{Algorithm: algorithm, Counters: b.Counters, Uses: n}
			if err := result.measure(ctx, filepath.Join(b.scratch, "memory.db"), b.Rounds); err != nil {
				return fmt.Errorf("%s: %w", algorithm, err)
			}
			b.say("memory, %s: %.1f bytes a counter, reopened in %.0f ms", result.label(), result.HeapBytes, result.ReopenMillis)
			b.report.Memory = append(b.report.Memory, result)
		}
	}
	return nil
}

func (m *memoryResult) label() string {
	if m.Uses == 1 {
		return string(m.Algorithm)
	}
	return fmt.Sprintf("%s, %d uses each", m.Algorithm, m.Uses)
}

func (m *memoryResult) measure(ctx context.Context, path string, rounds int) error {
	defer os.Remove(path)
	// The clock moves only between uses, so that no counter goes idle and is freed.
	clock := clockwork.NewFakeClockAt(time.Now().Truncate(time.Hour))
	before := heapBytes()
	counters, err := openCounters(path, clock)
	if err != nil {
		return err
	}
	err = m.fill(ctx, counters, clock)
	m.HeapBytes = (heapBytes() - before) / float64(m.Counters)
	if err := errors.Join(err, m.checkAndClose(counters)); err != nil {
		return err
	}
	file, err := os.Stat(path)
	if err != nil {
		return err
	}
	m.FileBytes = float64(file.Size()) / float64(m.Counters)

	var reopenings []time.Duration
	for range rounds {
		runtime.GC()
		began := time.Now()
		counters, err := openCounters(path, clock)
		if err != nil {
			return err
		}
		reopenings = append(reopenings, time.Since(began))
		if err := errors.Join(m.checkAndClose(counters), ctx.Err()); err != nil {
			return err
		}
	}
	m.ReopenMillis = median(reopenings, time.Duration.Seconds) * 1000
	return nil
}

// fill uses each counter once a second, and returns when the disk has them all.
func (m *memoryResult) fill(ctx context.Context, counters *bolt.Counters, clock *clockwork.FakeClock) error {
	rule := limit.NewRule(1, policyrecord.Effective{
		HasRate: true, Rate: policyrecord.Rate{Units: 60, Period: time.Hour}, Burst: 60, Algorithm: m.Algorithm, MaxWait: time.Hour,
	}, time.UTC)
	claim := limit.Claim{Checks: []limit.Check{{Item: rule.Limit, Rule: rule, Cost: 1}}}
	for range m.Uses {
		clock.Advance(time.Second)
		now := clock.Now()
		for i := range m.Counters {
			claim.Owner = owner(i)
			if err := errors.Join(counters.Take(ctx, now, &claim), ctx.Err()); err != nil {
				return err
			}
			if !claim.Granted {
				return fmt.Errorf("wrong workload: counter %d was refused; try fewer --counters", i+1)
			}
		}
	}
	// A reset waits for every earlier change to be stored. This owner has nothing to reset.
	return counters.Reset(ctx, clock.Now(), owner(m.Counters))
}

// owner spreads the owners over 64 bits, as the hashes of tenants are.
func owner(i int) uint64 { return uint64(i+1) * 0xd1342543de82ef95 }

func (m *memoryResult) checkAndClose(counters *bolt.Counters) (err error) {
	if held := counters.Len(); held != int64(m.Counters) {
		err = fmt.Errorf("wrong workload: the store holds %d counters of %d", held, m.Counters)
	}
	return errors.Join(err, counters.Close())
}

func heapBytes() float64 {
	runtime.GC()
	runtime.GC() // What a sync.Pool holds survives one collection.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
