package browsertest

import (
	"context"
	"io"
	"math"
	"net/url"
	"time"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/ui"
)

// with gives a component its children, as a block does in a templ file.
func with(parent templ.Component, children ...templ.Component) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		return parent.Render(templ.WithChildren(ctx, templ.Join(children...)), w)
	})
}

func tableRow(cells ...templ.Component) templ.Component {
	parts := []templ.Component{templ.Raw("<tr>")}
	for _, cell := range cells {
		parts = append(parts, with(ui.Cell(), cell))
	}
	return templ.Join(append(parts, templ.Raw("</tr>"))...)
}

func sampleTraffic(now time.Time) ui.Traffic {
	traffic := ui.Traffic{From: now.Add(-time.Hour), Step: time.Minute, Bars: make([]ui.Bar, 60)}
	for i := range traffic.Bars {
		wanted := int64(900 + 600*math.Sin(float64(i)/7) + float64(i*37%200))
		traffic.Bars[i] = ui.Bar{Admitted: min(wanted, 1200), Refused: max(0, wanted-1200)}
	}
	traffic.Bars[30], traffic.Bars[31] = ui.Bar{Gap: true}, ui.Bar{Gap: true}
	return traffic
}

// gallery shows every component, with awkward content, labelled from the catalogue.
func gallery(p *locales.Printer, now time.Time, fetches int64) templ.Component {
	say := func(key string) string { return p.Text(key, nil) }
	long, tenants, policy := say("ui.error.403.detail"), say("ui.nav.tenants"), say("ui.nav.policy")
	const name, route = "شركة أكمي (Acme) 2", "GET /{version}/organisations/{organisation}/reports/{report}/exports"
	return with(ui.Shell(name),
		with(ui.Header(ui.Heading{Title: name, Lead: long, Back: ui.Link{Label: tenants, URL: "/tenants"}}),
			ui.Badge(ui.Good, say("access.two_step.is_on")),
			ui.LinkButton("/export", ui.Button{Label: "CSV", Icon: ui.IconDownload}),
			with(ui.Confirm("/remove", ui.Button{Label: say("access.users.remove"), Danger: true}, tenants), ui.Text(long))),
		ui.Tabs(tenants, "/a", ui.Link{Label: say("ui.nav.overview"), URL: "/a"}, ui.Link{Label: policy, URL: "/b"}),
		with(ui.Live("figures", 200*time.Millisecond), with(ui.Stats(),
			with(ui.Stat(ui.Neutral, say("ui.chart.admitted"), p.Number(1234567)), ui.Relative(now.Add(-2*time.Minute))),
			ui.Stat(ui.Danger, say("ui.chart.refused"), p.Percent(42, 1000)),
			ui.Stat(ui.Info, tenants, p.Number(fetches)))),
		with(ui.Card(ui.Heading{Title: say("ui.nav.overview"), Lead: p.Range(now.Add(-time.Hour), now)}), ui.Chart(tenants, sampleTraffic(now))),
		with(ui.Filters("/", true),
			ui.TextField(ui.Form{}, ui.Field{Name: "q", Label: tenants}),
			ui.Select(ui.Form{}, ui.Field{Name: "class", Label: policy}, ui.Option{Value: "reads", Label: "reads"})),
		with(ui.Card(ui.Heading{}), with(
			ui.Table(tenants, ui.Column{Label: tenants}, ui.Column{Label: policy}, ui.Column{Label: say("ui.chart.admitted")}, ui.Column{Label: say("ui.chart.refused"), Numeric: true}),
			tableRow(ui.Anchor("/a", ui.Name(name)), ui.ID(route), ui.Meter(policy, 120, 600), ui.Number(0)),
			tableRow(ui.Name("<b>Globex</b>, Inc."), ui.ID("2001:db8::1"), ui.Meter(policy, 540, 600), ui.Number(12)),
			tableRow(ui.Name("مؤسسة المثال"), ui.Badge(ui.Warning, policy), ui.Meter(policy, 600, 600), ui.Number(48213)))),
		ui.Pager(ui.Pages{First: "/", Next: "/?cursor=1"}),
		with(ui.Columns(),
			with(ui.Card(ui.Heading{Title: policy, Aside: ui.Badge(ui.Info, "v12")}), galleryForm(p)),
			with(ui.Card(ui.Heading{Title: say("ui.nav.audit")}),
				with(ui.Timeline(), with(ui.Event(ui.Info, now), ui.Text(policy)), with(ui.Event(ui.Danger, now.Add(-time.Hour)), ui.Text(long))),
				with(ui.Definitions(), with(ui.Definition(policy), ui.ID(route)), with(ui.Definition(tenants), ui.Time(now))),
				ui.Diff(policy, []ui.Change{
					{Setting: ui.ID("rate"), Before: ui.ID("600/min"), After: ui.ID("900/min"), Note: policy, Tone: ui.Warning},
					{Setting: ui.ID("burst"), After: ui.Number(50)},
				}),
				ui.Prose(p.Language, long, say("ui.copy")))),
		ui.Secret(policy, "flj_example0000000000000000000000000000000000"),
		with(ui.Columns(),
			with(ui.Card(ui.Heading{}), with(ui.Empty(ui.IconEmpty, tenants, long), ui.LinkButton("/", ui.Button{Label: policy, Primary: true}))),
			with(ui.Card(ui.Heading{}), ui.Chart(policy, ui.Traffic{From: now.AddDate(0, 0, -1), Step: time.Hour, Bars: make([]ui.Bar, 24)}))))
}

func galleryForm(p *locales.Printer) templ.Component {
	label := p.Text("ui.diff.setting", nil)
	form := ui.Form{Values: url.Values{"rate": {"٦٠٠"}, "routes": {"\nGET /items"}, "public": {"true"}}}
	form.Fail("rate", p.Text("format.error.unreadable", nil))
	return with(ui.PostForm("/", form),
		with(ui.Fieldset(label),
			with(ui.Columns(),
				ui.TextField(form, ui.Field{Name: "rate", Label: label, Numeric: true}),
				ui.TextField(form, ui.Field{Name: "zone", Label: label, LTR: true, Optional: true, Suggestions: []string{"Asia/Riyadh"}})),
			with(ui.Echo("/echo"), ui.Text(label))),
		ui.TextArea(form, ui.Field{Name: "routes", Label: label, LTR: true}),
		ui.Checkbox(form, ui.Field{Name: "public", Label: label, Help: p.Text("access.field.role_help", nil)}),
		ui.Submit(ui.Button{Label: p.Text("ui.save", nil), Primary: true}))
}
