package node_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/alert"
	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
	"github.com/falaj-gateway/falaj/web/internal/notice"
)

const alertPolicy = `
deployment: {name: sa-riyadh, timezone: Asia/Riyadh, currency: SAR, upstream: "http://127.0.0.1:9000"}
plans:
  small: {quota: 10/day, budget: 1.00/day, limits: {tenant: {rate: 1000/h}}}
  large: {quota: 5000/day, budget: 200.00/day, limits: {tenant: {rate: 9000/h}}}
classes:
  reads: {routes: [GET /items], limits: {tenant: {rate: 10/min, algorithm: fixed_window}}}
  sms: {routes: [POST /sms], spend: {reserve: 0.30, budget: 3.00/day}}
`

// watchedStore counts its updates, and refuses those after the first allowed.
type watchedStore struct {
	records.Store
	updates, allowed atomic.Int64
}

func (s *watchedStore) Update(ctx context.Context, locks []string, change func(records.Tx) error) error {
	if s.updates.Add(1) > s.allowed.Load() {
		return errors.New("no space left on device")
	}
	return s.Store.Update(ctx, locks, change)
}

// alertRig has a Slack-style channel on a real server.
type alertRig struct {
	*nodetest.Rig
	t     testing.TB
	store *watchedStore
	mu    sync.Mutex
	heard []string
}

func (r *alertRig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func newAlertRig(t testing.TB) *alertRig {
	r := &alertRig{Rig: nodetest.Open(t, alertPolicy), t: t}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.heard = append(r.heard, string(body))
	}))
	t.Cleanup(server.Close)
	_, err := r.Deliveries.Allow(t.Context(), nodetest.Actor(), "127.0.0.1", "")
	r.check(err)
	_, err = r.Alerts.AddChannel(t.Context(), nodetest.Actor(), "", server.URL, delivery.Channel{Format: alert.Slack, Language: "en"})
	r.check(err)
	return r
}

// replaceWatcher starts another on the same records, as a restart or a new leader does.
func (r *alertRig) replaceWatcher() {
	r.Alerts.Close()
	r.store = &watchedStore{Store: r.Records}
	r.store.allowed.Store(1 << 30)
	var err error
	r.Alerts, err = alert.Open(r.t.Context(), alert.Options{
		Feed: records.NewFeed(r.store), Clock: r.Clock, Log: r.Log, Gate: r.Gate, Tenants: r.Tenants, History: r.History,
		Usage: r.Usage, Ledger: r.Ledger, Replicas: r.Replicas, Restores: r.Restores, Queue: r.Deliveries, Publisher: r.Publisher,
		Word: func(n alert.Notice, to delivery.Channel) delivery.Message {
			return notice.Writer{Printer: r.Catalogue.Printer(locales.English), Policy: r.Gate.Live().Policy}.Message(n, to)
		},
	})
	r.check(err)
}

func (r *alertRig) calls(key string, count int) {
	for range count {
		r.Call(key, http.MethodGet, "/items")
	}
}

// minutes plays traffic in each, and evaluates after it.
func (r *alertRig) minutes(count int, traffic func()) {
	r.t.Helper()
	for range count {
		traffic()
		r.Time.Advance(time.Minute)
		r.check(r.Usage.Fold(r.t.Context()))
		r.check(r.Alerts.Evaluate(r.t.Context()))
	}
}

func noTraffic() {}

// want checks the firing alerts, and how many messages the queue has ever taken.
func (r *alertRig) want(queued int, firing ...string) {
	r.t.Helper()
	page, err := r.Alerts.Firing(r.t.Context(), "", records.PageRequest{})
	r.check(err)
	var got []string
	for _, a := range page.Items {
		got = append(got, strings.TrimSuffix(fmt.Sprint(a.Rule, " ", a.Subject, " ", a.Exhausted), " false"))
	}
	totals, err := r.Deliveries.Totals(r.t.Context())
	if r.check(err); !slices.Equal(got, firing) || int(totals.Accepted) != queued {
		r.t.Fatalf("%q are firing and %d queued; want %q and %d", got, totals.Accepted, firing, queued)
	}
}

func (r *alertRig) await(what string, step time.Duration, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if r.Time.Advance(step); time.Now().After(deadline) {
			r.t.Fatal("timed out waiting for ", what)
		}
	}
}

