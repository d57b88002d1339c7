// Package serve runs a node as a process does: on its ports, in front of an upstream or beside a proxy, until it is
// drained. It serves the falaj command and is not a supported Go API.
package serve

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/falaj-gateway/falaj/web/internal/access"
	"github.com/falaj-gateway/falaj/web/internal/admin"
	"github.com/falaj-gateway/falaj/web/internal/approval"
	"github.com/falaj-gateway/falaj/web/internal/crowd"
	"github.com/falaj-gateway/falaj/web/internal/forward"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// Source and SignOn let the command fill in Options.
type (
	Source = node.Source
	SignOn = access.SignOnOptions
)

// Options configures a Server.
type Options struct {
	node.Options
	// Listen is the gateway's address, and Admin the console's.
	Listen, Admin string
	// Check is the address of the check endpoint, or empty for none. With one, the policy needs no upstream.
	Check string
	// TLSCert and TLSKey are optional PEM files, read again when they change. They serve the
	// gateway, and each other port too unless it is on loopback.
	TLSCert, TLSKey string
	// MaxConnections bounds the gateway's port and the check port, each. Zero is defaultMaxConnections.
	// Both are lowered to fit the files that the process may open.
	MaxConnections int
}

// The server never closes an idle connection before a load balancer would (60 seconds for most,
// ten minutes for some), or a request could be sent into a closing one.
const (
	idleTimeout       = 11 * time.Minute
	readHeaderTimeout = 75 * time.Second
	maxHeaderBytes    = 64 << 10
	// maxFrameBytes is the least that HTTP/2 allows. A connection keeps a buffer as large as its largest frame.
	maxFrameBytes = 16 << 10
	// stallTimeout drops an HTTP/2 connection that has stopped reading, and so frees its slots.
	stallTimeout = time.Minute
	// adminTimeout bounds reading a request to the admin port, and writing its answer.
	adminTimeout = 5 * time.Minute
	// closeTimeout bounds the last writes, which a stalled disk would never finish.
	closeTimeout = 15 * time.Second
)

// Server is a running gateway and console.
type Server struct {
	Node *node.Node
	// ConsoleURL is where this machine reaches the admin port.
	ConsoleURL string
	// CheckURL is where it reaches the check endpoint, if there is one.
	CheckURL string
	// Failed receives the error of a port that stops serving by itself.
	Failed <-chan error

	failed chan<- error
	// servers are in the order in which they stop.
	servers   []*http.Server
	forwarder *forward.Forwarder
	// requests is the context of every request, and cut ends it.
	requests context.Context
	cut      context.CancelFunc
	// handling is read-locked by every request. http.Server does not wait for the handlers of
	// connections that were upgraded or cut.
	handling sync.RWMutex
}

// Start opens the ports and the node, and serves until Stop.
func Start(ctx context.Context, options Options) (_ *Server, err error) {
	secure, err := loadTLS(options)
	if err != nil {
		return nil, err
	}
	// The ports come first, so that a start that cannot succeed changes no policy.
	gatewayPort, err := listen(ctx, options.Listen, "--listen")
	if err != nil {
		return nil, err
	}
	defer closeOnError(gatewayPort, &err)
	adminPort, err := listen(ctx, options.Admin, "--admin")
	if err != nil {
		return nil, err
	}
	defer closeOnError(adminPort, &err)
	var checkPort *net.TCPListener
	if options.UpstreamOptional = options.Check != ""; options.Check != "" {
		if checkPort, err = listen(ctx, options.Check, "--check"); err != nil {
			return nil, err
		}
		defer closeOnError(checkPort, &err)
	}
	wanted := cmp.Or(options.MaxConnections, defaultMaxConnections)
	room := roomWithin(mostFiles(), wanted, checkPort != nil)
	options.MaxRequests = room.requests()
	n, err := node.Open(ctx, options.Options)
	if err != nil {
		return nil, err
	}
	approval.Of(n).ProveOwnFile()
	n.Metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	if room.gateway < wanted {
		n.Log.Info("the limit on open files allows fewer connections than --max-connections", "open_files", mostFiles(), "max_connections", room.gateway)
	}

	failed := make(chan error, 3)
	s := &Server{Node: n, Failed: failed, failed: failed, forwarder: forward.New(forward.Options{Logger: n.Log})}
	s.requests, s.cut = context.WithCancel(context.Background())
	n.GatewayURL = s.serveOn("gateway", s.newServer(n.Gateway.Wrap(s.forwarder)), gatewayPort, room.gateway, secure)
	if checkPort != nil {
		s.CheckURL = s.serveOn("check", s.newServer(http.HandlerFunc(n.Gateway.Check)), checkPort, room.check, unlessLoopback(checkPort, secure))
	}

	console := s.newServer(admin.Handler(n))
	console.ReadTimeout, console.WriteTimeout = adminTimeout, adminTimeout
	if secure == nil && !isLoopback(adminPort) {
		n.Log.Warn("the console is reachable from other machines without TLS; give --tls-cert and --tls-key, or put a TLS proxy in front")
	}
	s.ConsoleURL = s.serveOn("admin", console, adminPort, room.admin, unlessLoopback(adminPort, secure))
	return s, nil
}

