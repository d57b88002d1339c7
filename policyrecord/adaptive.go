package policyrecord

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// MaxSignals bounds the signals of a policy.
const MaxSignals = 20

// Multiplier is what a class's own limits are multiplied by, in hundredths.
type Multiplier int64

// AsStated leaves limits as the policy states them.
const AsStated Multiplier = 100

// Float is the multiplier as a number such as 0.85.
func (m Multiplier) Float() float64 { return float64(m) / float64(AsStated) }

func (m Multiplier) String() string { return FormatNumber(m.Float()) }

// Objective is the service that a class aims to give.
type Objective struct {
	// P95 is the time within which 95% of answers should begin; zero if none is stated.
	P95 time.Duration
}

// Adaptive says how a class's limits follow the health of its upstream.
type Adaptive struct {
	Min, Max Multiplier
	// Step is how far the multiplier falls at once. It rises by half of that.
	Step     Multiplier
	Interval time.Duration
	// Errors is the share of failed requests above which the upstream is strained.
	Errors Share
	// Signals are in the order of their names.
	Signals []Marks
}

// Marks says how a class reads a signal: strained from High up, and healthy from Low down.
type Marks struct {
	Signal    string
	High, Low float64
}

// Signal is a measure of load that the team supplies.
type Signal struct {
	Name string
	// URL is empty for a signal that is sent to the API. Path is empty if the answer is the number.
	URL, Path string
	// Every is the time between polls, and Stale the age at which a reading stops counting.
	Every, Stale time.Duration
}

// Scales reports whether a class that adapts multiplies the limit.
func (e Effective) Scales() bool {
	return e.Level == LevelClass && e.Scope != ScopeIP && e.Scope != ScopeField
}

// Times returns the limit under a multiplier. Numbers are rounded towards the stated ones, so none
// becomes zero, and a lowered limit keeps room for a request that weighs heaviest. A bucket never
// grows, so that no step hands out a burst; nor does an allowance that other deployments share.
func (e Effective) Times(m Multiplier, heaviest int64) Effective {
	if m > AsStated && e.Counted == Global {
		return e
	}
	times := func(n int64) int64 {
		if m < AsStated {
			return (n*int64(m) + int64(AsStated) - 1) / int64(AsStated)
		}
		return min(n*int64(m)/int64(AsStated), MaxUnits)
	}
	e.Rate.Units, e.Concurrency = times(e.Rate.Units), times(e.Concurrency)
	if m < AsStated || e.Algorithm.IsWindow() {
		e.Burst = max(times(e.Burst), min(e.Burst, heaviest))
	}
	if e.Algorithm.IsWindow() {
		e.Rate.Units = e.Burst
	}
	return e
}

func signalFields() []Field {
	second := int64(time.Second)
	return fieldsIn("deployment.signals.*",
		Field{Path: "url", Type: TypeEndpoint, Key: "signal_url", Loosens: AnyChange},
		Field{Path: "path", Type: TypeBodyPath, Key: "signal_path", Loosens: AnyChange},
		Field{Path: "every", Type: TypeDuration, Default: "15s", Min: second, Max: int64(time.Hour), Key: "signal_every", Loosens: Never},
		Field{Path: "stale", Type: TypeDuration, Default: "3m", Min: second, Max: int64(day), Key: "signal_stale", Loosens: Higher})
}

