package phrase

import (
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Money writes an amount exactly, with at least its currency's decimals: "SAR 0.25". The currency
// is the deployment's, and may be empty.
func Money(p *locales.Printer, amount policyrecord.Money, currency string) string {
	return p.Money(int64(amount), currency, policyrecord.Decimals(currency))
}

// MoneyRounded is Money with no more than the currency's decimals, for a figure that nobody adds up.
func MoneyRounded(p *locales.Printer, amount policyrecord.Money, currency string) string {
	return p.MoneyRounded(int64(amount), currency, policyrecord.Decimals(currency))
}

// Budget writes "SAR 200.00 a month".
func Budget(p *locales.Printer, budget policyrecord.Budget, currency string) string {
	return p.Text("phrase.cycle."+string(budget.Per), locales.Args{"Amount": Money(p, budget.Amount, currency)})
}

// Quota writes "20,000 a month".
func Quota(p *locales.Printer, quota policyrecord.Quota) string {
	return p.Text("phrase.cycle."+string(quota.Per), locales.Args{"Amount": p.Number(quota.Units)})
}
