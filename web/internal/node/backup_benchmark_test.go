package node_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

const backedUpPolicy = `
deployment: {currency: SAR, upstream: "http://127.0.0.1:9000"}
classes:
  reads: {routes: [GET /items], limits: {tenant: {rate: 100000/s}}}
  sms: {routes: [POST /sms], spend: {reserve: 0.25}}
`

// BenchmarkAdmissionBesideABackup times unpaid and paid requests before, during and after the backup
// of a ledger of 256 MB, with real syncs and the default store timeout. Run it with -benchtime 1x.
func BenchmarkAdmissionBesideABackup(b *testing.B) {
	for _, engine := range []string{"files", "shared"} {
		b.Run(engine, func(b *testing.B) {
			var data string
			r := nodetest.Open(b, backedUpPolicy, func(o *node.Options) {
				if data, o.Clock, o.StoreTimeout = o.Data, clockwork.NewRealClock(), 0; engine == "shared" {
					sharing(b, "fsync=on", "max_wal_size=1GB")(o)
				}
			})
			key := r.AddTenant("acme", "")
			fillLedger(b, r.Stores.Ledger)
			size := func() int64 {
				info, _ := os.Stat(filepath.Join(data, "ledger.db"))
				if info == nil {
					return 0
				}
				return info.Size() >> 20
			}
			rest := func() { time.Sleep(4 * time.Second) }
			for i, phase := range []func(){rest, func() {
				backup, err := r.Stores.Backup(b.Context(), nodetest.Actor())
				if err != nil {
					b.Fatal(err)
				}
				backup.Close()
			}, rest} {
				began := time.Now()
				unpaid, paid := timeCalls(r, key, http.MethodGet, "/items", 1), timeCalls(r, key, http.MethodPost, "/sms", 4)
				phase()
				b.Logf("%s (%.1f s): unpaid %s; paid %s; ledger.db %d MB", []string{"before", "during", "after"}[i], time.Since(began).Seconds(), unpaid(), paid(), size())
			}
		})
	}
}

func fillLedger(b *testing.B, ledger records.Store) {
	for batch := range uint64(128) {
		err := ledger.Update(b.Context(), nil, func(tx records.Tx) (err error) {
			for i := uint64(0); i < 8192 && err == nil; i++ {
				err = tx.Put(records.Numbered("filler/", batch*8192+i), fmt.Appendf(nil, "%s%s%180d", rand.Text(), rand.Text(), i))
			}
			return err
		})
		if err != nil {
			b.Fatal(err)
		}
	}
}

// timeCalls has some callers repeat a request, a millisecond apart, until report is called.
func timeCalls(r *nodetest.Rig, key, method, path string, callers int) (report func() string) {
	var stopped atomic.Bool
	var refused atomic.Int64
	var running sync.WaitGroup
	taken, began := make([][]time.Duration, callers), time.Now()
	for i := range callers {
		running.Go(func() {
			for ; !stopped.Load(); time.Sleep(time.Millisecond) {
				sent := time.Now()
				if r.Call(key, method, path).Code != http.StatusOK {
					refused.Add(1)
				}
				taken[i] = append(taken[i], time.Since(sent).Round(10*time.Microsecond))
			}
		})
	}
	return func() string {
		stopped.Store(true)
		running.Wait()
		all := slices.Sorted(slices.Values(slices.Concat(taken...)))
		return fmt.Sprintf("%.0f/s, p50 %v, p99 %v, most %v, %d refused",
			float64(len(all))/time.Since(began).Seconds(), all[len(all)/2], all[len(all)*99/100], all[len(all)-1], refused.Load())
	}
}
