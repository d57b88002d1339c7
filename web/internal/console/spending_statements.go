package console

import (
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/reconcile"
	"github.com/falaj-gateway/falaj/web/internal/rejections"
)

func (c *console) statementRoutes() []route {
	upload := post(page.SpendingStatementsURL, admin, c.compareStatement)
	upload.maxBodyBytes += reconcile.MaxBytes
	return []route{
		get(page.SpendingStatementsURL, support, func(v *visit) error { return c.showStatements(v, ui.Form{}) }),
		upload,
		get(page.SpendingStatementsURL+"/:number", support, c.showStatement),
		post(page.SpendingStatementsURL+"/:number", admin, c.applyStatement),
		get(page.SpendingStatementsURL+"/:number/differences.csv", support, c.exportDifferences),
	}
}

func statementView(s reconcile.Statement) page.SpendingStatement {
	shown := page.SpendingStatement{
		Number: s.Number, Name: s.Name, Currency: s.Currency, Time: s.Time, From: s.From, Last: s.To.Add(-time.Second),
		Classes: s.Classes, Columns: slices.Sorted(maps.Values(s.Columns)), Lines: s.Lines, Outside: s.Outside, Agreed: s.Agreed.Count,
		Differing: s.Differing(), Unresolved: s.Unresolved(), Ours: s.Ours, Theirs: s.Theirs,
		Negated: s.Negated, Detailed: s.Detailed, Unmatched: s.Matched == 0, Gaps: gapViews(s.Gaps),
	}
	for _, kind := range reconcile.Kinds() {
		if t, found := s.Differences[kind]; found {
			tally := page.SpendingTally{Kind: string(kind), Count: t.Count, Applied: t.Applied, Skipped: t.Skipped, Ours: t.Ours, Theirs: t.Theirs}
			if kind.Applicable() {
				tally.Applicable = t.Remaining()
			}
			shown.Tallies = append(shown.Tallies, tally)
		}
	}
	return shown
}

func (c *console) showStatements(v *visit, form ui.Form) error {
	list, err := reconcile.Statements(v.ctx, c.Records, v.pageRequest())
	if err != nil {
		return err
	}
	data := page.SpendingStatementsData{
		Form: form, Classes: reconcile.PaidClasses(c.Publisher.Live().Policy), Pages: v.pages(list.Next),
		MaxLines: reconcile.MaxLines, MaxMiB: reconcile.MaxBytes >> 20,
	}
	for _, s := range list.Items {
		data.Statements = append(data.Statements, statementView(s))
	}
	return v.render(filterStatus(form), page.SpendingStatements(data))
}

func (c *console) compareStatement(v *visit) error {
	form := v.form()
	name, data, sent := v.upload("file")
	if !sent {
		form.Fail("file", v.text("import.file_missing", nil))
		return c.showStatements(v, form)
	}
	get := form.Values.Get
	s, err := reconcile.Compare(v.ctx, c.Node, v.actor(), data, reconcile.Options{
		Name: name, From: get("from"), To: get("to"),
		Classes:  slices.DeleteFunc(reconcile.PaidClasses(c.Publisher.Live().Policy), func(class string) bool { return get("class."+class) == "" }),
		IDColumn: get("id_column"), AmountColumn: get("amount_column"), DateOrder: get("date_order"),
	})
	wrong, isParam := errors.AsType[*rejections.ParamError](err)
	switch refused, isRefusal := v.refusal(err); {
	case err == nil:
		return v.redirect(page.SpendingStatementURL(s.Number), "")
	case isParam:
		form.Fail(wrong.Param, v.text(wrong.MessageKey, nil))
	case isRefusal && reconcile.RowOf(err) > 0:
		form.Fail("", v.printer.Text("spending.upload.in_row", locales.Args{"Row": reconcile.RowOf(err), "Problem": refused.message}))
	case isRefusal:
		form.Fail("", refused.message)
	default:
		return err
	}
	return c.showStatements(v, form)
}

func (c *console) statementOf(v *visit) (reconcile.Statement, error) {
	number, _ := strconv.ParseUint(v.param("number"), 10, 64) // No statement has the number zero.
	return reconcile.Find(v.ctx, c.Records, number)
}

func (c *console) showStatement(v *visit) error {
	s, err := c.statementOf(v)
	if err != nil {
		return err
	}
	data := page.SpendingStatementData{SpendingStatement: statementView(s), Kind: v.query().Get("kind")}
	if s.Detailed && len(data.Tallies) > 0 {
		if data.Kind == "" {
			data.Kind = data.Tallies[0].Kind
		}
		list, err := reconcile.Differences(v.ctx, c.Records, s, reconcile.Kind(data.Kind), v.pageRequest())
		if err != nil {
			return err
		}
		data.Pages = v.pages(list.Next)
		for _, d := range list.Items {
			data.Differences = append(data.Differences, page.SpendingDifference{
				Row: int64(d.Row), Lines: int64(d.Lines), Tenant: d.Tenant, ID: d.ID, Reference: d.Reference, State: string(d.State), Ours: d.Ours, Theirs: d.Theirs,
			})
		}
	}
	return v.render(http.StatusOK, page.SpendingStatementPage(data))
}

func (c *console) applyStatement(v *visit) error {
	s, err := c.statementOf(v)
	if err != nil {
		return err
	}
	get := v.form().Values.Get
	kinds := slices.DeleteFunc(reconcile.Kinds(), func(kind reconcile.Kind) bool { return get(string(kind)) == "" })
	show := func(form ui.Form) templ.Component {
		return page.SpendingStatementPage(page.SpendingStatementData{SpendingStatement: statementView(s), Form: form})
	}
	if len(kinds) == 0 {
		return v.render(http.StatusUnprocessableEntity, show(ui.Form{Values: v.form().Values, Problem: v.text("spending.apply.none", nil)}))
	}
	done, err := reconcile.Apply(v.ctx, c.Node, v.actor(), s.Number, kinds, get("note"))
	if err != nil {
		return v.refuse(err, fieldsByCode{"reason_invalid": "note"}, show)
	}
	key := "spending.apply.done"
	if done.Remaining > 0 {
		key = "spending.apply.partly"
	}
	return v.redirect(page.SpendingStatementURL(s.Number), v.text(key, locales.Args{"Applied": done.Applied, "Skipped": done.Skipped, "Remaining": done.Remaining}))
}

func (c *console) exportDifferences(v *visit) error {
	s, err := c.statementOf(v)
	if err != nil {
		return err
	}
	write, err := reconcile.ExportDifferences(v.ctx, c.Records, s, v.now.Location())
	if err == nil {
		reconcile.ServeCSV(v.ctx, c.Log, v.echo.Response(), "differences", v.now, write)
	}
	return err
}