func (r *alertRig) timesHeard(text string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Count(strings.Join(r.heard, "\n"), text)
}

func TestAlertOfARefusedTenantFiresAndResolvesOnce(t *testing.T) {
	r := newAlertRig(t)
	busy, borderline, rare := r.AddTenant("busy", ""), r.AddTenant("borderline", ""), r.AddTenant("rare", "")
	r.check(r.Tenants.Suspend(t.Context(), nodetest.Actor(), "rare", ""))
	traffic := func() { r.calls(busy, 20); r.calls(borderline, 14); r.calls(rare, 9) }
	r.minutes(4, traffic)
	r.want(0)
	r.minutes(1, traffic)
	r.want(1, "tenant_refused busy")
	r.Restart()
	r.minutes(12, func() { r.calls(busy, 13) }) // 23% is under the threshold, and keeps the alert.
	r.minutes(6, noTraffic)
	r.want(1, "tenant_refused busy")
	r.minutes(1, noTraffic)
	r.want(2)
	r.replaceWatcher()
	if r.minutes(3, noTraffic); r.store.updates.Load() != 0 {
		t.Error("an idle evaluation wrote")
	}
}

func TestAlertsOfARouteAndAnAddress(t *testing.T) {
	r := newAlertRig(t)
	var keys []string
	for i := range 5 {
		keys = append(keys, r.AddTenant(fmt.Sprint("t", i), ""))
	}
	r.minutes(1, func() {
		for _, key := range keys[:4] {
			r.calls(key, 20)
		}
		r.calls("wrong", 99)
	})
	r.want(0)
	r.minutes(1, func() { r.calls(keys[4], 11); r.calls("wrong", 1) })
	r.want(2, "route_refused reads GET /items", "failed_credentials 192.0.2.1")
	r.check(r.Alerts.Set(t.Context(), nodetest.Actor(), alert.RouteRefused, new(true), nil))
	r.minutes(1, noTraffic)
	r.want(3, "failed_credentials 192.0.2.1")
	r.minutes(9, noTraffic)
	r.want(4)
}

func TestAlertOfAQuotaFiresTwiceInAPeriod(t *testing.T) {
	r := newAlertRig(t)
	key := r.AddTenant("acme", "small")
	r.minutes(1, func() { r.calls(key, 7) })
	r.want(0)
	r.minutes(2, func() { r.calls(key, 1) })
	r.want(1, "quota tenant/acme")
	r.check(r.Alerts.AcknowledgeAll(t.Context(), nodetest.Actor(), ""))
	r.minutes(3, func() { r.calls(key, 1) })
	r.want(2, "quota tenant/acme true")
	if counts, _ := r.Alerts.Counts(t.Context()); counts.Unacknowledged != 1 {
		t.Errorf("an alert that got worse is still acknowledged: %+v", counts)
	}
	r.Time.Advance(24 * time.Hour)
	r.minutes(1, func() { r.calls(key, 8) })
	r.want(4, "quota tenant/acme")
	r.Set("plans.small.quota", "100/day")
	r.minutes(1, noTraffic)
	r.want(5)
}

func TestAlertsOfMoney(t *testing.T) {
	r := newAlertRig(t)
	small, large := r.AddTenant("small", "small"), r.AddTenant("large", "large")
	charge := func(key string, count int, cost string) func() {
		return func() {
			for i := range count {
				r.Charge(key, "sms", fmt.Sprint(r.Time.Now().Unix(), "-", i), cost, "")
			}
		}
	}
	r.minutes(1, charge(small, 3, "0.30"))
	r.want(1, "budget tenant/small")
	r.minutes(1, func() { r.Call(small, http.MethodPost, "/sms") }) // What is left pays for nothing.
	r.minutes(1, charge(large, 5, "0.30"))
	r.want(3, "budget class/sms", "budget tenant/small true")
	r.minutes(1, charge(large, 2, nodetest.Lost))
	r.want(4, "budget class/sms true", "budget tenant/small true")
	r.Time.Advance(24 * time.Hour)
	r.minutes(1, noTraffic)
	r.want(7, "uncertain_old deployment")

	now := r.Time.Now()
	statements := []alert.Statement{{Number: 1, Unresolved: 2, Compared: now, To: now}}
	r.Alerts.WatchStatements(func(context.Context) ([]alert.Statement, error) { return statements, nil })
	r.check(r.Alerts.Evaluate(t.Context()))
	r.want(8, "discrepancy 1", "uncertain_old deployment")
	r.Alerts.WatchStatements(func(context.Context) ([]alert.Statement, error) {
		return []alert.Statement{{Number: 2, Compared: now, To: now}, statements[0]}, nil
	})
	r.check(r.Alerts.Evaluate(t.Context()))
	r.want(9, "uncertain_old deployment")
}

