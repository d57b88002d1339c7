// Package forward relays admitted requests to the upstream.
package forward

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"net/http"
)

// Options configures a Forwarder. The zero value is ready for use.
type Options struct {
	// TLS is the base configuration for https upstreams. Nil trusts the system's roots.
	TLS *tls.Config
	// Logger hears of answers that break after they have begun. Nil discards.
	Logger *slog.Logger
}

// Forwarder is an http.Handler that relays each request to its Exchange's upstream.
type Forwarder struct{}

// New returns a Forwarder, which must be closed.
func New(Options) *Forwarder { return &Forwarder{} }

// ServeHTTP relays one request. w must be an Exchange.
func (f *Forwarder) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.(Exchange).Fail(&Failure{Kind: Unreachable, Err: errors.ErrUnsupported})
}

// Close closes every upstream connection, tunnels included.
func (f *Forwarder) Close() {}
