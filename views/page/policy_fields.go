package page

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/views/ui"
)

// A rate, a budget, a quota, a duration or a size is two controls: a number, and a unit whose name ends with this.
const policyUnitSuffix = ":unit"

// PolicyControl names the control of a setting: its path within its record.
func PolicyControl(path string) string {
	return strings.TrimPrefix(path, string(PolicyRecordOf(path))+".")
}

// PolicyFill puts a canonical value into a field's controls.
func PolicyFill(values url.Values, field policyrecord.Field, value policyrecord.Value) {
	name, text, unit := PolicyControl(field.Path), value.String(), ""
	switch field.Type {
	case policyrecord.TypeRate, policyrecord.TypeBudget, policyrecord.TypeQuota:
		text, unit, _ = strings.Cut(text, "/")
	case policyrecord.TypeStatuses:
		text = strings.Join(value.List, ", ")
	case policyrecord.TypeDuration, policyrecord.TypeSize:
		text = strings.TrimRightFunc(text, unicode.IsLetter)
		unit = value.Text[len(text):]
	}
	values.Set(name, text)
	if unit != "" {
		values.Set(name+policyUnitSuffix, unit)
	}
}

// PolicyTyped reads a field's controls as the text that a policy file would have. A number that
// was typed with its own unit, such as "3/10min", keeps it.
func PolicyTyped(values url.Values, field policyrecord.Field) string {
	name := PolicyControl(field.Path)
	text, unit := values.Get(name), values.Get(name+policyUnitSuffix)
	switch {
	case field.Type == policyrecord.TypeChoices:
		return strings.TrimSpace(strings.Join(values[name], "\n"))
	case unit == "" || locales.Typed(text) == "":
		return text
	case policyIsPerCycle(field) && !strings.Contains(text, "/"): // Its letters are a currency, not a period.
		return text + "/" + unit
	case strings.ContainsFunc(text, unicode.IsLetter):
		return text
	case field.Type == policyrecord.TypeRate:
		return text + "/" + unit
	}
	return text + unit
}

func policyIsQuantity(field policyrecord.Field) bool {
	return field.Type == policyrecord.TypeRate || field.Type == policyrecord.TypeDuration || field.Type == policyrecord.TypeSize ||
		policyIsPerCycle(field)
}

func policyIsPerCycle(field policyrecord.Field) bool {
	return field.Type == policyrecord.TypeBudget || field.Type == policyrecord.TypeQuota
}

// policySizeUnits lists the usual units, and whichever was typed.
func policySizeUnits(p *locales.Printer, typed string) (options []ui.Option, chosen string) {
	units := []string{"B", "kB", "MB", "GB", "KiB", "MiB", "GiB"}
	if typed == "TB" || typed == "TiB" {
		units = append(units, typed)
	}
	for _, unit := range units {
		options = append(options, ui.Option{Value: unit, Label: phrase.SizeUnit(p, unit)})
	}
	if slices.Contains(units, typed) {
		return options, typed
	}
	return options, "MB"
}

// policyUnits lists the units of a quantity, and says which is chosen.
func policyUnits(p *locales.Printer, field policyrecord.Field, typed string) (options []ui.Option, chosen string) {
	if field.Type == policyrecord.TypeSize {
		return policySizeUnits(p, typed)
	}
	units, key, chosen := []string{"s", "min", "h", "day"}, "editor.per.", "min"
	if field.Type == policyrecord.TypeDuration {
		units, key, chosen = []string{"ms", "s", "m", "h", "d"}, "editor.unit.", cmp.Or(strings.TrimLeftFunc(field.Default, unicode.IsDigit), "s")
	}
	if policyIsPerCycle(field) {
		units, chosen = []string{string(policyrecord.Daily), string(policyrecord.Monthly)}, string(policyrecord.Monthly)
	}
	for _, unit := range units {
		options = append(options, ui.Option{Value: unit, Label: p.Text(key+unit, nil)})
	}
	if slices.Contains(units, typed) {
		return options, typed
	}
	if rate, problems := policyrecord.ParseRate("1/" + typed); problems == nil && field.Type == policyrecord.TypeRate {
		return append(options, ui.Option{Value: typed, Label: policyEvery(p, rate.Period)}), typed
	}
	return options, chosen
}

