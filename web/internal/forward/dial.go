package forward

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"

	"github.com/falaj-gateway/falaj/web/internal/socket"
)

// dialer makes connections to upstreams, directly: it knows of no proxy.
type dialer struct {
	tls *tls.Config
	// http2 never dials or pools. It speaks HTTP/2 on the connection that its
	// context holds under negotiated{}.
	http2 *http.Transport
}

type negotiated struct{}

func newDialer(base *tls.Config) dialer {
	config := base.Clone()
	if config == nil {
		config = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	config.ClientSessionCache = tls.NewLRUClientSessionCache(0)
	return dialer{tls: config, http2: &http.Transport{
		DialTLSContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return ctx.Value(negotiated{}).(net.Conn), nil
		},
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: maxHeadBytes,
		HTTP2: &http.HTTP2Config{
			MaxReceiveBufferPerStream: 1 << 20, // what one slow caller can make us hold
			// Many requests share a connection, so a dead one has to be noticed.
			SendPingTimeout:  stallTimeout,
			WriteByteTimeout: stallTimeout,
		},
	}}
}

// dial connects to an origin. stream is tcp, or TLS over it. If the upstream
// chose HTTP/2, shared speaks it and has one stream reserved.
func (d dialer) dial(ctx context.Context, n need) (tcp *socket.Conn, stream net.Conn, shared *http.ClientConn, err error) {
	host := url.URL{Host: n.origin.host}
	port := host.Port()
	if port == "" {
		port = "80"
		if n.origin.secure {
			port = "443"
		}
	}
	address := net.JoinHostPort(host.Hostname(), port)
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, nil, nil, err
	}
	tcp = socket.Wrap(conn.(*net.TCPConn))
	if !n.origin.secure {
		return tcp, tcp, nil, nil
	}

	config := d.tls.Clone()
	config.ServerName = host.Hostname()
	config.NextProtos = []string{"h2", "http/1.1"}
	if n.http1 {
		config.NextProtos = []string{"http/1.1"}
	}
	secure := tls.Client(tcp, config)
	err = secure.HandshakeContext(ctx)
	if err == nil && secure.ConnectionState().NegotiatedProtocol == "h2" {
		if shared, err = d.http2.NewClientConn(context.WithValue(ctx, negotiated{}, secure), "https", address); err == nil {
			err = shared.Reserve()
		}
	}
	if err != nil {
		_ = tcp.Close()
		return nil, nil, nil, err
	}
	return tcp, secure, shared, nil
}
