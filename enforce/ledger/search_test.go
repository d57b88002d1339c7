package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
)

func TestEveryFilterAgreesWithAPlainOne(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		tenants, classes := []string{"acme", "acme", "acme", "beta", "", "rare"}, []string{"sms", "sms", "chat"}
		outcomes := []ledger.Outcome{settled(1), settled(2), settled(3), declined, timedOut, pending}
		for hour := range 6 {
			r.performAll(200, func(i int) (*ledger.Request, ledger.Outcome) {
				random, request := rand.New(rand.NewPCG(uint64(hour), uint64(i))), sms(fmt.Sprint(hour, "-", i), 1)
				request.Tenant, request.Class = tenants[random.IntN(5+i/199)], classes[random.IntN(2+hour%2)]
				return request, outcomes[random.IntN(3+hour%4)]
			})
			r.clock.Advance([]time.Duration{3 * time.Hour, -time.Hour}[hour%2])
		}
		all := r.all(ledger.Filter{})
		equal(t, "the operations", len(all), 1200)
		equal(t, "the hours of the first and last", all[0].ID[:1]+all[1199].ID[:1], "50")

		random := rand.New(rand.NewPCG(1, 2))
		moment := func() time.Time {
			return []time.Time{{}, start.Add(time.Duration(random.IntN(8)) * time.Hour)}[random.IntN(2)]
		}
		for range 80 {
			f := ledger.Filter{
				Tenant: []*string{nil, &tenants[random.IntN(6)]}[random.IntN(2)], Class: []string{"", "", "sms", "chat"}[random.IntN(4)],
				State: []ledger.State{"", ledger.Reserved, ledger.Settled, ledger.Released, ledger.Uncertain}[random.IntN(5)], From: moment(), To: moment(),
			}
			want := slices.DeleteFunc(slices.Clone(all), func(o ledger.Operation) bool {
				return f.Tenant != nil && o.Tenant != *f.Tenant || f.Class != "" && o.Class != f.Class || f.State != "" && o.State != f.State ||
					o.ReservedAt.Before(f.From) || !f.To.IsZero() && !o.ReservedAt.Before(f.To)
			})
			if f.State == ledger.Reserved || f.State == ledger.Uncertain {
				slices.Reverse(want)
			}
			var got []ledger.Operation
			for request, more := (records.PageRequest{Limit: 1 + len(want)/(1+random.IntN(6))}), true; more; more = request.Cursor != "" {
				page := must(r.Operations(t.Context(), f, request))
				if page.Next != "" {
					equal(t, "the size of a page that is not the last", len(page.Items), request.Size())
				}
				got, request.Cursor = append(got, page.Items...), page.Next
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%+v lists %d operations, want %d", f, len(got), len(want))
			}
		}

		_, err := r.Operations(t.Context(), ledger.Filter{State: "x"}, records.PageRequest{})
		refused(t, err, records.ErrInvalid, "operation_state")
		_, err = r.Operations(t.Context(), ledger.Filter{}, records.PageRequest{Cursor: "-1"})
		refused(t, err, records.ErrInvalid, "operation_cursor")
	})
}

func TestATenantIsFoundAcrossManyBlocks(t *testing.T) {
	t.Parallel()
	r := newRig(t, onBolt)
	r.performAll(3000, func(i int) (*ledger.Request, ledger.Outcome) {
		request := sms("", 1)
		if i%100 != 0 {
			request.Tenant = "busy"
		}
		return request, settled(1)
	})
	equal(t, "acme's operations", len(r.all(ledger.Filter{Tenant: new("acme")})), 30)
	equal(t, "the others", len(r.all(ledger.Filter{Tenant: new("busy")})), 2970)
}

func TestAnOperationKeepsItsParticulars(t *testing.T) {
	r := newRig(t, onBolt)
	request, outcome := sms("key", 5), settled(6)
	request.User, request.Model, request.Plan, request.BillingDay, request.PolicyVersion = "sara", "small", "pro", 7, 12
	outcome.RequestID, outcome.Reference = "req_1", "SM1"
	r.Conclude(start.Add(time.Second), r.reserve(request, ledger.Granted), outcome)
	r.restart(nil)
	equal(t, "the operation", must(r.Operation(t.Context(), "acme", "key")), ledger.Operation{
		Tenant: "acme", ID: "key", User: "sara", Class: "sms", Model: "small", Plan: "pro", BillingDay: 7, State: ledger.Settled,
		Cause: ledger.CostInHeader, Paid: true, Estimate: 5, Cost: 6, Overrun: true, Counted: true, Billing: request.Billing, Status: 200,
		ReservedAt: start, EndedAt: start.Add(time.Second), RequestID: "req_1", Reference: "SM1", PolicyVersion: 12, Currency: "SAR", AnswerKept: true,
	})

	request.Key, outcome.Reference = "long", "x"+strings.Repeat("م", 1000)
	r.perform(request, outcome)
	equal(t, "a long reference", must(r.Operation(t.Context(), "acme", "long")).Reference, "x"+strings.Repeat("م", 127))
}
