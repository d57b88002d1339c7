//go:build linux && trial

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

var soakFor = flag.Duration("soak", 10*time.Minute, "how long TestSoak runs")

const (
	loadFor = 15 * time.Second
	// quietFor is long enough for a quiet process to collect its garbage.
	quietFor = 9 * time.Second

	// What a process at rest may have gained. Its files include idle connections to the upstream.
	spareGoroutines, spareFiles, spareHeapBytes = 8, 40, 4 << 20

	soakTenants, soakSlots = 8, 2
	soakPrice              = policyrecord.Money(250_000)
)

const soakClasses = `
  reads: {routes: ["GET /items/{id}"], limits: {tenant: {rate: %d/s, algorithm: %s}, user: {rate: 500/s}}}
  reports:
    routes: ["/reports/{rest...}"]
    limits: {tenant: {concurrency: 2}, deployment: {concurrency: 16}}
    queue: {wait: 50ms, length: 10}
    outage: {action: %s}
  hung: {routes: [GET /hang], limits: {tenant: {concurrency: 2}}, bounds: {timeout: 100ms}}
  imports: {routes: [POST /imports], bounds: {body: 1MiB, records: {path: items, max: 5}}}
  sms: {routes: [POST /sms], spend: {reserve: 0.25, idempotency: required, budget: 1000000.00/month}}`

// soak is a deployment under load, and what it is held to.
type soak struct {
	*deployment
	service *soakService
	server  *httptest.Server
	changes int
	// first is the first rest of all, and leastHeap the smallest heap that this process has had at one.
	first     scrape
	leastHeap int64
}

// TestSoak runs rounds of load, each with a disturbance halfway and then a rest, at which nothing
// may be left over. Restarts would hide a slow leak, so one process runs the last two thirds.
func TestSoak(t *testing.T) {
	s := &soak{service: &soakService{t: t, charged: map[string]bool{}}}
	s.server = httptest.NewServer(s.service)
	t.Cleanup(s.server.Close)
	s.deployment = watched(newDeployment(t, s.server.URL, ""))
	s.writePolicy()
	s.serve()

	type disturbance struct {
		name  string
		cause func()
	}
	lasting := []disturbance{{"policy change", s.changePolicy}, {"disk fault", s.failDisk}}
	ending := []disturbance{
		{"kill", func() { s.stop(syscall.SIGKILL) }},
		{"clean stop", s.stopCleanly},
		{"kill in a disk fault", func() { s.limitFiles("0"); time.Sleep(time.Second); s.stop(syscall.SIGKILL) }},
	}
	rounds := max(4, int(*soakFor/(loadFor+quietFor)))
	load := newSoakLoad(t)
	for round := range rounds {
		next, restarts := lasting[round%len(lasting)], round > 0 && round <= rounds/3
		if restarts {
			next = ending[(round-1)%len(ending)]
		}
		stop, began := load.start(s.gateway), time.Now()
		time.Sleep(loadFor / 2)
		if next.cause(); restarts {
			stop()
			s.serve().client.CloseIdleConnections()
			stop, s.leastHeap = load.start(s.gateway), 0
		}
		time.Sleep(max(time.Second, loadFor-time.Since(began)))
		stop()
		s.checkSlots()
		s.checkHolds()
		t.Logf("%2d of %d, %s: %s", round+1, rounds, next.name, s.checkRest())
		if t.Failed() {
			return
		}
	}
	s.stopCleanly()
	load.report()
}

func (s *soak) writePolicy() {
	s.changes++
	algorithm := []string{"token_bucket", "sliding_window", "fixed_window"}[s.changes%3]
	outage := []string{"reject", "fallback, ceiling: 600/min"}[s.changes/2%2]
	s.writeWith(fmt.Sprintf("upstream: %q, approval: none", s.server.URL), fmt.Sprintf(soakClasses, 20+s.changes%5*10, algorithm, outage))
}

func (s *soak) changePolicy() {
	for range 5 {
		before := s.scrape().of("falaj_policy_version")
		s.writePolicy()
		s.signal(syscall.SIGHUP)
		eventually(s.t, "the new policy is live", func() bool { return s.scrape().of("falaj_policy_version") > before })
		time.Sleep(300 * time.Millisecond)
	}
}

func (s *soak) limitFiles(size string) {
	check(s.t, exec.Command(needs(s.t, "prlimit"), "--pid", strconv.Itoa(s.cmd.Process.Pid), "--fsize="+size+":unlimited").Run())
}

func (s *soak) failDisk() {
	s.limitFiles("0")
	eventually(s.t, "the store is down", func() bool { return s.scrape().of("falaj_store_up") == 0 })
	time.Sleep(3 * time.Second)
	s.limitFiles("unlimited")
	eventually(s.t, "the store is up", func() bool { return s.scrape().of("falaj_store_up") == 1 })
}

