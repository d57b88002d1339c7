package console

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/views/ui"
)

// policyForm is one request to the form of a record. The server keeps nothing between requests:
// the form, and the review after it, carry what was typed and what it was typed over.
type policyForm struct {
	page.PolicyForm
	v *visit
	// base is the policy that the form was filled in from. current is what it is by now: the
	// live policy, or the draft.
	base, current policyrecord.Settings
	// revision is current's number, as a version or as a save of the draft, and author who made it.
	revision uint64
	author   records.Actor
	draft    publish.Draft
}

// unnamed stands in for the name of a class or plan until it has a good one.
const unnamed = "unnamed-record-in-the-making"

// openPolicyForm prepares the form of a record in a section: "classes", "plans", "identity", or
// none for the deployment. A class or plan with no name in the URL is a new one.
func (c *console) openPolicyForm(v *visit, section string) (*policyForm, error) {
	f := &policyForm{v: v}
	f.URL, f.Form.Values = v.here(), url.Values{}
	if f.Record = page.PolicyRecord(section); !f.Record.Standing() {
		f.New = v.param("name") == ""
		f.Record = page.PolicyRecord(section + "." + cmp.Or(v.param("name"), unnamed))
	}
	open := f.openLive
	if v.query().Has("draft") {
		open = f.openDraft
	}
	if err := open(); err != nil {
		return nil, err
	}
	_, stated := f.base[string(f.Record)]
	field, _ := policyrecord.FieldAt(string(f.Record))
	if f.Deletable = stated && field.Type == policyrecord.TypeEntry; f.Deletable || f.New || f.Record.Standing() || f.Record == defaultRecord {
		return f, nil
	}
	return nil, echo.ErrNotFound
}

const defaultRecord = "classes." + policyrecord.DefaultClass

func (f *policyForm) openLive() error {
	publisher := f.v.console.Publisher
	live := publisher.Live()
	f.current, f.revision, f.author = live.Settings, live.Number, live.Actor
	base := live.Version
	if f.posted() {
		number, err := strconv.ParseUint(f.v.form().Values.Get("base"), 10, 64)
		if err != nil {
			return echo.ErrBadRequest
		}
		if base, err = publisher.Version(f.v.ctx, number); err != nil {
			return err
		}
	}
	if base.Number < live.Number {
		f.Newer = live.Number
	}
	f.base, f.Origin = base.Settings, url.Values{"base": {strconv.FormatUint(base.Number, 10)}}
	return nil
}

// openDraft has the form carry the record as it was, since a draft keeps only its last save.
func (f *policyForm) openDraft() (err error) {
	if f.draft, _, err = f.v.console.rebasedDraft(f.v, f.v.query().Get("draft")); err != nil {
		return err
	}
	f.Draft, f.current, f.revision, f.author = f.draft.ID, f.draft.Settings, f.draft.Revision, f.draft.Author
	elsewhere := func(path string, _ policyrecord.Value) bool { return page.PolicyRecordOf(path) != f.Record }
	was := maps.Clone(f.current)
	if f.posted() {
		if was = nil; json.Unmarshal([]byte(f.v.form().Values.Get("was")), &was) != nil {
			return echo.ErrBadRequest
		}
	}
	maps.DeleteFunc(was, elsewhere)
	f.base = f.current.Clone()
	maps.DeleteFunc(f.base, func(path string, value policyrecord.Value) bool { return !elsewhere(path, value) })
	maps.Copy(f.base, was)
	carried, err := json.Marshal(was)
	f.Origin = url.Values{"was": {string(carried)}}
	return err
}

func (f *policyForm) posted() bool { return f.v.request.Method == http.MethodPost }

// read fills the controls from the base and then from the post, and applies them to Typed.
func (f *policyForm) read() {
	posted := f.v.request.PostForm
	f.Typed = f.base.Clone()
	if f.New {
		f.readName(locales.Typed(posted.Get("name")))
	}
	f.Fields = page.PolicyFields(f.Record, f.base.PlanNames())
	refusedSignal := f.addSignals(posted)
	f.fill(posted)
	// The first value is what the box shows. The rest carry the signals through the review.
	f.Form.Values[page.PolicySignalControl] = append([]string{refusedSignal}, f.Signals...)
	if f.Deleting = f.Deletable && posted.Has("delete") && f.submitted(); f.Deleting {
		f.Typed.Remove(string(f.Record))
		return
	}
	for _, field := range f.Fields {
		if f.Form.Values.Has(page.PolicyControl(field.Path)) {
			setTyped(f.Typed, field, f.Form.Values)
		}
	}
}

