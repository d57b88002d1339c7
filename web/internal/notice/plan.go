package notice

import (
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/web/internal/billing"
)

// Plan words the mail to a tenant's contact. Of the tenant as it is now it takes only its kind and overrides.
func (w Writer) Plan(n tenant.PlanNotice, of *tenant.Tenant) delivery.Message {
	args := locales.Args{"Tenant": w.tenant(n.Tenant, n.Name), "Plan": w.id(n.Plan), "At": w.moment(n.At)}
	if n.Plan == "" {
		args["Plan"] = w.Text("alerts.plan.none", nil)
	}
	then := &tenant.Tenant{Plan: n.Plan, Service: of.Service, Overrides: of.Overrides}
	paragraphs := []string{w.Text("alerts.plan.body."+string(n.Event), args), w.Text("alerts.plan.no_limits", nil)}
	if lines := append(w.terms(then), w.limits(then, n)...); lines != nil {
		paragraphs[1] = w.Text("alerts.plan.limits", nil) + "\n• " + strings.Join(lines, "\n• ")
	}
	paragraphs = append(paragraphs, w.zone(n.At))
	if docs := w.Policy.Deployment.DocsURL; docs != "" {
		paragraphs = append(paragraphs, w.Text("alerts.plan.docs", nil)+"\n"+docs)
	}
	return w.mail(w.Text("alerts.plan.subject."+string(n.Event), args), paragraphs)
}

func (w Writer) terms(of *tenant.Tenant) (lines []string) {
	quota, budget := billing.Terms(w.Policy, of)
	if quota != nil {
		key := "alerts.plan.quota"
		if quota.Soft {
			key = "alerts.plan.soft_quota"
		}
		lines = append(lines, w.Text(key, locales.Args{"Amount": phrase.Quota(w.Printer, *quota)}))
	}
	if budget != nil && !w.Policy.HidesCosts() {
		lines = append(lines, w.Text("alerts.plan.budget", locales.Args{"Amount": phrase.Budget(w.Printer, *budget, w.Policy.Deployment.Currency)}))
	}
	return lines
}

// limits lists the plan's own first, which every class repeats.
func (w Writer) limits(of *tenant.Tenant, n tenant.PlanNotice) []string {
	var across, within []string
	for _, name := range w.Policy.ClassNames() {
		if w.Policy.Classes[name].Background { // No caller can use it.
			continue
		}
		for _, e := range w.Policy.Applying(w.Policy.Classes[name], of.Plan, of.Override(name, n.At)) {
			if e.Observed || !slices.Contains(policyrecord.CallerScopes(), e.Scope) {
				continue
			}
			args := locales.Args{"Class": w.id(name), "Amount": phrase.Amount(w.Printer, e), "Scope": w.Text("alerts.plan.scope."+string(e.Scope), nil)}
			if e.Level != policyrecord.LevelPlan {
				within = append(within, w.Text("alerts.plan.class_limit", args))
			} else if line := w.Text("alerts.plan.plan_limit", args); !slices.Contains(across, line) {
				across = append(across, line)
			}
		}
	}
	return append(across, within...)
}
