package console

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/store/storetest"
	"github.com/falaj-gateway/falaj/views/page"
)

// balance puts the site behind a load balancer that alternates between its console and a second
// one on the same records.
func (s *site) balance() {
	replicas := []http.Handler{httputil.NewSingleHostReverseProxy(must(url.Parse(s.URL))), New(s.Node)}
	var turn atomic.Int64
	balancer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		replicas[turn.Add(1)%2].ServeHTTP(w, r)
	}))
	s.t.Cleanup(balancer.Close)
	s.URL = balancer.URL
}

func TestAnImportIsConfirmedOnAnotherReplica(t *testing.T) {
	s := newSite(t)
	s.balance()
	file := "id,name,key\n"
	for i := range 1000 { // Several parts.
		file += strings.ReplaceAll("tN,مؤسسة N,secret-of-tenant-N\n", "N", strconv.Itoa(i))
	}
	stored := func() (all string) {
		_ = s.Records.View(t.Context(), func(r records.Reader) error {
			return r.Scan(records.Span{Prefix: waitingImportsKey + "/"}, func(_ string, value []byte) (bool, error) {
				all += string(value)
				return true, nil
			})
		})
		return all
	}
	c := s.as("admin", admin)
	preview := c.previewTenants(file)
	for range 2 {
		c.get(preview).is(http.StatusOK, "1,000 rows were read")
	}
	if held := stored(); len(held) <= importPartBytes || strings.Contains(held, "secret-") {
		t.Errorf("%d bytes wait: %.200s", len(held), held)
	}
	c.post(preview).goesTo("/tenants")
	c.get("/tenants").is(http.StatusOK, "New tenants: 1,000.")
	if got := s.Call("secret-of-tenant-999", http.MethodGet, "/v1/items/1").Code; got != http.StatusOK || stored() != "" {
		t.Errorf("an imported key gets %d, and %d bytes still wait", got, len(stored()))
	}
	c.post(preview).is(http.StatusGone)
}

func TestOneReplicaShowsAnothersHistory(t *testing.T) {
	open := storetest.HistoryFile(t)
	start := func(s *site, name string) *history.Recorder {
		recorder := must(history.New(t.Context(), history.Options{
			Store: open(), Clock: s.clock, Secret: []byte("a secret for tests only"), Log: s.Log,
			Run: name, Replica: name, Alive: func(string) bool { return true },
		}))
		t.Cleanup(func() { _ = recorder.Close(context.Background()) })
		return recorder
	}
	s := newSite(t, func(s *site) { s.History = start(s, "falaj-0") })
	s.AddTenant("acme", "")
	other, c := start(s, "falaj-<1>"), s.as("admin", admin)
	refusal := &enforce.Decision{Reason: enforce.TenantSuspended, Tenant: "acme", Class: "reads", Route: "GET /v1/items"}
	id := other.Record(s.clock.Now(), refusal)
	other.Routed(s.clock.Now(), refusal, 42*time.Millisecond)
	other.Unrouted("GET", "/v1/orders/7")
	c.get("/explain?q="+id).is(http.StatusOK, "Details to come", "Another replica answered it").lacks("gap")

	if err := other.Close(t.Context()); err != nil {
		t.Fatal(err)
	}
	c.get("/explain?q="+id).is(http.StatusOK, "acme", "The replica", "falaj-&lt;1&gt;", "its record is whole").lacks("Falaj was stopped")
	c.get(page.InventoryURL).is(http.StatusOK, "/v1/orders/{id}", "44 ms")
	c.get("/explain?lang=ar&q="+id).is(http.StatusOK, "أُوقف تشغيل المثيل").lacks(locales.MissingMark)
}
