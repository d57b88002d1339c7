package gateway

import "github.com/falaj-gateway/falaj/web/internal/billing"

// tellUsage answers GET /.falaj/usage. While the ledger cannot be written, what it holds is stale.
func (x *exchange) tellUsage() {
	g := x.gateway
	if _, down := g.ledger.Outage(); down {
		x.ledgerUnavailable()
		return
	}
	account, err := billing.AccountOf(x.request.Context(), g.usage, g.ledger, x.asked.Version.Policy, x.asked.Caller.Tenant, x.arrived)
	if err != nil {
		x.ledgerUnavailable()
		return
	}
	x.tell(account.ForCaller())
}
