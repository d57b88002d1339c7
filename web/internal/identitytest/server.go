// Package identitytest plays a token issuer and an API's lookup on loopback, for tests.
//
// Invariants:
//   - Each server is closed when its test ends, even if it is holding calls.
//   - Every method is safe to call while calls arrive.
package identitytest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Server is what the issuer and the lookup have in common.
type Server struct {
	URL string

	t       testing.TB
	server  *httptest.Server
	mu      sync.Mutex
	calls   []http.Header
	instead http.HandlerFunc
	gate    chan struct{}
}

func (s *Server) start(t testing.TB, path string, usual http.HandlerFunc) {
	s.t, s.gate = t, make(chan struct{})
	close(s.gate)
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.calls = append(s.calls, r.Header.Clone())
		handler, gate := s.instead, s.gate
		s.mu.Unlock()
		select {
		case <-gate:
		case <-r.Context().Done():
			return
		}
		if handler == nil {
			handler = usual
		}
		handler(w, r)
	}))
	s.URL = s.server.URL + path
	t.Cleanup(s.Stop)
}

// Calls returns the headers of each call so far.
func (s *Server) Calls() []http.Header {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Play has handler answer calls until Recover.
func (s *Server) Play(handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.instead = handler
}

// Answer gives every call the same answer until Recover.
func (s *Server) Answer(status int, body string) {
	s.Play(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	})
}

// Recover undoes Play and Answer.
func (s *Server) Recover() { s.Play(nil) }

// Hold leaves calls unanswered until release is called or the test ends.
func (s *Server) Hold() (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	gate := make(chan struct{})
	s.gate, release = gate, sync.OnceFunc(func() { close(gate) })
	s.t.Cleanup(release)
	return release
}

// Stop closes the port for good.
func (s *Server) Stop() { s.server.Close() }
