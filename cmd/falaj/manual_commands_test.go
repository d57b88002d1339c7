package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// calls returns the arguments of each call of falaj in a script. Every variable is "1".
func calls(t *testing.T, script string) (found [][]string) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Errorf("%v, in\n%s", err, script)
		return nil
	}
	for node := range syntax.Preorder(parsed) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		// The program's name also serves for its user, its service and its secret.
		at := slices.IndexFunc(call.Args, func(word *syntax.Word) bool { return word.Lit() == "falaj" })
		switch {
		case len(call.Args) > 2 && call.Args[1].Lit() == "run" && call.Args[2].Lit() == "./cmd/falaj":
			at = 2
		case at == 2 && call.Args[0].Lit() == "sudo" && call.Args[1].Lit() == "-u":
			at = 3
		case at != 0:
			continue
		}
		found = append(found, must(expand.Fields(&expand.Config{Env: expand.FuncEnviron(one)}, call.Args[at+1:]...)))
	}
	return found
}

func one(variable string) string {
	if variable == "IFS" {
		return " "
	}
	return "1"
}

var (
	typedLine   = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)`)
	inlineCall  = regexp.MustCompile(`(^|[ (])falaj [a-z]`)
	placeholder = regexp.MustCompile(`\b[A-Z][A-Z_,]*\b`)
	// A synopsis is read with all of its options, and the first of each choice.
	notation = regexp.MustCompile(`[][]| \| --[^])]*|\|\w+| \(|\)$|\) `)
)

func TestEveryCommandInTheManualParses(t *testing.T) {
	for name, p := range manual() {
		scripts := slices.Clone(p.blocks["sh"])
		for _, session := range p.blocks["console"] {
			for _, typed := range typedLine.FindAllStringSubmatch(session, -1) {
				scripts = append(scripts, typed[1])
			}
		}
		for _, script := range scripts {
			for _, arguments := range calls(t, script) {
				if _, err := kong.Must(&commands{}).Parse(arguments); err != nil {
					t.Errorf("%s: falaj %s: %v", name, strings.Join(arguments, " "), err)
				}
			}
		}
		// A sentence may leave out what a command requires, but not invent anything.
		for _, span := range p.spans {
			if !inlineCall.MatchString(span) {
				continue
			}
			if strings.HasPrefix(span, "falaj ") {
				span = placeholder.ReplaceAllString(notation.ReplaceAllString(span, " "), "1")
			}
			for _, arguments := range calls(t, span) {
				if err := must(kong.Trace(kong.Must(&commands{}), arguments)).Error; err != nil {
					t.Errorf("%s: %s: %v", name, span, err)
				}
			}
		}
	}
}

func TestTheManualListsEveryCommandAndEveryFlagOfServe(t *testing.T) {
	const name = "docs/operating/commands.md"
	for _, command := range kong.Must(&commands{}).Model.Children {
		wanted := []string{"falaj " + command.Name}
		if command.Name == "serve" {
			for _, flag := range command.Flags {
				wanted = append(wanted, "--"+flag.Name)
			}
		}
		for _, want := range wanted {
			if !slices.ContainsFunc(manual()[name].spans, func(span string) bool { return strings.HasPrefix(span+" ", want+" ") }) {
				t.Errorf("%s does not have %s", name, want)
			}
		}
	}
}

func TestHelpNamesNoValueByItsGoType(t *testing.T) {
	goType := regexp.MustCompile(`^(STRING|U?INT|FLOAT)`)
	must(0, kong.Visit(kong.Must(&commands{}).Model, func(visited kong.Visitable, next kong.Next) error {
		if flag, ok := visited.(*kong.Flag); ok && !flag.IsBool() && goType.MatchString(flag.FormatPlaceHolder()) {
			t.Errorf("%s needs a placeholder: %s", flag, flag.Help)
		}
		return next(nil)
	}))
}
