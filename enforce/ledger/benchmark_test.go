//go:build linux

package ledger_test

import (
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// typical is a keyed operation of one of 10,000 tenants, with a small answer.
func typical(int) (*ledger.Request, ledger.Outcome) {
	request := within(250_000, budget(policyrecord.MaxMoney, policyrecord.Monthly))
	request.Tenant, request.Key, request.Plan = fmt.Sprint("tenant-", mathrand.IntN(10_000)), rand.Text()+"-012345678", "pro"
	outcome := settled(240_000)
	outcome.RequestID, outcome.Answer = "req_"+request.Key, answer(strings.Repeat("x", 200))
	return request, outcome
}

// measure runs b.N operations from 64 callers. CPU time and pages say more than the elapsed time
// does on a machine that has other work.
func measure(b *testing.B, r *rig) {
	self := must(procfs.Self())
	stat, io := must(self.Stat()), must(self.IO())
	commits := 0
	r.disk.always(func(commit, _ func() error) error { commits++; return commit() })
	defer r.disk.mend()
	b.ReportAllocs()
	r.performAll(b.N, typical)
	b.ReportMetric(float64(commits)/float64(b.N), "commits/op")
	b.ReportMetric((must(self.Stat()).CPUTime()-stat.CPUTime())*1e6/float64(b.N), "cpu-µs/op")
	b.ReportMetric(float64(must(self.IO()).WChar-io.WChar)/float64(os.Getpagesize()*b.N), "pages/op")
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "ops/s")
}

// Run it with -benchtime 20000x. Filling the ledger takes a minute or two.
func BenchmarkLedger(b *testing.B) {
	r := newRig(b, onBolt)
	b.Run("empty", func(b *testing.B) { measure(b, r) })
	if testing.Short() {
		return
	}
	for filled := 0; filled < 1_000_000; filled += 100_000 {
		r.performWith(512, 100_000, typical)
		check(b, r.books.Fold(b.Context()))
	}
	b.Run("million", func(b *testing.B) { measure(b, r) })
	for name, filter := range map[string]ledger.Filter{
		"all": {}, "tenant": {Tenant: new("tenant-7")}, "no-match": {Tenant: new("tenant-7"), Class: "chat"},
		"uncertain": {State: ledger.Uncertain}, "every-block": {To: start.Add(-time.Hour)},
	} {
		b.Run("page/"+name, func(b *testing.B) {
			const pages = 20 // The run's count is meant for operations, and would take minutes here.
			began := time.Now()
			for range pages {
				must(r.Operations(b.Context(), filter, records.PageRequest{}))
			}
			b.ReportMetric(float64(time.Since(began).Nanoseconds())/pages, "ns/op")
		})
	}
	began := time.Now()
	r.restart(nil)
	b.Log("reopened in", time.Since(began))
}
