package console

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

// breakBoundAndSource refuses acme a page that is too large, and then a caller whom the identity
// source cannot name.
func (s *site) breakBoundAndSource() {
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	s.t.Cleanup(source.Close)
	key := s.AddTenant("acme", "free")
	s.Set("classes.reads.bounds.page_size.param", "limit", "classes.reads.bounds.page_size.max", "50",
		"classes.reads.limits.tenant.rate", "10/h", "identity.lookup.url", source.URL)
	s.Call(key, http.MethodGet, "/v1/items?limit=900")
	for range 11 {
		s.Call(key, http.MethodGet, "/v1/items/7")
	}
	s.clock.Advance(time.Second)
	s.Call(key, http.MethodGet, "/v1/items/7")
	s.Call("unknown", http.MethodGet, "/v1/items/7")
}

func TestBoundsAndTheIdentitySourceAreShown(t *testing.T) {
	s := newSite(t)
	c := s.as("admin", admin)
	c.get("/").is(http.StatusOK).lacks("identity lookup")
	s.breakBoundAndSource()
	c.get("/").is(http.StatusOK, "The identity lookup has been down since", "It answered with status", "Too much in one request")
	c.get("/explain?q=acme").is(http.StatusOK, "Bound on one request", "The largest page size is 50.", "at least 900", "Room again in 6 minutes").
		lacks("classes.reads", "No limit")
	c.get("/explain?q=192.0.2.1").is(http.StatusOK, "The identity source", "Identity source down").lacks("Our store")
	c.get("/rejections?code=bounds_exceeded").is(http.StatusOK, "The largest page size is 50.")
	c.get("/rejections.csv").is(http.StatusOK, "Identity source down", "reads.bounds.page_size")

	c.publish(c.get("/policy/versions/1/restore"))
	c.get("/explain?q=acme").is(http.StatusOK, "Restores version 1")
}

func TestTheReviewGivesARange(t *testing.T) {
	s := newSite(t)
	key := s.AddTenant("acme", "free")
	s.Set("classes.reads.limits.tenant.rate", "30/min")
	s.Set("classes.reads.limits.tenant.rate", "60/min")
	for range 55 {
		s.Call(key, http.MethodGet, "/v1/items/7")
	}
	s.as("admin", admin).get("/policy/versions/2/restore").
		is(http.StatusOK, "1 tenant might have been refused more", "0 to 25", "the estimate is a range").lacks("No tenant would")
}
