package console

import (
	"cmp"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/rejections"
)

// mostBars is the most bars that a chart has.
const mostBars = 121

func (c *console) rejectionsSummary(v *visit, q rejectionsQuery, selection history.Selection) (*page.RejectionsSummary, error) {
	totals, err := c.History.Totals(v.ctx, selection)
	if err != nil {
		return nil, err
	}
	series, err := c.History.Series(v.ctx, selection, totals.To.Sub(totals.From)/mostBars)
	if err != nil {
		return nil, err
	}
	summary := &page.RejectionsSummary{
		From: totals.From, To: totals.To, Shortened: !selection.From.IsZero() && selection.From.Before(totals.From) || !totals.From.Before(totals.To),
		Chart:   v.rejectionsChart(series, totals.Traffic),
		Reasons: q.totals("code", totals.Reasons), Classes: q.totals("class", totals.Classes),
	}
	// Tenants are ranked by one kind: the one asked for, or else the first that occurs.
	kinds := rejections.Kinds()
	kind := kinds[max(0, slices.IndexFunc(kinds, func(k history.Kind) bool { return requestsOf(totals.Traffic, k) > 0 }))]
	if kind != cmp.Or(selection.Kind, history.Refused) && len(totals.Reasons) > 0 {
		selection.Kind = kind
		totals, err = c.History.Totals(v.ctx, selection)
	}
	summary.Tenants, summary.TenantCount = c.tenantTotals(q, totals.Tenants, kind), totals.TenantCount
	return summary, err
}

func requestsOf(traffic history.Traffic, kind history.Kind) int64 {
	switch kind {
	case history.Observed:
		return traffic.Observed
	case history.Late:
		return traffic.Late
	default:
		return traffic.Refused
	}
}

// totals splits each share by kind, so that no sum mixes real refusals with others.
func (q rejectionsQuery) totals(param string, shares []history.Share) (totals []page.RejectionsTotal) {
	for _, kind := range rejections.Kinds() {
		for _, share := range shares {
			if count := requestsOf(share.Traffic, kind); count > 0 {
				totals = append(totals, page.RejectionsTotal{
					Name: share.Name, Kind: string(kind), Count: count, URL: q.with(param, share.Name, "kind", string(kind)),
				})
			}
		}
	}
	slices.SortStableFunc(totals, func(a, b page.RejectionsTotal) int { return cmp.Compare(b.Count, a.Count) })
	return totals
}

func (c *console) tenantTotals(q rejectionsQuery, tallies []history.Tally, kind history.Kind) (totals []page.RejectionsTotal) {
	for _, tally := range tallies {
		var unverified string
		if tally.Name == "" {
			unverified = "true"
		}
		totals = append(totals, page.RejectionsTotal{
			Tenant: c.tenantRef(tally.Name), Kind: string(kind), Count: tally.Count,
			URL: q.with("tenant", tally.Name, "unverified", unverified, "kind", string(kind)),
		})
	}
	return totals
}

// rejectionsChart has a layer for each kind that occurs.
func (v *visit) rejectionsChart(series history.Series, total history.Traffic) ui.Breakdown {
	chart := ui.Breakdown{From: series.From, Step: series.Step, Gaps: stepsInGaps(series)}
	for _, kind := range rejections.Kinds() {
		layer := ui.Layer{Label: v.text("rejections.kind."+string(kind), nil), Tone: page.RejectionsTone(string(kind)), Total: requestsOf(total, kind)}
		if layer.Total == 0 {
			continue
		}
		for _, point := range series.Points {
			layer.Counts = append(layer.Counts, requestsOf(point.Traffic, kind))
		}
		chart.Layers = append(chart.Layers, layer)
	}
	return chart
}

func stepsInGaps(series history.Series) []bool {
	gaps := make([]bool, len(series.Points))
	for i, point := range series.Points {
		step := history.Range{From: point.Start, To: point.Start.Add(series.Step)}
		gaps[i] = slices.ContainsFunc(series.Events, func(e history.Event) bool { return e.Gap() && e.Touches(step) })
	}
	return gaps
}

func trafficChart(series history.Series) ui.Traffic {
	chart := ui.Traffic{From: series.From, Step: series.Step}
	for i, gap := range stepsInGaps(series) {
		chart.Bars = append(chart.Bars, ui.Bar{Admitted: series.Points[i].Admitted, Refused: series.Points[i].Refused, Gap: gap})
	}
	return chart
}

// trafficOver charts and sums a tenant's requests, or everyone's, over the time up to now.
func (c *console) trafficOver(v *visit, tenantID string, length time.Duration) (page.OverviewTraffic, error) {
	series, err := c.History.Series(v.ctx, history.Selection{Tenant: tenantID, Range: rejections.Last(length, v.now)}, length/mostBars)
	traffic := page.OverviewTraffic{Chart: trafficChart(series), Gaps: rejectionsGaps(series.Events)}
	for _, point := range series.Points {
		traffic.Admitted += point.Admitted
		traffic.Refused += point.Refused
		traffic.Observed += point.Observed
		traffic.Late += point.Late
	}
	return traffic, err
}
