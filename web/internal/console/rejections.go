package console

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/explain"
	"github.com/falaj-gateway/falaj/web/internal/rejections"
)

func (c *console) rejectionsRoutes() []route {
	return []route{
		get("/rejections", support, c.showRejections),
		get("/rejections.csv", support, c.exportRejections),
	}
}

const (
	// usualRange is the quick range of a URL that names no time.
	usualRange = "24h"
	// tenantsOffered is how many tenants are offered for a filter that names none by its id.
	tenantsOffered = 5
)

// rejectionsQuery is the filter in a page's URL, from which the page's links are made.
type rejectionsQuery struct {
	path   string
	values url.Values
	// tenant is set on a tenant's own page, whose path names it.
	tenant string
}

func (v *visit) rejectionsQuery(path, tenant string) rejectionsQuery {
	q := rejectionsQuery{path: path, values: url.Values{}, tenant: tenant}
	typed := v.query()
	for _, name := range []string{"tenant", "unverified", "class", "code", "kind", "from", "to", "last"} {
		if value := typed.Get(name); value != "" {
			q.values.Set(name, value)
		}
	}
	if q.values.Has("from") || q.values.Has("to") {
		q.values.Del("last")
	}
	return q
}

// with returns the page's URL with parameters, given as names and values in turn, set or removed.
func (q rejectionsQuery) with(namesAndValues ...string) string {
	values := maps.Clone(q.values)
	for pair := range slices.Chunk(namesAndValues, 2) {
		if values.Del(pair[0]); pair[1] != "" {
			values.Set(pair[0], pair[1])
		}
	}
	if len(values) == 0 {
		return q.path
	}
	return q.path + "?" + values.Encode()
}

func (q rejectionsQuery) params() rejections.Params {
	get := q.values.Get
	return rejections.Params{
		Tenant: cmp.Or(q.tenant, get("tenant")), Unverified: get("unverified") == "true",
		Class: get("class"), Code: get("code"), Kind: get("kind"),
		From: get("from"), To: get("to"), Last: cmp.Or(get("last"), usualRange),
	}
}

func (c *console) showRejections(v *visit) error {
	data, err := c.rejectionsData(v, v.rejectionsQuery("/rejections", ""))
	if err != nil {
		return err
	}
	return v.render(filterStatus(data.Filter), page.Rejections(data))
}

func (c *console) showTenantHistory(v *visit, of tenantVisit) error {
	data, err := c.rejectionsData(v, v.rejectionsQuery(of.url("/history"), of.ID))
	if err != nil {
		return err
	}
	return v.render(filterStatus(data.Filter), page.TenantHistory(of.heading, data))
}

func filterStatus(filter ui.Form) int {
	if filter.Failed() {
		return http.StatusUnprocessableEntity
	}
	return http.StatusOK
}

func (c *console) exportRejections(v *visit) error {
	selection, err := v.rejectionsQuery("", "").params().Select(v.now)
	if err != nil { // The page says what is wrong, beside its field.
		return v.redirect(withQuery("/rejections", v.query()), "")
	}
	export, err := rejections.NewExport(v.ctx, c.Node, v.printer, selection, v.now)
	if err != nil {
		return err
	}
	export.Serve(v.ctx, v.echo.Response())
	return nil
}

