package ledger_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store/bolt"
	"github.com/falaj-gateway/falaj/store/postgres"
	"github.com/falaj-gateway/falaj/store/servertest"
)

type money = policyrecord.Money

const day = 24 * time.Hour

var (
	start   = time.Date(2027, 3, 10, 12, 0, 0, 0, time.UTC)
	admin   = records.Actor{Kind: records.ActorUser, Name: "admin"}
	worker  = records.Actor{Kind: records.ActorToken, Name: "worker"}
	errDisk = errors.New("the disk failed")
)

// engine makes an empty store, and returns the way to open it again as a restart would.
type engine func(t testing.TB) (open func() records.Store)

func onBolt(t testing.TB) func() records.Store {
	path := filepath.Join(t.TempDir(), "ledger.db")
	var file *bolt.Records
	t.Cleanup(func() { _ = file.Close() })
	return func() records.Store {
		if file != nil {
			check(t, file.Close())
		}
		file = must(bolt.OpenRecordsWith(path, bolt.RecordsOptions{Large: true}))
		return file
	}
}

func onPostgres(t testing.TB) func() records.Store {
	db := must(postgres.Open(t.Context(), servertest.PostgresURL(t), postgres.Options{}))
	t.Cleanup(func() { _ = db.Close() })
	return func() records.Store { return db.Records("ledger") }
}

// onEach runs a test on every engine.
func onEach(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	for name, engine := range map[string]engine{"bolt": onBolt, "postgres": onPostgres} {
		t.Run(name, func(t *testing.T) { test(t, newRig(t, engine)) })
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func refused(t testing.TB, err, kind error, code string) {
	t.Helper()
	if coded, ok := errors.AsType[*records.Error](err); !ok || !errors.Is(err, kind) || coded.Code != code {
		t.Fatalf("the error is %v, want %s", err, code)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting until " + what)
		}
	}
}

// fault stands around a commit, which it may make or not.
type fault func(commit, rollBack func() error) error

func failBefore(_, _ func() error) error { return errDisk }

func loseConfirmation(commit, _ func() error) error {
	return errors.Join(commit(), records.ErrOutcomeUnknown)
}

func loseCommit(_, rollBack func() error) error {
	return errors.Join(rollBack(), records.ErrOutcomeUnknown)
}

func rerun(commit, rollBack func() error) error {
	_ = rollBack()
	return commit()
}

// faulty is a store whose updates can be made to go wrong.
type faulty struct {
	records.Store
	fault atomic.Pointer[fault]
}

func (f *faulty) always(fault fault) { f.fault.Store(&fault) }
func (f *faulty) mend()              { f.fault.Store(nil) }

// once lets one update meet the fault, and fails all after it until mend.
func (f *faulty) once(first fault) {
	f.always(func(commit, rollBack func() error) error {
		f.always(failBefore)
		return first(commit, rollBack)
	})
}

func (f *faulty) Update(ctx context.Context, locks []string, change func(records.Tx) error) error {
	commit := func() error { return f.Store.Update(ctx, locks, change) }
	fault := f.fault.Load()
	if fault == nil {
		return commit()
	}
	return (*fault)(commit, func() error {
		return f.Store.Update(ctx, locks, func(tx records.Tx) error { return errors.Join(change(tx), errDisk) })
	})
}

// rig is a deployment, whose own process is the first.
type rig struct {
	*process
	t      testing.TB
	reopen func() records.Store
	store  records.Store
	audit  *faulty
	clock  *clockwork.FakeClock
	policy atomic.Pointer[policyrecord.Policy]

	mu       sync.Mutex
	released []string
}

type process struct {
	*ledger.Ledger
	disk  *faulty
	books *usage.Books
	run   string
}

func newRig(t testing.TB, engine engine) *rig {
	r := &rig{t: t, reopen: engine(t), audit: &faulty{Store: onBolt(t)()}, clock: clockwork.NewFakeClockAt(start)}
	r.setZone(time.UTC)
	r.store = r.reopen()
	r.process = r.open(nil)
	t.Cleanup(func() {
		r.disk.mend()
		if err := errors.Join(r.Check(context.Background()), r.stop()); err != nil {
			t.Error(err)
		}
	})
	return r
}

func (r *rig) setZone(zone *time.Location) {
	r.policy.Store(&policyrecord.Policy{Deployment: policyrecord.Deployment{Zone: zone, Currency: "SAR"}})
}

// open starts a process. None leads, so that upkeep happens only when a test asks.
func (r *rig) open(adjust func(*ledger.Options)) *process {
	p := &process{disk: &faulty{Store: r.store}, run: rand.Text()}
	log, never := slog.New(slog.DiscardHandler), func() bool { return false }
	p.books = must(usage.Open(context.Background(), usage.Options{Store: r.store, Clock: r.clock, Log: log, Policy: r.policy.Load, Run: p.run, Leads: never}))
	options := ledger.Options{
		Store: p.disk, Audit: r.audit, Usage: p.books, Clock: r.clock, Log: log, Timeout: time.Minute, Run: p.run, Leads: never,
		Deployment: func() *policyrecord.Deployment { return &r.policy.Load().Deployment },
		OnReleased: func(o ledger.Operation) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.released = append(r.released, o.ID)
		},
	}
	if adjust != nil {
		adjust(&options)
	}
	p.Ledger = must(ledger.Open(context.Background(), options))
	return p
}

func (p *process) stop() error {
	return errors.Join(p.Close(context.Background()), p.books.Close(context.Background()))
}