// setTyped keeps text that cannot be read as it was typed, for policyrecord.Build to report.
func setTyped(settings policyrecord.Settings, field policyrecord.Field, values url.Values) {
	if text := page.PolicyTyped(values, field); settings.Set(field.Path, text) != nil {
		settings[field.Path] = policyrecord.Value{Text: text}
	}
}

func (f *policyForm) readName(name string) {
	switch problems := checkNewName(f.base, f.Record.Kind(), name); {
	case !f.submitted():
	case problems != nil:
		f.Form.Fail("name", phrase.Problem(f.v.printer, problems[0]))
	default:
		f.Record = page.PolicyRecord(f.Record.Kind() + "." + name)
	}
	f.Typed[string(f.Record)] = policyrecord.Value{}
}

// checkNewName says why a name cannot be added to a section: "classes" or "plans".
func checkNewName(settings policyrecord.Settings, section, name string) policyrecord.Problems {
	check := policyrecord.CheckPlanName
	if section == "classes" {
		check = policyrecord.CheckClassName
	}
	problems, entry := check(name), section+"."+name
	if _, taken := settings[entry]; problems == nil && (taken || entry == defaultRecord) {
		return policyrecord.Problems{{Code: "name_taken", Path: section, Args: policyrecord.Args{"Name": name}}}
	}
	return problems
}

// submitted is false for a request that only asks for the form, perhaps with a limit added or cleared.
func (f *policyForm) submitted() bool {
	posted := f.v.request.PostForm
	return f.posted() && !posted.Has("clear") && posted.Get("do") != "add" && posted.Get("do") != "edit"
}

// fill gives values to every setting, and to the limits that are in use or were asked for.
func (f *policyForm) fill(posted url.Values) {
	shown := map[page.PolicyLimit]bool{}
	var first page.PolicyLimit
	for _, field := range f.Fields {
		limit := page.PolicyLimitOf(field)
		if limit == "" {
			continue
		}
		if posted.Get("do") == "add" && posted.Get("limit") == page.PolicyControl(string(limit)) {
			f.Focus = limit
		}
		if _, stated := f.base[field.Path]; stated || posted.Has(page.PolicyControl(field.Path)) || limit == f.Focus {
			shown[limit] = true
		}
		if first == "" {
			first = limit
		}
	}
	shown[first] = shown[first] || len(shown) == 0
	for _, field := range f.Fields {
		if limit := page.PolicyLimitOf(field); limit == "" || shown[limit] {
			page.PolicyFill(f.Form.Values, field, f.base[field.Path])
		}
	}
	maps.Copy(f.Form.Values, posted)
	for _, field := range f.Fields {
		if limit := page.PolicyLimitOf(field); limit != "" && shown[limit] && posted.Get("clear") == page.PolicyControl(string(limit)) {
			f.Form.Values.Set(page.PolicyControl(field.Path), "")
		}
	}
}

func (f *policyForm) show(status int) error { return f.v.render(status, page.PolicyEdit(f.PolicyForm)) }

// refuse shows the form again, with each problem beside its field if it has one.
func (f *policyForm) refuse(err error) error {
	f.Deleting = false
	problems, invalid := errors.AsType[policyrecord.Problems](err)
	if !invalid {
		return f.v.refuse(err, nil, func(refused ui.Form) templ.Component {
			f.Form.Problem = refused.Problem
			return page.PolicyEdit(f.PolicyForm)
		})
	}
	for _, problem := range problems {
		name := page.PolicyControl(problem.Path)
		if page.PolicyRecordOf(problem.Path) != f.Record || !f.Form.Values.Has(name) {
			f.Problems = append(f.Problems, problem)
			continue
		}
		if problem.Code == "no_routes" && f.New {
			problem.Code, problem.Args = "required", nil // Its message would name a class that is not there yet.
		}
		f.Form.Fail(name, strings.TrimSpace(f.Form.Errors[name]+" "+phrase.Problem(f.v.printer, problem)))
	}
	return f.show(http.StatusUnprocessableEntity)
}

// echoLimit restates a limit from the controls of its scope, which the query holds.
func (c *console) echoLimit(v *visit) error {
	values := v.query()
	limit := page.PolicyLimit(values.Get("limit"))
	if fields := limit.Fields(); len(fields) == 0 || page.PolicyLimitOf(fields[0]) != limit {
		return echo.ErrNotFound
	}
	record := page.PolicyRecordOf(string(limit))
	typed := policyrecord.Settings{}
	for _, field := range slices.Concat(page.PolicyFields(record, nil), limit.Fields()) {
		setTyped(typed, field, values)
	}
	return v.write(http.StatusOK, v.frame(), page.PolicyEcho(limit, typed))
}
