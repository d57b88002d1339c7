package policyrecord

// These methods state the topics of a record that are about money, operations and billing.

// Sum is money in a message: an amount or, with a cycle, a budget.
type Sum struct {
	Budget
	Currency string
}

// MarshalText writes the sum as a policy file may: "0.25 SAR", "200.00 SAR/month".
func (s Sum) MarshalText() ([]byte, error) {
	text := amount{s.Amount, s.Currency}.String()
	if s.Per != "" {
		text += "/" + string(s.Per)
	}
	return []byte(text), nil
}

func (p *Policy) sum(of Budget) Sum { return Sum{of, p.Deployment.Currency} }

func (c caller) spending() []Statement {
	spend := c.class.Spend
	if spend == nil {
		return nil
	}
	reserve := Args{"Amount": c.policy.sum(Budget{Amount: spend.Reserve})}
	var statements []Statement
	switch {
	case spend.Models != nil:
		models := make([]string, len(spend.Models))
		for i, price := range spend.Models {
			models[i] = price.Model
		}
		if statements = append(statements, say("tokens", Args{"Models": models})); spend.Reserve > 0 {
			statements = append(statements, say("least", reserve))
		}
	case spend.PerRecord:
		statements = append(statements, say("per_record", reserve))
	default:
		statements = append(statements, say("per_request", reserve))
	}
	if spend.Unit != "" {
		statements = append(statements, say("unit", Args{"Unit": spend.Unit}))
	}
	budgets := c.policy.budgets(c.class, c.plan)
	for _, b := range budgets {
		statements = append(statements, say("budget_"+string(b.level), Args{"Budget": c.policy.sum(b.Budget)}))
	}
	if budgets == nil {
		statements = append(statements, say("unbudgeted", nil))
	}
	switch {
	case !spend.Disclose:
		statements = append(statements, say("undisclosed", nil))
	case c.policy.HidesCosts():
		statements = append(statements, say("costs_only", nil))
	default:
		statements = append(statements, say("disclosed", nil))
	}
	return append(statements, say("invoice", nil))
}

// placedBudget is a budget, and where the policy states it.
type placedBudget struct {
	Budget
	level Level
	path  string
}

// budgets lists those that a paid class's operations meet for a tenant on a plan.
func (p *Policy) budgets(class *Class, plan *Plan) (met []placedBudget) {
	add := func(budget *Budget, level Level, section string) {
		if budget != nil {
			met = append(met, placedBudget{*budget, level, section + ".budget"})
		}
	}
	add(plan.Budget, LevelPlan, "plans."+plan.Name)
	add(class.Spend.Budget, LevelClass, "classes."+class.Name+".spend")
	add(p.Deployment.Budget, LevelDeployment, "deployment")
	return met
}

func (c caller) settlement() []Statement {
	spend := c.class.Spend
	if spend == nil {
		return nil
	}
	statements := []Statement{say("header", nil)}
	if spend.CostPath != "" {
		statements = append(statements, say("path", Args{"Path": spend.CostPath}))
	}
	if spend.Models != nil {
		statements = append(statements, say("usage", nil))
	}
	statements = append(statements, say("reserved", nil))
	if spend.ReferencePath != "" {
		statements = append(statements, say("reference", Args{"Path": spend.ReferencePath}))
	}
	release := say("release_unsent", nil)
	if spend.ReleaseOn != nil {
		statuses := make([]string, len(spend.ReleaseOn))
		for i, r := range spend.ReleaseOn {
			statuses[i] = r.String()
		}
		release = say("release", Args{"Statuses": statuses})
	}
	statements = append(statements, release, say("uncertain", nil))
	if spend.StatusURL != "" {
		statements = append(statements, say("status_url", Args{"URL": spend.StatusURL}))
	}
	return append(statements, say("deadline", Args{"Deadline": spend.Deadline}))
}

func (c caller) idempotency() []Statement {
	if c.class.Idempotency == IdempotencyOff {
		return nil
	}
	return []Statement{say(string(c.class.Idempotency), nil), say("once", nil), say("kept", nil)}
}

// quota is the one that the class's requests count against; nil if there is none.
func (c caller) quota() *Quota {
	if !c.class.CountsInQuota() {
		return nil
	}
	return c.plan.Quota
}

// quotaRefuses reports whether a quota is hard, and enforced. It follows the deployment's mode.
func (c caller) quotaRefuses() bool {
	return c.quota() != nil && !c.quota().Soft && c.policy.Deployment.Mode == Enforce
}

func (c caller) billing() []Statement {
	if c.class.Billing == BillNone {
		return nil
	}
	statements := []Statement{say(string(c.class.Billing), nil), say("unit", nil)}
	switch quota := c.quota(); {
	case quota == nil:
		return append(statements, say("no_quota", nil))
	case !c.quotaRefuses():
		return append(statements, say("soft", Args{"Quota": *quota}))
	default:
		return append(statements, say("hard", Args{"Quota": *quota}))
	}
}

// spendResponses lists the refusals that come of quotas, budgets and idempotency.
func (c caller) spendResponses() []response {
	spend := c.class.Spend
	paid, keyed := spend != nil, c.class.KeepsOperations()
	return []response{
		{"quota_exhausted", c.quotaRefuses()},
		{"budget_exhausted", paid && c.plan.Budget != nil},
		{"shared_budget", paid && (spend.Budget != nil || c.policy.Deployment.Budget != nil)},
		{"ledger_down", keyed},
		{"test_key_refused", paid},
		{"model_not_priced", paid && spend.Models != nil},
		{"idempotency_key_required", c.class.Idempotency == IdempotencyRequired},
		{"idempotency_key_reused", keyed},
		{"operation", keyed},
	}
}
