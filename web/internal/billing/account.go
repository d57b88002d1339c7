package billing

import (
	"context"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Account is what a tenant has used and spent in its current period.
type Account struct {
	usage.Standing
	// Quota is nil if the tenant has none.
	Quota *policyrecord.Quota
	// Money is within the budget's own period, or the billing period if there is no budget.
	Money ledger.Standing

	policy *policyrecord.Policy
}

// Terms returns a tenant's quota and budget, each nil if it has none.
func Terms(policy *policyrecord.Policy, of *tenant.Tenant) (*policyrecord.Quota, *policyrecord.Budget) {
	plan := policy.Plans[of.Plan]
	switch {
	case plan == nil:
		return nil, nil
	case of.Service: // Its requests are no units, but its paid work costs money all the same.
		return nil, plan.Budget
	}
	return plan.Quota, plan.Budget
}

// AccountOf reads a tenant's account.
func AccountOf(ctx context.Context, books *usage.Books, money *ledger.Ledger, policy *policyrecord.Policy, of *tenant.Tenant, now time.Time) (a Account, err error) {
	quota, budget := Terms(policy, of)
	a = Account{Quota: quota, policy: policy}
	if a.Standing, err = books.Standing(ctx, now, of); err != nil {
		return a, err
	}
	a.Money, err = money.Standing(ctx, now, of.ID, of.BillingDay, budget)
	return a, err
}

// TenantUsage is an Account as JSON.
type TenantUsage struct {
	Tenant      string    `json:"tenant"`
	Plan        string    `json:"plan,omitempty"`
	PeriodStart time.Time `json:"period_start"`
	PeriodEnd   time.Time `json:"period_end" doc:"The first moment of the next billing period."`
	Units       int64     `json:"units" doc:"Billed requests in the billing period, those exempt from the plan included."`

	Quota          *int64             `json:"quota" doc:"Null if there is none."`
	QuotaPer       policyrecord.Cycle `json:"quota_per,omitempty" enum:"day,month"`
	QuotaSoft      bool               `json:"quota_soft,omitempty"`
	QuotaUsed      int64              `json:"quota_used" doc:"Today's, if the quota is daily; so is overage."`
	QuotaRemaining *int64             `json:"quota_remaining"`
	QuotaResetsAt  time.Time          `json:"quota_resets_at,omitzero"`
	Overage        int64              `json:"overage"`

	Currency        string             `json:"currency,omitempty"`
	Budget          *string            `json:"budget" doc:"Null if there is none."`
	BudgetPer       policyrecord.Cycle `json:"budget_per,omitempty" enum:"day,month"`
	Spent           *string            `json:"spent" doc:"Today's, if the budget is daily; so is held."`
	Held            *string            `json:"held" doc:"Reserved for operations that are running, pending or uncertain."`
	BudgetRemaining *string            `json:"budget_remaining"`
	BudgetResetsAt  time.Time          `json:"budget_resets_at,omitzero"`

	Classes []ClassUsage  `json:"classes" nullable:"false" doc:"Over the billing period."`
	Days    []DayUsage    `json:"days" nullable:"false"`
	Gaps    []restore.Gap `json:"gaps,omitempty" doc:"Times in the period whose usage a restore has lost."`
}

// ClassUsage is a usage.Line as JSON.
type ClassUsage struct {
	Class    string  `json:"class"`
	Units    int64   `json:"units"`
	Spent    *string `json:"spent"`
	Currency string  `json:"currency,omitempty"`
}

// DayUsage is a usage.Day as JSON.
type DayUsage struct {
	Date  string `json:"date" example:"2027-01-02"`
	Units int64  `json:"units"`
}

// AmountText writes money exactly, with at least its currency's decimals.
func AmountText(amount policyrecord.Money, currency string) string {
	return amount.Text(policyrecord.Decimals(currency))
}

// Classes writes a period's lines as JSON.
func Classes(lines []usage.Line) []ClassUsage {
	classes := make([]ClassUsage, len(lines))
	for i, line := range lines {
		classes[i] = ClassUsage{line.Class, line.Units, new(AmountText(line.Spent, line.Currency)), line.Currency}
	}
	return classes
}

// ForStaff gives the whole account.
func (a *Account) ForStaff() TenantUsage {
	period, currency := &a.Period, a.policy.Deployment.Currency
	text := func(amount policyrecord.Money) *string { return new(AmountText(amount, currency)) }
	u := TenantUsage{
		Tenant: period.Tenant, Plan: period.Plan, PeriodStart: period.Start.UTC(), PeriodEnd: period.End.UTC(), Units: period.Units,
		QuotaUsed: a.Used, Overage: a.Overage, Currency: currency, Spent: text(a.Money.Spent), Held: text(a.Money.Held),
		Classes: Classes(period.Lines), Days: make([]DayUsage, len(period.Days)),
	}
	if quota := a.Quota; quota != nil {
		u.Quota, u.QuotaPer, u.QuotaSoft = &quota.Units, quota.Per, quota.Soft
		u.QuotaRemaining, u.QuotaResetsAt = new(max(0, quota.Units-a.Used)), a.ResetsAt.UTC()
	}
	if budget := a.Money.Budget; budget != nil {
		u.Budget, u.BudgetPer, u.BudgetRemaining, u.BudgetResetsAt = text(budget.Amount), budget.Per, text(a.Money.Remaining()), a.Money.ResetsAt.UTC()
	}
	for i, day := range period.Days {
		u.Days[i] = DayUsage{day.Date.Format(time.DateOnly), day.Units}
	}
	return u
}

// ForCaller leaves out the costs that callers are not told, and every total that has them in it.
func (a *Account) ForCaller() TenantUsage {
	u, withheld := a.ForStaff(), a.policy.HidesCosts()
	for i, line := range a.Period.Lines {
		class := a.policy.Classes[line.Class]
		paid := class != nil && class.Spend != nil
		// Whether a class that is paid no longer disclosed its costs is not known.
		if paid && !class.Spend.Disclose || !paid && line.Spent != 0 {
			u.Classes[i].Spent, withheld = nil, true
		}
	}
	if withheld {
		u.Spent, u.Held, u.BudgetRemaining = nil, nil, nil
	}
	return u
}
