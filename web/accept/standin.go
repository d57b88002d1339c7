package accept

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	// flightHeader carries a request's number through the gateway.
	flightHeader = "Acceptance-Request"
	keysPath     = "/keys/"
	lookupPath   = "/lookup"
	upstreamPath = "/api/"
	// lookupPrefix and a tenant's id make a credential that the stand-in lookup knows.
	lookupPrefix = "known."
)

// flight is one request on its way, as the suite follows it at both ends of the gateway.
type flight struct {
	price policyrecord.Money
	// release, if set, holds the request in the upstream until it is closed.
	release chan struct{}
	// loseAnswer cuts the caller's connection in place of the gateway's answer, and loseUpstream the
	// gateway's in place of the upstream's.
	loseAnswer, loseUpstream bool

	// arrived is signalled by the upstream, and handled once the gateway has finished with the request.
	arrived, handled chan struct{}
	executions       atomic.Int64
	// class is the one that the upstream was told.
	class atomic.Value
}

func newFlight(price policyrecord.Money) *flight {
	return &flight{price: price, arrived: make(chan struct{}, 1), handled: make(chan struct{}, 1)}
}

func signal(to chan struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

// standIn plays everything that a policy gives the address of: the API, the key set and the lookup.
type standIn struct {
	*server
	issuers [2]*issuer
	flights sync.Map
	serial  atomic.Int64
}

// follow marks a request as a flight's, until forget.
func (s *standIn) follow(request *http.Request, f *flight) (forget func()) {
	id := strconv.FormatInt(s.serial.Add(1), 10)
	request.Header.Set(flightHeader, id)
	s.flights.Store(id, f)
	return func() { s.flights.Delete(id) }
}

// flightOf returns nil for a request that is not followed.
func (s *standIn) flightOf(r *http.Request) *flight {
	found, _ := s.flights.Load(r.Header.Get(flightHeader))
	f, _ := found.(*flight)
	return f
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch f := s.flightOf(r); {
	case f != nil:
		f.serve(w, r)
	case r.URL.Path == lookupPath:
		serveLookup(w, r)
	case r.URL.Path == keysPath+"0":
		_, _ = w.Write(s.issuers[0].keySet)
	case r.URL.Path == keysPath+"1":
		_, _ = w.Write(s.issuers[1].keySet)
	default:
		http.NotFound(w, r)
	}
}

// serve answers with no body, which fits any bound on a response.
func (f *flight) serve(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	f.class.Store(r.Header.Get("Falaj-Class"))
	f.executions.Add(1)
	signal(f.arrived)
	if f.release != nil {
		select {
		case <-f.release:
		case <-r.Context().Done():
		}
	}
	if f.loseUpstream {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Falaj-Cost", f.price.String())
	w.Header().Set("Content-Length", "0")
}

func serveLookup(w http.ResponseWriter, r *http.Request) {
	_, id, known := strings.Cut(r.Header.Get("Authorization")+r.Header.Get("Cookie"), lookupPrefix)
	if !known {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]string{"tenant": id, "user": id})
}

// server is an HTTP server on a free port of loopback.
type server struct {
	address string
	http    *http.Server
	// handling is read-locked by every request.
	handling sync.RWMutex
}

func listen(ctx context.Context, handler http.Handler) (*server, error) {
	port, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &server{address: port.Addr().String()}
	s.http = &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !s.handling.TryRLock() { // The server is closing.
				panic(http.ErrAbortHandler)
			}
			defer s.handling.RUnlock()
			handler.ServeHTTP(w, r)
		}),
		ReadHeaderTimeout: time.Minute, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	go func() { _ = s.http.Serve(port) }() // It ends with stop.
	return s, nil
}

// stop cuts every connection, and waits for the handlers. No request is handled afterwards.
func (s *server) stop() {
	_ = s.http.Close() // Only its listener can fail, and that is gone either way.
	s.handling.Lock()
}
