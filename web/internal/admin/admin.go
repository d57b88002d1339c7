// Package admin serves a node's admin port: the console, the health checks and the metrics.
package admin

import (
	"net/http"
	"sync"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/falaj-gateway/falaj/web/internal/api"
	"github.com/falaj-gateway/falaj/web/internal/console"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/reconcile"
)

// Handler returns all that the admin port serves. The health checks and the metrics need no
// sign-in, and name no tenant.
func Handler(n *node.Node) http.Handler {
	reconcile.RaiseAlerts(n) // Statements come in only through this port.
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	mux.HandleFunc("GET /readyz", n.Gateway.Ready)
	mux.Handle("GET /metrics", promhttp.HandlerFor(n.Metrics, promhttp.HandlerOpts{}))
	calls := sync.OnceValue(func() http.Handler { return api.New(n) }) // Its schemas take megabytes, and many never call it.
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) { calls().ServeHTTP(w, r) })
	mux.Handle("/", console.New(n))
	return mux
}
