package policyrecord

import "slices"

// CurrencyChanged is the code of the warning that amounts are about to mean something else.
const CurrencyChanged = "currency_changed"

// WarningsAfter is Warnings for a policy that would replace live. A warning about the change
// itself comes first.
func (p *Policy) WarningsAfter(live *Policy) Problems {
	return append(p.ChangeWarnings(live), p.Warnings()...)
}

// ChangeWarnings are about replacing live, which neither policy shows by itself.
func (p *Policy) ChangeWarnings(live *Policy) Problems {
	was := live.Deployment.Currency
	if was == "" || was == p.Deployment.Currency || !live.Spends() {
		return nil
	}
	return problem(CurrencyChanged, Args{"Currency": was}).at("deployment.currency")
}

// closedTo reports whether a limit of zero keeps all of a plan's tenants out of the class.
func (p *Policy) closedTo(class *Class, plan string) bool {
	return slices.ContainsFunc(p.Applying(class, plan, nil), func(e Effective) bool {
		return !e.Observed && (e.Scope == ScopeTenant || e.Scope == ScopeDeployment) &&
			(e.HasRate && e.Rate.Units == 0 || e.HasConcurrency && e.Concurrency == 0)
	})
}

func (p *Policy) warnOfSpending(found *findings) {
	billed := false
	for _, name := range p.ClassNames() {
		class := p.Classes[name]
		if billed = billed || class.CountsInQuota() && (name == DefaultClass || class.Routes != nil || class.Background); class.Spend != nil {
			p.warnOfBudgets(found, class)
		}
	}
	for _, name := range p.PlanNames() {
		if p.Plans[name].Quota != nil && !billed {
			found.report("plans."+name+".quota", problem("quota_unused", nil))
		}
	}
}

func (p *Policy) warnOfBudgets(found *findings, class *Class) {
	section := "classes." + class.Name + ".spend"
	var unbudgeted []string
	var tightest placedBudget // A budget of zero refuses everything on purpose.
	for _, plan := range p.plansAndNone() {
		if p.closedTo(class, plan.Name) {
			continue
		}
		budgets := p.budgets(class, plan)
		if budgets == nil {
			unbudgeted = append(unbudgeted, plan.Name)
		}
		for _, b := range budgets {
			if b.Amount > 0 && (tightest.Amount == 0 || b.Amount < tightest.Amount) {
				tightest = b
			}
		}
	}
	if len(unbudgeted) > 0 && unbudgeted[0] == "" {
		unbudgeted = unbudgeted[1:]
		found.report(section+".budget", problem("no_budget_without_plan", nil))
	}
	if len(unbudgeted) > 0 {
		found.report(section+".budget", problem("no_budget_on_plans", Args{"Plans": unbudgeted}))
	}
	if reserve := class.Spend.Reserve; tightest.Amount > 0 && reserve > tightest.Amount {
		found.report(section+".reserve", problem("reserve_exceeds_budget",
			Args{"Amount": p.sum(Budget{Amount: reserve}), "Budget": p.sum(tightest.Budget), "Limit": tightest.path}))
	}
}
