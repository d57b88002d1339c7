package ui

import (
	"cmp"
	"net/url"

	"github.com/a-h/templ"
)

// Form is what a form holds and what is wrong with it. The zero value is an empty form.
type Form struct {
	// ID keeps element ids apart when two forms of a page have a field of the same name.
	ID     string
	Values url.Values
	// Errors has a translated message for each invalid field, by name.
	Errors map[string]string
	// Problem is a translated error that belongs to no one field.
	Problem string
}

// Fail records what is wrong with a field, or with the whole form if field is empty.
func (f *Form) Fail(field, message string) {
	if field == "" {
		f.Problem = message
		return
	}
	if f.Errors == nil {
		f.Errors = map[string]string{}
	}
	f.Errors[field] = message
}

// Failed reports whether anything is wrong.
func (f Form) Failed() bool { return f.Problem != "" || len(f.Errors) > 0 }

// Field describes one control.
type Field struct {
	Name        string
	Label       string
	Help        string
	Placeholder string
	// Required is announced, and checked by the browser; Optional says so beside the label.
	Required, Optional bool
	// LTR is for identifiers, addresses and code. Other text takes the direction that is typed.
	LTR bool
	// Numeric asks phones for digits. The field stays text, so that Arabic digits get through.
	Numeric bool
	// Autocomplete is the HTML token, such as "username"; the default is "off".
	Autocomplete string
	Autofocus    bool
	// Suggestions are offered while typing in a TextField.
	Suggestions []string
	// Rows is a TextArea's height.
	Rows int
}

// Option is a choice in a Select. Wrap a user's text in its label with locales.Isolate.
type Option struct {
	Value, Label string
}

func (f Form) idOf(field Field) string { return "field-" + f.ID + "-" + field.Name }

// control gives the attributes that every kind of control has.
func (f Form) control(field Field) templ.Attributes {
	id := f.idOf(field)
	attributes := templ.Attributes{
		"id": id, "name": field.Name, "required": field.Required, "autofocus": field.Autofocus,
		"aria-describedby": id + "-notes",
	}
	if f.Errors[field.Name] != "" {
		attributes["aria-invalid"] = "true"
	}
	return attributes
}

// typing adds the attributes of a control that takes text.
func (f Form) typing(field Field) templ.Attributes {
	attributes := f.control(field)
	attributes["dir"], attributes["autocomplete"] = "auto", "off"
	if field.LTR {
		attributes["dir"], attributes["spellcheck"], attributes["autocapitalize"] = "ltr", "false", "none"
	}
	if field.Numeric {
		attributes["dir"], attributes["inputmode"] = "ltr", "decimal"
	}
	if field.Autocomplete != "" {
		attributes["autocomplete"] = field.Autocomplete
	}
	// The style sheet tells an empty field by its placeholder being shown.
	attributes["placeholder"] = cmp.Or(field.Placeholder, " ")
	return attributes
}
