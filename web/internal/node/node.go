// Package node assembles one running instance of Falaj from a clock and a data folder. Every way
// of running Falaj goes through it, so they all enforce the same code.
//
// Invariants:
//   - A node has a live policy before it can take a request.
//   - A change to the policy or to a tenant is in force when the call that made it returns.
//   - Nodes share nothing, metrics included, so one process can run several.
package node

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/alert"
	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/leap"
	"github.com/falaj-gateway/falaj/enforce/lease"
	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/release"
	"github.com/falaj-gateway/falaj/enforce/replica"
	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store"
	"github.com/falaj-gateway/falaj/web/internal/access"
	"github.com/falaj-gateway/falaj/web/internal/gateway"
	"github.com/falaj-gateway/falaj/web/internal/identity"
	"github.com/falaj-gateway/falaj/web/internal/inspect"
)

// Options configures a node. Data, Clock and Log are required.
type Options struct {
	// Data is the folder of the node's files. It is created if need be.
	Data  string
	Clock clockwork.Clock
	Log   *slog.Logger
	// RequestClock, if set, takes the place of Clock where requests are decided and made to wait.
	// The two must tell the same time.
	RequestClock clockwork.Clock
	// Policy is what the operator gave at start; the store's policy is used if it is empty.
	Policy Source
	// UpstreamOptional is set where requests are admitted without being forwarded.
	UpstreamOptional bool
	// MaxRequests is that of gateway.Options.
	MaxRequests int
	// The fields from here to TestClock are those of store.Options.
	Redis, Postgres, GlobalRedis, Namespace string
	GlobalNamespace, Name, Version          string
	StoreTimeout                            time.Duration
	StoreFault, CounterFault                func() error
	Scratch, TestClock                      bool
	// AdminToken and SignOn are those of access.Options.
	AdminToken string
	SignOn     *access.SignOnOptions
	// RetentionDays is how long the audit log, policy versions and usage are kept; zero for the default.
	RetentionDays int
	// SMTP is the URL of the server that takes mail, if there is one.
	SMTP string
}

// Node is the parts of a running instance.
type Node struct {
	Clock     clockwork.Clock
	Log       *slog.Logger
	Catalogue *locales.Catalogue
	Metrics   *prometheus.Registry
	Stores    *store.Stores
	Records   records.Store
	Replicas  *replica.Roster
	Publisher *publish.Publisher
	Tenants   *tenant.Directory
	Restores  *restore.Log
	Access    *access.Directory
	History   *history.Recorder
	Ledger    *ledger.Ledger
	Leases    *lease.Keeper
	Usage     *usage.Books
	Gate      *enforce.Gate
	Verifier  *identity.Verifier
	Gateway   *gateway.Gateway
	// Adapter moves the limits of the classes that adapt.
	Adapter *pressure.Adapter
	// Capacity holds the evidence of what the upstream can take.
	Capacity *capacity.Shelf
	Peaks    *capacity.Observer
	// Deliveries sends webhooks and mail.
	Deliveries *delivery.Queue
	Alerts     *alert.Watcher
	// Version is the binary's.
	Version string
	// SendsMail says that this instance has a mail server.
	SendsMail bool
	// GatewayURL is where this machine reaches the gateway. Whoever serves it sets this before
	// the first request; it may stay empty.
	GatewayURL string

	feed    *records.Feed
	leap    *leap.Watch
	outages outageNotes
	parts   parts
	secrets []string
	// tried is the trial that the gate was last given. Only the feed's hook uses it.
	tried publish.Trial
	// closers are in the order that their parts were opened.
	closers []func() error
}

const (
	// upkeepEvery is how often what waits in memory is stored, and a trial tidied.
	upkeepEvery = time.Minute
	// closeTimeout bounds each last write that can be given up.
	closeTimeout = 10 * time.Second
)

// Open starts a node. If it fails, it leaves nothing open.
func Open(ctx context.Context, options Options) (*Node, error) {
	n := &Node{Clock: options.Clock, Log: options.Log, Metrics: prometheus.NewRegistry(), Version: options.Version, secrets: options.secrets()}
	for _, step := range []func(context.Context, Options) error{checkRetention, n.openStores, n.openRecords, n.openHistory, n.openDeliveries, n.openGate, n.openAdapter, n.openCapacity, n.openInquiries, n.openAlerts, n.watchEmergencies, n.startPruning} {
		if err := step(ctx, options); err != nil {
			_ = n.Close() // The first failure is the one to report.
			return nil, err
		}
	}
	n.startUpkeep(ctx)
	n.joinReplicas()
	return n, nil
}

