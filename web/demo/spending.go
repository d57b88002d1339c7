package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/reconcile"
)

// billingDay began a period four days ago. The tenants that have it show a closed period and a
// well used one on any date, even the first of a month.
func billingDay(now time.Time, zone *time.Location) int { return now.In(zone).AddDate(0, 0, -4).Day() }

// messages returns the paid calls that happen once, by how long ago. Two in one minute share an
// idempotency key, so the second is a retry.
func messages() map[time.Duration][]struct{ tenant, to string } {
	return map[time.Duration][]struct{ tenant, to string }{
		6 * day:             {{overQuota, toRoaming}}, // settled after its period has closed
		4*day - time.Minute: {{outgrown, toRoaming}},  // holds a part of a budget that runs out
		2*day + 5*time.Hour: {{reporter, toCampaign}},
		day + 2*time.Hour:   {{reporter, toRoaming}, {reporter, toRoaming}},
		7 * time.Hour:       {{shipper, toRoaming}},
		time.Hour:           {{reporter, toAnyone}, {reporter, toAnyone}},
		25 * time.Minute:    {{importer, toCampaign}},
	}
}

// settleOpen settles a tenant's oldest operation in a state.
func (p *past) settleOpen(ctx context.Context, by records.Actor, tenant string, state ledger.State, cost policyrecord.Money, note string) error {
	open, err := p.Ledger.Operations(ctx, ledger.Filter{Tenant: &tenant, State: state}, records.PageRequest{Limit: 1})
	if err != nil {
		return err
	}
	if len(open.Items) == 0 {
		return errors.New("the sample operation did not take place")
	}
	_, err = p.Ledger.Settle(ctx, by, tenant, open.Items[0].ID, cost, ledger.Resolution{Note: note})
	return err
}

// compareStatement compares the provider's statement of the day before. It charges more for one
// message than was settled, and has one that is no operation of ours.
func (p *past) compareStatement(ctx context.Context) error {
	zone := p.Publisher.Live().Policy.Deployment.Zone
	from, to := limit.Day(p.clock.Now().Add(-day), zone)
	sent, err := p.Ledger.Operations(ctx, ledger.Filter{Class: "sms", State: ledger.Settled, From: from, To: to}, records.PageRequest{Limit: 1000})
	if err != nil {
		return err
	}
	date := from.In(zone).Format(time.DateOnly)
	file := fmt.Appendf(nil, "Date,Operation ID,Amount\n%s,order-unheard-of,0.22\n", date)
	for i, o := range sent.Items {
		if i == 0 {
			o.Cost += 380_000
		}
		file = fmt.Appendf(file, "%s,%s,%s\n", date, o.ID, o.Cost)
	}
	_, err = reconcile.Compare(ctx, p.Node, admin(), file, reconcile.Options{Name: "sample-sms-" + date + ".csv", Classes: []string{"sms"}})
	return err
}

// closeDay stores a day's usage as it ends, which the background work of this clock is too slow for.
func (p *past) closeDay(ctx context.Context, minute time.Time) error {
	if midnight, _ := limit.Day(minute, p.Publisher.Live().Policy.Deployment.Zone); !midnight.Equal(minute) || p.diskFails.Load() {
		return nil
	}
	return p.Usage.Fold(ctx)
}
