package phrase

import (
	"strconv"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// RunWords is a run of the acceptance suite, in words.
type RunWords struct {
	Passed bool
	// Summary says how the run ended, and counts the verdicts.
	Summary   string
	Scenarios []ScenarioWords
}

// ScenarioWords is one scenario's result, in words.
type ScenarioWords struct {
	Name    evidence.ScenarioName
	Verdict evidence.Verdict
	// About says what the scenario does, and Outcome names its verdict.
	Title, About, Outcome string
	// Setup names the store and counts the replicas; empty if nothing was run.
	Setup    string
	Findings []FindingWords
	Remarks  []string
}

// FindingWords is one observed number beside what was expected, in words.
type FindingWords struct {
	// Class is a name, not isolated, and empty for the whole policy. Caller says whose requests they were.
	Class, Caller string
	// Text names what was counted, with no full stop.
	Text               string
	Expected, Observed string
	Holds              bool
}

// Run writes a run of the acceptance suite. The currency is that of the policy it ran on.
func Run(p *locales.Printer, run evidence.Run, currency string) RunWords {
	words, verdicts := RunWords{Passed: run.Passed()}, map[evidence.Verdict]int64{}
	for _, scenario := range run.Scenarios {
		verdicts[scenario.Verdict]++
		words.Scenarios = append(words.Scenarios, Scenario(p, scenario, currency))
	}
	key := "accept.summary.nothing"
	if verdicts[evidence.Failed] > 0 {
		key = "accept.summary.failed"
	} else if words.Passed {
		key = "accept.summary.passed"
	}
	words.Summary = p.Text(key, locales.Args{
		"Passed": p.Number(verdicts[evidence.Passed]), "Failed": p.Number(verdicts[evidence.Failed]), "Skipped": p.Number(verdicts[evidence.NotApplicable]),
	})
	return words
}

// ScenarioTitle names a scenario: "A burst".
func ScenarioTitle(p *locales.Printer, name evidence.ScenarioName) string {
	return p.Text("accept.scenario."+string(name)+".title", nil)
}

// Scenario writes one scenario's result.
func Scenario(p *locales.Printer, s evidence.Scenario, currency string) ScenarioWords {
	words := ScenarioWords{
		Name: s.Name, Verdict: s.Verdict, Title: ScenarioTitle(p, s.Name),
		About: p.Text("accept.scenario."+string(s.Name)+".about", nil), Outcome: p.Text("accept.verdict."+string(s.Verdict), nil),
	}
	if s.Replicas > 0 {
		words.Setup = p.Count("accept.setup."+s.Store, int64(s.Replicas), nil)
	}
	for _, f := range s.Findings {
		words.Findings = append(words.Findings, FindingWords{
			Class: f.Class, Caller: runCaller(p, f.Args), Text: p.Text("accept.finding."+f.Code, runArgs(p, f.Remark)),
			Expected: expected(p, f, currency), Observed: measured(p, f.Unit, f.Observed, currency), Holds: f.Holds(),
		})
	}
	for _, remark := range s.Remarks {
		text := p.Text("accept.remark."+remark.Code, runArgs(p, remark))
		args := locales.Args{"Class": isolated(p, remark.Class), "Caller": runCaller(p, remark.Args), "Remark": text}
		if args["Caller"] != "" {
			text = p.Text("accept.about_caller", args)
		} else if remark.Class != "" {
			text = p.Text("accept.about_class", args)
		}
		words.Remarks = append(words.Remarks, text)
	}
	return words
}

func runCaller(p *locales.Printer, args map[string]string) string {
	if args["Caller"] == "" {
		return ""
	}
	return p.Text("accept.caller."+args["Caller"], locales.Args{"Name": isolated(p, args["Name"])})
}

// runArgs writes each argument as its name says: a stored remark has only text.
func runArgs(p *locales.Printer, remark evidence.Remark) locales.Args {
	args := make(locales.Args, len(remark.Args))
	for name, value := range remark.Args {
		number, _ := strconv.ParseInt(value, 10, 64)
		switch name {
		case "Number", "Most":
			args[name] = p.Number(number)
		case "Millis":
			args[name] = DurationAfter(p, time.Duration(number)*time.Millisecond)
		case "Limit":
			args[name] = runLimit(p, value)
		default:
			args[name] = isolated(p, value)
		}
	}
	return args
}

// runLimit names a limit that is given as "level.scope", or by a word of its own.
func runLimit(p *locales.Printer, name string) string {
	if level, scope, found := strings.Cut(name, "."); found {
		return Subject(p, policyrecord.Level(level), policyrecord.Scope(scope))
	}
	return p.Text("accept.limit."+name, nil)
}

func expected(p *locales.Printer, f evidence.Finding, currency string) string {
	least, most := measured(p, f.Unit, f.Least, currency), measured(p, f.Unit, f.Most, currency)
	switch {
	case f.Least == f.Most:
		return most
	case f.Least == 0:
		return p.Text("accept.at_most", locales.Args{"Most": most})
	}
	return p.Text("accept.between", locales.Args{"Least": least, "Most": most})
}

func measured(p *locales.Printer, unit evidence.Unit, n int64, currency string) string {
	switch unit {
	case evidence.Millis:
		return p.Text("accept.millis", locales.Args{"Number": p.Number(n)})
	case evidence.Micros:
		return Money(p, policyrecord.Money(n), currency)
	default:
		return p.Number(n)
	}
}
