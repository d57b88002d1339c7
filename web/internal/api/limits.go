package api

import (
	"time"

	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/web/internal/overview"
)

func (a *api) limitCalls() {
	answer(a, operation("GET /tenants/{id}/limits", support, "list-limits", "Each limit that a tenant meets, its source, and what remains now"), a.listLimits)
	perform(a, operation("POST /tenants/{id}/reset", admin, "reset-allowance", "Give a tenant all its rates back"), a.resetAllowance)
}

type tenantLimitView struct {
	Name        string           `json:"name" doc:"As in the RateLimit header."`
	Class       string           `json:"class,omitempty" doc:"Absent for a limit across classes."`
	Scope       string           `json:"scope" enum:"tenant,user,key,ip,field,deployment"`
	Observed    bool             `json:"observed" doc:"The limit only records what it would refuse."`
	Summary     string           `json:"summary" doc:"The limit in words, in the language of Accept-Language."`
	Rate        *tenantRateView  `json:"rate,omitempty"`
	Concurrency *tenantSlotsView `json:"concurrency,omitempty"`

	Rejecting     bool      `json:"rejecting,omitempty" doc:"The counter store is down, and every request under this limit is refused."`
	FallbackUntil time.Time `json:"fallback_until,omitzero" doc:"The counter store is down, and the class admits on a fallback until then."`
	Ceiling       bool      `json:"ceiling,omitempty" doc:"This is the cap that applies only during a fallback."`
}

type tenantRateView struct {
	Limit       string `json:"limit" example:"600/min"`
	Source      string `json:"source" enum:"deployment,plan,class,class_plan,override,test"`
	Algorithm   string `json:"algorithm"`
	Burst       int64  `json:"burst"`
	BurstSource string `json:"burst_source" enum:"deployment,plan,class,class_plan,override,test"`
	Remaining   *int64 `json:"remaining,omitempty" doc:"Absent where each user, key or address has an allowance of its own."`
}

type tenantSlotsView struct {
	Limit  int64  `json:"limit"`
	Source string `json:"source" enum:"deployment,plan,class,class_plan,override"`
	Busy   *int64 `json:"busy,omitempty" doc:"Absent where each user, key or address has slots of its own."`
}

func (c *call) viewStanding(s overview.Standing) tenantLimitView {
	view := tenantLimitView{Name: s.Name, Class: s.Class, Scope: string(s.Scope), Observed: s.Observed, Summary: phrase.Effective(c.printer, s.Effective)}
	view.Rejecting, view.FallbackUntil, view.Ceiling = s.Rejecting, s.FallbackUntil.UTC(), s.Ceiling
	var remaining, busy *int64
	if s.Now != nil {
		remaining, busy = &s.Now.Remaining, &s.Now.Busy
	}
	if s.HasRate {
		view.Rate = &tenantRateView{s.Rate.String(), string(s.RateFrom), string(s.Algorithm), s.Burst, string(s.BurstFrom), remaining}
	}
	if s.HasConcurrency {
		view.Concurrency = &tenantSlotsView{s.Concurrency, string(s.ConcurrencyFrom), busy}
	}
	return view
}

func (a *api) listLimits(c *call, in *TenantPath) (list[tenantLimitView], error) {
	of, err := a.Tenants.Require(in.ID)
	if err != nil {
		return list[tenantLimitView]{}, err
	}
	standing, err := overview.StandingOf(c, a.Gate, of, c.now)
	return listOf(standing, "", c.viewStanding), err
}

func (a *api) resetAllowance(c *call, in *reasonedInput) error {
	return a.ResetAllowance(c, c.actor(), in.ID, in.reason())
}
