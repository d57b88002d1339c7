package phrase

import (
	"strconv"
	"strings"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// RunWords is a run of the acceptance suite, in words.
type RunWords struct {
	Passed bool
	// Concern is reassuring only for a pass that leaves no class unprotected.
	Concern Concern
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
	words := RunInBrief(p, run)
	for _, scenario := range run.Scenarios {
		words.Scenarios = append(words.Scenarios, Scenario(p, scenario, currency))
	}
	return words
}

// RunInBrief is Run without the scenarios, which may have thousands of findings.
func RunInBrief(p *locales.Printer, run evidence.Run) RunWords {
	words, verdicts := RunWords{Passed: run.Passed(), Concern: Alarming}, map[evidence.Verdict]int64{}
	var exposed []string
	for _, scenario := range run.Scenarios {
		verdicts[scenario.Verdict]++
		exposed = append(exposed, scenario.Exposed()...)
	}
	key := "accept.summary.nothing"
	if verdicts[evidence.Failed] > 0 {
		key = "accept.summary.failed"
	} else if words.Passed {
		key, words.Concern = "accept.summary.passed", doubtfulIf(verdicts[evidence.Unprotected] > 0)
	}
	words.Summary = p.Text(key, locales.Args{
		"Passed": p.Number(verdicts[evidence.Passed]), "Failed": p.Number(verdicts[evidence.Failed]), "Skipped": p.Number(verdicts[evidence.NotApplicable]),
	})
	if exposed != nil {
		words.Summary += " " + message(p, "accept.summary.unprotected", policyrecord.Args{"Names": exposed})
	}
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
			Class: f.Class, Caller: runCaller(p, f.Args), Text: findingText(p, f.Remark, currency),
			Expected: expected(p, f, currency), Observed: measured(p, f.Unit, f.Observed, currency), Holds: f.Holds(),
		})
	}
	for _, remark := range s.Remarks {
		text := p.Text("accept.remark."+remark.Code, runArgs(p, remark, currency))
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

func findingText(p *locales.Printer, about evidence.Remark, currency string) string {
	args := runArgs(p, about, currency)
	text := p.Text("accept.finding."+about.Code, args)
	for _, addition := range [][2]string{{"Preloaded", "accept.after_preload"}, {"Limit", "accept.of_limit"}} {
		if args["Text"] = text; about.Args[addition[0]] != "" {
			text = p.Text(addition[1], args)
		}
	}
	return text
}

func runCaller(p *locales.Printer, args map[string]string) string {
	if args["Caller"] == "" {
		return ""
	}
	caller := p.Text("accept.caller."+args["Caller"], locales.Args{"Name": isolated(p, args["Name"])})
	if weight, err := strconv.ParseInt(args["Weight"], 10, 64); err == nil {
		return series(p, []string{caller, p.Text("accept.caller.weight", locales.Args{"Number": p.Number(weight)})})
	}
	return caller
}

// runArgs writes each argument as its name says, since a stored remark has only text.
func runArgs(p *locales.Printer, remark evidence.Remark, currency string) locales.Args {
	args := make(locales.Args, len(remark.Args))
	for name, value := range remark.Args {
		switch number, _ := strconv.ParseInt(value, 10, 64); name {
		case "Number", "Most", "Preloaded":
			args[name] = p.Number(number)
		case "Limit":
			args[name] = runLimit(p, remark.Args, currency)
		default:
			args[name] = isolated(p, value)
		}
	}
	return args
}

// runLimit says whose a limit is, and how large: "Each tenant, 600 a minute".
func runLimit(p *locales.Printer, args map[string]string, currency string) string {
	level, scope, _ := strings.Cut(args["Limit"], ".")
	subject := Subject(p, policyrecord.Level(level), policyrecord.Scope(scope))
	size, _ := strconv.ParseInt(args["Size"], 10, 64)
	rate, _ := policyrecord.ParseRate(args["Rate"])
	switch cycle := policyrecord.Cycle(args["Per"]); args["Measure"] {
	case "slots":
		return series(p, []string{subject, p.Count("phrase.limit.slots", size, nil)})
	case "quota":
		return p.Text("accept.limit.quota", locales.Args{"Amount": Quota(p, policyrecord.Quota{Units: size, Per: cycle})})
	case "budget":
		return p.Text("accept.limit.budget_"+level, locales.Args{"Amount": Budget(p, policyrecord.Budget{Amount: policyrecord.Money(size), Per: cycle}, currency)})
	case "ceiling":
		return p.Text("accept.limit.ceiling", locales.Args{"Amount": Rate(p, rate)})
	}
	if args["Size"] != "" {
		return series(p, []string{subject, Rate(p, rate), message(p, "phrase.limit.token_bucket", policyrecord.Args{"Burst": size})})
	}
	return series(p, []string{subject, Rate(p, rate)})
}

func expected(p *locales.Printer, f evidence.Finding, currency string) string {
	least, most := measured(p, f.Unit, f.Least, currency), measured(p, f.Unit, f.Most, currency)
	switch f.Least {
	case f.Most:
		return most
	case 0:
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
