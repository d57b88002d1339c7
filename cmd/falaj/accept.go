package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/web/accept"
)

// The stores are not read from FALAJ_REDIS and its like, which would be a live deployment's.
type acceptCommand struct {
	File        string           `arg:"" help:"The policy file, in YAML or JSON."`
	Peer        string           `placeholder:"FILE" help:"The policy of a second deployment. By default that is a twin of the first."`
	Redis       string           `env:"FALAJ_ACCEPT_REDIS" placeholder:"URL" help:"With --postgres, run replicas on this Redis, in a scratch namespace."`
	Postgres    string           `env:"FALAJ_ACCEPT_POSTGRES" placeholder:"URL" help:"With --redis, run replicas on this PostgreSQL, in a scratch schema."`
	GlobalRedis string           `env:"FALAJ_ACCEPT_GLOBAL_REDIS" placeholder:"URL" help:"The Redis for limits that are counted globally. By default that of --redis."`
	All         bool             `help:"Print every check, and not only those that fail."`
	Lang        locales.Language `enum:"en,ar" default:"en" help:"The language of the report: en or ar."`
	JSON        bool             `help:"Report as JSON."`
	JUnit       string           `name:"junit" placeholder:"FILE" help:"Also write the results as JUnit XML."`
}

// acceptReport is the run as it would be stored, with each code's words beside it.
type acceptReport struct {
	Passed  bool   `json:"passed"`
	Summary string `json:"summary"`
	evidence.Run
	Scenarios []acceptedScenario `json:"scenarios"`
}

type acceptedScenario struct {
	evidence.Scenario
	Title    string            `json:"title"`
	Findings []acceptedFinding `json:"findings"`
	Remarks  []acceptedRemark  `json:"remarks"`
}

type acceptedFinding struct {
	evidence.Finding
	Holds   bool   `json:"holds"`
	Message string `json:"message"`
}

type acceptedRemark struct {
	evidence.Remark
	Message string `json:"message"`
}

func (c *acceptCommand) Run(ctx context.Context) error {
	file, err := loadPolicy(c.File)
	if err != nil {
		return err
	}
	catalogue, err := locales.Load()
	if err != nil {
		return err
	}
	printer := catalogue.Printer(c.Lang)
	options := accept.Options{Version: version(), Redis: c.Redis, Postgres: c.Postgres, GlobalRedis: c.GlobalRedis}
	if c.Peer != "" {
		peer, err := loadPolicy(c.Peer)
		if err != nil {
			return err
		}
		options.Peer = peer.Settings.Clone()
	}
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		options.Progress = showProgress(printer)
	}
	run, err := accept.Run(ctx, subjectOf(file), options)
	if options.Progress != nil {
		fmt.Fprint(os.Stderr, clearLine)
	}
	if err != nil {
		return err
	}
	words := phrase.Run(printer, run, file.Policy.Deployment.Currency)
	if c.JSON {
		err = printJSON(reportOf(run, words))
	} else {
		c.print(printer, words)
	}
	if err == nil && c.JUnit != "" {
		err = writeJUnit(c.JUnit, c.File, printer, run, words)
	}
	if err == nil && !words.Passed {
		return exitStatus(3)
	}
	return err
}

// subjectOf is a file's policy with its tenants' overrides.
func subjectOf(file *policyrecord.File) evidence.Subject {
	subject := evidence.Subject{Settings: file.Settings}
	for _, tenant := range file.Tenants {
		for _, class := range slices.Sorted(maps.Keys(tenant.Overrides)) {
			subject.Overrides = append(subject.Overrides, evidence.Override{Tenant: tenant.ID, Plan: tenant.Plan, Class: class, Limits: tenant.Overrides[class]})
		}
	}
	return subject
}

const clearLine = "\r\x1b[K"

// showProgress keeps one line of a terminal up to date.
func showProgress(p *locales.Printer) func(accept.Progress) {
	var running []evidence.ScenarioName
	began, ended := time.Now(), 0
	return func(news accept.Progress) {
		if news.Result == nil {
			running = append(running, news.Scenario)
		} else {
			running, ended = slices.DeleteFunc(running, func(name evidence.ScenarioName) bool { return name == news.Scenario }), ended+1
		}
		if len(running) > 0 {
			fmt.Fprintf(os.Stderr, "%s[%d/%d, %.1f s] %s…", clearLine, ended, len(evidence.ScenarioNames()), time.Since(began).Seconds(), phrase.ScenarioTitle(p, running[0]))
		}
	}
}

func reportOf(run evidence.Run, words phrase.RunWords) acceptReport {
	report := acceptReport{Passed: words.Passed, Summary: words.Summary, Run: run}
	for i, s := range run.Scenarios {
		said := words.Scenarios[i]
		scenario := acceptedScenario{Scenario: s, Title: said.Title, Findings: []acceptedFinding{}, Remarks: []acceptedRemark{}}
		for j, f := range s.Findings {
			scenario.Findings = append(scenario.Findings, acceptedFinding{f, f.Holds(), said.Findings[j].Text})
		}
		for j, remark := range s.Remarks {
			scenario.Remarks = append(scenario.Remarks, acceptedRemark{remark, said.Remarks[j]})
		}
		report.Scenarios = append(report.Scenarios, scenario)
	}
	return report
}

func (c *acceptCommand) print(p *locales.Printer, words phrase.RunWords) {
	for i, s := range words.Scenarios {
		fmt.Printf("%d. %s: %s\n", i+1, s.Title, s.Outcome)
		if len(s.Findings) > 0 {
			fmt.Println("   " + strings.TrimSpace(p.Count("accept.show", int64(len(s.Findings)), nil)+". "+s.Setup))
		}
		for _, f := range s.Findings {
			if !f.Holds {
				fmt.Println("   ✗", findingLine(p, f))
			} else if c.All {
				fmt.Println("   ✓", findingLine(p, f))
			}
		}
		for _, remark := range s.Remarks {
			fmt.Println("   -", remark)
		}
		fmt.Println()
	}
	fmt.Println(words.Summary)
}

func findingLine(p *locales.Printer, f phrase.FindingWords) string {
	return p.Text("accept.line", locales.Args{"Class": f.Class, "Caller": f.Caller, "Text": f.Text, "Expected": f.Expected, "Observed": f.Observed})
}
