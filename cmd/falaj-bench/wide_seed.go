package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	invoicing "github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store"
)

// past lives a deployment's week through the real gate, history and ledger, on a clock of its own.
type past struct {
	size
	clock     *clockwork.FakeClock
	stores    *store.Stores
	feed      *records.Feed
	publisher *publish.Publisher
	tenants   *tenant.Directory
	random    *rand.Rand
	// busy chooses a tenant, the first ones far more often.
	busy *rand.Zipf
}

var seeder = records.Actor{Kind: records.ActorCLI, Name: "falaj-bench"}

// seedWeek fills a data folder with the week that ends now. Nothing waits for the disk.
func seedWeek(ctx context.Context, data string, s size) (err error) {
	p := &past{size: s, clock: clockwork.NewFakeClockAt(time.Now().Add(-weekHours * time.Hour)), random: rand.New(rand.NewPCG(1, 2))}
	p.busy = rand.NewZipf(p.random, 1.05, 20, uint64(s-1))
	options := store.Options{Data: data, Clock: p.clock, Log: slog.Default(), Timeout: 24 * time.Hour, Scratch: true}
	if p.stores, err = store.Open(ctx, options); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.stores.Close()) }()
	p.feed = records.NewFeed(p.stores.Records)
	if p.publisher, err = publish.Open(ctx, p.feed, p.clock); err != nil {
		return err
	}
	policy, problems := policyrecord.Parse("bench.yaml", []byte(s.policy("127.0.0.1:1", 0)))
	if problems != nil {
		return problems
	}
	if _, err := p.publisher.ApplyFile(ctx, seeder, policy); err != nil {
		return err
	}
	if p.tenants, err = tenant.Open(ctx, p.feed, p.clock, p.publisher.PolicyIn); err != nil {
		return err
	}
	defer p.tenants.Close()
	file, err := tenant.ReadImport([]byte(tenantsFile(int(s))))
	if err == nil {
		_, err = p.tenants.Import(ctx, seeder, file)
	}
	if err == nil {
		err = withLedgerIn(ctx, p.stores, options, func(l *ledger.Ledger, books *invoicing.Books) error { return p.live(ctx, l, books) })
	}
	if err != nil {
		return err
	}
	return p.deliver(ctx)
}

func (p *past) publish(ctx context.Context, edition int) error {
	live := p.publisher.Live()
	edit := publish.Edit{Base: live.Number, Settings: live.Settings.Clone()}
	if problems := edit.Settings.Set("classes."+className(0)+".plans.pro.tenant.rate", fmt.Sprint(proRate(edition), "/min")); problems != nil {
		return problems
	}
	_, err := p.publisher.Publish(ctx, seeder, edit)
	return err
}

// share is the numbers, of some that are spread over the week, that fall in an hour.
func share(total, hour int) (from, to int) {
	return total * hour / weekHours, total * (hour + 1) / weekHours
}

func (p *past) live(ctx context.Context, l *ledger.Ledger, books *invoicing.Books) (err error) {
	secret, err := records.Secret(ctx, p.stores.Records, "request-id")
	if err != nil {
		return err
	}
	recorder, err := history.New(ctx, history.Options{Store: p.stores.History, Clock: p.clock, Secret: secret, Log: slog.Default()})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, recorder.Close(ctx)) }()
	version, err := enforce.Prepare(p.publisher.Live().Number, p.publisher.Live().Policy)
	if err != nil {
		return err
	}
	gate := enforce.NewGate(p.stores.Counters, p.tenants, p.clock, version)
	defer gate.Close()
	p.publisher.OnChange(func(live *publish.Live) {
		if version, err := enforce.Prepare(live.Number, live.Policy); err == nil { // It differs from the first in one rate.
			gate.Enforce(version)
		}
	})
	for hour := 0; hour < weekHours && err == nil; hour++ {
		p.call(ctx, gate, recorder, books, hour)
		err = errors.Join(p.pay(ctx, l, hour), p.edit(ctx, hour), recorder.Flush(ctx))
		p.clock.Advance(time.Hour)
	}
	return errors.Join(err, books.Fold(ctx), recorder.Tidy(ctx), p.tenants.Flush(ctx))
}

// call makes an hour's visits. Most are of a few requests, and some of more than a class allows.
func (p *past) call(ctx context.Context, gate *enforce.Gate, recorder *history.Recorder, books *invoicing.Books, hour int) {
	var ticket enforce.Ticket
	began, popular := p.clock.Now(), rand.NewZipf(p.random, 1.3, 2, uint64(p.classes()-1))
	from, to := share(p.visits(), hour)
	for visit := range to - from {
		now, caller, class := began.Add(time.Hour*time.Duration(visit)/time.Duration(to-from)), int(p.busy.Uint64()), int(popular.Uint64())
		requests := 1 + p.random.IntN(3)
		if p.random.IntN(6) == 0 {
			requests += 8 + p.random.IntN(12)
		}
		request := enforce.Request{
			Target:  enforce.Target{Methods: []string{http.MethodGet}, Path: resourcePath(class, p.random.IntN(resourcesInClass)) + "/7"},
			Address: netip.AddrFrom4([4]byte{198, 51, 100, byte(caller)}),
		}
		switch { // One in fifty has no key, and some of those ask for what is paid, or has no route.
		case (from+visit)%50 != 49:
			request.Caller, _ = gate.Identify(now, []string{apiKey(caller)}, "")
		case (from+visit)%150 == 49:
			request.Target = enforce.Target{Methods: []string{http.MethodPost}, Path: "/v1/messages"}
		case (from+visit)%150 == 99:
			request.Path = "/v1/unheard-of"
		}
		for range requests {
			decision := gate.Admit(ctx, now, &request, &ticket)
			recorder.Record(now, &decision)
			recorder.Routed(now, &decision, time.Duration(5+p.random.IntN(200))*time.Millisecond)
			if decision.Reason == enforce.Admitted {
				books.Count(now, request.Caller.Tenant, decision.Class)
				ticket.Finish()
			}
		}
	}
}

