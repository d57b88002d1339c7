package serve

import (
	"net"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/falaj-gateway/falaj/web/internal/crowd"
)

const (
	defaultMaxConnections = 20_000
	maxAdminConnections   = 2048
	// maxUnfinishedHeadBytes is for each port.
	maxUnfinishedHeadBytes = 16 << 20
	crowdedLogEvery        = time.Minute
)

// room is how many connections each port holds.
type room struct{ gateway, check, admin int }

// roomWithin shares out the files that the process may open. With an upstream connection for each
// request, the ports take three quarters at most, which leaves the rest to stores, spooled bodies and webhooks.
func roomWithin(files, wanted int, checks bool) room {
	r := room{gateway: min(wanted, files/8*3), admin: min(maxAdminConnections, files/16)}
	if checks {
		r.gateway = min(wanted, files/4)
		r.check = r.gateway
	}
	return r
}

// requests leaves a quarter of the gateway's connections that no admitted request can hold.
func (r room) requests() int { return r.gateway - r.gateway/4 }

// bound puts a port's connections under their limit, and in the metrics.
func (s *Server) bound(name string, port *net.TCPListener, connections int, secure bool) net.Listener {
	n, labels := s.Node, prometheus.Labels{"port": name}
	metrics := promauto.With(n.Metrics)
	closed := metrics.NewCounter(prometheus.CounterOpts{
		Name: "falaj_connections_shed_total", Help: "Connections closed or refused to keep within a port's bounds.", ConstLabels: labels,
	})
	var quietUntil atomic.Int64
	bounded := crowd.NewPort(port, crowd.Bounds{Connections: connections, HeadBytes: maxUnfinishedHeadBytes, Secure: secure, Closed: func(count int) {
		closed.Add(float64(count))
		if now, until := n.Clock.Now(), quietUntil.Load(); now.Unix() >= until && quietUntil.CompareAndSwap(until, now.Add(crowdedLogEvery).Unix()) {
			n.Log.Warn("a port is crowded, and is closing connections that are idle or slow; if the callers are real, raise --max-connections and the limit on open files",
				"port", name, "max_connections", connections)
		}
	}})
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "falaj_connections", Help: "Callers' open connections.", ConstLabels: labels},
		func() float64 { return float64(bounded.Open()) })
	return bounded
}
