package api_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/web/internal/api"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

var importRows = flag.Int("rows", 100_000, "how many rows BenchmarkImport sends")

// customersCSV has its ids in no order, and a key on every row.
func customersCSV(plan string) []byte {
	file := []byte("id,name,plan,key\n")
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(*importRows) {
		file = fmt.Appendf(file, "tenant-%07d,مؤسسة الأفق %d,%s,key_%032d\n", i, i, plan, i)
	}
	return file
}

// BenchmarkImport times each kind of import through the API, and the requests admitted meanwhile.
func BenchmarkImport(b *testing.B) {
	pro, free := customersCSV("pro"), customersCSV("free")
	for _, c := range []struct {
		name, query  string
		stored, sent []byte
	}{{"preview", "?dry_run=true", nil, pro}, {"new", "", nil, pro}, {"repeat", "", pro, pro}, {"downgrade", "", pro, free}} {
		b.Run(c.name, func(b *testing.B) {
			var waits []time.Duration
			for b.Loop() {
				b.StopTimer()
				rig := nodetest.Open(b, importPolicy, func(o *node.Options) { o.AdminToken = adminToken })
				handler := api.New(rig.Node)
				send := func(query string, file []byte) {
					request, answer := httptest.NewRequest(http.MethodPost, "/api/v1/tenants/import"+query, bytes.NewReader(file)), httptest.NewRecorder()
					request.Header.Set("Authorization", "Bearer "+adminToken)
					if handler.ServeHTTP(answer, request); answer.Code != http.StatusOK {
						b.Fatal(answer.Body)
					}
				}
				if c.stored != nil {
					send("", c.stored)
				}
				stop := callMeanwhile(b, rig)
				b.StartTimer()
				send(c.query, c.sent)
				waits = append(waits, stop()...)
			}
			slices.Sort(waits)
			b.ReportMetric(waits[len(waits)*99/100].Seconds()*1000, "p99-request-ms")
			b.ReportMetric(waits[len(waits)-1].Seconds()*1000, "worst-request-ms")
		})
	}
}

const importPolicy = `
deployment: {upstream: "http://127.0.0.1:9000"}
plans: {free: {limits: {tenant: {rate: 1000/h}}}, pro: {limits: {tenant: {rate: 1000000/h}}}}
classes: {reads: {routes: [GET /items], outage: {action: reject}}}`

// callMeanwhile sends the gateway a request every millisecond until stop, which returns how long each took.
func callMeanwhile(b *testing.B, rig *nodetest.Rig) (stop func() []time.Duration) {
	key := rig.AddTenant("caller", "pro")
	ctx, cancel := context.WithCancel(b.Context())
	done := make(chan []time.Duration)
	go func() {
		var waits []time.Duration
		for ; len(waits) == 0 || ctx.Err() == nil; time.Sleep(time.Millisecond) {
			start := time.Now()
			if answer := rig.Call(key, http.MethodGet, "/items"); answer.Code != http.StatusOK {
				b.Errorf("a request got %d", answer.Code)
			}
			waits = append(waits, time.Since(start))
		}
		done <- waits
	}()
	return func() []time.Duration { cancel(); return <-done }
}
