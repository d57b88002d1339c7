package usage_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store/bolt"
)

type fault int32

const (
	healthy fault = iota
	// refusing fails updates before they commit, and unconfirmed after.
	refusing
	unconfirmed
)

// faultyStore is a real file whose updates can fail. Each is first run once and rolled back, as
// an engine may do.
type faultyStore struct {
	records.Store
	fault   atomic.Int32
	updates atomic.Int64
	once    bool
}

var errDisk = errors.New("no space left on device")

func (s *faultyStore) Update(ctx context.Context, locks []string, change func(records.Tx) error) error {
	s.updates.Add(1)
	if !s.once {
		_ = s.Store.Update(ctx, locks, func(tx records.Tx) error { return errors.Join(change(tx), errDisk) })
	}
	is := fault(s.fault.Load())
	if is == refusing {
		return errDisk
	}
	err := s.Store.Update(ctx, locks, change)
	if err == nil && is == unconfirmed {
		return records.ErrOutcomeUnknown
	}
	return err
}

// handClock can be set to any moment, and its tickers never fire.
type handClock struct {
	clockwork.Clock
	now time.Time
}

func (c *handClock) Now() time.Time { return c.now }

type rig struct {
	*usage.Books
	t      testing.TB
	store  *faultyStore
	hand   *handClock
	clock  clockwork.Clock
	policy atomic.Pointer[policyrecord.Policy]
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t testing.TB) *rig {
	hand := &handClock{Clock: clockwork.NewFakeClock()}
	r := newRigOn(t, hand)
	r.hand = hand
	r.at("01-04 12:00")
	return r
}

func newRigOn(t testing.TB, clock clockwork.Clock) *rig {
	file := must(bolt.OpenRecords(filepath.Join(t.TempDir(), "ledger.db")))
	file.SkipSync(true)
	t.Cleanup(func() { _ = file.Close() })
	r := &rig{t: t, store: &faultyStore{Store: file}, clock: clock}
	r.publish("Asia/Riyadh", "SAR", 3)
	r.Books = r.open()
	return r
}

func (r *rig) open() *usage.Books {
	books := must(usage.Open(r.t.Context(), usage.Options{
		Store: r.store, Clock: r.clock, Log: slog.New(slog.DiscardHandler), Policy: r.policy.Load, Run: "run",
	}))
	r.t.Cleanup(books.Crash)
	return books
}

// publish sets a policy whose plans "monthly" and "daily" have a quota of that many units.
func (r *rig) publish(zone, currency string, quota int64) {
	r.policy.Store(&policyrecord.Policy{
		Deployment: policyrecord.Deployment{Zone: must(time.LoadLocation(zone)), Currency: currency},
		Plans: map[string]*policyrecord.Plan{
			"monthly": {Quota: &policyrecord.Quota{Units: quota, Per: policyrecord.Monthly, Soft: true}},
			"daily":   {Quota: &policyrecord.Quota{Units: quota, Per: policyrecord.Daily, Soft: true}},
		},
		Classes: map[string]*policyrecord.Class{"hooks": {Exempt: []policyrecord.Exemption{policyrecord.ExemptPlan}}},
	})
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

const wallTime = "01-02 15:04"

// at sets the clock to a wall time of 2027.
func (r *rig) at(wall string) time.Time {
	r.hand.now = must(time.ParseInLocation("2006-"+wallTime, "2027-"+wall, r.policy.Load().Deployment.Zone))
	return r.hand.now
}

func customer(id, plan string, billingDay uint8) *tenant.Tenant {
	return &tenant.Tenant{ID: id, Hash: tenant.Hash(id), Plan: plan, BillingDay: billingDay}
}

func (r *rig) count(of *tenant.Tenant, class string, units int) {
	for range units {
		r.Count(r.clock.Now(), of, class)
	}
}

func (r *rig) post(of *tenant.Tenant, operation string, charged time.Time, spent policyrecord.Money) error {
	return r.store.Update(r.t.Context(), nil, func(tx records.Tx) error {
		return r.Post(tx, []usage.Entry{{
			Tenant: of.ID, BillingDay: of.BillingDay, Plan: of.Plan, Class: "sms", Operation: operation,
			ChargedAt: charged, BookedAt: r.clock.Now(), Units: 1, Spent: spent,
		}})
	})
}

func (r *rig) fold() {
	r.t.Helper()
	r.ok(r.Fold(r.t.Context()))
}

// all reads every page of a list, size items at a time.
func all[T any](size int, list func(records.PageRequest) (records.Page[T], error)) (items []T) {
	for request := (records.PageRequest{Limit: size}); ; {
		page := must(list(request))
		if items, request.Cursor = append(items, page.Items...), page.Next; page.Next == "" {
			return items
		}
	}
}

func (r *rig) periods(id string) []usage.Period {
	return all(3, func(request records.PageRequest) (records.Page[usage.Period], error) {
		return r.Periods(r.t.Context(), id, request)
	})
}

func (r *rig) month(month usage.Month, size int) []usage.Period {
	return all(size, func(request records.PageRequest) (records.Page[usage.Period], error) {
		return r.Month(r.t.Context(), month, request)
	})
}

func (r *rig) adjustments(id string, month usage.Month) []usage.Adjustment {
	return all(2, func(request records.PageRequest) (records.Page[usage.Adjustment], error) {
		return r.Adjustments(r.t.Context(), id, month, request)
	})
}

func (r *rig) export(month usage.Month) (periods []usage.Period, adjustments []usage.Adjustment) {
	r.t.Helper()
	r.ok(r.Export(r.t.Context(), month, collect(&periods), collect(&adjustments)))
	return periods, adjustments
}

func collect[T any](into *[]T) func(T) error {
	return func(item T) error {
		*into = append(*into, item)
		return nil
	}
}

func describe(p usage.Period) string {
	text := fmt.Sprintf("%s to %s %s: %d", p.Start.Format(wallTime), p.End.Format(wallTime), p.Plan, p.Units)
	if p.Overage > 0 {
		text += fmt.Sprintf(", %d over", p.Overage)
	}
	for _, amount := range p.Spent() {
		text += fmt.Sprintf(", %s %s", amount.Money, amount.Currency)
	}
	if p.Closed {
		text += ", closed"
	}
	return text
}

// expect holds a tenant's periods, the latest first, to their descriptions.
func (r *rig) expect(id string, want ...string) {
	r.t.Helper()
	var got []string
	for _, period := range r.periods(id) {
		got = append(got, describe(period))
	}
	if got, want := strings.Join(got, "\n"), strings.Join(want, "\n"); got != want {
		r.t.Fatalf("the periods are\n%s\nwant\n%s", got, want)
	}
}