func adaptiveFields() []Field {
	const section, mostMark = "classes.*.adaptive", 1e15
	return slices.Concat(
		fieldsIn("classes.*",
			Field{Path: "objective.p95", Type: TypeDuration, Min: int64(time.Millisecond), Max: int64(day), Key: "objective_p95", Loosens: Higher},
			Field{Path: "adaptive", Type: TypeBool, Allowed: []string{"false", "true"}, Default: "false", Key: "adaptive", Loosens: AnyChange}),
		feature(section,
			Field{Path: "min", Type: TypeMultiplier, Min: 5, Max: 100, Default: "0.5", Key: "adaptive_min", Loosens: Higher},
			Field{Path: "max", Type: TypeMultiplier, Min: 100, Max: 1000, Default: "1.5", Key: "adaptive_max", Loosens: Higher},
			Field{Path: "step", Type: TypeShare, Min: 2, Max: 50, Default: "10%", Key: "adaptive_step", Loosens: AnyChange},
			Field{Path: "interval", Type: TypeDuration, Default: "1m", Min: int64(time.Second), Max: int64(time.Hour), Key: "adaptive_interval", Loosens: AnyChange},
			Field{Path: "errors", Type: TypeShare, Max: 100, Default: "5%", Key: "adaptive_errors", Loosens: Higher}),
		feature(section+".signals.*",
			Field{Path: "high", Type: TypeNumber, Min: -mostMark, Max: mostMark, Required: true, Key: "signal_high", Loosens: Higher},
			Field{Path: "low", Type: TypeNumber, Min: -mostMark, Max: mostMark, Required: true, Key: "signal_low", Loosens: Higher}))
}

// SignalOf returns the name of the signal that a path lies in, under the deployment or a class.
func SignalOf(path string) (string, bool) {
	switch names := strings.Split(path, "."); {
	case len(names) > 2 && names[0] == "deployment" && names[1] == "signals":
		return names[2], true
	case len(names) > 4 && names[0] == "classes" && names[2] == "adaptive" && names[3] == "signals":
		return names[4], true
	}
	return "", false
}

// CheckSignalName says why name cannot name a signal.
func CheckSignalName(name string) Problems { return checkName(name).at("deployment.signals") }

