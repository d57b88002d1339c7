package node_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/lease"
	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/web/internal/access"
	"github.com/falaj-gateway/falaj/web/internal/billing"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

const (
	day, week     = 24 * time.Hour, 7 * day
	retentionDays = 120
	steadyPolicy  = nodetest.ChargingPolicy + "  reads: {routes: [GET /items], limits: {tenant: {rate: 5/min}}}\n"
)

// steady is a deployment whose every week is like the one before.
type steady struct {
	*nodetest.Rig
	t              *testing.T
	keys           []string
	customer, data string
	weeks          int
}

func newSteady(t *testing.T) *steady {
	customer := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(customer.Close)
	s := &steady{t: t, customer: customer.URL}
	s.Rig = nodetest.Open(t, steadyPolicy, func(o *node.Options) { s.data, o.Scratch, o.RetentionDays = o.Data, true, retentionDays })
	for i := range 4 {
		s.keys = append(s.keys, s.AddTenant(fmt.Sprint("tenant-", i), ""))
	}
	s.ok(s.Deliveries.Allow(t.Context(), nodetest.Actor(), "127.0.0.1", ""))
	return s
}

func (s *steady) ok(_ any, err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// await lets a little time pass until the background has made something true.
func (s *steady) await(what string, holds func() bool) {
	s.t.Helper()
	for began := time.Now(); !holds(); time.Sleep(2 * time.Millisecond) {
		if s.Time.Advance(time.Minute); time.Since(began) > time.Minute {
			s.t.Fatalf("in week %d it never came true that %s", s.weeks, what)
		}
	}
}

func (s *steady) live(weeks int) {
	ctx, actor := s.t.Context(), nodetest.Actor()
	for ; s.weeks < weeks; s.weeks++ {
		began := s.Time.Now()
		for i, key := range s.keys {
			s.Charge(key, "sms", fmt.Sprint("sent-", s.weeks), "0.20", "")
			for range 7 {
				s.Call(key, http.MethodGet, "/items")
			}
			s.Set("classes.reads.owner", fmt.Sprintf("week-%d-%d@example.com", s.weeks, i))
		}
		s.Charge(s.keys[0], "calls", fmt.Sprint("lost-", s.weeks), nodetest.Lost, "")
		if s.weeks > 0 { // When a month has ended meanwhile, this is an adjustment.
			s.ok(s.Ledger.Settle(ctx, actor, "tenant-0", fmt.Sprint("lost-", s.weeks-1), 1_000_000, ledger.Resolution{Note: "on the statement"}))
		}
		s.ok(s.Deliveries.Hand(ctx, actor, delivery.Message{Tenant: "tenant-0", URL: s.customer, Payload: []byte("{}")}))
		s.ok(s.Leases.Grant(ctx, lease.Lease{Tenant: "tenant-0", Class: "reads", Units: 1, Term: time.Minute}, func() {}))
		link, err := s.Access.SignInLink(ctx, actor, "owner", access.Admin)
		s.ok(link, err)
		s.ok(s.Access.Enter(ctx, strings.TrimPrefix(link.Path, string(access.EnterPath))))
		s.ok(nil, errors.Join(s.History.Flush(ctx), s.Usage.Fold(ctx)))

		s.Time.Advance(day)
		s.await("the webhook is delivered", func() bool {
			totals, err := s.Deliveries.Totals(ctx)
			return err == nil && totals.Waiting == 0
		})
		s.Time.Advance(began.Add(week).Sub(s.Time.Now()))
		s.await("old operations and audit entries are gone", s.isTidy)
		s.ok(nil, errors.Join(s.History.Tidy(ctx), s.Usage.Fold(ctx), s.Alerts.Evaluate(ctx)))
	}
}

func (s *steady) isTidy() bool {
	now := s.Time.Now()
	old, err := s.Ledger.Operations(s.t.Context(), ledger.Filter{To: now.Add(-ledger.OperationLife - 2*week)}, records.PageRequest{Limit: 1})
	s.ok(old, err)
	return len(old.Items) == 0 && s.oldestAudit().After(now.Add(-retentionDays*day-2*week))
}

func (s *steady) oldestAudit() time.Time {
	first, err := records.Read(s.t.Context(), s.Records, func(r records.Reader) (records.Page[records.Entry], error) {
		return records.List(r, records.Span{Prefix: "audit/"}, records.PageRequest{Limit: 1}, records.Decode[records.Entry])
	})
	s.ok(first, err)
	return first.Items[0].Time
}

// sizes has the bytes of each kind of record, and of history.
func (s *steady) sizes() map[string]int64 {
	sizes := map[string]int64{}
	for name, store := range map[string]records.Store{"records": s.Records, "ledger": s.Stores.Ledger, "deliveries": s.Stores.Deliveries} {
		s.ok(nil, store.View(s.t.Context(), func(r records.Reader) error {
			return r.Scan(records.Span{}, func(key string, value []byte) (bool, error) {
				parts := strings.Split(key, "/")
				kind := parts[0]
				if kind < "a" { // The ledger's own keys begin with a capital.
					kind = key[:1]
				} else if len(parts) > 1 && slices.Contains([]string{"usage", "access", "alert", "webhook"}, kind) {
					kind += "/" + parts[1]
				}
				sizes[name+" "+kind] += int64(len(key) + len(value))
				return true, nil
			})
		}))
	}
	s.ok(nil, s.Stores.History.View(s.t.Context(), func(r history.Reader) error {
		used, err := r.Usage()
		sizes["history"] = used.Bytes
		return err
	}))
	// These are bounded by counts that so light a year does not reach, and that their own tests do.
	delete(sizes, "records feed")
	delete(sizes, "ledger A")
	return sizes
}

// fileSize is in bytes: of the pages in use, and of the most ever needed at once, from which the file is rounded up.
type fileSize struct{ used, most int64 }

func (s *steady) fileSizes() map[string]fileSize {
	sizes := map[string]fileSize{}
	s.WhileStopped(func(*node.Options) {
		paths, err := filepath.Glob(filepath.Join(s.data, "*.db"))
		s.ok(paths, err)
		for _, path := range paths {
			db, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true, PreLoadFreelist: true})
			s.ok(db, err)
			s.ok(nil, errors.Join(db.View(func(tx *bbolt.Tx) error {
				sizes[filepath.Base(path)] = fileSize{tx.Size() - int64(db.Stats().FreePageN*db.Info().PageSize), tx.Size()}
				return nil
			}), db.Close()))
		}
	})
	return sizes
}

