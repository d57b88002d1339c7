// Package demo runs the real gateway in front of a sample API, with made-up tenants and traffic.
// Everything lives in a temporary folder and on loopback. It is not a supported Go API.
package demo

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/access"
	"github.com/falaj-gateway/falaj/web/serve"
)

//go:embed policy.yaml
var policyFile []byte

// Options configures the demo. All are required.
type Options struct {
	Listen, Admin string
	Log           *slog.Logger
	// Version is the binary's.
	Version string
}

// Demo is a running demo.
type Demo struct {
	Server *serve.Server
	// SignInURL signs an admin in to the console, once.
	SignInURL string
	// Key belongs to a tenant that has no other traffic, and may call TryURL five times in a row.
	Key, TryURL string
	// PaidURL takes a POST with an Idempotency-Key, which costs that tenant money.
	PaidURL string

	folder      string
	api         *http.Server
	traffic     sync.WaitGroup
	stopTraffic context.CancelFunc
}

// Start runs the demo until Stop.
func Start(ctx context.Context, options Options) (*Demo, error) {
	d := &Demo{api: &http.Server{Handler: sampleAPI(), ReadHeaderTimeout: time.Minute}}
	if err := d.start(ctx, options); err != nil {
		_ = d.Stop() // The first failure is the one to report.
		return nil, err
	}
	return d, nil
}

func (d *Demo) start(ctx context.Context, options Options) (err error) {
	if d.folder, err = os.MkdirTemp("", "falaj-demo-"); err != nil {
		return err
	}
	apiPort, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go func() { _ = d.api.Serve(apiPort) }()
	file, problems := policyrecord.Parse("policy.yaml", bytes.ReplaceAll(policyFile, []byte("127.0.0.1:9000"), []byte(apiPort.Addr().String())))
	if problems != nil {
		return problems
	}
	serving := serve.Options{Listen: options.Listen, Admin: options.Admin}
	serving.Data, serving.Clock, serving.Log, serving.Scratch = d.folder, clockwork.NewRealClock(), options.Log, true
	serving.Version = options.Version
	serving.Policy = serve.Source{File: file, Name: "policy.yaml"}
	serving.StoreTimeout = time.Minute // A busy laptop is no outage.
	cast, err := playPast(ctx, serving.Options)
	if err != nil {
		return err
	}
	if d.Server, err = serve.Start(ctx, serving); err != nil {
		return err
	}
	n := d.Server.Node
	ctx, d.stopTraffic = context.WithCancel(ctx)
	d.traffic.Go(func() { playLive(ctx, n, cast) })
	d.traffic.Go(func() { playSignal(ctx, n) })
	d.traffic.Go(func() { playRelease(ctx, n) })
	playWebhooks, err := startWebhooks(ctx, n, "http://"+apiPort.Addr().String())
	if err != nil {
		return err
	}
	d.traffic.Go(func() { playWebhooks(ctx) })
	if err := addChannel(ctx, n, "http://"+apiPort.Addr().String(), d.Server.ConsoleURL); err != nil {
		return err
	}
	for _, worker := range [][2]string{{importer, "catalogue-1"}, {importer, "catalogue-2"}, {shipper, "tariffs"}} {
		d.traffic.Go(func() { playWorker(ctx, n, worker[0], worker[1]) })
	}
	link, err := n.Access.SignInLink(ctx, setUpBy(), adminName, access.Admin)
	d.SignInURL, d.TryURL, d.Key = d.Server.ConsoleURL+link.Path, n.GatewayURL+"/v1/items/1", cast.curlKey
	d.PaidURL = n.GatewayURL + smsPath
	return err
}

// stopTimeout lets a report in flight finish.
const stopTimeout = reportTakes + time.Second

// Stop ends the demo and removes its folder.
func (d *Demo) Stop() (err error) {
	if d.Server != nil {
		d.stopTraffic()
		d.traffic.Wait()
		ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
		defer cancel()
		err = d.Server.Stop(ctx, 0)
	}
	return errors.Join(err, d.api.Close(), os.RemoveAll(d.folder))
}
