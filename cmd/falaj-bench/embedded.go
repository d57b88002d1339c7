package main

import (
	"context"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/falaj-gateway/falaj/web"
)

const (
	embeddedWorkload = "embedded"
	serviceName      = "service"
	embeddedName     = "service-falaj"
	hopName          = "nginx-bare"
)

// What the middleware adds to a service is set against what the cheapest proxy in front of it would.
var (
	service = contender{name: serviceName, title: "A Go service alone", command: func(_ context.Context, r *rig) ([]string, error) {
		self, err := os.Executable()
		return []string{self, "--service-listen", r.listen}, err
	}}
	embedded = contender{name: embeddedName, title: "The service with Falaj's middleware", ours: true, command: func(ctx context.Context, r *rig) ([]string, error) {
		stores, err := r.seedWorkload(ctx, false)
		if err != nil {
			return nil, err
		}
		command, err := service.command(ctx, r)
		return append(command, "--service-admin", r.admin, "--service-data", stores.Data), err
	}}
	hop = contender{name: hopName, title: "Bare nginx, as an extra hop", needs: []program{nginx}, command: func(_ context.Context, r *rig) ([]string, error) {
		return nginxSetup{}.proxy(r), nil
	}}
)

// serviceOptions make this program that service. With Data, it has the middleware.
type serviceOptions struct {
	Listen string `hidden:""`
	Admin  string `hidden:""`
	Data   string `hidden:""`
}

// serve runs until it is killed.
func (o serviceOptions) serve() error {
	var handler http.Handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, smallReply) // The caller checks what arrives.
	})
	failed := make(chan error, 2)
	listen := func(address string, handler http.Handler) {
		failed <- (&http.Server{Addr: address, Handler: handler, ReadHeaderTimeout: time.Minute}).ListenAndServe()
	}
	if o.Data != "" {
		instance, err := web.Open(context.Background(), web.Options{Data: o.Data})
		if err != nil {
			return err
		}
		handler = instance.Middleware(handler)
		go listen(o.Admin, instance.Admin())
	}
	go listen(o.Listen, handler)
	return <-failed
}
