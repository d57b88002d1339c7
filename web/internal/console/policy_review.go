package console

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/review"
)

// policyListedTenants is how many tenants a review names. The API lists more.
const policyListedTenants = 10

func (c *console) policyReview(reviewed review.Review) page.PolicyReview {
	estimate := reviewed.Impact
	impact := page.PolicyImpact{
		From: estimate.From, To: estimate.To, PolicyEstimate: page.PolicyEstimate(estimate.Estimate), Keyless: estimate.Keyless,
		Worse: int64(estimate.Worse), WorseSure: estimate.SurelyWorse == estimate.Worse,
		Better: int64(estimate.Better), BetterSure: estimate.SurelyBetter == estimate.Better,
	}
	for _, row := range estimate.Tenants[:min(len(estimate.Tenants), policyListedTenants)] {
		impact.Tenants = append(impact.Tenants, page.PolicyImpactRow{
			Tenant: c.policyTenant(row.Tenant), PolicyEstimate: page.PolicyEstimate(row.Estimate),
		})
	}
	for _, spot := range estimate.BlindSpots {
		impact.Caveats = append(impact.Caveats, "editor.impact.blind."+string(spot))
	}
	if len(estimate.Gaps) > 0 {
		impact.Caveats = append(impact.Caveats, "editor.impact.gaps")
	}
	diff := page.PolicyDiff{Before: reviewed.Before, After: reviewed.After, Changes: reviewed.Changes}
	return page.PolicyReview{PolicyDiff: diff, Impact: impact, Warnings: reviewed.Warnings, Gate: c.policyGate(reviewed)}
}

func (c *console) policyTenant(id string) page.PolicyTenant {
	if of := c.Tenants.Tenant(id); of != nil {
		return page.PolicyTenant{ID: id, Name: of.Name}
	}
	return page.PolicyTenant{ID: id}
}

// policyOutcome shows the review of a whole policy. Whatever would refuse it is part of the outcome.
func (c *console) policyOutcome(v *visit, reviewed review.Review, err error) (page.PolicyOutcome, error) {
	if problems, invalid := errors.AsType[policyrecord.Problems](err); invalid {
		return page.PolicyOutcome{Problems: problems}, nil
	}
	if refused, known := v.refusal(err); known {
		return page.PolicyOutcome{Refusal: refused.message}, nil
	}
	return page.PolicyOutcome{Review: c.policyReview(reviewed)}, err
}

// showOutcome renders a page with a policyOutcome, and what failed if anything did. The outcome
// already says what is wrong with an invalid policy.
func (v *visit) showOutcome(failed error, note string, show func(ui.Form) templ.Component) error {
	if _, invalid := errors.AsType[policyrecord.Problems](failed); invalid {
		return v.render(http.StatusUnprocessableEntity, show(v.form()))
	}
	if failed != nil {
		return v.refuse(failed, policyNoteField(), show)
	}
	return v.render(http.StatusOK, show(ui.Form{Values: url.Values{"note": {note}}}))
}