// SignalNames lists the signals that the deployment describes or a class reads, by name.
func (s Settings) SignalNames() []string {
	names := map[string]bool{}
	for path := range s {
		if name, ok := SignalOf(path); ok {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// assembleAdaptation adds the signals, and what each class makes of them.
func (p *Policy) assembleAdaptation() {
	s := p.Settings
	duration := func(path string) time.Duration {
		d, _ := ParseDuration(s.InForce(path).Text)
		return d
	}
	number := func(path string) float64 { return NumberIn(s.InForce(path).Text) }
	for _, name := range s.SignalNames() {
		at := "deployment.signals." + name + "."
		p.Deployment.Signals = append(p.Deployment.Signals, Signal{name, s[at+"url"].Text, s[at+"path"].Text, duration(at + "every"), duration(at + "stale")})
	}
	for name, class := range p.Classes {
		class.Objective.P95 = duration("classes." + name + ".objective.p95")
		at := "classes." + name + ".adaptive"
		if !s.IsOn(at) {
			continue
		}
		class.Adaptive = &Adaptive{
			Min: Multiplier(math.Round(100 * number(at+".min"))), Max: Multiplier(math.Round(100 * number(at+".max"))),
			Step: Multiplier(number(at + ".step")), Interval: duration(at + ".interval"), Errors: Share(number(at+".errors") / 100),
		}
		for _, signal := range p.Deployment.Signals {
			if marks := at + ".signals." + signal.Name; s.IsOn(marks) {
				class.Adaptive.Signals = append(class.Adaptive.Signals, Marks{signal.Name, number(marks + ".high"), number(marks + ".low")})
			}
		}
	}
}

// Signal returns one of the policy's signals.
func (p *Policy) Signal(name string) (Signal, bool) {
	if i := slices.IndexFunc(p.Deployment.Signals, func(s Signal) bool { return s.Name == name }); i >= 0 {
		return p.Deployment.Signals[i], true
	}
	return Signal{}, false
}

func (p *Policy) validateAdaptation(found *findings) {
	if len(p.Deployment.Signals) > MaxSignals {
		found.report("deployment.signals", problem("too_many", Args{"Max": int64(MaxSignals)}))
		return
	}
	for _, signal := range p.Deployment.Signals {
		at := "deployment.signals." + signal.Name
		if !found.intact(at) {
			continue
		}
		if signal.URL == "" {
			p.refuseStated(found, "needs_signal_url", at+".path", at+".every")
		} else if signal.Stale < 2*signal.Every {
			found.report(at+".stale", problem("stale_too_soon", Args{"Least": 2 * signal.Every}))
		}
	}
	// A file may name a signal and give it no marks, which leaves nothing in the settings.
	marked := map[string]bool{}
	for _, path := range slices.Concat(slices.Collect(maps.Keys(found.lines)), slices.Collect(maps.Keys(p.Settings))) {
		if _, ok := SignalOf(path); ok && strings.HasPrefix(path, "classes.") {
			marked[strings.Join(strings.Split(path, ".")[:5], ".")] = true
		}
	}
	for _, at := range slices.Sorted(maps.Keys(marked)) {
		p.validateSection(found, at)
		if high, low := p.Settings[at+".high"].Text, p.Settings[at+".low"].Text; high != "" && low != "" && NumberIn(low) >= NumberIn(high) {
			found.report(at+".low", problem("marks_out_of_order", Args{"High": high}))
		}
		if !p.Settings.IsOn(parent(parent(at))) {
			p.refuseStated(found, "needs_adaptive", at+".high", at+".low")
		}
	}
	for _, name := range p.ClassNames() {
		at, adaptive := "classes."+name+".adaptive", p.Classes[name].Adaptive
		if adaptive == nil {
			p.refuseStated(found, "needs_adaptive", at+".min", at+".max", at+".step", at+".interval", at+".errors")
			continue
		}
		if adaptive.Min == adaptive.Max {
			found.report(at+".max", problem("no_room_to_adapt", nil))
		}
		if step := p.Settings[at+".step"].Text; strings.Contains(step, ".") {
			found.report(at+".step", problem("whole_percent", Args{"Value": step}))
		}
	}
}

// refuseStated reports those of the settings that the policy states, although they have no effect.
func (p *Policy) refuseStated(found *findings, code string, paths ...string) {
	for _, path := range paths {
		if !p.Settings[path].IsZero() && found.intact(path) {
			found.report(path, problem(code, nil))
		}
	}
}

func (p *Policy) warnOfAdaptation(found *findings) {
	read := map[string]bool{}
	for _, name := range p.ClassNames() {
		class, at := p.Classes[name], "classes."+name+".adaptive"
		if class.Adaptive == nil {
			continue
		}
		for _, marks := range class.Adaptive.Signals {
			read[marks.Signal] = true
		}
		if class.Objective.P95 == 0 && class.Adaptive.Signals == nil {
			found.report(at, problem("adapts_to_errors_only", nil))
		}
		if !slices.ContainsFunc(p.plansAndNone(), func(plan *Plan) bool {
			return slices.ContainsFunc(p.Applying(class, plan.Name, nil), Effective.Scales)
		}) {
			found.report(at, problem("nothing_to_adapt", nil))
		}
	}
	for _, signal := range p.Deployment.Signals {
		if !read[signal.Name] {
			found.report("deployment.signals."+signal.Name, problem("signal_unused", Args{"Name": signal.Name}))
		}
	}
}

func (c caller) adaptation() (statements []Statement) {
	objective, a := c.class.Objective.P95, c.class.Adaptive
	if objective > 0 {
		statements = append(statements, say("objective", Args{"P95": objective}))
	}
	if a == nil {
		return append(statements, say("none", nil))
	}
	statements = append(statements,
		say("range", Args{"Min": a.Min.String(), "Max": a.Max.String(), "Interval": a.Interval}),
		say("errors", Args{"Share": a.Errors.String()}))
	if objective > 0 {
		statements = append(statements, say("latency", nil))
	}
	for _, marks := range a.Signals {
		statements = append(statements, say("signal", Args{"Name": marks.Signal, "High": FormatNumber(marks.High), "Low": FormatNumber(marks.Low)}))
	}
	if a.Min < AsStated {
		statements = append(statements, say("lowered", nil))
	}
	return statements
}
