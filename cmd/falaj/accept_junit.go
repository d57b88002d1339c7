package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"strings"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/views/phrase"
)

// junitSuite has a case for each scenario. One that neither passed nor failed is skipped.
type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Seconds  float64     `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Seconds float64    `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

func writeJUnit(path, policyFile string, p *locales.Printer, run evidence.Run, words phrase.RunWords) error {
	suite := junitSuite{Name: "falaj accept " + policyFile, Tests: len(run.Scenarios), Seconds: float64(run.TookMillis) / 1000}
	for i, s := range words.Scenarios {
		var lines, broken []string
		for _, f := range s.Findings {
			if lines = append(lines, findingLine(p, f)); !f.Holds {
				broken = append(broken, findingLine(p, f))
			}
		}
		result := junitCase{
			Name: string(s.Name), Class: "falaj.accept", Seconds: float64(run.Scenarios[i].TookMillis) / 1000,
			Output: strings.Join(append(append([]string{s.About + " " + s.Setup}, s.Remarks...), lines...), "\n"),
		}
		switch s.Verdict {
		case evidence.Failed:
			result.Failure, suite.Failures = &junitNote{broken[0], strings.Join(broken, "\n")}, suite.Failures+1
		case evidence.NotApplicable:
			result.Skipped, suite.Skipped = &junitNote{Message: s.Remarks[0]}, suite.Skipped+1
		case evidence.Unprotected:
			result.Skipped, suite.Skipped = &junitNote{s.Outcome, strings.Join(s.Remarks, "\n")}, suite.Skipped+1
		case evidence.Passed:
		}
		suite.Cases = append(suite.Cases, result)
	}
	document, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	if err == nil {
		err = os.WriteFile(path, []byte(xml.Header+string(document)+"\n"), 0o644) //nolint:gosec // A report holds no secret, and a CI job must read it.
	}
	if err != nil {
		return fmt.Errorf("the JUnit report cannot be written: %w", err)
	}
	return nil
}
