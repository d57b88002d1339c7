package usage_test

import (
	"fmt"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
)

func customers(count int) (tenants []*tenant.Tenant) {
	for i := range count {
		tenants = append(tenants, customer(fmt.Sprint("tenant-", i), "monthly", 0))
	}
	return tenants
}

// second is one second of traffic from each of the tenants, and its flush.
func (r *rig) second(tenants []*tenant.Tenant) {
	for _, of := range tenants {
		r.count(of, "reads", 1)
	}
	r.ok(r.Flush(r.t.Context()))
}

func BenchmarkCount(b *testing.B) {
	for _, count := range []int{1, 10_000} {
		b.Run(fmt.Sprint(count, " tenants"), func(b *testing.B) {
			r, tenants := newRig(b), customers(count)
			r.second(tenants)
			now, next := r.clock.Now(), 0
			b.ReportAllocs()
			for b.Loop() {
				if r.Count(now, tenants[next], "reads"); next == count-1 {
					next = 0
				} else {
					next++
				}
			}
		})
	}
}

// BenchmarkBooks has 100,000 tenants, of which 10,000 are busy. The file is not synced.
func BenchmarkBooks(b *testing.B) {
	r, tenants := newRig(b), customers(100_000)
	r.store.once = true
	r.second(tenants)
	r.fold()
	busy := tenants[:10_000]
	for range 31 { // The others leave memory.
		r.second(nil)
	}
	b.Run("five flushes and a sort", func(b *testing.B) {
		for b.Loop() {
			for range 5 {
				r.second(busy)
			}
			r.ok(r.Sort(b.Context()))
		}
	})
	b.Run("flush and fold, with pauses", func(b *testing.B) {
		for b.Loop() {
			r.second(busy)
			r.fold()
		}
	})
	for range 6 { // The journal is now at its longest.
		r.second(busy)
	}
	b.Run("one tenant", func(b *testing.B) {
		for b.Loop() {
			must(r.Standing(b.Context(), r.clock.Now(), busy[5000]))
		}
	})
	b.Run("one page", func(b *testing.B) {
		for b.Loop() {
			must(r.Month(b.Context(), january, records.PageRequest{}))
		}
	})
}
