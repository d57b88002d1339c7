package evidence

import (
	"slices"
	"time"
)

// Run is one run of the acceptance suite.
type Run struct {
	// Subject is the digest of what it ran on.
	Subject string `json:"subject"`
	// Binary is the version of Falaj that ran it.
	Binary     string     `json:"binary"`
	Started    time.Time  `json:"started"`
	TookMillis int64      `json:"took_ms"`
	Scenarios  []Scenario `json:"scenarios"`
}

// Passed says that no scenario failed, and that at least one applied.
func (r *Run) Passed() bool {
	has := func(verdict Verdict) bool {
		return slices.ContainsFunc(r.Scenarios, func(s Scenario) bool { return s.Verdict == verdict })
	}
	return has(Passed) && !has(Failed)
}

// Verdicts returns a copy without the findings and remarks, but for the remarks that name what is
// unprotected; nil for nil.
func (r *Run) Verdicts() *Run {
	if r == nil {
		return nil
	}
	brief := *r
	brief.Scenarios = slices.Clone(r.Scenarios)
	for i, s := range brief.Scenarios {
		if brief.Scenarios[i].Findings = nil; s.Verdict != Unprotected {
			brief.Scenarios[i].Remarks = nil
		}
	}
	return &brief
}

// ScenarioName names one of the suite's scenarios.
type ScenarioName string

// The scenarios.
const (
	Burst       ScenarioName = "burst"
	Isolation   ScenarioName = "isolation"
	Rotation    ScenarioName = "rotation"
	Outage      ScenarioName = "outage"
	LostAnswer  ScenarioName = "lost_answer"
	Deployments ScenarioName = "deployments"
)

// ScenarioNames lists the scenarios in the order in which they are reported.
func ScenarioNames() []ScenarioName {
	return []ScenarioName{Burst, Isolation, Rotation, Outage, LostAnswer, Deployments}
}

// Verdict is how a scenario ended.
type Verdict string

// The verdicts. A scenario that does not apply has shown nothing, and is not a pass.
const (
	Passed        Verdict = "passed"
	Failed        Verdict = "failed"
	NotApplicable Verdict = "not_applicable"
	// Unprotected is neither a pass nor a failure: the gateway did as the policy says, and the policy
	// lets one tenant crowd out another's reads in a class that states no objective.
	Unprotected Verdict = "unprotected"
)

// Scenario is one scenario's result.
type Scenario struct {
	Name    ScenarioName `json:"name"`
	Verdict Verdict      `json:"verdict"`
	// Store is where the counters were, "bbolt" or "redis", and Replicas how many nodes shared them.
	Store      string    `json:"store"`
	Replicas   int       `json:"replicas"`
	TookMillis int64     `json:"took_ms"`
	Findings   []Finding `json:"findings,omitempty"`
	// Remarks say why it does not apply or could not finish, and which classes it left out and why.
	Remarks []Remark `json:"remarks,omitempty"`
}

// Exposed lists the classes whose callers one tenant can crowd out, by the policy's own numbers.
func (s Scenario) Exposed() (classes []string) {
	for _, remark := range s.Remarks {
		if (remark.Code == Starved || remark.Code == Slowed) && !slices.Contains(classes, remark.Class) {
			classes = append(classes, remark.Class)
		}
	}
	return classes
}

// The codes of the remarks on a class that is not protected.
const (
	Starved = "starved"
	Slowed  = "slowed"
)

// Finding is one number that was observed, beside the range that the record allows.
type Finding struct {
	Remark
	Unit     Unit  `json:"unit"`
	Least    int64 `json:"expected_min"`
	Most     int64 `json:"expected_max"`
	Observed int64 `json:"observed"`
}

// Holds says whether the observed number is in its range.
func (f Finding) Holds() bool { return f.Least <= f.Observed && f.Observed <= f.Most }

// Remark is a statement about a class, or about the whole policy if Class is empty.
type Remark struct {
	Class string            `json:"class,omitempty"`
	Code  string            `json:"code"`
	Args  map[string]string `json:"args,omitempty"`
}

// Unit is what a finding counts.
type Unit string

// The units.
const (
	Count  Unit = "count"
	Millis Unit = "ms"
	// Micros are millionths of the deployment's currency.
	Micros Unit = "micros"
)
