package notice

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce/alert"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/billing"
)

// Alert is an alert as JSON, in the API and in a webhook alike.
type Alert struct {
	ID       string `json:"id"`
	Rule     string `json:"rule"`
	Subject  string `json:"subject" doc:"What tells the rule's alerts apart."`
	State    string `json:"state" enum:"firing,resolved"`
	Severity string `json:"severity" enum:"warning,critical"`
	Title    string `json:"title"`
	Detail   string `json:"detail"`
	Advice   string `json:"advice"`
	Path     string `json:"path" doc:"The console's page to go on to."`

	Tenant  string   `json:"tenant,omitempty"`
	Class   string   `json:"class,omitempty"`
	Classes []string `json:"classes,omitempty"`
	Route   string   `json:"route,omitempty"`
	// Numbers has counts as numbers and money as decimal text.
	Numbers   map[string]any `json:"numbers,omitempty" doc:"As they were when it fired."`
	Exhausted bool           `json:"exhausted,omitempty" doc:"The quota or budget is used up."`
	Since     time.Time      `json:"since,omitzero"`
	Until     time.Time      `json:"until,omitzero"`

	Fired          time.Time `json:"fired"`
	Resolved       time.Time `json:"resolved,omitzero"`
	Acknowledged   time.Time `json:"acknowledged,omitzero"`
	AcknowledgedBy string    `json:"acknowledged_by,omitempty"`
}

// View returns an alert as JSON.
func (w Writer) View(a alert.Alert) Alert {
	words := w.Words(&a)
	view := Alert{
		ID: a.ID, Rule: string(a.Rule), Subject: a.Subject, State: string(alert.Firing), Severity: "warning",
		Title: words.Title, Detail: words.Detail, Advice: words.Advice, Path: words.Path,
		Tenant: a.Tenant, Class: a.Class, Classes: a.Classes, Route: a.Route, Numbers: numbers(&a), Exhausted: a.Exhausted, Since: a.Since, Until: a.Until,
		Fired: a.Fired, Resolved: a.Resolved, Acknowledged: a.Acknowledged, AcknowledgedBy: a.AcknowledgedBy.Name,
	}
	if !a.Resolved.IsZero() {
		view.State = string(alert.Resolved)
	}
	if a.Critical() {
		view.Severity = "critical"
	}
	return view
}

func numbers(a *alert.Alert) map[string]any {
	part, whole := billing.AmountText(policyrecord.Money(a.Part), a.Currency), billing.AmountText(policyrecord.Money(a.Whole), a.Currency)
	return map[alert.Rule]map[string]any{
		alert.TenantRefused:     {"refused": a.Part, "requests": a.Whole},
		alert.RouteRefused:      {"refused": a.Count, "tenants": a.Tenants},
		alert.FailedCredentials: {"refused": a.Count},
		alert.Quota:             {"used": a.Part, "quota": a.Whole},
		alert.Budget:            {"used": part, "budget": whole, "currency": a.Currency},
		alert.UncertainOld:      {"operations": a.Count, "held": part, "currency": a.Currency},
		alert.Discrepancy:       {"differences": a.Count, "theirs": part, "ours": whole, "currency": a.Currency},
	}[a.Rule]
}
