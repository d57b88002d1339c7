package phrase

import (
	"fmt"
	"strings"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Problem writes a problem's cause and fix, to stand beside the field that it is about.
func Problem(p *locales.Printer, problem policyrecord.Problem) string {
	if strings.HasPrefix(problem.Code, "route.") { // these messages isolate their own arguments
		return p.Text("problem."+problem.Code, problem.Args)
	}
	return message(p, "problem."+problem.Code, problem.Args)
}

// Problems writes one line for each problem, as "file:line: path: cause", leaving out whichever
// parts a problem lacks.
func Problems(p *locales.Printer, problems policyrecord.Problems) []string { return lines(p, problems) }

// Warnings is Problems for warnings: "file:line: warning: path: cause".
func Warnings(p *locales.Printer, warnings policyrecord.Problems) []string {
	return lines(p, warnings, p.Text("phrase.warning", nil))
}

func lines(p *locales.Printer, problems policyrecord.Problems, kind ...string) []string {
	written := make([]string, len(problems))
	for i, problem := range problems {
		var parts []string
		switch {
		case problem.File != "":
			parts = append(parts, fmt.Sprintf("%s:%d", problem.File, problem.Line))
		case problem.Line > 0:
			parts = append(parts, p.Text("phrase.line", locales.Args{"Line": problem.Line}))
		}
		parts = append(parts, kind...)
		if problem.Path != "" {
			parts = append(parts, isolated(p, problem.Path))
		}
		written[i] = strings.Join(append(parts, Problem(p, problem)), ": ")
	}
	return written
}