func (s *soak) stopCleanly() {
	if status := s.stop(syscall.SIGTERM); status != 0 {
		s.t.Errorf("a clean stop ended with status %d", status)
	}
}

// settles gives what is under way some seconds to end. It fails with the last fault if one remains.
func (s *soak) settles(fault func() string) {
	s.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(200 * time.Millisecond) {
		if found := fault(); found == "" {
			return
		} else if time.Now().After(deadline) {
			s.t.Error(found)
			return
		}
	}
}

// checkSlots has every tenant fill all its slots at once, which also fills the deployment's.
func (s *soak) checkSlots() {
	s.settles(func() string {
		taken := 0
		for slot := range soakTenants * soakSlots {
			request := must(http.NewRequestWithContext(s.t.Context(), "GET", s.gateway+"/reports/stream", nil))
			request.Header.Set("X-API-Key", keyOf(slot%soakTenants))
			stream := must(s.client.Do(request))
			defer stream.Body.Close()
			if stream.StatusCode == http.StatusOK {
				taken++
			}
		}
		if taken != soakTenants*soakSlots {
			return fmt.Sprintf("leaked slots: %d of %d can be taken", taken, soakTenants*soakSlots)
		}
		return ""
	})
}

func (s *soak) operationsIn(state string) []struct{ Tenant, ID string } {
	var page struct{ Items []struct{ Tenant, ID string } }
	check(s.t, json.Unmarshal([]byte(s.api("GET /operations?state="+state, "")), &page))
	return page.Items
}

// checkHolds reconciles as an operator would, by the service's own books. The ledger must then agree with them.
func (s *soak) checkHolds() {
	s.settles(func() string {
		if left := s.operationsIn("reserved"); len(left) > 0 {
			return fmt.Sprintf("leaked holds: %d or more operations are still reserved, such as %v", len(left), left[0])
		}
		return ""
	})
	for open := s.operationsIn("uncertain"); len(open) > 0; open = s.operationsIn("uncertain") {
		for _, o := range open {
			ruling, body := "release", `{"note": "not in the books"}`
			if s.service.didCharge(o.ID) {
				ruling, body = "settle", fmt.Sprintf(`{"amount": "%s", "note": "in the books"}`, soakPrice)
			}
			s.api("POST /tenants/"+o.Tenant+"/operations/"+o.ID+"/"+ruling, body)
		}
	}
	var held, spent policyrecord.Money
	for tenant := range soakTenants {
		var usage struct{ Held, Spent string }
		check(s.t, json.Unmarshal([]byte(s.api(fmt.Sprintf("GET /tenants/t%d/usage", tenant), "")), &usage))
		held, spent = held+must(policyrecord.ParseMoney(usage.Held)), spent+must(policyrecord.ParseMoney(usage.Spent))
	}
	if charged := s.service.charges() * soakPrice; held != 0 || spent != charged {
		s.t.Errorf("leaked holds: %s is held and %s spent, and the service charged %s", held, spent, charged)
	}
}

// checkRest returns the figures that it has checked.
func (s *soak) checkRest() string {
	s.client.CloseIdleConnections()
	s.server.CloseClientConnections()
	var now scrape
	var heap int64
	// Work in the background can put off the collection, so a heap that looks large gets more time.
	for try := 0; try == 0 || try < 4 && s.leastHeap != 0 && heap > s.leastHeap+spareHeapBytes; try++ {
		time.Sleep(quietFor)
		now = s.scrape()
		heap = now.of("go_memstats_heap_alloc_bytes")
	}
	if s.first == "" {
		s.first = now
	}
	if s.leastHeap == 0 || heap < s.leastHeap {
		s.leastHeap = heap
	}
	if heap > s.leastHeap+spareHeapBytes {
		s.t.Errorf("leaked memory: the heap has grown from %d KiB to %d KiB", s.leastHeap>>10, heap>>10)
	}
	for series, most := range map[string]int64{
		"go_goroutines": s.first.of("go_goroutines") + spareGoroutines, "process_open_fds": s.first.of("process_open_fds") + spareFiles,
		"falaj_requests_in_flight": 0, `falaj_connections{port="gateway"}`: 0, `falaj_queue_waiting{class="reports"}`: 0,
	} {
		if now.of(series) > most {
			s.t.Errorf("leaked: %s is %d, and may be %d", series, now.of(series), most)
		}
	}
	return fmt.Sprintf("heap %d KiB, resident %d MiB, %d goroutines, %d files", heap>>10, s.residentMiB(), now.of("go_goroutines"), now.of("process_open_fds"))
}
