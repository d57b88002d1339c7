package demo

import (
	"slices"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/web/internal/advice"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// checkAdvice wants something in every section of the page.
func checkAdvice(t *testing.T, n *node.Node) {
	ctx, adviser := t.Context(), advice.New(n)
	if rates := must(adviser.Refusals(ctx, history.Range{})); len(rates.Routes) == 0 || min(rates.Customer.Count, rates.Capacity.Count, rates.Request.Count) == 0 {
		t.Errorf("the refusal rates are %+v", rates)
	}
	if all := must(adviser.Limits(ctx)).Suggestions; !slices.ContainsFunc(all, func(g advice.Suggestion) bool { return g.Changes() }) {
		t.Errorf("no limit is suggested: %+v", all)
	}
	if plans := must(adviser.Quotas(ctx)).Plans; !slices.ContainsFunc(plans, func(q advice.PlanQuota) bool { return q.Outcome == advice.RunsOut }) {
		t.Errorf("no quota runs out: %+v", plans)
	}
	if all := must(adviser.Upgrades(ctx)).Candidates; !slices.ContainsFunc(all, func(c advice.Candidate) bool { return c.Covering != "" }) {
		t.Errorf("no plan covers a candidate: %+v", all)
	}
}
