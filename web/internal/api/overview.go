package api

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/overview"
	"github.com/falaj-gateway/falaj/web/internal/rejections"
)

func (a *api) overviewCalls() {
	answer(a, operation("GET /overview", support, "get-overview", "The last hour, who is near a limit, and what is not being enforced"), a.getOverview)
	answer(a, operation("GET /traffic", support, "get-traffic", "Admitted and refused requests over time"), a.getTraffic)
}

type overviewView struct {
	LastHour  totalsView  `json:"last_hour"`
	Near      []nearView  `json:"near_limit" nullable:"false" doc:"Up to 8 tenants that used half or more of an allowance in the last 5 minutes, the nearest first."`
	Outage    *outageView `json:"outage,omitempty" doc:"Present while the counter store is down."`
	Observing []shareView `json:"observing" nullable:"false" doc:"The last 24 hours of each class in observe mode."`
}

type nearView struct {
	Tenant    string    `json:"tenant"`
	Class     string    `json:"class"`
	Limit     string    `json:"limit" doc:"As in the RateLimit header."`
	Observed  bool      `json:"observed" doc:"The limit only records what it would refuse."`
	Burst     int64     `json:"burst"`
	Remaining int64     `json:"remaining" doc:"What was left of the burst at that time."`
	At        time.Time `json:"at"`
}

func (a *api) getOverview(c *call, _ *struct{}) (overviewView, error) {
	taken, err := overview.Take(c, a.Node, c.now)
	view := overviewView{
		LastHour: viewTotals(taken.Totals), Observing: each(taken.Observing, viewShare),
		Near: each(taken.Near, func(n history.Nearness) nearView {
			return nearView{n.Tenant, n.Class, n.Limit.Name, n.Limit.Observed, n.Limit.Burst, n.Remaining, n.At.UTC()}
		}),
	}
	if outage := taken.Outage; outage != nil {
		view.Outage = &outageView{Since: outage.Since.UTC(), Classes: each(outage.Classes, viewClassOutage)}
	}
	return view, err
}

type trafficView struct {
	StepSeconds int64            `json:"step_seconds"`
	Points      []pointView      `json:"points" nullable:"false" doc:"One for every step, silent ones too."`
	Gaps        []historyGapView `json:"gaps" nullable:"false"`
}

type pointView struct {
	Start time.Time `json:"start"`
	TrafficCounts
	Reasons map[enforce.Reason]int64 `json:"reasons,omitempty" doc:"The refused and the late, by code."`
}

func (a *api) getTraffic(c *call, in *struct {
	RejectionFilter
	Step string `query:"step" example:"5m" doc:"The shortest step wanted. It is raised to a round one that gives at most 1,500 points, or by default 200."`
}) (trafficView, error) {
	selection, err := a.selection(c, in.RejectionFilter)
	if err != nil {
		return trafficView{}, err
	}
	step, problems := policyrecord.ParseDuration(in.Step)
	if problems != nil && in.Step != "" {
		return trafficView{}, c.wordingParam(&rejections.ParamError{Param: "step", MessageKey: "rejections.error.bad_length"})
	}
	series, err := a.History.Series(c, selection, step)
	return trafficView{
		StepSeconds: int64(series.Step / time.Second), Gaps: viewGaps(series.Events),
		Points: each(series.Points, func(p history.Point) pointView { return pointView{p.Start.UTC(), viewTraffic(p.Traffic), p.Reasons} }),
	}, err
}
