package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
)

type checkCommand struct {
	File       string `arg:"" help:"The policy file, in YAML or JSON."`
	Records    bool   `help:"Also print each class's record: what it promises, from the settings that apply."`
	NoUpstream bool   `help:"The policy is for an embedded gateway or the check endpoint, which need no upstream."`
	JSON       bool   `help:"Report as JSON."`
}

type checkReport struct {
	Valid    bool             `json:"valid"`
	Problems []checkedProblem `json:"problems"`
	Warnings []checkedProblem `json:"warnings"`
	Records  []checkedRecord  `json:"records,omitempty"`
}

type checkedProblem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Path    string `json:"path,omitempty"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

type checkedRecord struct {
	Class  string         `json:"class"`
	Topics []phrase.Topic `json:"topics"`
}

func (c *checkCommand) Run(printer *locales.Printer) error {
	file, err := c.load()
	problems, invalid := errors.AsType[policyrecord.Problems](err)
	if invalid && !c.JSON && slices.ContainsFunc(problems, lacksUpstream) {
		fmt.Fprintln(os.Stderr, describe(err))
		fmt.Fprintln(os.Stderr, "For an embedded gateway or the check endpoint, which need no upstream, add --no-upstream.")
		return exitStatus(1)
	}
	if err != nil && (!invalid || !c.JSON) {
		return err
	}
	var warnings policyrecord.Problems
	if !invalid {
		warnings = file.Warnings()
	}
	report := checkReport{Valid: !invalid, Problems: checked(printer, problems), Warnings: checked(printer, warnings)}
	if c.Records && !invalid {
		for _, name := range file.Policy.ClassNames() {
			report.Records = append(report.Records, checkedRecord{name, phrase.Record(printer, file.Policy.Record(file.Policy.Classes[name]))})
		}
	}
	if !c.JSON {
		for _, line := range phrase.Warnings(printer, warnings) {
			fmt.Fprintln(os.Stderr, line)
		}
		c.print(report)
		return nil
	}
	if err := printJSON(report); err != nil || !invalid {
		return err
	}
	return exitStatus(1)
}

func lacksUpstream(p policyrecord.Problem) bool {
	return p.Path == "deployment.upstream" && p.Code == "required"
}

// load holds the file to all that a server would, given whichever stores it asks for.
func (c *checkCommand) load() (*policyrecord.File, error) {
	file, err := loadPolicy(c.File)
	if err != nil {
		return nil, err
	}
	problems := file.Policy.On(policyrecord.Setup{GlobalCounters: true, NeedsUpstream: !c.NoUpstream}).Unkept()
	for i := range problems {
		problems[i].File, problems[i].Line = c.File, 1
	}
	return file, problems.Err()
}

func checked(printer *locales.Printer, problems policyrecord.Problems) []checkedProblem {
	written := make([]checkedProblem, len(problems))
	for i, p := range problems {
		written[i] = checkedProblem{p.File, p.Line, p.Path, p.Code, phrase.Problem(printer, p)}
	}
	return written
}

func (c *checkCommand) print(report checkReport) {
	fmt.Printf("%s is valid.\n", c.File)
	for _, record := range report.Records {
		fmt.Printf("\n%s\n", record.Class)
		for _, topic := range record.Topics {
			fmt.Printf("  %s\n", topic.Label)
			for _, line := range topic.Lines {
				fmt.Printf("    %s\n", line)
			}
		}
	}
}
