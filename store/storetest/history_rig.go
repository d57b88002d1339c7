package storetest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store/blocks"
	"github.com/falaj-gateway/falaj/store/bolt"
)

// NewHistory makes an empty history, and returns a way to open it as each of several processes would.
type NewHistory func(t *testing.T) (open func() *blocks.History)

// HistoryFile is a NewHistory on the embedded engine.
func HistoryFile(t *testing.T) func() *blocks.History {
	file := answer(bolt.OpenHistory(filepath.Join(t.TempDir(), "history.db")))
	file.SkipSync(true)
	t.Cleanup(func() { _ = file.Close() })
	return func() *blocks.History { return file.History }
}

var (
	historyOrigin = time.Date(2027, 1, 4, 14, 0, 0, 0, time.UTC)
	errCutOff     = errors.New("the store cannot be reached")
	readsLimit    = &enforce.Limit{Name: "reads", Effective: policyrecord.Effective{
		Level: policyrecord.LevelClass, Class: "reads", Scope: policyrecord.ScopeTenant, Algorithm: policyrecord.TokenBucket,
		HasRate: true, Rate: policyrecord.Rate{Units: 600, Period: time.Minute}, Burst: 50,
	}}
)

// stillClock fires no timer, so a recorder works only when a test tells it to.
type stillClock struct {
	clockwork.Clock
	now *clockwork.FakeClock
}

func (c stillClock) Now() time.Time                  { return c.now.Now() }
func (c stillClock) Since(t time.Time) time.Duration { return c.now.Since(t) }

// deployment is replicas on one history. The one named "a" leads.
type deployment struct {
	*testing.T
	open     func() *blocks.History
	clock    *clockwork.FakeClock
	maxBytes int64
	runs     int
	alive    sync.Map
}

func newDeployment(t *testing.T, newHistory NewHistory) *deployment {
	return &deployment{T: t, open: newHistory(t), clock: clockwork.NewFakeClockAt(historyOrigin)}
}

// historyReplica is a recorder whose writes can fail, before or after they commit.
type historyReplica struct {
	*history.Recorder
	d    *deployment
	run  string
	link *historyLink
}

type historyLink struct {
	history.Store
	cut, unconfirmed atomic.Bool
}

func (l *historyLink) Write(ctx context.Context, batch *history.Batch) error {
	if l.cut.Load() {
		return errCutOff
	}
	if err := l.Store.Write(ctx, batch); err != nil || !l.unconfirmed.Load() {
		return err
	}
	return errCutOff
}

func (d *deployment) options(store history.Store) history.Options {
	return history.Options{
		Store: store, Clock: stillClock{clockwork.NewFakeClock(), d.clock}, Secret: []byte("a secret for tests only"),
		Log: slog.New(slog.DiscardHandler), MaxBytes: d.maxBytes,
	}
}

func (d *deployment) start(name string) *historyReplica {
	d.runs++
	r := &historyReplica{d: d, run: fmt.Sprint(name, d.runs), link: &historyLink{Store: d.open()}}
	d.alive.Store(r.run, true)
	options := d.options(r.link)
	options.Run, options.Replica, options.Leads = r.run, name, func() bool { return name == "a" }
	options.Alive = func(run string) bool {
		_, alive := d.alive.Load(run)
		return alive
	}
	r.Recorder = answer(history.New(d.Context(), options))
	d.Cleanup(r.crash)
	return r
}

func (r *historyReplica) stop() {
	r.link.cut.Store(false)
	r.link.unconfirmed.Store(false)
	r.d.succeed(r.Close(r.d.Context()))
	r.d.alive.Delete(r.run)
}

func (r *historyReplica) crash() {
	r.link.cut.Store(true)
	_ = r.Close(context.Background()) // Its last write is meant to fail.
	r.d.alive.Delete(r.run)
}

func (r *historyReplica) record(times int, decision *enforce.Decision) (lastID string) {
	for range times {
		lastID = r.Record(r.d.clock.Now(), decision)
	}
	return lastID
}

func (r *historyReplica) totals() history.Totals {
	return answer(r.Totals(r.d.Context(), history.Selection{}))
}

func (r *historyReplica) timeline() (events []string) {
	for _, event := range answer(r.Events(r.d.Context(), history.Range{})) {
		events = append(events, event.Replica+" "+string(event.Kind))
	}
	return events
}

func (d *deployment) flush(replicas ...*historyReplica) {
	d.Helper()
	for _, r := range replicas {
		d.succeed(r.Flush(d.Context()))
	}
}

func (d *deployment) succeed(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *deployment) same(what string, got, want any) {
	d.Helper()
	if !reflect.DeepEqual(got, want) {
		d.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func answer[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func admission(tenant string, remaining int64) *enforce.Decision {
	return &enforce.Decision{
		Class: "reads", Route: "GET /items", Weight: 1, Tenant: tenant, Key: "key-of-" + tenant,
		Checks: []enforce.Check{{Limit: readsLimit, Remaining: remaining}},
	}
}

func refusal(tenant string) *enforce.Decision {
	d := admission(tenant, 0)
	d.Reason, d.Cause, d.Checks[0].OverRate = enforce.RateLimited, &d.Checks[0], true
	return d
}
