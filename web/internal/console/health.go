package console

import (
	"net/http"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/explain"
)

const healthURL = "/health"

type healthPeriod struct {
	name   string
	length time.Duration
}

var healthPeriods = []healthPeriod{{"1h", time.Hour}, {"6h", 6 * time.Hour}, {"24h", 24 * time.Hour}, {"7d", 7 * 24 * time.Hour}}

func (c *console) healthRoutes() []route { return []route{get(healthURL, support, c.showHealth)} }

func (c *console) showHealth(v *visit) error {
	policy := c.Publisher.Live().Policy
	data, err := v.healthOf(policy, policy.ClassNames()...)
	if err != nil {
		return err
	}
	signals, err := c.Adapter.Signals(v.ctx, v.now)
	if err != nil {
		return err
	}
	for _, s := range signals {
		data.Signals = append(data.Signals, page.HealthSignal{
			Signal: s.Signal, At: s.At, Value: explain.SignalValue(v.printer, s.Value), Fault: string(s.Fault), Fresh: s.Fresh,
		})
	}
	return v.render(http.StatusOK, page.Health(data))
}

// healthOf gives the multipliers of some classes, and the circuits that they go through.
func (v *visit) healthOf(policy *policyrecord.Policy, classes ...string) (data page.HealthData, err error) {
	for _, name := range classes {
		if standing, adapts := v.console.Adapter.Standing(v.now, name); adapts && policy.Classes[name].Adaptive != nil {
			class, failed := v.healthOfClass(policy.Classes[name], standing)
			if data.Classes = append(data.Classes, class); failed != nil {
				err = failed
			}
		}
	}
	for _, circuit := range v.console.Gate.Circuits.List() {
		view := page.HealthCircuit{Upstream: circuit.Upstream, Open: circuit.Open, Since: circuit.Since}
		for _, name := range policy.ClassNames() {
			if class := policy.Classes[name]; !class.Background && class.Upstream.String() == circuit.Upstream {
				view.Classes, view.Refuses = append(view.Classes, name), view.Refuses || policy.Breaks(class)
			}
		}
		if slices.ContainsFunc(classes, func(name string) bool { return slices.Contains(view.Classes, name) }) {
			data.Circuits = append(data.Circuits, view)
		}
	}
	return data, err
}

// healthOfClass charts the period that was asked for, or else the shortest that has the latest step.
func (v *visit) healthOfClass(class *policyrecord.Class, standing pressure.Standing) (page.HealthClass, error) {
	words := func(reasons []pressure.Reason) string { return explain.Reasons(v.printer, reasons).Text(v.printer) }
	view := page.HealthClass{Class: class, Multiplier: standing.Multiplier, Judged: standing.Judged, Reasons: words(standing.Reasons)}
	steps, err := v.console.Adapter.Steps(v.ctx, class.Name, v.now.Add(-healthPeriods[len(healthPeriods)-1].length), v.now)
	chosen := slices.IndexFunc(healthPeriods, func(p healthPeriod) bool { return p.name == v.query().Get("period") })
	if chosen < 0 {
		chosen = slices.IndexFunc(healthPeriods, func(p healthPeriod) bool {
			return len(steps) > 0 && steps[len(steps)-1].At.After(v.now.Add(-p.length))
		})
	}
	if chosen < 0 {
		chosen = len(healthPeriods) - 1
	}
	for _, period := range healthPeriods {
		view.Periods = append(view.Periods, ui.Link{Label: v.text("health.range."+period.name, nil), URL: "?period=" + period.name})
	}
	view.From, view.Period = v.now.Add(-healthPeriods[chosen].length), view.Periods[chosen].URL
	for _, step := range steps {
		if step.At.After(view.From) {
			view.Steps = append(view.Steps, page.HealthStep{At: step.At, From: step.From, To: step.To, Reasons: words(step.Reasons)})
		}
	}
	return view, err
}

func (v *visit) circuitBanners() (banners []ui.Banner) {
	for _, circuit := range v.console.Gate.Circuits.List() {
		if circuit.Open {
			banners = append(banners, ui.Banner{
				Tone: ui.Danger, Text: v.text("banner.circuit", locales.Args{"Upstream": circuit.Upstream, "Since": circuit.Since}),
				Link: ui.Link{Label: v.text("banner.circuit_link", nil), URL: healthURL},
			})
		}
	}
	return banners
}