func (r *alertRig) importTenants(count int, name string) {
	var file strings.Builder
	file.WriteString("id,name,plan\n")
	for i := range count {
		fmt.Fprintf(&file, "t%d,%s,small\n", i, name)
	}
	read, err := tenant.ReadImport([]byte(file.String()))
	if err == nil {
		_, err = r.Tenants.Import(r.t.Context(), nodetest.Actor(), read)
	}
	r.check(err)
}

func (r *alertRig) record(id string, reason enforce.Reason, count int) {
	for range count {
		r.History.Record(r.Time.Now(), &enforce.Decision{Tenant: id, Class: "reads", Route: "GET /items", Reason: reason})
	}
}

func TestAlertStormIsOneDigestEvenAcrossACrash(t *testing.T) {
	r := newAlertRig(t)
	r.importTenants(200, "<!channel> @here *x* https://a.example")
	r.check(r.Alerts.Set(t.Context(), nodetest.Actor(), alert.RouteRefused, new(true), nil))
	r.Alerts.Close()
	for range 5 {
		for i := range 200 {
			r.record(fmt.Sprint("t", i), enforce.RateLimited, 4)
		}
		r.Time.Advance(time.Minute)
	}
	// It dies before the alerts are stored, then after they are queued but before that is noted.
	for _, allowed := range []int64{0, 1} {
		r.replaceWatcher()
		if r.store.allowed.Store(allowed); r.Alerts.Evaluate(t.Context()) == nil {
			t.Fatal("a failed write was not reported")
		}
	}
	r.replaceWatcher()
	r.check(r.Alerts.Evaluate(t.Context()))
	r.await("the digest", 0, func() bool { return r.timesHeard("and 190 more") == 1 })
	counts, _ := r.Alerts.Counts(t.Context())
	if totals, _ := r.Deliveries.Totals(t.Context()); totals.Accepted != 1 || counts.Firing[alert.TenantRefused] != 200 {
		t.Errorf("%d messages for %+v", totals.Accepted, counts)
	}
	for _, markup := range []string{`\u003c`, "<", "@", "*", "://"} {
		if r.timesHeard(markup) > 0 {
			t.Errorf("a name put %s into a chat", markup)
		}
	}
}

func TestAlertOfAnOutageGoesOutWhileNothingCanBeStored(t *testing.T) {
	r := newAlertRig(t)
	// The ledger shares the disk, and notices only if it happens to write.
	r.check(r.Alerts.Set(t.Context(), nodetest.Actor(), alert.LedgerDown, new(true), nil))
	r.replaceWatcher()
	disk := func(fails bool) {
		r.DiskFails.Store(fails)
		r.Gate.Enforce(r.Gate.Live()) // makes the store write
		r.await("the store to notice", 0, func() bool { return (r.Gate.Outage(r.Time.Now()) != nil) == fails })
	}
	r.store.allowed.Store(0)
	disk(true)
	r.await("the alert", time.Second, func() bool { return r.timesHeard("fallback is active") > 0 })
	r.want(0, "fallback counters")
	r.Time.Advance(10 * time.Minute)
	r.await("the warning", time.Second, func() bool { return r.timesHeard("Fallback expires") > 0 })
	r.want(0, "fallback counters", "fallback_expiring 15m")

	disk(false)
	r.store.allowed.Store(1 << 30)
	r.minutes(3, noTraffic)
	r.want(2)
	r.await("the resolved notices", time.Second, func() bool { return r.timesHeard("Resolved:") == 2 })
	if fired := r.timesHeard("Alert:"); fired != 2 {
		t.Errorf("%d firing notices for two alerts", fired)
	}
}

