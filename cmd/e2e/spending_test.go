//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/costtest"
)

type operation struct {
	ID, State, Cause string
	Reserved, Cost   string
}

func (d *deployment) operation(tenant int, id string) (found operation) {
	d.t.Helper()
	got := d.call(tenant, "GET", "/.falaj/operations/"+id)
	if got.status != http.StatusOK && got.status != http.StatusNotFound {
		d.t.Fatalf("operation %s: %d %s", id, got.status, got.body)
	}
	check(d.t, json.Unmarshal([]byte(got.body), &found))
	return found
}

// Two callers send each id, and go on retrying it through three kills until they have an outcome.
func TestKilledWhileSpendingSendsNothingTwice(t *testing.T) {
	t.Parallel()
	const pairs, price, budget = 8, 250_000, policyrecord.Money(150_000_000)
	var seen sync.Map
	var sent atomic.Int64
	api := upstream(t, func(w http.ResponseWriter, r *http.Request) {
		if _, again := seen.LoadOrStore(r.Header.Get("Idempotency-Key"), true); again {
			t.Errorf("%s was sent twice", r.Header.Get("Idempotency-Key"))
		}
		if sent.Add(1)%50 == 0 {
			panic(http.ErrAbortHandler) // The work is done, and its answer lost.
		}
		fmt.Fprint(w, r.Header.Get("Idempotency-Key"))
	})
	d := newDeployment(t, api, fmt.Sprintf("  default: {spend: {reserve: 0.25, budget: %s/month}}", budget)).serve()

	var next [pairs * 2]int
	run := func() (wait func()) {
		var callers sync.WaitGroup
		gateway := d.gateway
		for caller := range next {
			callers.Go(func() {
				for {
					id := fmt.Sprint(caller/2, "-", next[caller])
					got := d.fetch("POST", gateway+"/sms", "X-API-Key", keyOf(caller/2), "Idempotency-Key", id)
					switch reason := got.header.Get("Falaj-Reason"); {
					case got.status == 0, reason == "capacity_exhausted":
						return
					case reason == "operation_in_progress":
					case got.status == http.StatusOK && got.body == id, reason == "operation_uncertain", reason == "upstream_failed":
						next[caller]++
					default:
						t.Errorf("%s got %d %s", id, got.status, got.body)
						return
					}
				}
			})
		}
		return callers.Wait
	}
	for kill := range int64(3) {
		wait := run()
		eventually(t, "the load is running", func() bool { return sent.Load() > 110*(kill+1) })
		d.stop(syscall.SIGKILL)
		wait()
		d.serve()
	}
	run()()

	states := map[string]int64{}
	for pair := range pairs {
		for number := range max(next[2*pair], next[2*pair+1]) + 1 {
			id := fmt.Sprint(pair, "-", number)
			found := d.operation(pair, id)
			_, reached := seen.Load(id)
			if states[found.State]++; reached && found.State != "settled" && found.State != "uncertain" || !reached && found.State == "settled" {
				t.Errorf("%s is %q, and the upstream saw it: %v", id, found.State, reached)
			}
		}
	}
	if charged := states["settled"] + states["uncertain"]; charged*price != int64(budget) || sent.Load() > charged || states["reserved"] > 0 {
		t.Errorf("the upstream saw %d operations, and the ledger has %v, against a budget for %d", sent.Load(), states, budget/price)
	}
	t.Logf("the upstream saw %d operations, and the ledger has %v", sent.Load(), states)
}

func TestOpenAISDKThroughTheGateway(t *testing.T) {
	t.Parallel()
	node, npm, folder := needs(t, "node"), needs(t, "npm"), t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS("testdata/sdk")))
	if said, err := exec.Command(npm, "install", "--prefix", folder, "--prefer-offline", "--ignore-scripts", "--no-audit").CombinedOutput(); err != nil {
		t.Fatalf("npm install: %v: %s", err, said)
	}
	usual := costtest.Reply{Text: "Hello there.", Input: 10, CacheRead: 20, Output: 30}
	provider := costtest.NewProvider(usual)
	const class = "  default: {spend: {budget: %s/day, models: {small: {input: 1000, cache_read: 100, output: 2000}}}}"
	api := upstream(t, provider.ServeHTTP)
	d := newDeployment(t, api, fmt.Sprintf(class, "100")).serve()
	expect := func(kind, want string, calls int) {
		t.Helper()
		said, err := exec.Command(node, filepath.Join(folder, "call.js"), d.gateway+"/v1", keyOf(0), kind).CombinedOutput()
		if got := strings.TrimSpace(string(said)); err != nil || !strings.HasPrefix(got, want) || provider.Calls() != calls {
			t.Fatalf("%s printed %q (%v) with %d calls to the provider, want %q and %d", kind, got, err, provider.Calls(), want, calls)
		}
	}

	// Ten tokens in, twenty from the cache and thirty out cost 0.072.
	expect("chat", "Hello there. 0.072", 1)
	expect("chatStream", "Hello there.", 2)
	expect("responseStream", "Hello there.", 3)
	eventually(t, "three calls are charged", func() bool {
		return strings.Contains(d.call(0, "GET", "/.falaj/usage").body, `"spent":"0.216"`)
	})

	// The SDK retries a 502 twice, unless it is told not to.
	usual.Cut = true
	provider.SetReply(usual)
	expect("chat", "failed 502 upstream_failed", 4)
	expect("chatStream", "failed", 5)
	if metrics := d.fetch("GET", d.console+"/metrics").body; !strings.Contains(metrics, `falaj_operations_total{class="default",state="uncertain"} 2`) {
		t.Error("the two cut answers did not leave two uncertain operations")
	}

	d.stop(syscall.SIGTERM)
	d.write(api, fmt.Sprintf(class, "0.5"))
	d.serve()
	expect("chat", "failed 503 capacity_exhausted", 5)
	if metrics := d.fetch("GET", d.console+"/metrics").body; !strings.Contains(metrics, `code="capacity_exhausted"} 1`+"\n") {
		t.Error("the SDK retried a used-up budget")
	}
}
