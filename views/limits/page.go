package limits

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Choice says which plans and classes appear, and in what order. An empty list means all of them.
type Choice struct{ Plans, Classes []string }

// ChoiceError says that a choice names something which the policy lacks. Its message is "error."
// and the code.
type ChoiceError struct {
	Code string
	Args locales.Args
}

func (e *ChoiceError) Error() string { return e.Code }

// Page is the page in one language.
type Page struct {
	language locales.Language
	title    string
	blocks   []block
}

// New outlines the page. The error is a *ChoiceError.
func New(printer *locales.Printer, policy *policyrecord.Policy, choice Choice) (*Page, error) {
	plans, err := choose(choice.Plans, policy.PlanNames(), "limits_plan_unknown")
	if err != nil {
		return nil, err
	}
	classes, err := choose(choice.Classes, policy.ClassNames(), "limits_class_unknown")
	if err != nil {
		return nil, err
	}
	if len(plans) == 0 {
		plans = []string{noPlan}
	}
	o := outline{printer: printer, policy: policy, plans: plans}
	o.write(classes)
	return &Page{printer.Language, printer.Text("limits.title", nil), o.blocks}, nil
}

func choose(wanted, known []string, code string) (chosen []string, err error) {
	if len(wanted) == 0 {
		return known, nil
	}
	for _, name := range wanted {
		if name = strings.TrimSpace(name); !slices.Contains(known, name) {
			return nil, &ChoiceError{code, locales.Args{"Name": name, "Known": "[" + strings.Join(known, ", ") + "]"}}
		}
		if !slices.Contains(chosen, name) {
			chosen = append(chosen, name)
		}
	}
	return chosen, nil
}

// Format is a kind of file.
type Format string

// The formats.
const (
	HTML     Format = "html"
	Markdown Format = "markdown"
)

// File is a page, ready to publish.
type File struct {
	Name, ContentType string
	Data              []byte
}

// File writes the page in a format. It fails only if ctx is done.
func (p *Page) File(ctx context.Context, format Format) (File, error) {
	name := "limits." + string(p.language)
	if format == Markdown {
		return File{name + ".md", "text/markdown; charset=utf-8", p.markdown()}, nil
	}
	var data bytes.Buffer
	err := p.document().Render(ctx, &data)
	return File{name + ".html", "text/html; charset=utf-8", data.Bytes()}, err
}

// Disposition is the Content-Disposition that has a browser save the file.
func (f File) Disposition() string { return `attachment; filename="` + f.Name + `"` }
