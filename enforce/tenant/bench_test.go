package tenant_test

import (
	"flag"
	"fmt"
	"runtime"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

var benchTenants = flag.Int("tenants", 100_000, "how many tenants the benchmarks load")

func heapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkDirectory(b *testing.B) {
	f := newFixture(b)
	entries, secrets := make([]policyrecord.TenantEntry, *benchTenants), make([]string, *benchTenants)
	for i := range entries {
		secrets[i] = fmt.Sprintf("flj_%043d", i)
		entries[i] = policyrecord.TenantEntry{
			ID: fmt.Sprintf("tenant-%07d", i), Name: fmt.Sprint("مؤسسة الأفق ", i), Plan: "pro",
			Keys: []policyrecord.KeyEntry{keyEntry(secrets[i])},
		}
	}
	f.load(entries)
	b.Run("restart", func(b *testing.B) {
		for b.Loop() {
			f.Directory, f.feed = nil, nil
			f.reopen()
		}
		loaded := heapBytes()
		f.Directory, f.feed = nil, nil
		b.ReportMetric((loaded-heapBytes())/float64(len(secrets)), "B/tenant")
		f.reopen()
	})
	for name, keys := range map[string]int{"resolve one key": 1, "resolve every key": len(secrets)} {
		b.Run(name, func(b *testing.B) {
			now := f.clock.Now()
			for i := 0; b.Loop(); i++ {
				if _, ok := f.Resolve(secrets[i%keys], now); !ok {
					b.Fatal("unknown key")
				}
			}
		})
	}
	for name, query := range map[string]string{"search for few": "افق 9912", "search for many": "افق 99", "search for all": "مؤسسة"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if page := f.Search(query, records.PageRequest{}); len(page.Items) == 0 {
					b.Fatal("nothing found")
				}
			}
		})
	}
	b.Run("admit a known tenant", func(b *testing.B) {
		known := seen(entries[0].ID, "pro")
		for b.Loop() {
			f.Admit(b.Context(), known, "")
		}
	})
}