// Reload applies what has changed in the server's own file. A raise in it goes live later, if at all.
func (s *Server) Reload(ctx context.Context, source Source) error {
	err := s.Node.Apply(ctx, source)
	if err == nil {
		approval.Of(s.Node).ProveOwnFile()
	}
	return err
}

func unlessLoopback(port net.Listener, secure *tls.Config) *tls.Config {
	if isLoopback(port) {
		return nil
	}
	return secure
}

func closeOnError(port net.Listener, err *error) {
	if *err != nil {
		_ = port.Close()
	}
}

func (s *Server) newServer(handler http.Handler) *http.Server {
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			s.handling.RLock()
			defer s.handling.RUnlock()
			handler.ServeHTTP(w, r)
		}),
		BaseContext: func(net.Listener) context.Context { return s.requests },
		IdleTimeout: idleTimeout, ReadHeaderTimeout: readHeaderTimeout, MaxHeaderBytes: maxHeaderBytes,
		Protocols: new(http.Protocols), HTTP2: &http.HTTP2Config{WriteByteTimeout: stallTimeout, MaxReadFrameSize: maxFrameBytes},
		ErrorLog: slog.NewLogLogger(serverNoise{s.Node.Log.Handler()}, slog.LevelError),
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetHTTP2(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	s.servers = append(s.servers, server)
	return server
}

// serveOn starts a server, with room for as many HTTP/2 streams as connections, and returns its URL.
func (s *Server) serveOn(name string, server *http.Server, tcp *net.TCPListener, connections int, secure *tls.Config) string {
	port := s.bound(name, tcp, connections, secure != nil)
	server.ConnState, server.Handler = crowd.Track, crowd.Streams(crowd.NewShares(connections), stallTimeout, server.Handler)
	scheme, run := "http", func() error { return server.Serve(port) }
	if secure != nil {
		server.TLSConfig = secure.Clone()
		scheme, run = "https", func() error { return server.ServeTLS(port, "", "") }
	}
	go func() {
		if err := run(); !errors.Is(err, http.ErrServerClosed) {
			s.failed <- err
		}
	}()
	return scheme + "://" + localAddress(port)
}

// Stop drains the server. Readiness fails at once, and requests are still taken for notice, so
// that load balancers can see it. Those in flight then have until ctx ends, after which streams
// and upgraded connections are cut. The counters are stored last, exactly.
func (s *Server) Stop(ctx context.Context, notice time.Duration) error {
	s.Node.Gateway.Drain()
	sleep(ctx, s.Node.Clock, notice)
	s.forwarder.EndSubscriptions()
	for _, server := range s.servers {
		if server.Shutdown(ctx) != nil {
			_ = server.Close() // Its listener is closed already, which is all that can fail.
		}
	}
	s.cut()
	s.forwarder.Close()
	closed := make(chan error, 1)
	go func() {
		s.handling.Lock()
		defer s.handling.Unlock()
		closed <- s.Node.Close()
	}()
	select {
	case err := <-closed:
		return err
	case <-time.After(closeTimeout):
		return errors.New("the data folder's disk does not answer, so this stop counts as a crash; mend the disk before starting again")
	}
}

func sleep(ctx context.Context, clock clockwork.Clock, d time.Duration) {
	select {
	case <-clock.After(d):
	case <-ctx.Done():
	}
}

// SetupURL returns a one-time link that makes the first admin; empty once there is one.
func (s *Server) SetupURL(ctx context.Context) (string, error) {
	link, err := s.Node.Access.SetupLink(ctx)
	if errors.Is(err, access.ErrAlreadySetUp) {
		return "", nil
	}
	return s.ConsoleURL + link.Path, err
}