// crash stops the process with no further write.
func (p *process) crash() {
	p.disk.always(failBefore)
	_ = p.stop()
}

func (r *rig) restart(adjust func(*ledger.Options)) {
	r.crash()
	r.store = r.reopen()
	r.process = r.open(adjust)
}

// skip lets a long time pass with the process stopped, since the fake clock would fire every tick.
func (r *rig) skip(length time.Duration) {
	check(r.t, r.stop())
	r.clock.Advance(length)
	r.process = r.open(nil)
}

func (r *rig) recover() {
	r.t.Helper()
	r.disk.mend()
	eventually(r.t, "the store is back", func() bool {
		_, down := r.Outage()
		return !down && r.Owed() == 0
	})
}

func budget(amount money, per policyrecord.Cycle) *policyrecord.Budget {
	return &policyrecord.Budget{Amount: amount, Per: per}
}

// sms is a paid request of the tenant acme.
func sms(key string, estimate money) *ledger.Request {
	return &ledger.Request{Tenant: "acme", Key: key, Class: "sms", Paid: true, Estimate: estimate, Billing: policyrecord.BillCompleted}
}

func settled(cost money) ledger.Outcome {
	return ledger.Outcome{State: ledger.Settled, Cause: ledger.CostInHeader, Cost: cost, Status: 200, Counts: true, Answer: answer("sent")}
}

func answer(body string) *ledger.Answer {
	return &ledger.Answer{Status: 200, Header: map[string][]string{"Vary": {"a", "b"}}, Body: []byte(body)}
}

var (
	timedOut = ledger.Outcome{State: ledger.Uncertain, Cause: ledger.TimedOut}
	unsent   = ledger.Outcome{State: ledger.Released, Cause: ledger.Unsent}
	declined = ledger.Outcome{State: ledger.Released, Cause: ledger.ReleasedByStatus, Status: 400, Answer: answer("no")}
	pending  = ledger.Outcome{State: ledger.Reserved, Cause: ledger.Pending, Status: 202, Answer: answer("queued")}
)

func (r *rig) reserve(request *ledger.Request, want ledger.Verdict) *ledger.Reservation {
	r.t.Helper()
	reservation, err := r.Reserve(r.t.Context(), r.clock.Now(), request)
	check(r.t, err)
	equal(r.t, fmt.Sprintf("the verdict on %q", request.Key), reservation.Verdict, want)
	return &reservation
}

// perform takes a request through its reservation and its conclusion.
func (r *rig) perform(request *ledger.Request, outcome ledger.Outcome) ledger.Standing {
	r.t.Helper()
	return r.Conclude(r.clock.Now(), r.reserve(request, ledger.Granted), outcome)
}

// performAll performs many requests, 64 at a time.
func (r *rig) performAll(count int, each func(i int) (*ledger.Request, ledger.Outcome)) {
	r.performWith(64, count, each)
}

func (r *rig) performWith(parallel, count int, each func(i int) (*ledger.Request, ledger.Outcome)) {
	var next atomic.Int64
	var callers sync.WaitGroup
	for range parallel {
		callers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				request, outcome := each(i)
				reservation, err := r.Reserve(r.t.Context(), r.clock.Now(), request)
				if err != nil || reservation.Verdict != ledger.Granted {
					r.t.Errorf("request %d got the verdict %d and the error %v", i, reservation.Verdict, err)
					return
				}
				r.Conclude(r.clock.Now(), &reservation, outcome)
			}
		})
	}
	callers.Wait()
}

func (r *rig) expect(id string, state ledger.State, cause ledger.Cause, cost money) ledger.Operation {
	r.t.Helper()
	o, err := r.Operation(r.t.Context(), "acme", id)
	check(r.t, err)
	equal(r.t, "the operation "+id, fmt.Sprint(o.State, " ", o.Cause, " ", o.Cost), fmt.Sprint(state, " ", cause, " ", cost))
	return o
}

func (r *rig) expectStanding(held, spent money) {
	r.t.Helper()
	standing := must(r.Standing(r.t.Context(), r.clock.Now(), "acme", 0, nil))
	equal(r.t, "what is held and spent", [2]money{standing.Held, standing.Spent}, [2]money{held, spent})
}

func (r *rig) expectReleased(ids ...string) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	equal(r.t, "what OnReleased was told of", fmt.Sprint(r.released), fmt.Sprint(ids))
}

func (r *rig) all(filter ledger.Filter) (all []ledger.Operation) {
	r.t.Helper()
	check(r.t, r.EachOperation(r.t.Context(), filter, func(o ledger.Operation) error {
		all = append(all, o)
		return nil
	}))
	return all
}

type total struct {
	units int64
	spent money
}

// invoiced is each tenant's usage in the month of start.
func (r *rig) invoiced() map[string]total {
	r.t.Helper()
	totals := map[string]total{}
	add := func(tenant string, units int64, spent money) {
		totals[tenant] = total{totals[tenant].units + units, totals[tenant].spent + spent}
	}
	check(r.t, r.books.Export(r.t.Context(), usage.MonthOf(start), func(p usage.Period) error {
		for _, line := range p.Lines {
			add(p.Tenant, line.Units, line.Spent)
		}
		return nil
	}, func(a usage.Adjustment) error {
		add(a.Tenant, a.Units, a.Spent)
		return nil
	}))
	return totals
}

func (r *rig) auditLog() []records.Entry {
	return must(records.AuditLog(r.t.Context(), r.audit, "", records.PageRequest{Limit: records.MaxPageSize})).Items
}
