package report

import (
	"strconv"

	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// percent is an SVG length: part as a share of whole.
func percent(part, whole float64) string {
	if whole <= 0 {
		return "0%"
	}
	return strconv.FormatFloat(100*min(max(part/whole, 0), 1), 'f', 2, 64) + "%"
}

// band places a finding's range and what was observed on one scale, which begins at zero.
type band struct{ from, width, observed string }

func bandOf(f evidence.Finding) band {
	// The margin keeps a mark at either end whole, and gives a range of one value some width.
	const margin, leastWidth = 0.1, 0.2
	top := float64(max(f.Most, f.Observed, 1))
	at := func(n int64) float64 { return margin + (1-2*margin)*float64(n)/top }
	return band{percent(at(f.Least)-leastWidth/2, 1), percent(at(f.Most)-at(f.Least)+leastWidth, 1), percent(at(f.Observed), 1)}
}

func held(findings []evidence.Finding) (count int64) {
	for _, f := range findings {
		if f.Holds() {
			count++
		}
	}
	return count
}

// The probe's chart, in the units of its viewBox.
const (
	probeWidth, probeHeight = 600, 150
	probeTop, probeFloor    = 20, 128
)

// column is one step of a probe.
type column struct {
	evidence.Step
	left, middle, width, top int
}

// probeChart lays out a probe's steps, and gives the height of the objective's line.
func probeChart(c evidence.Capacity) (columns []column, objective int) {
	highest := max(c.ObjectiveMillis*1000, 1)
	for _, step := range c.Steps {
		highest = max(highest, step.P95Micros)
	}
	// One step far beyond the objective is cut off, or it would flatten the rest. Its label is whole.
	highest = min(highest, max(3000*c.ObjectiveMillis, 1))
	height := func(micros int64) int {
		return probeFloor - max(1, int((probeFloor-probeTop)*min(micros, highest)/highest))
	}
	slot := probeWidth / len(c.Steps)
	width := min(slot*2/3, 48)
	for i, step := range c.Steps {
		middle := i*slot + slot/2
		columns = append(columns, column{step, middle - width/2, middle, width, height(step.P95Micros)})
	}
	return columns, height(c.ObjectiveMillis * 1000)
}
