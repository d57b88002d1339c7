package forward

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net/http"
	"sync"
	"time"
)

// The bounds that docs/integrating/upstream.md states.
const (
	connectTimeout = 10 * time.Second // for TCP and TLS together
	continueWait   = time.Second      // for an upstream that ignores Expect: 100-continue
	stallTimeout   = time.Minute      // for a caller who neither sends nor reads
	idleTimeout    = 30 * time.Second // for a pooled connection

	// Servers close idle connections after as little as two seconds, and the
	// close can cross our request on the wire. A request that could not be sent
	// again therefore takes only a connection that was in use this recently.
	recentlyUsed = time.Second

	maxIdle      = 1024 // connections to one upstream; one more is closed
	maxAttempts  = 3    // for a request that the upstream turns away unprocessed
	maxInterim   = 16   // 1xx answers to one request
	maxHeadBytes = 256 << 10
	bufferBytes  = 32 << 10 // also the largest body that is sent with its headers
)

var buffers = sync.Pool{New: func() any { return new([bufferBytes]byte) }}

// Options configures a Forwarder. The zero value is ready for use.
type Options struct {
	// TLS is the base configuration for https upstreams. Nil trusts the system's roots.
	TLS *tls.Config
	// Logger hears of answers that break after they have begun. Nil discards.
	Logger *slog.Logger
}

// Forwarder is an http.Handler that relays each request to its Exchange's upstream.
type Forwarder struct {
	pool  *pool
	log   *slog.Logger
	stall time.Duration
	// subscribing ends at EndSubscriptions.
	subscribing      context.Context
	endSubscriptions context.CancelFunc
}

// New returns a Forwarder, which must be closed.
func New(o Options) *Forwarder {
	if o.Logger == nil {
		o.Logger = slog.New(slog.DiscardHandler)
	}
	f := &Forwarder{pool: newPool(o.TLS), log: o.Logger, stall: stallTimeout}
	f.subscribing, f.endSubscriptions = context.WithCancel(context.Background())
	return f
}

// ServeHTTP relays one request. w must be an Exchange. If the answer cannot be
// relayed to its end, ServeHTTP panics with http.ErrAbortHandler.
//
// The path and query come from r.RequestURI. net/http gives undeclared request
// trailers only to the Request that it made, so r should not be a copy.
func (f *Forwarder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	t := newTrip(f, w.(Exchange), r)
	defer t.finish()

	res, failure := t.ask()
	// An abort explains whatever error it led to, but not a failure to connect.
	if cause := t.conclude(); cause != nil && (failure == nil || failure.Kind != Unreachable) {
		failure = cause
	}
	switch {
	case failure != nil:
		failure.Sent = t.sent
		t.caller.Fail(failure)
	case res.StatusCode == http.StatusSwitchingProtocols:
		t.tunnel(res)
	default:
		t.relay(res)
	}
}

// EndSubscriptions breaks off, now and from now on, each event stream that answers a GET which is no
// operation. A drain would wait for it in vain, and its caller reconnects.
func (f *Forwarder) EndSubscriptions() { f.endSubscriptions() }

// Close closes every upstream connection, which ends tunnels and fails requests
// in flight: drain the server first. Later requests fail as Unreachable.
func (f *Forwarder) Close() { f.pool.close() }
