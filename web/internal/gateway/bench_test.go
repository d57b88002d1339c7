package gateway_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

// These benchmarks are for profiling. The figures in the docs come from cmd/falaj-bench.

const benchTenants = 10_000

func benchNode(b *testing.B, rate string) (*nodetest.Rig, []string) {
	limit := "{rate: " + rate + "}"
	policy := `deployment: {upstream: "http://127.0.0.1:9"}` + "\n" +
		oneClass("limits: {tenant: "+limit+", key: "+limit+", deployment: {rate: 1000000000/min}}")
	r := nodetest.Open(b, policy, func(o *node.Options) { o.Clock, o.Scratch = clockwork.NewRealClock(), true })
	keys := make([]string, benchTenants)
	for i := range keys {
		keys[i] = r.AddTenant(fmt.Sprint("tenant-", i), "")
	}
	return r, keys
}

func BenchmarkDecision(b *testing.B) {
	r, keys := benchNode(b, "1000000000/min")
	callers := make([]tenant.Caller, len(keys))
	for i := range keys {
		callers[i], _ = r.Gate.Identify(time.Now(), keys[i:i+1], "")
	}
	request := enforce.Request{Target: enforce.Target{Methods: []string{"GET"}, Path: "/items"}}
	var ticket enforce.Ticket
	b.ReportAllocs()
	for i, ctx := 0, b.Context(); b.Loop(); i++ {
		request.Caller = callers[i%len(callers)]
		r.Gate.Admit(ctx, time.Now(), &request, &ticket)
		ticket.Finish()
	}
}

type discard http.Header

func (d discard) Header() http.Header            { return http.Header(d) }
func (d discard) Write(data []byte) (int, error) { return len(data), nil }
func (d discard) WriteHeader(int)                {}

func BenchmarkMiddleware(b *testing.B) {
	for name, rate := range map[string]string{"admitted": "1000000000/min", "refused": "1/day"} {
		b.Run(name, func(b *testing.B) {
			r, keys := benchNode(b, rate)
			handler, request, answer := r.Gateway.Wrap(r.Upstream), r.Request("", "GET", "/items"), discard{}
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				clear(request.Header)
				clear(answer)
				request.Header["X-Api-Key"] = keys[i%len(keys):][:1]
				handler.ServeHTTP(answer, request)
			}
		})
	}
}