// rejectionsData puts a filter that cannot be read in the data's form, and then lists nothing.
func (c *console) rejectionsData(v *visit, q rejectionsQuery) (page.RejectionsData, error) {
	data := c.rejectionsControls(v, q)
	selection, err := q.params().Select(v.now)
	if wrong, ok := errors.AsType[*rejections.ParamError](err); ok {
		field := wrong.Param
		if field == "last" { // It has no control of its own.
			field = ""
		}
		data.Filter.Fail(field, v.text(wrong.MessageKey, nil))
		return data, nil
	}
	if selection.Tenant != "" && c.Tenants.Tenant(selection.Tenant) == nil {
		data.Filter.Fail("tenant", v.text("rejections.error.no_tenant", nil))
		for _, found := range c.Tenants.Search(selection.Tenant, records.PageRequest{Limit: tenantsOffered}).Items {
			data.Meant = append(data.Meant, page.RejectionsSuggestion{Tenant: c.tenantRef(found.ID), URL: q.with("tenant", found.ID)})
		}
		return data, nil
	}
	request := v.pageRequest()
	list, err := rejections.List(v.ctx, c.History, selection, request)
	if err != nil {
		return data, err
	}
	data.Gaps = rejectionsGaps(list.Gaps)
	for _, row := range list.Rows {
		data.Rows = append(data.Rows, c.rejectionsRow(v, row))
	}
	if list.Next != "" {
		data.Pages.Next = q.with("cursor", list.Next)
	}
	if request.Cursor != "" {
		data.Pages.First = q.with()
		return data, nil
	}
	data.Summary, err = c.rejectionsSummary(v, q, selection)
	return data, err
}

func (c *console) rejectionsControls(v *visit, q rejectionsQuery) page.RejectionsData {
	params, export := q.params(), q
	export.path = "/rejections.csv"
	data := page.RejectionsData{
		Path: q.path, OfTenant: q.tenant != "", Filter: ui.Form{Values: q.values}, Filtered: len(q.values) > 0,
		Classes: c.Gate.Live().Policy.ClassNames(), ExportURL: export.with("tenant", params.Tenant),
	}
	// History outlives a class.
	if params.Class != "" && !slices.Contains(data.Classes, params.Class) {
		data.Classes = append(data.Classes, params.Class)
	}
	for _, code := range rejections.Reasons() {
		data.Codes = append(data.Codes, string(code))
	}
	for _, kind := range rejections.Kinds() {
		data.Kinds = append(data.Kinds, string(kind))
	}
	for _, last := range []string{"1h", usualRange, "7d", "30d"} {
		link := ui.Link{Label: v.text("rejections.last."+last, nil), URL: q.with("last", last, "from", "", "to", "")}
		if data.Ranges = append(data.Ranges, link); last == params.Last && params.From+params.To == "" {
			data.Range = link.URL
		}
	}
	return data
}

func (c *console) rejectionsRow(v *visit, row rejections.Row) page.RejectionsRow {
	shown := page.RejectionsRow{
		First: row.First, Last: row.Last, Tenant: c.tenantRef(row.Tenant), Class: row.Class, Route: row.Route,
		Label: row.Label(), Kind: string(row.Kind), Fallback: row.Fallback, Count: row.Count,
	}
	check := row.Check()
	if breach := explain.BreachIn(check); breach != nil {
		shown.Bound = explain.BoundStated(v.printer, *breach).Text(v.printer)
	} else if quota := explain.QuotaIn(check); quota != nil {
		shown.Bound = phrase.Quota(v.printer, *quota)
	} else if check != nil && check.Limit.IsBudget() {
		shown.Bound = explain.ShortfallIn(check, explain.CurrencyUnder(v.ctx, c.Node, row.Version)).Stated(v.printer)[0].Text(v.printer)
	} else if check != nil && (check.Limit.HasRate || check.Limit.HasConcurrency) {
		shown.Limit = &check.Limit.Effective
	}
	subject := row.Tenant
	if subject == "" && len(row.Addresses.Tallies) > 0 {
		subject = row.Addresses.Tallies[0].Name
	}
	if subject != "" {
		shown.ExplainURL = withQuery("/explain", url.Values{"q": {subject}, "at": {row.First.In(v.now.Location()).Format(time.RFC3339)}})
	}
	return shown
}

func rejectionsGaps(events []history.Event) (gaps []page.RejectionsGap) {
	for _, event := range events {
		cause := string(event.Kind)
		if event.Kind == history.Crashed && event.Replica != "" {
			cause = "replica_crashed"
		}
		if event.Gap() {
			gaps = append(gaps, page.RejectionsGap{Cause: cause, From: event.From, To: event.To})
		}
	}
	return gaps
}