func policyEvery(p *locales.Printer, period time.Duration) string {
	return p.Text("editor.per.every", locales.Args{"Period": phrase.DurationAfter(p, period)})
}

// policyInherited is the value that a field has while it is left empty.
func policyInherited(field policyrecord.Field, settings policyrecord.Settings) policyrecord.Value {
	if _, stated := settings[field.Path]; stated {
		settings = maps.Clone(settings)
		delete(settings, field.Path)
	}
	if field.Feature && !settings.IsOn(field.Section()) {
		return policyrecord.Value{Text: field.Default}
	}
	return settings.InForce(field.Path)
}

func policyChoices(p *locales.Printer, field policyrecord.Field, settings policyrecord.Settings) []ui.Option {
	inherited := phrase.Value(p, field, policyInherited(field, settings))
	options := []ui.Option{{Label: p.Text("editor.inherited", locales.Args{"Value": inherited})}}
	if inherited == p.Text("phrase.not_set", nil) {
		options[0].Label = inherited
	}
	for _, value := range field.Allowed {
		options = append(options, ui.Option{Value: value, Label: phrase.Choice(p, field, value)})
	}
	return options
}

// policyPlanChoices keeps a plan that was typed although it is gone, for its error to stand beside.
func policyPlanChoices(p *locales.Printer, settings policyrecord.Settings, typed string) []ui.Option {
	plans := settings.PlanNames()
	if typed != "" && !slices.Contains(plans, typed) {
		plans = append(plans, typed)
	}
	options := []ui.Option{{Label: p.Text("editor.no_plan", nil)}}
	for _, plan := range plans {
		options = append(options, ui.Option{Value: plan, Label: plan})
	}
	return options
}

// policyControlOf describes a field's main control. A default shows as its placeholder.
func policyControlOf(p *locales.Printer, field policyrecord.Field, help bool) ui.Field {
	control := ui.Field{
		Name: PolicyControl(field.Path), Label: phrase.Label(p, field), Required: field.Required && !field.Feature, LTR: policyIsCode(field), Rows: 4,
		Numeric: field.Type == policyrecord.TypeCount || field.Type == policyrecord.TypeMoney || field.Type.IsDecimal() || policyIsQuantity(field),
	}
	if field.Type == policyrecord.TypeCount || field.Type == policyrecord.TypeText || field.Type == policyrecord.TypeZone || field.Type.IsDecimal() {
		control.Placeholder = field.Default
	}
	if help {
		control.Help = phrase.Help(p, field)
	}
	if field.Default != "" && (policyIsQuantity(field) || field.Type.IsList()) {
		value, _ := field.Parse(field.Default)
		byDefault := phrase.Value(p, field, value)
		control.Help = strings.TrimSpace(control.Help + " " + p.Text("editor.by_default", locales.Args{"Value": byDefault}))
	}
	if field.Type == policyrecord.TypeZone {
		control.Suggestions = policyZones
	}
	return control
}

// policyZones are offered while a time zone is typed. Any other IANA name is accepted too.
var policyZones = []string{
	"Asia/Riyadh", "Asia/Dubai", "Asia/Kuwait", "Asia/Qatar", "Asia/Bahrain", "Asia/Muscat", "Asia/Amman", "Asia/Baghdad",
	"Asia/Beirut", "Africa/Cairo", "Africa/Casablanca", "Africa/Tunis", "Europe/Istanbul", "Europe/London", "Europe/Berlin",
	"Asia/Karachi", "Asia/Kolkata", "Asia/Singapore", "America/New_York", "America/Los_Angeles", "UTC",
}