// pay makes an hour's paid operations, side by side so that they share commits.
func (p *past) pay(ctx context.Context, l *ledger.Ledger, hour int) error {
	from, to := share(p.operations(), hour)
	if hour == 0 {
		from = -2 // Two are older than any statement, and stay uncertain for the console's forms.
	}
	failures := make([]error, to-from)
	var running sync.WaitGroup
	for i := from; i < to; i++ {
		now, of := p.clock.Now(), p.tenants.Tenant(tenantID(int(p.busy.Uint64())))
		outcome := ledger.Outcome{State: ledger.Settled, Cause: ledger.CostAsReserved, Cost: price, Status: http.StatusOK, Counts: true, RequestID: randomKey()}
		switch {
		case i < 0:
			now, outcome = now.AddDate(0, 0, -10), ledger.Outcome{State: ledger.Uncertain, Cause: ledger.TimedOut}
		case i%uncertainEvery == 0:
			outcome = ledger.Outcome{State: ledger.Uncertain, Cause: ledger.TimedOut}
		case hour >= weekHours-24:
			outcome.Answer = &ledger.Answer{Status: http.StatusOK, Body: []byte(smallReply)}
		}
		if i == 0 {
			of = p.tenants.Tenant(tenantID(0))
		}
		running.Go(func() {
			reservation, err := l.Reserve(ctx, now, &ledger.Request{
				Tenant: of.ID, Plan: of.Plan, BillingDay: of.BillingDay, Key: operationID(i), Class: paidClassName, PolicyVersion: 1, Paid: true,
				Estimate: price, Billing: policyrecord.BillCompleted, Deadline: p.clock.Now().Add(24 * time.Hour),
			})
			if failures[i-from] = err; err == nil && reservation.Verdict == ledger.Granted {
				l.Conclude(now, &reservation, outcome)
			}
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

// edit makes an hour's policy versions and overrides.
func (p *past) edit(ctx context.Context, hour int) (err error) {
	for edition, to := share(p.editions(), hour); edition < to; edition++ {
		err = errors.Join(err, p.publish(ctx, edition+1))
	}
	for i, to := share(p.overrides(), hour); i < to; i++ {
		err = errors.Join(err, p.tenants.SetOverride(ctx, seeder, tenantID(3*i), tenant.Override{
			Class: className(i % p.classes()), Reason: "Agreed for a migration.", Expires: p.clock.Now().AddDate(0, 1, 0),
			Limits: policyrecord.Limits{policyrecord.ScopeTenant: {Concurrency: new(int64(2 + i%5))}},
		}))
	}
	return err
}

// deliver sends webhooks to nowhere. Each is delivered, or its destination is gone, so a server that
// starts on these stores has none to send.
func (p *past) deliver(ctx context.Context) (err error) {
	handed := make(chan struct{})
	queue, err := delivery.Open(ctx, delivery.Options{
		Feed: p.feed, Store: p.stores.Deliveries, Clock: clockwork.NewRealClock(), Log: slog.Default(), Bounds: delivery.DefaultBounds(),
		HasTenant: func(id string) bool { return p.tenants.Tenant(id) != nil },
		Send: func(ctx context.Context, attempt delivery.Attempt) delivery.Outcome {
			if !strings.HasSuffix(attempt.URL, "/gone") {
				return delivery.Outcome{Status: http.StatusOK}
			}
			select {
			case <-handed:
			case <-ctx.Done():
			}
			return delivery.Outcome{Cause: delivery.Gone, Status: http.StatusGone}
		},
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, queue.Close(ctx)) }()
	_, err = queue.Allow(ctx, seeder, "127.0.0.1", "")
	failures := make([]error, p.destinations())
	var running sync.WaitGroup
	var deliverable atomic.Int64
	for i := range failures {
		gone, count := i%10 == 1, 5+400/(i+2)+i%30
		running.Go(func() {
			url := "http://127.0.0.1:1/" + map[bool]string{true: "gone", false: "orders"}[gone]
			to, err := queue.Add(ctx, seeder, tenantID(i), delivery.Settings{URL: &url, Pace: new("1000/s"), MaxPace: new("1000/s")}, "")
			for n := 0; n < count && err == nil; n++ {
				_, err = queue.Hand(ctx, seeder, delivery.Message{Destination: to.ID, Reference: fmt.Sprint("order-", n), Payload: []byte(smallReply)})
			}
			if failures[i] = err; !gone {
				deliverable.Add(int64(count))
			}
		})
	}
	running.Wait()
	close(handed)
	for err = errors.Join(slices.Compact(append(failures, err))...); err == nil; err = pause(ctx, 20*time.Millisecond) {
		if totals, err := queue.Totals(ctx); err != nil || totals.Delivered == deliverable.Load() && int(totals.Failed) >= (len(failures)+8)/10 {
			return err
		}
	}
	return err
}
