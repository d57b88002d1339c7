package phrase

import (
	"cmp"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Effective writes a limit in full, with no full stop: "600 a minute, up to 50 at once, for each
// tenant, in this deployment".
func Effective(p *locales.Printer, e policyrecord.Effective) string {
	clauses := append(amounts(p, e), p.Text("phrase.for."+subjectKey(e.Level, e.Scope), nil))
	clauses = append(clauses, p.Text("phrase.limit."+string(cmp.Or(e.Counted, policyrecord.PerDeployment)), nil))
	if e.Observed {
		clauses = append(clauses, p.Text("phrase.limit.observed", nil))
	}
	return series(p, clauses)
}

// Amount writes only how much a limit allows: "600 a minute, up to 50 at once".
func Amount(p *locales.Printer, e policyrecord.Effective) string { return series(p, amounts(p, e)) }

func amounts(p *locales.Printer, e policyrecord.Effective) []string {
	var clauses []string
	if e.HasRate {
		clauses = append(clauses, Rate(p, e.Rate))
	}
	if e.HasRate && e.Rate.Units > 0 {
		clauses = append(clauses, message(p, "phrase.limit."+string(e.Algorithm), policyrecord.Args{"Burst": e.Burst, "MaxWait": e.MaxWait}))
	}
	if e.HasConcurrency {
		clauses = append(clauses, p.Count("phrase.limit.slots", e.Concurrency, nil))
	}
	if clauses == nil {
		return []string{p.Text("phrase.limit.unlimited", nil)}
	}
	return clauses
}

// Subject names whose limit it is, as a heading: "Each tenant, across all classes".
func Subject(p *locales.Printer, level policyrecord.Level, scope policyrecord.Scope) string {
	return p.Text("phrase.subject."+subjectKey(level, scope), nil)
}

func subjectKey(level policyrecord.Level, scope policyrecord.Scope) string {
	if level != policyrecord.LevelPlan && level != policyrecord.LevelDeployment && level != policyrecord.LevelTest {
		level = policyrecord.LevelClass
	}
	return string(level) + "_" + string(scope)
}
