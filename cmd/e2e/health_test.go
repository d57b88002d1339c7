//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAClassUpstreamBreaksAndASignalMovesALimit(t *testing.T) {
	var reportsStatus, cpu atomic.Int64
	reportsStatus.Store(http.StatusInternalServerError)
	cpu.Store(95)
	reports := upstream(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(reportsStatus.Load())) })
	api := upstream(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintf(w, `{"cpu": %d}`, cpu.Load()) })
	d := newDeployment(t, api, "")
	d.writeWith(fmt.Sprintf("upstream: %q, signals: {cpu: {url: %[1]q, path: cpu, every: 1s}}", api), fmt.Sprintf(`
  default: {limits: {tenant: {rate: 10/day}}, adaptive: {max: 1, step: 50%%, interval: 1s, signals: {cpu: {high: 80, low: 60}}}}
  reports: {routes: [/reports], upstream: %q, breaker: {requests: 3, pause: 1s}}`, reports))
	d.serve()
	metrics := func(line string) func() bool {
		return func() bool { return strings.Contains(d.fetch("GET", d.console+"/metrics").body, line+"\n") }
	}

	calls := 0
	eventually(t, "the circuit opens", func() bool {
		calls++
		return d.call(calls%3, "GET", "/reports").header.Get("Falaj-Reason") == "upstream_unavailable"
	})
	d.admits(1, 1, 0, "GET", "/")
	eventually(t, "the metrics show it", metrics(`falaj_circuit_open{upstream="`+reports+`"} 1`))
	reportsStatus.Store(http.StatusAccepted)
	eventually(t, "a trial closes it", func() bool { return d.call(4, "GET", "/reports").status == http.StatusAccepted })

	eventually(t, "the limit is lowered", metrics(`falaj_limit_multiplier{class="default"} 0.5`))
	d.admits(5, 5, 5, "GET", "/")
	if got := d.call(5, "GET", "/"); got.status != http.StatusServiceUnavailable || got.header.Get("Retry-After") == "" {
		t.Errorf("a request within the stated limit got %d", got.status)
	}
	cpu.Store(20)
	eventually(t, "the limit is restored", func() bool { return d.call(5, "GET", "/").header.Get("Falaj-Reason") == "rate_limited" })
}
