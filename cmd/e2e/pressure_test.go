//go:build unix

package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestAThirdTenantHasNoRefusalBesideTwoFloods(t *testing.T) {
	d := newDeployment(t, upstream(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			time.Sleep(100 * time.Millisecond)
		}
	}), `  reads: {routes: [GET /items], limits: {deployment: {rate: 10/s, burst: 100}}}
  reports: {routes: [POST /reports], priority: low, limits: {deployment: {concurrency: 2}}}`).serve()
	var admitted, refused [2]atomic.Int64
	var stop atomic.Bool
	var floods sync.WaitGroup
	defer floods.Wait()
	defer stop.Store(true)
	for i := range 6 {
		floods.Go(func() {
			for tenant := i % 2; !stop.Load(); time.Sleep(2 * time.Millisecond) {
				method, path, _ := strings.Cut([]string{"POST /reports", "GET /items"}[tenant], " ")
				if d.call(tenant, method, path).status == http.StatusOK {
					admitted[tenant].Add(1)
				} else {
					refused[tenant].Add(1)
				}
			}
		})
	}
	eventually(t, "both are refused", func() bool { return refused[0].Load() > 20 && refused[1].Load() > 20 })
	time.Sleep(time.Second) // The emptied bucket gains its headroom.
	for range 8 {
		d.admits(1, 1, 2, http.MethodGet, "/items")
		time.Sleep(250 * time.Millisecond)
	}
	t.Logf("reports: %d admitted, %d refused; reads: %d admitted, %d refused", admitted[0].Load(), refused[0].Load(), admitted[1].Load(), refused[1].Load())
}

func TestAWorkerPacesAnImport(t *testing.T) {
	const token = "an-admin-token-for-this-test"
	t.Setenv("FALAJ_ADMIN_TOKEN", token)
	d := newDeployment(t, upstream(t, ok), `  imports: {background: true, limits: {tenant: {rate: 100/s, burst: 20}}}
  default: {limits: {tenant: {rate: 5/h}}}`).serve()
	began := time.Now()
	for records := 0; records < 120; records += 10 {
		request := must(http.NewRequestWithContext(t.Context(), "POST", d.console+"/api/v1/tenants/t0/admissions", strings.NewReader(`{"class": "imports", "units": 10}`)))
		request.Header.Set("Authorization", "Bearer "+token)
		response := must(d.client.Do(request))
		var answer struct {
			Go    bool
			Pause float64 `json:"pause_seconds"`
		}
		check(t, json.NewDecoder(response.Body).Decode(&answer))
		if check(t, response.Body.Close()); !answer.Go {
			t.Fatalf("a worker that paused as told got %d", response.StatusCode)
		}
		time.Sleep(time.Duration(answer.Pause*float64(time.Second)) + time.Millisecond)
	}
	if took := time.Since(began); took < time.Second {
		t.Errorf("100 records beyond the burst took %v", took)
	}
	t.Logf("120 records took %v", time.Since(began))
	d.admits(5, 6, 0, http.MethodGet, "/items")
}