func TestAlertsConfirmEachChangeOfPlanOnce(t *testing.T) {
	r := newAlertRig(t)
	patch := func(id string, p tenant.Patch) {
		_, _, err := r.Tenants.Patch(t.Context(), nodetest.Actor(), id, p)
		r.check(errors.Join(err, r.Alerts.Evaluate(t.Context())))
	}
	patch("silent", tenant.Patch{Plan: new("small")})
	patch("silent", tenant.Patch{Plan: new("large")})
	patch("acme", tenant.Patch{Plan: new("small"), Contact: new("Billing <billing@LOCALHOST>")})
	patch("acme", tenant.Patch{Name: new("Acme")})
	r.want(0)
	patch("acme", tenant.Patch{Plan: new("large")})
	patch("acme", tenant.Patch{Plan: new("small")})
	patch("acme", tenant.Patch{Plan: new("large")})
	r.Set("classes.sms.spend.disclose", "false")
	patch("acme", tenant.Patch{Plan: new("small")})
	r.Time.Advance(31 * 24 * time.Hour)
	patch("acme", tenant.Patch{})
	r.Restart()
	r.minutes(1, noTraffic)
	r.want(5)

	page, err := r.Deliveries.Destinations(t.Context(), records.PageRequest{})
	r.check(err)
	at := slices.IndexFunc(page.Items, func(d delivery.Report) bool { return d.URL == "mailto:billing@localhost" })
	waiting, err := r.Deliveries.Deliveries(t.Context(), page.Items[at].ID, delivery.Waiting, records.PageRequest{})
	r.check(err)
	slices.SortFunc(waiting.Items, func(a, b delivery.Addressed) int { return int(a.Number) - int(b.Number) })
	for i, texts := range [][]string{
		{"is now large", "5,000 a day", "SAR 200.00 a day", "9,000 an hour", "reads, for your account: 10 a minute"},
		{"will change to small", "1 Feb 2027", "10 a day"}, {"stays large"}, {"will change to small"}, {"is now small", "As scheduled"},
	} {
		d, payload, err := r.Deliveries.Delivery(t.Context(), waiting.Items[i].ID)
		r.check(err)
		mail := d.Subject + "\n" + string(payload)
		if slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(mail, text) }) || strings.Contains(mail, "SAR") != (i < 3) {
			t.Errorf("mail %d lacks one of %q, or is wrong about the budget:\n%s", i, texts, mail)
		}
	}
}

// BenchmarkAlertEvaluation has 100,000 tenants. Of the 10,000 that are active, a tenth are refused.
func BenchmarkAlertEvaluation(b *testing.B) {
	r := newAlertRig(b)
	r.Alerts.Close()
	r.importTenants(100_000, "Sample")
	for range 5 {
		for i := range 10_000 {
			if r.record(fmt.Sprint("t", i), enforce.Admitted, 2); i%10 == 0 {
				r.record(fmt.Sprint("t", i), enforce.RateLimited, 5)
			}
		}
		r.Time.Advance(time.Minute)
		r.check(r.History.Flush(b.Context()))
	}
	r.check(r.Alerts.Evaluate(b.Context()))
	for b.Loop() {
		r.check(r.Alerts.Evaluate(b.Context()))
	}
}

func TestAnEmergencyShorterThanAMinuteAlertsBeforeItEnds(t *testing.T) {
	r := newAlertRig(t)
	// The minute's own round would find the first.
	for i, path := range []string{"classes.reads.limits.tenant.rate", "plans.small.limits.tenant.rate"} {
		live := r.Publisher.Live()
		edit := publish.Edit{Base: live.Number, Settings: live.Settings.Clone()}
		r.check(edit.Settings.Set(path, "100/min").Err())
		_, err := r.Publisher.Publish(t.Context(), nodetest.Actor(), edit, publish.InEmergency(publish.Urgency{Reason: "A sale", For: "40s"}))
		r.check(err)
		r.Time.Advance(5 * time.Second)
		r.await("the alert", 0, func() bool {
			firing, err := r.Alerts.Firing(t.Context(), alert.EmergencyExpiring, records.PageRequest{})
			return err == nil && len(firing.Items) == i+1
		})
	}
}
