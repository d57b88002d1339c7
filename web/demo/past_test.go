package demo

import (
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/billing"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/reconcile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestSpendingLooksRightJustAfterAMonthsEnd(t *testing.T) {
	ctx, now := t.Context(), time.Date(2027, 2, 28, 21, 1, 0, 0, time.UTC)
	file, problems := policyrecord.Parse("policy.yaml", policyFile)
	must(file, problems.Err())
	options := node.Options{
		Data: t.TempDir(), Clock: clockwork.NewFakeClockAt(now), Log: slog.New(slog.DiscardHandler),
		Scratch: true, StoreTimeout: time.Minute, Policy: node.Source{File: file, Name: "policy.yaml"},
	}
	must(playPast(ctx, options))
	n := must(node.Open(ctx, options))
	defer func() { must(0, n.Close()) }()
	account := func(id string) billing.Account {
		return must(billing.AccountOf(ctx, n.Usage, n.Ledger, n.Gate.Live().Policy, n.Tenants.Tenant(id), now))
	}
	if money := account(outgrown).Money; money.Remaining() >= 250_000 || money.Held == 0 {
		t.Errorf("%s can still send a message, or holds nothing: %+v", outgrown, money)
	}
	if account(overQuota).Overage == 0 {
		t.Errorf("%s is within its quota", overQuota)
	}
	last := must(n.Usage.Periods(ctx, overQuota, records.PageRequest{})).Items[1]
	if late := must(n.Usage.Adjustments(ctx, overQuota, last.Month, records.PageRequest{})).Items; !last.Closed || len(late) != 1 {
		t.Errorf("the last period is %+v, with the adjustments %+v", last, late)
	}
	steps := must(n.Adapter.Steps(ctx, "reads", time.Time{}, now))
	if len(steps) != 15 || steps[4].To != 50 || steps[14].To != policyrecord.AsStated {
		t.Errorf("reads did not dip and recover: %v", steps)
	}
	queries := must(n.History.LatestEpisodes(ctx, history.Filter{Class: "graphql", Kind: history.Refused, Range: history.Range{From: now.Add(-day), To: now}}, 100))
	if !slices.ContainsFunc(queries, func(e *history.Episode) bool { return enforce.ShedFor(e.Limit) != "" }) {
		t.Errorf("none of %d episodes of graphql was shed", len(queries))
	}
	if s := must(reconcile.Find(ctx, n.Records, 1)); s.Agreed.Count == 0 || s.Differences[reconcile.Unknown].Count != 1 || s.Differences[reconcile.OtherAmount].Count != 1 {
		t.Errorf("the statement is %+v", s)
	}
	checkAdvice(t, n)
	checkCapacity(t, n)
	if backlog := must(n.Ledger.Backlog(ctx)); backlog.Uncertain.Count != 3 || backlog.Pending.Count != 1 {
		t.Errorf("the backlog is %+v", backlog)
	}
}
