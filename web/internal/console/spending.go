package console

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/reconcile"
	"github.com/falaj-gateway/falaj/web/internal/rejections"
)

func (c *console) spendingRoutes() []route {
	routes := []route{
		get(page.SpendingURL, support, c.showSpending),
		post(page.SpendingURL+"/estimate", admin, c.proposeEstimate),
		get(page.SpendingQueueURL, support, c.showSpendingQueue),
		get(page.SpendingOperationsURL, support, c.showSpendingOperations),
		get(page.SpendingOperationsURL+".csv", support, c.exportSpendingOperations),
		get("/spending/operation", support, c.showSpendingOperation),
	}
	for _, action := range []string{"settle", "release", "correct"} {
		routes = append(routes, post("/spending/operation/"+action, admin, func(v *visit) error { return c.resolveOperation(v, action) }))
	}
	return append(routes, c.statementRoutes()...)
}

const (
	// pendingShown is how many pending operations stand beside the queue.
	pendingShown = 10
	// countTimeout keeps a stalled ledger from stalling every page.
	countTimeout = 250 * time.Millisecond
)

// uncertainCount is for the navigation, which shows none while the ledger cannot be read.
func (v *visit) uncertainCount() int64 {
	ctx, cancel := context.WithTimeout(v.ctx, countTimeout)
	defer cancel()
	backlog, _ := v.console.Ledger.Backlog(ctx)
	return backlog.Uncertain.Count
}

func spendingBudget(s ledger.Standing) page.SpendingBudget {
	budget := page.SpendingBudget{Budget: s.Budget, Spent: s.Spent, Held: s.Held, ResetsAt: s.ResetsAt}
	if s.Budget != nil {
		budget.Left = s.Remaining()
	}
	return budget
}

func (c *console) showSpending(v *visit) error {
	s, err := reconcile.Take(v.ctx, c.Node, v.now)
	if err != nil {
		return err
	}
	data := page.SpendingData{Currency: s.Currency, Deployment: spendingBudget(s.Deployment), Uncertain: spendingWaiting(s.Backlog.Uncertain, s.Currency)}
	for _, class := range s.Classes {
		e := class.Estimates
		data.Classes = append(data.Classes, page.SpendingClass{
			Name: class.Name, Spend: class.Spend, Budget: spendingBudget(class.Standing), Advice: string(class.Advice), Proposed: class.Proposed,
			Costs: int64(e.Count), Needed: reconcile.EnoughCosts, Overruns: int64(e.Overruns),
			Reserved: e.Estimated, Charged: e.Spent, Median: e.Cost.Median, P95: e.Cost.P95, Max: e.Cost.Max,
		})
	}
	return v.render(http.StatusOK, page.Spending(data))
}

func (c *console) proposeEstimate(v *visit) error {
	draft, err := reconcile.ProposeEstimate(v.ctx, c.Node, v.actor(), v.printer, v.form().Values.Get("class"))
	if err != nil {
		return err
	}
	return v.draftSaved(draft.ID)
}

func (c *console) spendingOperation(o ledger.Operation) page.SpendingOperation {
	shown := page.SpendingOperation{
		Tenant: c.tenantRef(o.Tenant), ID: o.ID, User: o.User, Class: o.Class, Model: o.Model, State: string(o.State), Cause: string(o.Cause),
		Open: o.Open(), Paid: o.Paid, Overrun: o.Overrun, Corrected: o.Corrected, Reserved: o.Estimate, Cost: o.Cost, Currency: o.Currency,
		Status: o.Status, ReservedAt: o.ReservedAt, EndedAt: o.EndedAt, RequestID: o.RequestID, Reference: o.Reference,
		PolicyVersion: o.PolicyVersion, Note: o.Note,
	}
	if o.Disputed {
		shown.AnswerCost = &o.AnswerCost
	}
	if o.By.Kind != "" {
		shown.By = new(actorView(o.By))
	}
	if class, ok := c.Publisher.Live().Policy.Classes[o.Class]; ok && class.Spend != nil {
		shown.Asked = class.Spend.StatusURL != ""
	}
	return shown
}

func (c *console) listOperations(v *visit, params reconcile.Params, request records.PageRequest) (shown []page.SpendingOperation, pages ui.Pages, err error) {
	selection, err := params.Select(v.now)
	if err != nil {
		return nil, pages, err
	}
	list, err := reconcile.List(v.ctx, c.Ledger, selection, request)
	for _, o := range list.Items {
		shown = append(shown, c.spendingOperation(o))
	}
	return shown, v.pages(list.Next), err
}

func spendingWaiting(w ledger.Waiting, currency string) page.SpendingWaiting {
	shown := page.SpendingWaiting{Count: w.Count, Oldest: w.Oldest}
	if w.Held > 0 || len(w.Others) == 0 {
		shown.Held = []page.SpendingHeld{{Currency: currency, Money: w.Held}}
	}
	for _, other := range w.Others {
		shown.Held = append(shown.Held, page.SpendingHeld(other))
	}
	return shown
}

