package console

import (
	"net/url"
	"slices"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/phrase"
)

// addSignals gives the form fields for each of the policy's signals, and for those added to it since.
// It returns a name that could not be added, for its box to keep.
func (f *policyForm) addSignals(posted url.Values) (refused string) {
	f.Signals = f.base.SignalNames()
	for _, typed := range posted[page.PolicySignalControl] {
		name := locales.Typed(typed)
		switch problems := policyrecord.CheckSignalName(name); {
		case name == "" || slices.Contains(f.Signals, name) || len(f.Signals) > policyrecord.MaxSignals:
		case problems != nil:
			refused = typed
			f.Form.Fail(page.PolicySignalControl, phrase.Problem(f.v.printer, problems[0]))
		default:
			if f.Signals = append(f.Signals, name); typed == posted[page.PolicySignalControl][len(posted[page.PolicySignalControl])-1] {
				f.NewSignal = name
			}
		}
	}
	for _, name := range f.Signals {
		f.Fields = append(f.Fields, page.PolicySignalFields(f.Record, name)...)
	}
	return refused
}
