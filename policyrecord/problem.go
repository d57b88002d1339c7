package policyrecord

import (
	"fmt"
	"strings"
)

// Args holds the arguments of a message. A value is a string, a []string, an int64, a
// time.Duration or one of this package's types, so that each language can write it its own way.
type Args = map[string]any

// Problem is one reason why a policy or a value was refused.
type Problem struct {
	// Code names the message, which is "problem." + Code.
	Code string `json:"code"`
	// Path is the setting concerned; empty if the problem is with the file as a whole.
	Path string `json:"path,omitempty"`
	// File and Line are set only by Parse. Lines count from 1.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Args Args   `json:"args,omitempty"`
}

// Problems lists everything wrong with one input; nil if nothing is.
type Problems []Problem

// Err returns the problems as an error, or nil if there are none.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	return ps
}

// Error gives the codes, for a log. People get sentences from the package views/phrase.
func (ps Problems) Error() string {
	parts := make([]string, len(ps))
	for i, p := range ps {
		parts[i] = p.Code
		if p.Path != "" {
			parts[i] += " at " + p.Path
		}
		if p.Line > 0 {
			parts[i] += fmt.Sprintf(" (line %d)", p.Line)
		}
	}
	return "invalid policy: " + strings.Join(parts, "; ")
}

// problem starts a problem whose place the caller fills in.
func problem(code string, args Args) *Problem { return &Problem{Code: code, Args: args} }

func (p *Problem) at(path string) Problems {
	if p == nil {
		return nil
	}
	placed := *p
	placed.Path = path
	return Problems{placed}
}

// maxQuotedRunes keeps a message readable when a whole paragraph lands in the wrong place.
const maxQuotedRunes = 80

// quoted returns a user's text as a message may repeat it: short, and on one line.
func quoted(text string) string {
	runes := []rune(strings.Join(strings.Fields(strings.Map(printable, text)), " "))
	if len(runes) > maxQuotedRunes {
		return string(runes[:maxQuotedRunes]) + "…"
	}
	return string(runes)
}