func (c *console) showSpendingQueue(v *visit) error {
	backlog, err := c.Ledger.Backlog(v.ctx)
	if err != nil {
		return err
	}
	currency := c.Publisher.Live().Policy.Deployment.Currency
	data := page.SpendingQueueData{UncertainSum: spendingWaiting(backlog.Uncertain, currency), PendingSum: spendingWaiting(backlog.Pending, currency)}
	if data.Uncertain, data.Pages, err = c.listOperations(v, reconcile.Params{State: string(ledger.Uncertain)}, v.pageRequest()); err != nil {
		return err
	}
	if data.Pending, _, err = c.listOperations(v, reconcile.Params{State: reconcile.Pending}, records.PageRequest{Limit: pendingShown}); err != nil {
		return err
	}
	return v.render(http.StatusOK, page.SpendingQueue(data))
}

func (v *visit) operationParams() reconcile.Params {
	get := v.query().Get
	return reconcile.Params{Tenant: get("tenant"), State: get("state"), Class: get("class"), From: get("from"), To: get("to"), Overrun: get("overrun") == "true"}
}

func (c *console) showSpendingOperations(v *visit) (err error) {
	params, filter := v.operationParams(), v.query()
	filter.Del("cursor")
	data := page.SpendingOperationsData{
		Filter: v.form(), Filtered: params != reconcile.Params{}, States: reconcile.States(),
		Classes: reconcile.PaidClasses(c.Publisher.Live().Policy), ExportURL: withQuery(page.SpendingOperationsURL+".csv", filter),
	}
	if params.Class != "" && !slices.Contains(data.Classes, params.Class) { // Operations outlive their class.
		data.Classes = append(data.Classes, params.Class)
	}
	data.Operations, data.Pages, err = c.listOperations(v, params, v.pageRequest())
	if wrong, ok := errors.AsType[*rejections.ParamError](err); ok {
		data.Filter.Fail(wrong.Param, v.text(wrong.MessageKey, nil))
	} else if err != nil {
		return err
	}
	return v.render(filterStatus(data.Filter), page.SpendingOperations(data))
}

func (c *console) exportSpendingOperations(v *visit) error {
	selection, err := v.operationParams().Select(v.now)
	if err != nil { // The page says what is wrong, beside its field.
		return v.redirect(withQuery(page.SpendingOperationsURL, v.query()), "")
	}
	reconcile.ServeCSV(v.ctx, c.Log, v.echo.Response(), "operations", v.now, func(to io.Writer) error {
		return reconcile.Export(v.ctx, c.Node, selection, v.now.Location(), to)
	})
	return nil
}

func (c *console) operationOf(v *visit) (ledger.Operation, error) {
	return c.Ledger.Operation(v.ctx, reconcile.Tenant(v.query().Get("tenant")), v.query().Get("id"))
}

func (c *console) showSpendingOperation(v *visit) error {
	o, err := c.operationOf(v)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, page.SpendingOperationPage(c.spendingOperation(o), ui.Form{}))
}

// resolveOperation needs no guard against a repeated post: the ledger records each ruling once.
func (c *console) resolveOperation(v *visit, action string) error {
	o, err := c.operationOf(v)
	if err != nil {
		return err
	}
	show := func(form ui.Form) templ.Component {
		form.ID = action
		return page.SpendingOperationPage(c.spendingOperation(o), form)
	}
	form := v.form()
	var amount policyrecord.Money
	if action != "release" && o.Paid {
		var problems policyrecord.Problems
		if amount, problems = policyrecord.ReadMoney(form.Values.Get("amount"), o.Currency); problems != nil {
			form.Fail("amount", phrase.Problem(v.printer, problems[0]))
		}
	}
	why := ledger.Resolution{Note: form.Values.Get("note")}
	if locales.Typed(why.Note) == "" {
		form.Fail("note", v.text("spending.note_missing", nil))
	}
	if form.Failed() {
		return v.render(http.StatusUnprocessableEntity, show(form))
	}
	switch action {
	case "settle":
		_, err = c.Ledger.Settle(v.ctx, v.actor(), o.Tenant, o.ID, amount, why)
	case "correct":
		_, err = c.Ledger.Correct(v.ctx, v.actor(), o.Tenant, o.ID, amount, why)
	default:
		_, err = c.Ledger.Release(v.ctx, v.actor(), o.Tenant, o.ID, why)
	}
	if err != nil {
		return v.refuse(err, fieldsByCode{"reason_invalid": "note"}, show)
	}
	back := page.SpendingOperationURL(o.Tenant, o.ID, "")
	if form.Values.Has("queue") {
		back = page.SpendingQueueURL
	}
	return v.redirect(back, v.text("spending."+action+"_done", locales.Args{"Name": o.ID, "Amount": phrase.Money(v.printer, amount, o.Currency)}))
}
