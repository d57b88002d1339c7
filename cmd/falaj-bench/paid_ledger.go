package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	invoicing "github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store"
)

const (
	paidClassName = "messages"
	paidClass     = paidClassName + `: {routes: [POST /v1/messages], spend: {reserve: 0.25, budget: 100000000/month}}`
	price         = policyrecord.Money(250_000)
	// fillers is how many operations are under way at once while a ledger is filled, and so in each commit.
	fillers = 4096
)

// withLedger opens the ledger of a Falaj that is not running.
func withLedger(ctx context.Context, options store.Options, use func(*ledger.Ledger, *invoicing.Books) error) (err error) {
	stores, err := store.Open(ctx, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stores.Close()) }()
	return withLedgerIn(ctx, stores, options, use)
}

func withLedgerIn(ctx context.Context, stores *store.Stores, options store.Options, use func(*ledger.Ledger, *invoicing.Books) error) (err error) {
	publisher, err := publish.Open(ctx, records.NewFeed(stores.Records), options.Clock)
	if err != nil {
		return err
	}
	policy := publisher.Live().Policy
	books, err := invoicing.Open(ctx, invoicing.Options{
		Store: stores.Ledger, Clock: options.Clock, Log: options.Log, Policy: func() *policyrecord.Policy { return policy },
		Run: stores.Run, Leads: stores.Replicas.Leads,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, books.Close(ctx)) }()
	opened, err := ledger.Open(ctx, ledger.Options{
		Store: stores.Ledger, Audit: stores.Records, Usage: books, Clock: options.Clock, Log: options.Log, Timeout: options.Timeout,
		Deployment: func() *policyrecord.Deployment { return &policy.Deployment }, Run: stores.Run,
	})
	if err != nil {
		return err
	}
	return errors.Join(use(opened, books), opened.Close(ctx))
}

// fillLedger settles operations as the gateway would, answers and all, and syncs only at the end.
func fillLedger(ctx context.Context, options store.Options, tenants, operations int, reply string) error {
	options.Scratch = true
	err := withLedger(ctx, options, func(l *ledger.Ledger, books *invoicing.Books) error {
		ctx, fail := context.WithCancelCause(ctx)
		defer fail(nil)
		answer := &ledger.Answer{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: []byte(reply)}
		var begun atomic.Int64
		var running sync.WaitGroup
		for range fillers {
			running.Go(func() {
				for ctx.Err() == nil && begun.Add(1) <= int64(operations) {
					now := options.Clock.Now()
					reservation, err := l.Reserve(ctx, now, &ledger.Request{
						Tenant: tenantID(rand.IntN(tenants)), Key: randomKey(), Class: paidClassName, PolicyVersion: 1,
						Paid: true, Estimate: price, Billing: policyrecord.BillCompleted, Deadline: now.Add(time.Hour),
					})
					if err != nil {
						fail(err)
						return
					}
					l.Conclude(now, &reservation, ledger.Outcome{
						State: ledger.Settled, Cause: ledger.CostAsReserved, Cost: price, Status: answer.Status, Counts: true, RequestID: randomKey(), Answer: answer,
					})
				}
			})
		}
		running.Wait()
		return errors.Join(context.Cause(ctx), books.Fold(ctx))
	})
	if err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(options.Data, "ledger.db"), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

var errAllSeen = errors.New("all that was sent has been seen")

// verifyLedger checks that the newest operations are those that were sent, each settled for its own
// tenant, and that the class's account has those, the ones before, and nothing else.
func verifyLedger(ctx context.Context, options store.Options, before int, sent map[string]int) error {
	return withLedger(ctx, options, func(l *ledger.Ledger, _ *invoicing.Books) error {
		seen := map[string]bool{}
		err := l.EachOperation(ctx, ledger.Filter{}, func(o ledger.Operation) error {
			if len(seen) == len(sent) {
				return errAllSeen
			}
			if tenant, ours := sent[o.ID]; !ours || seen[o.ID] || o.Tenant != tenantID(tenant) || o.State != ledger.Settled {
				return fmt.Errorf("the ledger has the %s operation %s of %s, which is not as it was sent", o.State, o.ID, o.Tenant)
			}
			seen[o.ID] = true
			return nil
		})
		if err != nil && !errors.Is(err, errAllSeen) {
			return err
		}
		standing, err := l.ClassStanding(ctx, options.Clock.Now(), paidClassName, &policyrecord.Budget{Amount: policyrecord.MaxMoney, Per: policyrecord.Monthly})
		if want := price * policyrecord.Money(before+len(sent)); err == nil && (len(seen) != len(sent) || standing.Held != 0 || standing.Spent != want) {
			err = fmt.Errorf("the ledger has %d of the %d operations sent, with %s held and %s spent, want %s", len(seen), len(sent), standing.Held, standing.Spent, want)
		}
		return err
	})
}
