//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/store/servertest"
)

const adminToken = "an-admin-token-for-the-tests-of-replicas"

// fleet is two processes, a and b, and the stores that they share.
type fleet struct {
	t     *testing.T
	a, b  *deployment
	redis *servertest.Redis
	// flags make a process one more replica.
	flags []string
}

// newFleet starts two replicas at once, on a policy as newDeployment writes it, and waits until each knows of the other.
func newFleet(t *testing.T, postgres, upstream, classes string, flags ...string) *fleet {
	f := &fleet{t: t, redis: servertest.StartRedis(t)}
	f.flags = append([]string{"--redis", f.redis.URL, "--postgres", postgres}, flags...)
	f.a, f.b = f.launch("a", upstream, classes), f.launch("b", upstream, classes)
	f.a.awaitPorts()
	f.b.awaitPorts()
	f.await("each replica knows of the other", func(s standing) bool { return s.Redis.Up && s.Redis.SharedBy == 2 })
	return f
}

func (f *fleet) launch(name, upstream, classes string, flags ...string) *deployment {
	d := withToken(newDeployment(f.t, upstream, classes))
	d.process = d.launch(append(append([]string{"--config", d.config, "--replica-name", name}, f.flags...), flags...)...)
	return d
}

func withToken(d *deployment) *deployment {
	d.env = []string{"FALAJ_ADMIN_TOKEN=" + adminToken}
	return d
}

// api makes a call such as "GET /status", which must succeed.
func (d *deployment) api(route, body string) string {
	d.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request := must(http.NewRequestWithContext(d.t.Context(), method, d.console+"/api/v1"+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+adminToken)
	response, err := d.client.Do(request)
	check(d.t, err)
	defer response.Body.Close()
	said := string(must(io.ReadAll(response.Body)))
	if response.StatusCode >= 300 {
		d.t.Fatalf("%s: %d %s", route, response.StatusCode, said)
	}
	return said
}

// standing is the answer to GET /replicas.
type standing struct {
	Replicas []struct {
		Name, Health  string
		Leads         bool
		PolicyVersion int `json:"policy_version"`
	}
	Redis struct {
		Up       bool
		Cause    string
		SharedBy int       `json:"shared_by"`
		LastLoss time.Time `json:"last_loss"`
	}
	Postgres struct{ Up bool }
}

func (s standing) healths() string {
	var all []string
	for _, r := range s.Replicas {
		all = append(all, r.Name+" "+r.Health)
	}
	return strings.Join(all, ", ")
}

func (d *deployment) standing() (s standing) {
	d.t.Helper()
	time.Sleep(20 * time.Millisecond) // It is polled, and each answer is a query.
	check(d.t, json.Unmarshal([]byte(d.api("GET /replicas", "")), &s))
	return s
}

func (f *fleet) await(what string, done func(standing) bool) {
	f.t.Helper()
	eventually(f.t, what, func() bool { return done(f.a.standing()) && done(f.b.standing()) })
}

func (f *fleet) awaitWriteBack() {
	f.t.Helper()
	f.await("the replicas have written back what Redis lost", func(s standing) bool { return s.Redis.Up && !s.Redis.LastLoss.IsZero() })
}

// race sends requests all at once, to a and b in turn, and counts those that were admitted.
func (f *fleet) race(tries int, send func(d *deployment, try int) answer) int {
	var admitted atomic.Int64
	var callers sync.WaitGroup
	for try := range tries {
		callers.Go(func() {
			if got := send([]*deployment{f.a, f.b}[try%2], try); got.status == http.StatusOK {
				admitted.Add(1)
			} else if got.header.Get("Falaj-Reason") == "" {
				f.t.Errorf("neither admitted nor refused: %d %s", got.status, got.body)
			}
		})
	}
	callers.Wait()
	return int(admitted.Load())
}

func (f *fleet) admits(want, tries, tenant int, path string) {
	f.t.Helper()
	if got := f.race(tries, func(d *deployment, _ int) answer { return d.call(tenant, "GET", path) }); got != want {
		f.t.Fatalf("the two admitted %d of %d calls to %s, want %d", got, tries, path, want)
	}
}

func (d *deployment) pay(tenant int, id any) answer {
	return d.fetch("POST", d.gateway+"/sms", "X-API-Key", keyOf(tenant), "Idempotency-Key", fmt.Sprint(id))
}

func refusedFor(t *testing.T, got answer, reason string) {
	t.Helper()
	if got.header.Get("Falaj-Reason") != reason {
		t.Fatalf("got %d %s, want %s", got.status, got.body, reason)
	}
}

// refusesToStart checks that a process ends by itself, and names the fix.
func (p *process) refusesToStart(fix string) {
	p.t.Helper()
	if p.await(fix); p.wait() != 1 {
		p.t.Errorf("the exit status is %d, want 1", p.wait())
	}
}
