package limits

import (
	"slices"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
)

// shows reports whether the page has such a class.
func (o *outline) shows(such func(*policyrecord.Class) bool) bool {
	return slices.ContainsFunc(o.classes, such)
}

func isPaid(class *policyrecord.Class) bool { return class.Spend != nil }

// writeUsage states each plan's quota and budget. Budgets that callers share are no caller's business.
func (o *outline) writeUsage() {
	quotas, budgets := false, false
	for _, name := range o.plans {
		if plan := o.policy.Plans[name]; plan != nil {
			quotas, budgets = quotas || plan.Quota != nil, budgets || plan.Budget != nil && o.shows(isPaid)
		}
	}
	if !quotas && !budgets {
		return
	}
	t, rules := table{head: o.sayEach("column", "plan")}, list{}
	for _, name := range o.plans {
		t.rows = append(t.rows, []line{code(name)})
	}
	column := func(name string, cell func(*policyrecord.Plan) line) {
		t.head, rules = append(t.head, o.say("column."+name, nil)), append(rules, o.say("usage."+name, nil))
		for i, plan := range o.plans {
			t.rows[i] = append(t.rows[i], cell(o.policy.Plans[plan]))
		}
	}
	if quotas {
		column("quota", o.quota)
	}
	if budgets {
		column("budget", o.budget)
	}
	o.section("usage")
	o.add(t, append(rules, o.say("usage.period", nil)))
}

func (o *outline) quota(plan *policyrecord.Plan) line {
	switch {
	case plan.Quota == nil:
		return o.say("usage.unlimited", nil)
	case plan.Quota.Soft || o.policy.Deployment.Mode == policyrecord.Observe:
		return o.say("usage.soft", locales.Args{"Quota": phrase.Quota(o.printer, *plan.Quota)})
	}
	return words(phrase.Quota(o.printer, *plan.Quota))
}

// budget keeps its amount back where no cost is disclosed, since running into it would give them away.
func (o *outline) budget(plan *policyrecord.Plan) line {
	switch {
	case plan.Budget == nil:
		return o.say("usage.unlimited", nil)
	case !o.shows(func(c *policyrecord.Class) bool { return isPaid(c) && c.Spend.Disclose }):
		return o.say("usage.undisclosed_"+string(plan.Budget.Per), nil)
	}
	return words(phrase.Budget(o.printer, *plan.Budget, o.policy.Deployment.Currency))
}

func (o *outline) money(amount policyrecord.Money) string {
	return phrase.Money(o.printer, amount, o.policy.Deployment.Currency)
}

// charges states what a class bills, costs and makes of an idempotency key.
func (o *outline) charges(class *policyrecord.Class) []line {
	said := []line{o.say("billing."+string(class.Billing), nil)}
	if spend := class.Spend; spend != nil {
		said = append(said, o.estimate(spend)...)
	}
	if class.KeepsOperations() {
		said = append(said, o.say("idempotency."+string(class.Idempotency), nil))
	}
	return said
}

func (o *outline) estimate(spend *policyrecord.Spend) []line {
	if !spend.Disclose {
		return o.sayEach("cost", "undisclosed")
	}
	reserve := locales.Args{"Amount": o.money(spend.Reserve)}
	switch {
	case spend.Models != nil && spend.Reserve > 0:
		return []line{o.say("cost.tokens", nil), o.say("cost.least", reserve)}
	case spend.Models != nil:
		return o.sayEach("cost", "tokens")
	case spend.PerRecord:
		return []line{o.say("cost.per_record", reserve)}
	}
	return []line{o.say("cost.per_request", reserve)}
}

// writeModels lists the models that a class serves, with their prices if it discloses them.
func (o *outline) writeModels(spend *policyrecord.Spend) {
	t := table{head: o.sayEach("column", "model")}
	if spend.Disclose {
		for _, column := range policyrecord.PriceColumns() {
			t.head = append(t.head, words(phrase.Label(o.printer, column)))
		}
	}
	for _, price := range spend.Models {
		row := []line{code(price.Model)}
		if spend.Disclose {
			for _, amount := range []policyrecord.Money{price.Input, price.Output, price.CacheRead, price.CacheWrite, price.CacheWriteHour} {
				row = append(row, words(o.money(amount)))
			}
			row = append(row, words(o.printer.Number(price.MaxOutput)))
		}
		t.rows = append(t.rows, row)
	}
	o.add(paragraph(o.say("cost.models", nil)), t)
}

func (o *outline) writeOperations() {
	if o.shows(isPaid) {
		o.section("paid")
		o.add(list(o.sayEach("paid", "held", "released", "uncertain", "hang_up", "test_keys")))
	}
	if o.shows((*policyrecord.Class).KeepsOperations) {
		o.section("idempotency")
		o.add(list(o.sayEach("idempotency", "key", "replay", "kept", "ask")))
	}
}
