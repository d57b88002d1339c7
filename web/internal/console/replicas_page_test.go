package console

import (
	"net/http"
	"net/http/httptest"
	"path"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/replica"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/store/servertest"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

// troubledReplicas serves the console of falaj-0, whose Redis evicts. falaj-1 has lost Redis, and falaj-2 has stopped.
func troubledReplicas(t *testing.T) *site {
	shared, redis := nodetest.OnSharedStores(t), servertest.StartRedis(t, "maxmemory-policy allkeys-lru")
	open := func(name string) *nodetest.Rig {
		return nodetest.Open(t, nodetest.Policy, shared, func(o *node.Options) { o.Name, o.Version, o.Redis = name, "v1.0.0", redis.URL })
	}
	here, cutOff := open("falaj-0"), open("falaj-1")
	if err := open("falaj-2").Close(); err != nil {
		t.Fatal(err)
	}
	cutOff.DiskFails.Store(true)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if others := here.Replicas.Others(); len(others) == 1 && others[0].Health() == replica.CountersDown {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("the other replicas are %+v", others)
		}
	}
	server := httptest.NewServer(New(here.Node))
	t.Cleanup(server.Close)
	return &site{t: t, Rig: here, URL: server.URL, clock: here.Time}
}

func TestReplicasPageAndBanners(t *testing.T) {
	t.Parallel()
	s := troubledReplicas(t)
	c := s.as("analyst", support)
	c.get(page.ReplicasURL).is(http.StatusOK, "1 of 2", "Leader", "Cannot reach its counters", "Stopped", "allkeys-lru").lacks(servertest.PostgresPassword)
	c.get("/audit").is(http.StatusOK, "These replicas cannot reach their counters", "falaj-1").lacks("falaj-2")

	key := s.AddTenant("acme", "")
	s.DiskFails.Store(true)
	s.Call(key, http.MethodGet, "/v1/items/1")
	c.get(page.ReplicasURL).is(http.StatusOK, "Redis has been unavailable since", "0 of 2", "The cause").lacks("data folder")
}

func TestASilentPostgresIsNamed(t *testing.T) {
	t.Parallel()
	postgres := servertest.StartPostgres(t)
	rig := nodetest.Open(t, nodetest.Policy, nodetest.OnSharedStores(t), func(o *node.Options) { o.Postgres = postgres.URL() })
	server := httptest.NewServer(New(rig.Node))
	t.Cleanup(server.Close)
	c := (&site{t: t, Rig: rig, URL: server.URL, clock: rig.Time}).as("analyst", support)

	postgres.Pause()
	defer postgres.Resume()
	c.get("/audit").is(http.StatusServiceUnavailable, "PostgreSQL is not answering").lacks(servertest.PostgresPassword)
	postgres.Resume()
	c.get("/audit").is(http.StatusOK)
}

func TestBrowserReplicas(t *testing.T) {
	shared := troubledReplicas(t)
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		b.Visit(s.signInURL("analyst", support, page.ReplicasURL))
		s.shows(b, "main", p.Text("replicas.move.title", nil))
		b.Check("replicas-single")

		s.Rig, s.URL = shared.Rig, shared.URL
		b.Visit(s.signInURL("analyst", support, page.ReplicasURL))
		b.Visit(s.URL + page.ReplicasURL + "?lang=" + path.Base(s.t.Name())) // Each port has its own cookies.
		s.shows(b, "main table", p.Text("replicas.health.counters_down", nil))
		b.Check("replicas")
	})
}