func (n *Node) openStores(ctx context.Context, options Options) (err error) {
	n.Stores, err = store.Open(ctx, store.Options{
		Data: options.Data, Redis: options.Redis, Postgres: options.Postgres, GlobalRedis: options.GlobalRedis, Namespace: options.Namespace,
		Clock: n.Clock, Log: n.Log, Name: options.Name, Version: options.Version,
		Timeout: options.StoreTimeout, Fault: options.StoreFault, OnOutage: n.outages.note,
		Scratch: options.Scratch, TestClock: options.TestClock, CounterFault: options.CounterFault, GlobalNamespace: options.GlobalNamespace,
	})
	if err == nil {
		n.Records, n.Replicas, n.closers = n.Stores.Records, n.Stores.Replicas, append(n.closers, n.Stores.Close)
	}
	return err
}

func (n *Node) openRecords(ctx context.Context, options Options) (err error) {
	if n.Catalogue, err = locales.Load(); err != nil {
		return err
	}
	if n.leap, err = leap.Open(ctx, n.Records, n.Clock, n.Log); err != nil {
		return err
	}
	// A backup from before the first release must hold the signing key too, or restoring it would change the key.
	if _, err := (release.Shelf{Store: n.Records}).Key(ctx); err != nil {
		return err
	}
	n.feed = records.NewFeed(n.Records)
	if err := n.openRestores(ctx); err != nil {
		return err
	}
	setup := policyrecord.Setup{GlobalCounters: options.GlobalRedis != "", NeedsUpstream: !options.UpstreamOptional, Getenv: os.Getenv}
	if n.Publisher, err = publish.OpenOn(ctx, n.feed, n.Clock, setup); err != nil {
		return err
	}
	if n.Tenants, err = tenant.Open(ctx, n.feed, n.Clock, n.Publisher.PolicyIn); err != nil {
		return err
	}
	n.Publisher.TakeCensusWith(n.Census)
	n.Tenants.GuardWith(n.Publisher.Guard)
	n.onClose(n.Tenants.Close)
	n.Access, err = access.New(access.Options{
		Store: n.Records, Clock: n.Clock, Logger: n.Log, AdminToken: options.AdminToken, SignOn: options.SignOn,
	})
	return err
}

func (n *Node) openHistory(ctx context.Context, options Options) error {
	secret, err := records.Secret(ctx, n.Records, "request-id")
	if err != nil {
		return err
	}
	recording := history.Options{Store: n.Stores.History, Clock: n.Clock, Secret: secret, Log: n.Log, Leap: n.leap}
	if n.Stores.Shared() {
		recording.Run, recording.Replica, recording.Alive, recording.Leads = n.Stores.Run, n.Replicas.Name(), n.Replicas.Alive, n.Replicas.Leads
	}
	if n.History, err = history.New(ctx, recording); err != nil {
		return err
	}
	n.outages.sendTo(n.History)
	n.closers = append(n.closers, withTimeout(n.History.Close))
	return nil
}

