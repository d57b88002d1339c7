package ui

import (
	"context"
	"strconv"
	"time"

	"github.com/falaj-gateway/falaj/locales"
)

// Traffic is the data of a Chart.
type Traffic struct {
	// From is when the first bar begins; each lasts Step.
	From time.Time
	Step time.Duration
	// Bars has one entry for every step, quiet ones too. About 30 to 100 read best.
	Bars []Bar
}

// Bar counts the requests of one step.
type Bar struct {
	Admitted, Refused int64
	// Gap marks a step whose record is incomplete.
	Gap bool
}

// The plot is drawn in these units and stretched to fit; its labels are HTML, so they are not.
const (
	plotHeight = 100.0
	// thinnestBar keeps one refusal visible beside a million admissions.
	thinnestBar = 1.5
)

func (t Traffic) start(ctx context.Context, bar int) time.Time {
	return Local(ctx, t.From.Add(time.Duration(bar)*t.Step))
}

func (t Traffic) total() Bar {
	var total Bar
	for _, bar := range t.Bars {
		total = Bar{total.Admitted + bar.Admitted, total.Refused + bar.Refused, total.Gap || bar.Gap}
	}
	return total
}

// ceiling is the top of the axis: a round number, with a whole half, that no bar exceeds.
func (t Traffic) ceiling() int64 {
	var tallest int64
	for _, bar := range t.Bars {
		tallest = max(tallest, bar.Admitted+bar.Refused)
	}
	for scale := int64(1); scale < 1e18; scale *= 10 {
		for _, step := range []int64{2, 4, 6, 8, 10} {
			if step*scale >= tallest {
				return step * scale
			}
		}
	}
	return tallest
}

// heights gives the two parts of a bar in plot units.
func (b Bar) heights(ceiling int64) (admitted, refused float64) {
	height := func(count int64) float64 {
		if count <= 0 {
			return 0
		}
		return max(thinnestBar, plotHeight*float64(count)/float64(ceiling))
	}
	admitted, refused = height(b.Admitted), height(b.Refused)
	if admitted > refused {
		return min(admitted, plotHeight-refused), refused
	}
	return admitted, min(refused, plotHeight-admitted)
}

// ticks labels the start, middle and end of the time axis.
func (t Traffic) ticks(ctx context.Context) []string {
	p, length := Printer(ctx), time.Duration(len(t.Bars))*t.Step
	var labels []string
	for _, offset := range []time.Duration{0, length / 2, length} {
		switch at := Local(ctx, t.From.Add(offset)); {
		case length > 72*time.Hour:
			labels = append(labels, p.Day(at))
		case length >= 24*time.Hour:
			labels = append(labels, p.Text("format.date_time", locales.Args{"Date": p.Day(at), "Time": p.Time(at)}))
		case length < 4*time.Minute:
			labels = append(labels, at.Format(time.TimeOnly))
		default:
			labels = append(labels, p.Time(at))
		}
	}
	return labels
}

// describe says in words what the bars from first up to end hold.
func (t Traffic) describe(ctx context.Context, first, end int, counts Bar) string {
	p := Printer(ctx)
	return p.Text("ui.chart.summary", locales.Args{
		"Range":    p.Range(t.start(ctx, first), t.start(ctx, end)),
		"Admitted": p.Number(counts.Admitted),
		"Refused":  p.Number(counts.Refused),
	})
}

func coordinate(value float64) string { return strconv.FormatFloat(value, 'f', 2, 64) }

// filled is how much of a meter is used, in percent. A limit of zero is always full.
func filled(used, limit int64) float64 {
	if limit <= 0 {
		return 100
	}
	return min(100, max(0, 100*float64(used)/float64(limit)))
}

func meterTone(percent float64) Tone {
	switch {
	case percent >= 100:
		return Danger
	case percent >= 80:
		return Warning
	default:
		return Info
	}
}
