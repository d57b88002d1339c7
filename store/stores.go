package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/replica"
	"github.com/falaj-gateway/falaj/store/blocks"
	"github.com/falaj-gateway/falaj/store/bolt"
	"github.com/falaj-gateway/falaj/store/format"
	"github.com/falaj-gateway/falaj/store/postgres"
	"github.com/falaj-gateway/falaj/store/redis"
)

// The stores' names: of files, with ".db"; of tables; and of a backup's sections.
const (
	recordsName    = "records"
	ledgerName     = "ledger"
	deliveriesName = "deliveries"
	historyName    = "history"
	countersName   = "counters"
)

// storeNames lists them all.
var storeNames = []string{historyName, ledgerName, deliveriesName, countersName, recordsName}

// Options says where a node's state is. Data, Clock and Log are required.
type Options struct {
	// Data is the folder of the node's own files. It is created if need be.
	Data string
	// Redis and Postgres are the URLs of what replicas share: both or neither.
	Redis, Postgres string
	// GlobalRedis is the URL of the counters that deployments share.
	GlobalRedis string
	// Namespace keeps apart the deployments that use one Redis or one PostgreSQL database.
	Namespace string
	// GlobalNamespace is set only by a rehearsal, to stay clear of the counters that real deployments share.
	GlobalNamespace string

	Clock clockwork.Clock
	Log   *slog.Logger
	// Run is unique to this start, and random if empty. Name is the host's if empty.
	Run, Name, Version string

	// Timeout is how long a counter store may take before it counts as down; zero for its default.
	Timeout time.Duration
	// OnOutage, if set, is told when a counter store goes down and when it is back. It may be
	// called before Open returns.
	OnOutage func(at time.Time, down bool)
	// Fault, if set, runs before each write to the counters and the ledger, and may fail
	// or stall it, to rehearse an outage.
	Fault func() error
	// CounterFault, if set, takes the place of Fault for the counters, so that they can fail alone.
	CounterFault func() error
	// Scratch does not wait for disks, for data that need not outlive a crash.
	Scratch bool
	// TestClock has Redis count by Clock instead of its own. Heartbeats then keep to real time, so
	// that a leap of that clock costs no replica its lead.
	TestClock bool
	// Steps, if set, stand in for this release's.
	Steps format.Steps
}

// Stores is all the state of a node.
type Stores struct {
	Records, Ledger, Deliveries records.Store
	History                     history.Store
	Counters                    limit.Counters
	// Replicas has this node alone, unless it shares its stores.
	Replicas *replica.Roster
	// Run is that of the options, filled in.
	Run string
	// Redis and GlobalRedis are within Counters, and nil unless set up. They are here for their Status.
	Redis, GlobalRedis *redis.Counters

	options Options
	local   *bolt.Counters
	// balances are the deployment's counters, which a backup holds.
	balances  limit.Balances
	history   *blocks.History
	postgres  *postgres.DB
	joined    atomic.Pointer[replica.Roster]
	mark      atomic.Pointer[string]
	report    atomic.Pointer[func() replica.Report]
	backingUp atomic.Bool
	// closers are in the order that their parts were opened.
	closers []func() error
}

func newStores(options Options) *Stores {
	host, _ := os.Hostname() // A replica can do without a name.
	options.Run, options.Name = cmp.Or(options.Run, rand.Text()[:16]), cmp.Or(options.Name, host)
	if options.Steps == nil {
		options.Steps = format.Released()
	}
	return &Stores{Run: options.Run, options: options}
}

// Open opens the stores of a single binary or of a replica. If it fails, it leaves nothing open.
func Open(ctx context.Context, options Options) (*Stores, error) {
	s := newStores(options)
	if err := s.open(ctx); err != nil {
		_ = s.Close() // The first failure is the one to report.
		return nil, err
	}
	return s, nil
}

func (s *Stores) open(ctx context.Context) (err error) {
	o := &s.options
	if err := checkFlags(*o); err != nil {
		return err
	}
	if o.Namespace != "" && o.Postgres == "" {
		return errors.New("--namespace keeps nothing apart without shared stores: add --redis and --postgres, or leave it out and give each deployment its own --data")
	}
	if err := finishRestore(o.Data); err != nil {
		return err
	}
	guardFolder(o.Data, o.Log)
	steps := []func(context.Context) error{s.openPostgres, s.refuseSingleFolder, s.migrateAsReplica, s.migrateFiles}
	if o.Postgres == "" {
		steps = []func(context.Context) error{s.openFolder}
	}
	for i := 0; i < len(steps) && err == nil; i++ {
		err = steps[i](ctx)
	}
	if err == nil {
		err = s.openCounters(ctx)
	}
	switch {
	case err != nil:
		return err
	case s.Shared():
		return s.joinReplicas(ctx)
	}
	s.Replicas = replica.Alone(s.replicaOptions())
	return nil
}

func (s *Stores) openFolder(ctx context.Context) error {
	if err := refuseReplicaFolder(s.options.Data); err != nil {
		return err
	}
	if err := s.migrateFiles(ctx); err != nil {
		return err
	}
	return s.openFiles()
}

func (s *Stores) file(name string) string { return filepath.Join(s.options.Data, name+".db") }

// openFiles opens what a single binary keeps in files and replicas keep in PostgreSQL.
func (s *Stores) openFiles() error {
	for _, file := range []struct {
		name    string
		store   *records.Store
		options bolt.RecordsOptions
	}{
		{recordsName, &s.Records, bolt.RecordsOptions{}},
		{ledgerName, &s.Ledger, bolt.RecordsOptions{Large: true, Fault: s.options.Fault}},
		{deliveriesName, &s.Deliveries, bolt.RecordsOptions{Large: true}},
	} {
		file.options.Format = s.format()
		opened, err := bolt.OpenRecordsWith(s.file(file.name), file.options)
		if err != nil {
			return err
		}
		opened.SkipSync(s.options.Scratch)
		*file.store, s.closers = opened, append(s.closers, opened.Close)
	}
	opened, err := bolt.OpenHistoryIn(s.file(historyName), s.format())
	if err != nil {
		return err
	}
	opened.SkipSync(s.options.Scratch)
	s.History, s.history, s.closers = opened, opened.History, append(s.closers, opened.Close)
	return nil
}

func (s *Stores) replicaOptions() replica.Options {
	o := &s.options
	clock := o.Clock
	if o.TestClock {
		clock = clockwork.NewRealClock()
	}
	return replica.Options{Clock: clock, Log: o.Log, Run: o.Run, Name: o.Name, Version: o.Version, Report: func() (report replica.Report) {
		if ask := s.report.Load(); ask != nil {
			report = (*ask)()
		}
		if s.Counters == nil { // A restore has none.
			return report
		}
		if since, down := s.Counters.Outage(); down {
			report.CountersDownSince = since.UTC()
		}
		return report
	}}
}

// ReportWith sets what this node tells the others of itself. The counters' health is added to it.
func (s *Stores) ReportWith(report func() replica.Report) { s.report.Store(&report) }

// Shared says whether this node is a replica.
func (s *Stores) Shared() bool { return s.postgres != nil }

// LocalCounters is how many counters this node keeps in its own file.
func (s *Stores) LocalCounters() int64 { return s.local.Len() }

// Close stores the counters, leaves the other replicas and closes everything. All use must have ended.
func (s *Stores) Close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	s.closers = nil
	return err
}