func (n *Node) openGate(ctx context.Context, options Options) error {
	secret, err := records.Secret(ctx, n.Records, "field-value")
	if err != nil {
		return err
	}
	inspector, err := inspect.NewInspector(inspect.Options{Secret: secret, Spool: filepath.Join(options.Data, "spool"), Log: n.Log})
	if err != nil {
		return err
	}
	// Every file has opened by now, so a start that fails has published nothing.
	if err := n.applyAtStart(ctx, options); err != nil {
		return err
	}
	live := n.Publisher.Live()
	if err := n.checkKept(ctx, live.Policy); err != nil {
		return err
	}
	version, err := enforce.Prepare(live.Number, live.Policy)
	if err != nil {
		return err
	}
	withdrawn := func(key string) bool { return n.Tenants.Withdrawn(context.WithoutCancel(ctx), key) }
	n.Verifier = identity.NewVerifier(withdrawn, n.Clock, n.Log)
	n.Verifier.Configure(live.Policy.Identity)
	clock := cmp.Or(options.RequestClock, n.Clock)
	n.Gate = enforce.NewGate(n.Stores.Counters, n.Tenants, clock, version)
	if err := n.openBooks(ctx, options); err != nil {
		n.Gate.Close()
		n.Verifier.Close()
		return err
	}
	n.Gate.FollowBooks(ctx, n.Usage, n.Log)
	n.onClose(n.Verifier.Close)
	n.onClose(n.Gate.Close)
	if err := n.openLeases(ctx); err != nil {
		return err
	}
	n.Publisher.OnChange(n.enforce)
	n.Gateway = gateway.New(gateway.Options{
		Tenants: n.Tenants, Verifier: n.Verifier, Inspector: inspector, Ledger: n.Ledger, Usage: n.Usage, Webhooks: n.Deliveries,
		Leases: n.Leases, Gate: n.Gate, History: n.History, Catalogue: n.Catalogue, Clock: clock, Log: n.Log, Metrics: n.Metrics,
		MaxRequests: options.MaxRequests,
	})
	promauto.With(n.Metrics).NewGaugeFunc(prometheus.GaugeOpts{Name: "falaj_counters", Help: "Counters in memory."},
		func() float64 { return float64(n.Stores.LocalCounters()) })
	return n.Publisher.FollowTrial(ctx, n.try)
}

// try keeps a trial's tally for as long as neither its draft nor the live policy changes.
func (n *Node) try(wanted *publish.Trial) {
	if wanted == nil {
		n.tried = publish.Trial{}
		n.Gate.Try(nil)
		n.History.ShareTrial(nil)
		return
	}
	if wanted.Draft == n.tried.Draft && wanted.Revision == n.tried.Revision && wanted.Against == n.tried.Against {
		return
	}
	trial, err := enforce.NewTrial(wanted.Draft, wanted.Revision, wanted.Policy, n.Clock.Now())
	if err != nil {
		n.Log.Error("a draft cannot be tried", "draft", wanted.Draft, "cause", err)
	}
	n.tried = *wanted
	n.Gate.Try(trial)
	n.History.ShareTrial(trial)
}

func (n *Node) enforce(live *publish.Live) {
	version, err := enforce.Prepare(live.Number, live.Policy)
	if err != nil {
		n.Log.Error("a published policy cannot be enforced; the one before stays live", "version", live.Number, "cause", err)
		return
	}
	n.Verifier.Configure(live.Policy.Identity)
	n.Gate.Enforce(version)
	n.Log.Info("a new policy version is live", "version", live.Number, "by", live.Actor.Name)
}

func (n *Node) startUpkeep(ctx context.Context) {
	n.closers = append(n.closers, withTimeout(func(ctx context.Context) error {
		n.leap.Save(ctx)
		return errors.Join(n.Tenants.Flush(ctx), n.Access.Flush(ctx))
	}))
	n.tasks(ctx).Every(n.Clock, upkeepEvery, n.keepUp)
}

func (n *Node) keepUp(ctx context.Context) {
	n.leap.Save(ctx)
	if trial := n.Gate.Trial(); trial != nil {
		trial.Tidy(n.Clock.Now())
	}
	if err := n.Tenants.Flush(ctx); err != nil && ctx.Err() == nil {
		n.Log.Warn("the keys' last use could not be stored, and is kept for the next try", "cause", err)
	}
	if err := n.Access.Flush(ctx); err != nil && ctx.Err() == nil {
		n.Log.Warn("sign-outs could not be stored, and are kept for the next try", "cause", err)
	}
}

// tasks returns background work that stops before the parts opened so far are closed.
func (n *Node) tasks(ctx context.Context) *background.Tasks {
	tasks := background.NewTasks(ctx)
	n.onClose(tasks.Stop)
	return tasks
}

// onClose adds a closer that cannot fail.
func (n *Node) onClose(closer func()) {
	n.closers = append(n.closers, func() error {
		closer()
		return nil
	})
}

func withTimeout(closer func(context.Context) error) func() error {
	return func() error {
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		return closer(ctx)
	}
}

// Close stores what is in memory and closes the files. Requests must have ended first.
func (n *Node) Close() (err error) {
	n.parts.close()
	for _, closer := range slices.Backward(n.closers) {
		err = errors.Join(err, closer())
	}
	n.closers = nil
	return err
}
