// Package notice words alerts and changes of plan, for the console, the API and each kind of channel.
//
// Invariants:
//   - What a person typed is one line of text wherever it appears. It adds no header to a mail, and
//     no markup, mention or link to a chat.
//   - A tenant is told only its own enforced limits, and its budget only if every class discloses costs.
package notice

import (
	"cmp"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/falaj-gateway/falaj/enforce/alert"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
)

// Writer words things for one reader.
type Writer struct {
	*locales.Printer
	Policy *policyrecord.Policy
	// forChat disarms what people typed.
	forChat bool
}

// Words is an alert as plain text.
type Words struct {
	Title, Detail, Advice string
	// Path is the console's page to go on to, and Action says what it is for.
	Path, Action string
}

// Words says what happened, with its numbers, and what to do.
func (w Writer) Words(a *alert.Alert) Words {
	key, path, count := string(a.Rule), "/", a.Count
	args := locales.Args{
		"Tenant": w.tenant(a.Tenant, a.Name), "Name": w.typed(a.Name), "Subject": w.id(a.Subject), "Class": w.id(a.Class),
		"Route": w.id(cmp.Or(a.Route, a.Class)), "Classes": w.ids(a.Classes), "Tenants": w.Number(a.Tenants),
		"Part": w.Number(a.Part), "Whole": w.Number(a.Whole), "Share": w.Percent(a.Part, a.Whole),
		"Since": w.moment(a.Since), "Until": w.moment(a.Until),
	}
	if a.Rule == alert.Budget || a.Rule == alert.UncertainOld || a.Rule == alert.Discrepancy {
		args["Part"] = phrase.MoneyRounded(w.Printer, policyrecord.Money(a.Part), a.Currency)
		args["Whole"] = phrase.MoneyRounded(w.Printer, policyrecord.Money(a.Whole), a.Currency)
	}
	at := func(moment time.Time) string { return moment.In(w.Policy.Deployment.Zone).Format(time.RFC3339) }
	title, detail, advice := key, key, key
	switch a.Rule {
	case alert.TenantRefused, alert.FailedCredentials:
		path = "/explain?" + url.Values{"q": {a.Subject}, "at": {at(a.Since)}}.Encode()
	case alert.RouteRefused:
		path = "/rejections?" + url.Values{"class": {a.Class}, "from": {at(a.Since)}}.Encode()
	case alert.Quota, alert.Budget:
		switch path = "/tenants/" + url.PathEscape(a.Tenant) + "/usage"; {
		case a.Class != "":
			path, title, advice = "/spending", "class_budget", "shared_budget"
		case a.Tenant == "":
			path, title, advice = "/spending", "deployment_budget", "shared_budget"
		}
		if a.Exhausted {
			title += "_exhausted"
		}
	case alert.Fallback:
		if a.Classes == nil {
			title, detail = "no_fallback", "no_fallback"
		}
	case alert.UncertainOld:
		path = "/spending/queue"
	case alert.Discrepancy:
		path = "/spending/statements/" + a.Subject
	case alert.CircuitOpen:
		path = "/rejections?code=upstream_unavailable"
	case alert.LedgerDown:
		path = "/spending"
	case alert.Restored:
		if path = "/backup"; a.Paused {
			title, detail = "restored_paused", "restored_paused"
		}
	case alert.ReplicaLost:
		path = "/replicas"
	case alert.DraftHeld:
		path = "/policy/drafts/" + a.Subject
	case alert.EmergencyExpiring:
		path = "/policy/approval"
	case alert.FallbackExpiring:
	}
	words := Words{
		Title: w.Text("alerts.title."+title, args), Advice: w.Text("alerts.advice."+advice, nil), Path: path, Action: w.Text("alerts.action."+key, nil),
	}
	if words.Detail = w.Text("alerts.detail."+detail, args); count > 0 {
		words.Detail = w.Count("alerts.detail."+detail, count, args)
	}
	return words
}

func (w Writer) moment(t time.Time) string { return w.DateTime(t.In(w.Policy.Deployment.Zone)) }

func (w Writer) tenant(id, name string) string {
	if name == "" {
		return w.id(id)
	}
	return w.typed(name) + " (" + w.id(id) + ")"
}

// chatSigns replaces the signs of Markdown and of links with look-alikes.
var chatSigns = strings.NewReplacer("*", "∗", "_", "ˍ", "~", "∼", "`", "ˋ", "[", "［", "]", "］", ":", "꞉", ".", "․", "#", "＃")

func (w Writer) typed(text string) string {
	if text = oneLine(text); w.forChat {
		text = chatSigns.Replace(text)
	}
	if w.Language == locales.English && !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxLatin1 }) {
		return text
	}
	return locales.Isolate(text)
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

func (w Writer) id(id string) string {
	if w.Language == locales.English {
		return id
	}
	return locales.IsolateLTR(id)
}

// maxNamed bounds a list of classes within a sentence.
const maxNamed = 12

func (w Writer) ids(ids []string) string {
	var written []string
	for _, id := range ids[:min(len(ids), maxNamed)] {
		written = append(written, w.id(id))
	}
	if len(ids) > maxNamed {
		written = append(written, "…")
	}
	return strings.Join(written, w.Text("phrase.separator", nil))
}
