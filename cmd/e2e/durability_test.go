//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
)

func TestCleanRestartIsExact(t *testing.T) {
	d := newDeployment(t, upstream(t, ok), "  default: {limits: {tenant: {rate: 100/30day}}}").serve()
	d.admits(37, 37, 0, "GET", "/")
	if status := d.stop(syscall.SIGTERM); status != 0 {
		t.Fatalf("exit status %d", status)
	}
	d.serve()
	d.admits(63, 70, 0, "GET", "/")
	d.admits(100, 101, 1, "GET", "/")
	if !strings.Contains(d.output(), "policy version 1,") || strings.Contains(d.output(), keyOf(0)) {
		t.Error("an unchanged file made a new version, or a key was printed")
	}
}

// Each tenant has a limit that does not refill while the test runs, so what it has left must be
// the limit less what reached the upstream.
func TestKilledUnderLoadGivesNothingBack(t *testing.T) {
	const burst, tenants, callersEach = 3000, 4, 3
	for _, algorithm := range []string{"token_bucket", "sliding_window"} {
		t.Run(algorithm, func(t *testing.T) {
			var served [tenants]atomic.Int64
			api := upstream(t, func(_ http.ResponseWriter, r *http.Request) {
				served[must(strconv.Atoi(r.Header.Get("Falaj-Tenant")[1:]))].Add(1)
			})
			d := newDeployment(t, api, fmt.Sprintf("  default: {limits: {tenant: {rate: %d/31day, algorithm: %s}}}", burst, algorithm)).serve()
			var lost [tenants]int64
			for kill := range int64(3) {
				var callers sync.WaitGroup
				for caller := range tenants * callersEach {
					callers.Go(func() {
						for d.call(caller%tenants, "POST", "/").status == http.StatusOK {
							continue
						}
					})
				}
				before := served[0].Load()
				eventually(t, "the load is running", func() bool { return served[0].Load() > before+50+kill*70 })
				d.stop(syscall.SIGKILL)
				callers.Wait()
				d.serve().await("did not stop cleanly")
				for tenant := range tenants {
					left := must(strconv.ParseInt(d.call(tenant, "POST", "/").header.Get("X-RateLimit-Remaining"), 10, 64))
					lostNow := burst - served[tenant].Load() - left
					// A request that was admitted but killed on its way is spent, not lost.
					if cost := lostNow - lost[tenant]; cost < 0 || cost > burst/10+callersEach {
						t.Errorf("kill %d cost tenant %d %d units", kill+1, tenant, cost)
					}
					lost[tenant] = lostNow
				}
			}
		})
	}
}

func TestSmallLimitSurvivesAKillExactly(t *testing.T) {
	d := newDeployment(t, upstream(t, ok), "  default: {limits: {tenant: {rate: 5/day}}}").serve()
	for range 5 {
		d.admits(1, 1, 0, "GET", "/")
		d.stop(syscall.SIGKILL)
		d.serve()
	}
	d.admits(0, 1, 0, "GET", "/")
}

func TestDiskThatRefusesWrites(t *testing.T) {
	prlimit := needs(t, "prlimit")
	d := newDeployment(t, upstream(t, ok), `
  reads: {routes: [GET /items], limits: {tenant: {rate: 100/30day}}, outage: {action: fallback, ceiling: 5/h}}
  reports: {routes: [POST /reports], limits: {tenant: {rate: 3/day}}, outage: {action: reject}}`).serve()
	limitFiles := func(size string) {
		check(t, exec.Command(prlimit, "--pid", strconv.Itoa(d.cmd.Process.Pid), "--fsize="+size+":unlimited").Run())
	}
	shows := func(series string) bool {
		return strings.Contains(d.fetch("GET", d.console+"/metrics").body, "\n"+series+"\n")
	}
	d.admits(10, 10, 0, "GET", "/items")

	limitFiles("0")
	if got := d.call(0, "POST", "/reports"); got.status != 503 || got.header.Get("Falaj-Reason") != "admission_unavailable" {
		t.Fatalf("a class that rejects gave %+v", got)
	}
	d.admits(5, 9, 0, "GET", "/items")
	d.await("the counter store is down.*file too large")
	if !shows("falaj_store_up 0") || !shows(`falaj_fallback_active{class="reads"} 1`) {
		t.Error("the metrics do not show the fallback")
	}

	limitFiles("unlimited")
	d.await("the counter store is back")
	d.admits(3, 4, 0, "POST", "/reports")
	if status := d.stop(syscall.SIGTERM); status != 0 {
		t.Fatalf("exit status %d", status)
	}
	d.serve().admits(85, 90, 0, "GET", "/items")
}
