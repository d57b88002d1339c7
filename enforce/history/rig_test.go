package history_test

import (
	"context"
	"errors"
	"flag"
	"io"
	"log/slog"
	"net/netip"
	"path/filepath"
	"reflect"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store/bolt"
	"github.com/falaj-gateway/falaj/store/postgres"
	"github.com/falaj-gateway/falaj/store/servertest"
)

const day = 24 * time.Hour

var (
	origin  = time.Date(2027, 1, 4, 14, 0, 0, 0, time.UTC)
	errDisk = errors.New("no space left on device")

	onPostgres = flag.Bool("postgres", false, "keep history in PostgreSQL rather than in a file")
)

// disk is a real file whose writes can fail, before or after they commit, or hang.
type disk struct {
	history.Store
	io.Closer
	failing, unconfirmed atomic.Bool
	gate                 atomic.Pointer[chan struct{}]
	// written receives each batch that was stored, if someone is there to take it.
	written chan *history.Batch
}

func (d *disk) Write(ctx context.Context, batch *history.Batch) error {
	if gate := d.gate.Swap(nil); gate != nil {
		*gate <- struct{}{}
		<-*gate
	}
	if d.failing.Load() {
		return errDisk
	}
	if err := d.Store.Write(ctx, batch); err != nil || d.unconfirmed.Load() {
		return errors.Join(err, errDisk)
	}
	select {
	case d.written <- batch:
	default:
	}
	return nil
}

type rig struct {
	*history.Recorder
	t     testing.TB
	ctx   context.Context
	clock *clockwork.FakeClock
	// place is a file, or with -postgres a database.
	place   string
	disk    *disk
	options history.Options
}

func newRig(t testing.TB, options history.Options) *rig {
	r := &rig{t: t, ctx: context.Background(), clock: clockwork.NewFakeClockAt(origin), place: filepath.Join(t.TempDir(), "history.db")}
	if *onPostgres {
		r.place = servertest.StartPostgres(t, "shared_buffers=128MB").URL()
	}
	options.Clock, options.Log = r.clock, slog.New(slog.DiscardHandler)
	if options.Secret == nil {
		options.Secret = []byte("a secret for tests only")
	}
	r.options = options
	r.start()
	t.Cleanup(r.stop)
	return r
}

func (r *rig) start() {
	r.disk = &disk{written: make(chan *history.Batch, 100)}
	if *onPostgres {
		db := must(postgres.Open(r.ctx, r.place, postgres.Options{}))
		r.disk.Store, r.disk.Closer = db.History(), db
	} else {
		file := must(bolt.OpenHistory(r.place))
		r.disk.Store, r.disk.Closer = file, file
	}
	r.options.Store = r.disk
	r.Recorder = must(history.New(r.ctx, r.options))
}

func (r *rig) stop() {
	r.disk.failing.Store(false)
	r.disk.unconfirmed.Store(false)
	check(errors.Join(r.Close(r.ctx), r.disk.Close()))
}

func (r *rig) restart() {
	r.stop()
	r.start()
}

// crash ends the run with nothing more written, and starts again after the downtime.
func (r *rig) crash(downtime time.Duration) {
	r.disk.failing.Store(true)
	if r.Close(r.ctx) == nil {
		r.t.Fatal("Close hid a failed write")
	}
	check(r.disk.Close())
	r.clock.Advance(downtime)
	r.start()
}

// at moves the clock to a time after origin. It does so between writes: one that began before the
// move would take what is recorded after it, and be complete only up to the old time.
func (r *rig) at(offset time.Duration) {
	r.BetweenWrites(func() { r.clock.Advance(origin.Add(offset).Sub(r.clock.Now())) })
}

func (r *rig) record(times int, d *enforce.Decision) (lastID string) {
	for range times {
		lastID = r.Record(r.clock.Now(), d)
	}
	return lastID
}

func (r *rig) list(filter history.Filter) (all []history.Rejection) {
	for cursor := ""; ; {
		page := must(r.Rejections(r.ctx, filter, cursor, 97))
		if all, cursor = append(all, page.Items...), page.Next; cursor == "" {
			return all
		}
	}
}

func (r *rig) explain(subject history.Subject, from, to time.Duration) history.Explanation {
	return must(r.Explain(r.ctx, subject, span(from, to)))
}

type storeState struct {
	history.State
	history.Usage
}

func (r *rig) state() (state storeState) {
	check(r.disk.View(r.ctx, func(reader history.Reader) error {
		state = storeState{must(reader.State(0)), must(reader.Usage())}
		return nil
	}))
	return state
}

func (r *rig) eventKinds() (kinds []history.EventKind) {
	for _, event := range must(r.Events(r.ctx, history.Range{})) {
		kinds = append(kinds, event.Kind)
	}
	return kinds
}

func span(from, to time.Duration) history.Range {
	return history.Range{From: origin.Add(from), To: origin.Add(to)}
}

func matched(rejections []history.Rejection) (total int64) {
	for _, rejection := range rejections {
		total += rejection.Matched
	}
	return total
}

func rate(class string, units int64, period time.Duration, burst int64) policyrecord.Effective {
	return policyrecord.Effective{
		Level: policyrecord.LevelClass, Class: class, Scope: policyrecord.ScopeTenant, Counted: policyrecord.PerDeployment,
		HasRate: true, Rate: policyrecord.Rate{Units: units, Period: period}, Algorithm: policyrecord.TokenBucket, Burst: burst,
		RateFrom: policyrecord.LevelClassPlan, BurstFrom: policyrecord.LevelOverride,
	}
}

var readsLimit = &enforce.Limit{Name: "reads", Effective: rate("reads", 600, time.Minute, 50)}

func admitted(tenant, key string, remaining int64) *enforce.Decision {
	return &enforce.Decision{
		Version: 12, Class: "reads", Route: "GET /items/{id}", Weight: 1, Tenant: tenant, Key: key,
		Address: netip.MustParseAddr("192.0.2.1"), Checks: []enforce.Check{{Limit: readsLimit, Remaining: remaining}},
	}
}

func refused(tenant, key string) *enforce.Decision {
	d := admitted(tenant, key, 0)
	d.Reason, d.Wait, d.Cause = enforce.RateLimited, 100*time.Millisecond, &d.Checks[0]
	d.Cause.OverRate, d.Cause.Wait, d.Cause.Reset = true, d.Wait, d.Wait
	return d
}

func with(d *enforce.Decision, change func(*enforce.Decision)) *enforce.Decision {
	change(d)
	return d
}

func observe(d *enforce.Decision) { d.Reason, d.Observed = enforce.Admitted, d.Reason }

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
