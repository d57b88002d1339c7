package billing

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
)

// GapsIn returns the times that a restore has lost from the periods that begin in a month. Those end
// in the next month, by the latest billing day of any tenant.
func GapsIn(month usage.Month, zone *time.Location, restores *restore.Log, tenants *tenant.Directory) []restore.Gap {
	first := time.Date(month.Year, month.Month, 1, 0, 0, 0, 0, zone)
	if restores.Gaps(first, first.AddDate(0, 2, 0)) == nil {
		return nil
	}
	latest := 1
	for each := range tenants.All() {
		latest = max(latest, int(each.BillingDay))
	}
	gaps := restores.Gaps(first, tenant.BillingPeriod(first.AddDate(0, 1, 0).Add(-time.Second), zone, latest).End)
	for i, gap := range gaps {
		gaps[i] = restore.Gap{From: gap.From.In(zone), To: gap.To.In(zone)}
	}
	return gaps
}
