package console

import (
	"errors"
	"maps"
	"net/url"
	"strings"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
)

// These end a transaction whose form already says what is wrong.
var (
	errFormStale   = errors.New("someone else changed the same field")
	errFormInvalid = errors.New("a field is invalid")
)

// mergedFields has, by the name of its control, how to read each field of a form for comparison.
type mergedFields map[string]func(url.Values) string

func plainFields(names ...string) mergedFields {
	fields := mergedFields{}
	for _, name := range names {
		fields[name] = func(values url.Values) string { return strings.TrimSpace(values.Get(name)) }
	}
	return fields
}

// loadedForm shows stored values, and carries a copy by which merge will tell what was edited.
func loadedForm(stored url.Values) ui.Form {
	values := maps.Clone(stored)
	values.Set(page.TenantLoadedField, stored.Encode())
	return ui.Form{Values: values}
}

// loaded is what the posted form first showed. A post that does not say is taken to know what is stored.
func (v *visit) loaded(stored url.Values) url.Values {
	if loaded, err := url.ParseQuery(v.form().Values.Get(page.TenantLoadedField)); err == nil && len(loaded) > 0 {
		return loaded
	}
	return stored
}

// merge lays the fields that the reader edited over what is stored now. If someone else changed one
// of them too, it gives errFormStale and a form that says so, and that will be accepted if sent again.
func (v *visit) merge(fields mergedFields, stored url.Values) (form ui.Form, err error) {
	typed, loaded := v.form().Values, v.loaded(stored)
	form = loadedForm(stored)
	for name, read := range fields {
		if read(typed) == read(loaded) {
			continue
		}
		for _, control := range []string{name, page.TenantUnitControl(name)} {
			form.Values[control] = typed[control]
		}
		if now := read(stored); now != read(loaded) && now != read(typed) {
			message := v.text("tenants.stale.value", locales.Args{"Value": now})
			if now == "" {
				message = v.text("tenants.stale.cleared", nil)
			}
			form.Fail(name, message)
			form.Fail("", v.text("tenants.stale", nil))
			err = errFormStale
		}
	}
	return form, err
}
