package phrase

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// Concern is how much a statement should worry its reader. Its values name the console's tones.
type Concern string

// The concerns.
const (
	Reassuring Concern = "good"
	Doubtful   Concern = "warning"
	Alarming   Concern = "danger"
)

// Point is one thing to know about a release.
type Point struct {
	Concern     Concern
	Label, Text string
}

// ReleaseWords is a release at a glance.
type ReleaseWords struct {
	// Headline is reassuring only if every point is.
	Headline Point
	Points   []Point
}

// OutcomeConcern is that of what the suite showed.
func OutcomeConcern(outcome evidence.Outcome) Concern {
	switch outcome {
	case evidence.SuitePassed:
		return Reassuring
	case evidence.NothingApplied:
		return Doubtful
	}
	return Alarming
}

// Release sums a release up.
func Release(p *locales.Printer, r evidence.Release) ReleaseWords {
	suite := Point{OutcomeConcern(r.Outcome), p.Text("release.suite", nil), p.Text("release.not_run", locales.Args{"Cause": isolated(p, r.NotRun)})}
	if r.Run != nil {
		run := RunInBrief(p, *r.Run)
		if suite.Text = run.Summary; run.Passed {
			suite.Concern = run.Concern
		}
	}
	grounds, approvers := map[evidence.Ground]int64{}, map[string]bool{}
	for _, version := range r.Publications() {
		if version.Undoes == 0 { // An emergency's end raises nothing.
			grounds[version.Basis.Ground]++
		}
		for _, approval := range version.Basis.Approvals {
			approvers[approval.Name] = true
		}
	}
	points := []Point{suite, capacityPoint(p, r.Capacity), raisesPoint(p, grounds, slices.Sorted(maps.Keys(approvers))), emergencyPoint(p, grounds[evidence.Emergency], len(r.Open))}
	if r.Pruned > 0 {
		points = append(points, Point{Doubtful, p.Text("release.glance.history", nil), p.Text("release.glance.pruned", locales.Args{"Number": p.Number(r.Pruned)})})
	}
	if r.EarlierOverrides > 0 {
		points = append(points, Point{Doubtful, p.Text("release.glance.overrides", nil), p.Text("release.glance.earlier", locales.Args{"Number": p.Number(r.EarlierOverrides)})})
	}
	if absent := int64(len(r.Absent)); absent > 0 {
		points = append(points, Point{Doubtful, p.Text("release.glance.attachments", nil), p.Count("release.glance.absent", absent, nil)})
	}
	headline := Point{Concern: suite.Concern, Text: p.Text("release.headline."+string(r.Outcome), nil)}
	if r.Outcome == evidence.SuitePassed && slices.ContainsFunc(points, func(point Point) bool { return point.Concern != Reassuring }) {
		headline = Point{Concern: Doubtful, Text: p.Text("release.headline.reservations", nil)}
	}
	return ReleaseWords{headline, points}
}

func doubtfulIf(doubt bool) Concern {
	if doubt {
		return Doubtful
	}
	return Reassuring
}

func capacityPoint(p *locales.Printer, classes []evidence.Raise) Point {
	var covered, all int64
	for _, class := range classes {
		if class.Class == "" {
			continue
		}
		if all++; class.Supported {
			covered++
		}
	}
	text := p.Text("release.glance.capacity_covered", locales.Args{"Covered": p.Number(covered), "All": p.Number(all)})
	return Point{doubtfulIf(covered < all || all == 0), p.Text("release.glance.capacity", nil), text}
}

func raisesPoint(p *locales.Printer, grounds map[evidence.Ground]int64, approvers []string) Point {
	proven, urgent, unchecked, returns := grounds[evidence.Proven], grounds[evidence.Emergency], grounds[evidence.Unchecked], grounds[evidence.Return]
	text := p.Text("release.glance.no_raise", nil)
	if proven+urgent+unchecked+returns > 0 {
		text = message(p, "release.glance.raises_counted", policyrecord.Args{"Proven": proven, "Emergencies": urgent, "Unchecked": unchecked, "Returns": returns})
	}
	if len(approvers) > 0 {
		text += " " + message(p, "release.glance.approvers", policyrecord.Args{"Names": approvers})
	}
	return Point{doubtfulIf(urgent+unchecked > 0), p.Text("release.glance.raises", nil), text}
}

func emergencyPoint(p *locales.Printer, raises int64, open int) Point {
	var sentences []string
	if raises > 0 {
		sentences = append(sentences, p.Count("release.glance.emergency", raises, nil))
	}
	if open > 0 {
		sentences = append(sentences, p.Count("release.glance.open", int64(open), nil))
	}
	text := cmp.Or(strings.Join(sentences, " "), p.Text("release.glance.no_emergency", nil))
	return Point{doubtfulIf(sentences != nil), p.Text("release.glance.emergencies", nil), text}
}