func TestEveryStoreStaysLevelUnderSteadyTraffic(t *testing.T) {
	s := newSteady(t)
	// Both ends are in the first days of a month. What is never pruned nearly doubles between them.
	s.live(31)
	early, earlyFiles := s.sizes(), s.fileSizes()
	s.live(57)
	late, lateFiles := s.sizes(), s.fileSizes()
	for _, kind := range slices.Sorted(maps.Keys(late)) {
		// History in a file is counted in pages, and a tenant's keys are filed sixteen at a time.
		slack := max(500, map[string]int64{"history": 8 << 10, "ledger T": 1500}[kind])
		if t.Logf("%s: %d, then %d", kind, early[kind], late[kind]); late[kind] > early[kind]*5/4+slack {
			t.Errorf("%s grew from %d bytes to %d", kind, early[kind], late[kind])
		}
	}
	for file, size := range lateFiles {
		// A background reader that the system puts off keeps the pages of several commits from being used again.
		const pinned = 512 << 10
		was := earlyFiles[file]
		if t.Logf("%s: %+v, then %+v", file, was, size); size.used > was.used*5/4+32<<10 || size.most > was.most*5/4+pinned {
			t.Errorf("%s grew from %+v bytes to %+v", file, was, size)
		}
	}
	s.keptWhatIsDue()
}

func (s *steady) keptWhatIsDue() {
	ctx, horizon := s.t.Context(), s.Time.Now().Add(-retentionDays*day)
	if oldest := s.oldestAudit(); oldest.After(horizon.Add(week)) {
		s.t.Errorf("the audit log begins on %v, after %v", oldest, horizon)
	}
	if page, err := s.Usage.Month(ctx, usage.MonthOf(horizon), records.PageRequest{}); err != nil || len(page.Items) != len(s.keys) {
		s.t.Errorf("the month of %v has %d periods, %v", horizon, len(page.Items), err)
	}
	if _, err := s.Usage.Month(ctx, usage.Month{Year: 2027, Month: time.February}, records.PageRequest{}); !errors.Is(err, records.ErrNotFound) {
		s.t.Errorf("a pruned month gives %v", err)
	}
	s.ok(s.Publisher.VersionAt(ctx, horizon))
	if _, err := s.Publisher.VersionAt(ctx, horizon.Add(-26*week)); !errors.Is(err, records.ErrNotFound) {
		s.t.Errorf("a time whose version was pruned gives %v", err)
	}
}

