package offline_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/alert"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/store"
	"github.com/falaj-gateway/falaj/web/internal/access"
	"github.com/falaj-gateway/falaj/web/internal/billing"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
	"github.com/falaj-gateway/falaj/web/internal/reconcile"
	"github.com/falaj-gateway/falaj/web/offline"
)

const policy = `
deployment: {currency: SAR, upstream: "http://127.0.0.1:9000"}
plans:
  small: {quota: 6/month, budget: 3.00/month}
classes:
  calls: {routes: [POST /calls], spend: {reserve: 1.00}}
  reads: {routes: [GET /items]}
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// deployment has paid for "before", been backed up, and an hour later paid for "after".
type deployment struct {
	*nodetest.Rig
	t           *testing.T
	key, backup string
	taken       time.Time
	dispatched  int
}

func onBothEngines(t *testing.T, beforeBackup func(*deployment), test func(d *deployment, emptyStores func(*node.Options))) {
	for name, stores := range map[string]func(testing.TB) func(*node.Options){
		"files":  func(t testing.TB) func(*node.Options) { return func(o *node.Options) { o.Data = t.TempDir() } },
		"shared": nodetest.OnSharedStores,
	} {
		t.Run(name, func(t *testing.T) {
			d := newDeployment(t, stores(t), beforeBackup)
			test(d, func(o *node.Options) { stores(t)(o) })
		})
	}
}

func newDeployment(t *testing.T, stores func(*node.Options), beforeBackup func(*deployment)) *deployment {
	nodetest.KeepToFiles(t)
	d := &deployment{t: t, Rig: nodetest.Open(t, policy, stores, func(o *node.Options) { o.Scratch = true })}
	d.Upstream = func(http.ResponseWriter, *http.Request) { d.dispatched++ }
	d.key = d.AddTenant("acme", "small")
	d.pay("before", http.StatusOK, 1)
	if beforeBackup != nil {
		beforeBackup(d)
	}
	d.taken, d.backup = d.Time.Now(), d.BackUp()
	d.Time.Advance(time.Hour)
	d.pay("after", http.StatusOK, 1)
	return d
}

func (d *deployment) pay(id string, status, dispatches int) {
	d.t.Helper()
	d.dispatched = 0
	var headers []string
	if id != "" {
		headers = []string{"Idempotency-Key", id}
	}
	if got := d.Call(d.key, http.MethodPost, "/calls", headers...); got.Code != status || d.dispatched != dispatches {
		d.t.Fatalf("%q got %d after %d dispatches, want %d after %d: %s", id, got.Code, d.dispatched, status, dispatches, got.Body)
	}
}

func (d *deployment) restore(first func(*node.Options), request store.RestoreRequest) (done store.Restored) {
	d.t.Helper()
	d.WhileStopped(func(o *node.Options) {
		if first != nil {
			first(o)
		}
		request.Path, request.Actor, request.Replace = d.backup, nodetest.Actor(), true
		done = must(offline.Restore(d.t.Context(), store.Options{
			Data: o.Data, Postgres: o.Postgres, Redis: o.Redis, Clock: o.Clock, Log: o.Log, TestClock: o.TestClock, Scratch: true, Timeout: time.Minute,
		}, request))
	})
	return done
}

func (d *deployment) firing() []alert.Alert {
	d.t.Helper()
	succeed(d.t, d.Alerts.Evaluate(d.t.Context()))
	return must(d.Alerts.Firing(d.t.Context(), alert.Restored, records.PageRequest{})).Items
}

func (d *deployment) statement(month time.Month) string {
	var file strings.Builder
	export := billing.Export{Books: d.Usage, Tenants: d.Tenants, Month: usage.Month{Year: 2027, Month: month}, Format: billing.CSV}
	export.Gaps = billing.GapsIn(export.Month, time.UTC, d.Restores, d.Tenants)
	succeed(d.t, export.Write(d.t.Context(), &file))
	return file.String()
}

func TestARestoreOverLaterDataRefillsNothingAndSendsNothingTwice(t *testing.T) {
	onBothEngines(t, nil, func(d *deployment, _ func(*node.Options)) {
		d.AddTenant("later", "small")
		if done := d.restore(nil, store.RestoreRequest{}); len(done.Kept) != 3 || done.Paused || d.Tenants.Tenant("later") != nil {
			d.t.Fatalf("the restore was %+v", done)
		}
		d.pay("after", http.StatusOK, 0)
		d.pay("third", http.StatusOK, 1)
		d.pay("fourth", http.StatusTooManyRequests, 0)
		admitted := 0
		for range 6 {
			if d.Call(d.key, http.MethodGet, "/items").Code == http.StatusOK {
				admitted++
			}
		}
		if alerts := d.firing(); admitted != 3 || len(alerts) != 1 || alerts[0].Critical() || strings.Contains(d.statement(1), "gap") {
			d.t.Fatalf("the quota had %d left, want 3; the alerts are %+v, and the statement is %s", admitted, alerts, d.statement(1))
		}
	})
}

func TestARestoreThatLosesOperationsPausesPaidWorkAndMarksTheGap(t *testing.T) {
	onBothEngines(t, nil, func(d *deployment, emptyStores func(*node.Options)) {
		t, ctx := d.t, d.t.Context()
		done := d.restore(emptyStores, store.RestoreRequest{})
		gap := restore.Gap{From: d.taken, To: d.taken.Add(time.Hour)}
		if alerts := d.firing(); done.Gap != gap || !done.Paused || len(alerts) != 1 || !alerts[0].Critical() {
			t.Fatalf("the restore was %+v, with the alerts %+v", done, alerts)
		}
		d.Restart()
		d.pay("after", http.StatusServiceUnavailable, 0)
		d.pay("", http.StatusServiceUnavailable, 0)
		d.pay("before", http.StatusOK, 0)
		if got := d.Call(d.key, http.MethodGet, "/items"); got.Code != http.StatusOK {
			t.Fatalf("unpaid work got %d", got.Code)
		}

		succeed(t, d.Restores.Acknowledge(ctx, nodetest.Actor(), d.Time.Now(), done.ID))
		d.pay("new", http.StatusOK, 1)
		if alerts := d.firing(); len(alerts) != 0 {
			t.Errorf("still firing: %+v", alerts)
		}
		gaps := slices.DeleteFunc(must(d.History.Events(ctx, history.Range{})), func(e history.Event) bool { return !e.Gap() })
		if len(gaps) != 1 || gaps[0].Kind != history.Restored || gaps[0].From.After(gap.From) || !gaps[0].To.Equal(gap.To) {
			t.Errorf("history has the gaps %+v", gaps)
		}
		const from, to = "2027-01-02T11:05:00Z", "2027-01-02T12:05:00Z"
		if !strings.Contains(d.statement(1), "gap,,,,"+from+","+to) || strings.Contains(d.statement(2), "gap") {
			t.Errorf("the statements are %s and %s", d.statement(1), d.statement(2))
		}
		compare := func(day string) reconcile.Statement {
			return must(reconcile.Compare(ctx, d.Node, nodetest.Actor(), []byte("id,amount\nafter,1.00\n"), reconcile.Options{From: day, To: day}))
		}
		var differences, operations strings.Builder
		succeed(t, must(reconcile.ExportDifferences(ctx, d.Records, compare("2027-01-02"), time.UTC))(&differences),
			reconcile.Export(ctx, d.Node, reconcile.Selection{}, time.UTC, &operations))
		if !strings.Contains(differences.String(), from+"/"+to) || !strings.Contains(operations.String(), from+","+to+",,,,,gap") || compare("2027-01-01").Gaps != nil {
			t.Errorf("the differences are %s and the operations %s", &differences, &operations)
		}

		// The ledger is kept this time, and still has its gap.
		if again := d.restore(nil, store.RestoreRequest{}); again.Paused || again.Lacks(restore.Ledger) || !strings.Contains(d.statement(1), "gap") {
			t.Errorf("the second restore was %+v, and left %s", again, d.statement(1))
		}
	})
}

func TestAStatementHasAGapThatOnlyALateBillingDayReaches(t *testing.T) {
	d := newDeployment(t, func(*node.Options) {}, nil)
	d.NoteRestore(restore.New("backup", time.Date(2027, 2, 10, 0, 0, 0, 0, time.UTC), time.Date(2027, 2, 11, 0, 0, 0, 0, time.UTC)))
	for _, day := range []int{10, 11} {
		must(d.Tenants.Create(t.Context(), nodetest.Actor(), tenant.Profile{ID: fmt.Sprint("day-", day), Plan: "small", BillingDay: day}))
		if marked := strings.Contains(d.statement(1), "gap"); marked != (day == 11) {
			t.Errorf("with a billing day of %d, January has a gap: %v", day, marked)
		}
	}
}

func TestARestoredLedgerGivesNoIDTwice(t *testing.T) {
	d := newDeployment(t, func(*node.Options) {}, nil)
	d.restore(nil, store.RestoreRequest{Forget: []restore.Part{restore.Ledger}, Moved: true})
	var ids []string
	for range 2 { // Each takes the number after that of "before".
		d.pay("", http.StatusOK, 1)
		latest := must(d.Ledger.Operations(t.Context(), ledger.Filter{}, records.PageRequest{})).Items
		if ids = append(ids, latest[0].ID); len(latest) != 2 {
			t.Fatalf("the operations are %+v", latest)
		}
		if len(ids) == 1 {
			d.restore(nil, store.RestoreRequest{Forget: []restore.Part{restore.Ledger}, Moved: true})
		}
	}
	if _, err := d.Ledger.Operation(t.Context(), "acme", ids[0]); ids[0] == ids[1] || !errors.Is(err, records.ErrNotFound) {
		t.Fatalf("the ids are %v, and the lost one gives %v", ids, err)
	}
}

func TestWhatWasRevokedStaysRevokedThroughARestore(t *testing.T) {
	var leaked, rotated, suspended, token, tokenID string
	actor := nodetest.Actor()
	onBothEngines(t, func(d *deployment) {
		leaked, rotated, suspended = d.AddKey("acme", ""), d.AddKey("acme", ""), d.AddTenant("abuser", "small")
		issued, secret, err := d.Access.IssueToken(d.t.Context(), actor, "script", access.Admin)
		succeed(d.t, err)
		token, tokenID = secret, issued.ID
		must(d.Access.Invite(d.t.Context(), actor, "leaver", access.Support))
	}, func(d *deployment, _ func(*node.Options)) {
		t, ctx := d.t, d.t.Context()
		digest := must(tenant.DigestOf("imported-after-the-backup"))
		imported := must(d.Tenants.ImportKey(ctx, actor, "acme", tenant.KeySpec{}, digest))
		_, _, err := d.Tenants.RotateKey(ctx, actor, "acme", must(d.Tenants.KeyIDOf(ctx, rotated)), time.Hour)
		succeed(t, err, d.Tenants.RevokeKey(ctx, actor, "acme", must(d.Tenants.KeyIDOf(ctx, leaked))), d.Tenants.RevokeKey(ctx, actor, "acme", imported.ID),
			d.Tenants.Suspend(ctx, actor, "abuser", "fraud"), d.Access.RevokeToken(ctx, actor, tokenID), d.Access.Remove(ctx, actor, "leaver"))
		must(d.Access.Invite(ctx, actor, "intruder", access.Admin))
		statuses := func() string {
			var codes []int
			for _, key := range []string{d.key, leaked, rotated, suspended} {
				codes = append(codes, d.Call(key, http.MethodGet, "/items").Code)
			}
			_, err := d.Access.VerifyToken(ctx, token)
			return fmt.Sprint(codes, err == nil, len(must(d.Access.Users(ctx))))
		}

		d.restore(nil, store.RestoreRequest{})
		during := statuses()
		d.Time.Advance(time.Hour)
		if after := statuses(); during != "[200 401 200 403] false 0" || after != "[200 401 401 403] false 0" {
			t.Errorf("in the rotation's overlap: %s; after it: %s", during, after)
		}
		if _, err := d.Tenants.ImportKey(ctx, actor, "acme", tenant.KeySpec{}, digest); !errors.Is(err, records.ErrConflict) {
			t.Errorf("importing a revoked key again gave %v", err)
		}
		d.restore(nil, store.RestoreRequest{Forget: []restore.Part{restore.Revocations}})
		d.Time.Advance(31 * 24 * time.Hour) // The quota is new.
		if got := statuses(); got != "[200 200 200 200] true 1" {
			t.Errorf("with revocations forgotten: %s", got)
		}
	})
}

func TestEachDamagedFileIsReplacedAndTheOthersKept(t *testing.T) {
	for file, kept := range map[string]string{"records.db": "[ledger deliveries]", "ledger.db": "[deliveries revocations]"} {
		d := newDeployment(t, func(*node.Options) {}, nil)
		done := d.restore(func(o *node.Options) {
			path := filepath.Join(o.Data, file)
			succeed(t, os.WriteFile(path, bytes.ReplaceAll(must(os.ReadFile(path)), []byte("acme"), []byte("acmf")), 0o600))
		}, store.RestoreRequest{})
		if fmt.Sprint(done.Kept) != kept || done.Paused != (file == "ledger.db") {
			t.Errorf("with %s damaged, the restore was %+v", file, done)
		}
	}
}

func TestAFolderThatAMoveLeftBehindIsNotTakenForNewer(t *testing.T) {
	d := newDeployment(t, func(*node.Options) {}, nil)
	d.backup = d.BackUp()
	var left string
	d.restore(func(o *node.Options) { left, o.Data = o.Data, t.TempDir() }, store.RestoreRequest{Moved: true})
	d.pay("elsewhere", http.StatusOK, 1)
	d.backup = d.BackUp()
	if done := d.restore(func(o *node.Options) { o.Data = left }, store.RestoreRequest{Moved: true}); done.Kept != nil || done.Paused {
		t.Fatalf("moving back was %+v", done)
	}
	d.pay("elsewhere", http.StatusOK, 0)
	if gaps := d.Restores.Gaps(time.Time{}, time.Time{}); gaps != nil || len(d.firing()) != 0 {
		t.Fatalf("two moves left the gaps %v", gaps)
	}
}
