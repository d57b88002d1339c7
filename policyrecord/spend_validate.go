package policyrecord

import (
	"regexp"
	"slices"
	"strings"
)

// typedCurrency finds the currency in a canonical amount. Nothing else there is a capital after a space.
var typedCurrency = regexp.MustCompile(` [A-Z]{3}`)

// withoutCurrency takes the deployment's own currency out of a value, so that an amount has one
// canonical form.
func (s Settings) withoutCurrency(field Field, value Value) Value {
	code := s["deployment.currency"].Text
	if code == "" || !field.Type.HoldsMoney() {
		return value
	}
	bare := Value{Text: strings.ReplaceAll(value.Text, " "+code, "")}
	for _, item := range value.List {
		bare.List = append(bare.List, strings.ReplaceAll(item, " "+code, ""))
	}
	return bare
}

// validateCurrencies drops the deployment's currency again, since a file may state it last, and
// refuses any other.
func (p *Policy) validateCurrencies(found *findings) {
	for _, path := range p.Settings.Paths() {
		field, _ := FieldAt(path)
		if !field.Type.HoldsMoney() {
			continue
		}
		p.Settings[path] = p.Settings.withoutCurrency(field, p.Settings[path])
		if other := typedCurrency.FindString(p.Settings[path].String()); other != "" && found.intact("deployment.currency") {
			found.report(path, checkCurrency(other[1:], p.Deployment.Currency))
		}
	}
}

func (p *Policy) validateQuotas(found *findings) {
	for _, name := range p.PlanNames() {
		mode := "plans." + name + ".quota_mode"
		if !p.Settings[mode].IsZero() && p.Plans[name].Quota == nil && found.intact("plans."+name+".quota") {
			found.report(mode, problem("needs_quota", nil))
		}
	}
}

func (p *Policy) validateSpend(found *findings, class *Class) {
	entry, spend := "classes."+class.Name, class.Spend
	section := entry + ".spend"
	stated := func(path string) bool { return !p.Settings[path].IsZero() }
	if (spend == nil && found.lines[section] != 0 || spend != nil && spend.Reserve == 0 && spend.Models == nil) && found.intact(section) {
		found.report(section+".reserve", problem("needs_estimate", nil))
	}
	if spend == nil {
		return
	}
	switch {
	case spend.PerRecord && spend.Models != nil:
		found.report(section+".per", problem("per_record_with_models", nil))
	case spend.PerRecord && class.Bounds.Records == nil && !class.Background && found.intact(entry+".bounds"):
		found.report(section+".per", problem("per_record_needs_bound", nil))
	}
	if class.Mode != Enforce && found.intact(entry+".mode") {
		found.report(entry+".mode", problem("spend_needs_enforce", Args{"Class": class.Name}))
	}
	fallback := []string{entry + ".outage.ceiling", entry + ".outage.for"}
	if class.Outage.Action == Fallback {
		fallback = []string{entry + ".outage.action"}
	}
	if i := slices.IndexFunc(fallback, stated); i >= 0 {
		found.report(fallback[i], problem("spend_needs_reject", nil))
	}
	switch {
	case stated(entry+".idempotency") && stated(section+".idempotency"):
		found.report(entry+".idempotency", problem("idempotency_twice", nil))
	case class.Idempotency == IdempotencyOff:
		found.report(entry+".idempotency", problem("spend_keeps_ids", nil))
	}
	if open := p.openBecause(class); open != "" && spend.Budget == nil && found.intact(section+".budget") {
		found.report(section+".budget", problem("needs_budget_"+open, Args{"Class": class.Name}))
	}
}

// openBecause says why callers with no tenant, and so no plan's budget, can reach a class; empty
// if they cannot.
func (p *Policy) openBecause(class *Class) string {
	switch {
	case class.Public:
		return "public"
	case p.Identity.PassUnverified && !class.Background:
		return "unverified"
	}
	return ""
}