func TestAWrongDatePrunesNothingUntilItIsBelieved(t *testing.T) {
	s := newSteady(t)
	s.live(1)
	oldest, month := s.oldestAudit(), usage.MonthOf(s.oldestAudit())
	s.WhileStopped(func(*node.Options) { s.Time.Advance(3650 * day) })
	for range 48 {
		s.Time.Advance(time.Hour)
		s.ok(nil, s.History.Flush(s.t.Context()))
	}
	if err := s.Usage.CheckKept(t.Context(), month); err != nil || !s.oldestAudit().Equal(oldest) {
		t.Fatalf("after two days of a wrong date the audit log begins on %v, and the first month gives %v", s.oldestAudit(), err)
	}
	s.Set("classes.reads.owner", "later@example.com")
	s.Time.Advance(2 * day)
	s.await("the date is believed", func() bool { return s.oldestAudit().After(oldest.Add(week)) })
}

func TestAnOperationSettledAfterItsMonthWasPrunedIsStillBilled(t *testing.T) {
	s := newSteady(t)
	ctx, first := t.Context(), usage.MonthOf(s.Time.Now())
	s.Charge(s.keys[0], "sms", "sent", "0.20", "")
	s.Charge(s.keys[0], "calls", "lost", nodetest.Lost, "")
	s.ok(nil, s.Usage.Fold(ctx))
	s.Time.Advance(365 * day)
	s.await("the month is pruned", func() bool { return errors.Is(s.Usage.CheckKept(ctx, first), records.ErrNotFound) })
	s.ok(s.Ledger.Settle(ctx, nodetest.Actor(), "tenant-0", "lost", 700_000, ledger.Resolution{Note: "on the statement"}))
	s.ok(nil, s.Usage.Prune(ctx, s.Time.Now().Add(-retentionDays*day)))
	summary, err := billing.Summarise(ctx, s.Usage, usage.MonthOf(s.Time.Now()), true)
	if err != nil || len(summary.Earliest) != 1 || summary.Earliest[0].Spent != 700_000 {
		t.Errorf("this month's adjustments are %+v, %v", summary.Earliest, err)
	}
}

func TestPruningSparesVersionsThatAreNeeded(t *testing.T) {
	s := newSteady(t)
	ctx := t.Context()
	for i := range 218 {
		if i == 88 {
			raise := publish.Edit{Base: s.Publisher.Live().Number, Settings: s.Publisher.Live().Settings.Clone()}
			s.ok(nil, raise.Settings.Set("classes.reads.limits.tenant.rate", "50/min").Err())
			s.ok(s.Publisher.Publish(ctx, nodetest.Actor(), raise, publish.InEmergency(publish.Urgency{Reason: "A launch"})))
			continue
		}
		s.Set("classes.reads.owner", fmt.Sprintf("owner-%d@example.com", i))
	}
	s.ok(s.Publisher.Restore(ctx, nodetest.Actor(), 100, 0, ""))
	s.ok(s.Publisher.SaveDraft(ctx, nodetest.Actor(), publish.Draft{Base: 7, Settings: s.Publisher.Live().Settings}))
	s.ok(nil, s.Publisher.Prune(ctx, s.Time.Now().Add(day), func(records.Reader) (func(uint64) bool, error) {
		return func(number uint64) bool { return number == 60 }, nil
	}))
	left, err := s.Publisher.Versions(ctx, records.PageRequest{Limit: 1000})
	s.ok(left, err)
	var oldest []uint64
	for _, version := range left.Items[99:] {
		oldest = append(oldest, version.Number)
	}
	if fmt.Sprint(oldest) != "[121 100 90 89 60 7 1]" {
		t.Errorf("the oldest versions left are %v", oldest)
	}
	s.ok(s.Publisher.EndEmergency(ctx, nodetest.Actor(), 1))
}
