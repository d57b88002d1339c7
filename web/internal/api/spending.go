package api

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/web/internal/billing"
	"github.com/falaj-gateway/falaj/web/internal/reconcile"
)

func (a *api) spendingCalls() {
	const one = " /tenants/{id}/operations/{op}"
	answer(a, operation("GET /operations", support, "list-operations", "Operations: open ones oldest first, and otherwise newest first"), a.listOperations)
	register(a, givingCSV(operation("GET /operations.csv", support, "export-operations", "The same as CSV")), a.exportOperations)
	answer(a, forApplications(operation("GET"+one, support, "get-operation", "One operation")), a.getOperation)
	answer(a, forApplications(operation("POST"+one+"/settle", admin, "settle-operation", "End an open operation at its cost")), a.pricing(a.Ledger.Settle))
	answer(a, forApplications(operation("POST"+one+"/release", admin, "release-operation", "End an open operation whose work did not happen")), a.releaseOperation)
	answer(a, operation("POST"+one+"/correct", admin, "correct-operation", "Change what an ended operation cost"), a.pricing(a.Ledger.Correct))
	answer(a, operation("GET /spending", support, "get-spending", "Budgets, what waits to be reconciled, and how estimates fit"), a.getSpending)
	answer(a, creating(operation("POST /spending/classes/{class}/draft", admin, "propose-estimate", "Save a draft with a class's proposed estimate")), a.proposeEstimate)
	a.statementCalls()
}

func givingCSV(op huma.Operation) huma.Operation {
	op.Responses = map[string]*huma.Response{"200": {
		Description: "The response is broken off if the file cannot be finished.",
		Content:     map[string]*huma.MediaType{"text/csv": {Schema: &huma.Schema{Type: huma.TypeString}}},
	}}
	return op
}

func (a *api) spendingDownload(c *call, name string, write func(io.Writer) error) *huma.StreamResponse {
	return streamed(func(w http.ResponseWriter) { reconcile.ServeCSV(c, a.Log, w, name, a.localNow(c), write) })
}

type ledgerOperationView struct {
	ID            string        `json:"id"`
	Tenant        string        `json:"tenant" doc:"Empty for a caller who proved none, which a path spells as a hyphen."`
	User          string        `json:"user,omitempty"`
	Class         string        `json:"class"`
	Model         string        `json:"model,omitempty"`
	State         string        `json:"state" enum:"reserved,settled,released,uncertain"`
	Cause         string        `json:"cause" doc:"Why it is in that state; empty while the gateway is at work on it."`
	Paid          bool          `json:"paid" doc:"False for one that is kept only for its idempotency key."`
	Reserved      string        `json:"reserved" example:"0.25"`
	Cost          *string       `json:"cost" doc:"Null while it is open."`
	Overrun       bool          `json:"overrun" doc:"It cost more than was reserved."`
	AnswerCost    string        `json:"answer_cost,omitempty" doc:"Present if it was resolved while it ran, and its answer then gave this other cost."`
	Corrected     bool          `json:"corrected"`
	Currency      string        `json:"currency"`
	ReservedAt    time.Time     `json:"reserved_at"`
	EndedAt       time.Time     `json:"ended_at,omitzero"`
	Status        int           `json:"status,omitempty" doc:"The upstream's."`
	Reference     string        `json:"reference,omitempty" doc:"The provider's own id."`
	RequestID     string        `json:"request_id,omitempty"`
	PolicyVersion uint64        `json:"policy_version"`
	By            records.Actor `json:"by,omitzero" doc:"Who last resolved or corrected it."`
	Note          string        `json:"note,omitempty"`
}

func viewLedgerOperation(o ledger.Operation) ledgerOperationView {
	view := ledgerOperationView{
		ID: o.ID, Tenant: o.Tenant, User: o.User, Class: o.Class, Model: o.Model, State: string(o.State), Cause: string(o.Cause),
		Paid: o.Paid, Reserved: billing.AmountText(o.Estimate, o.Currency), Overrun: o.Overrun, Corrected: o.Corrected, Currency: o.Currency,
		ReservedAt: o.ReservedAt.UTC(), EndedAt: o.EndedAt.UTC(), Status: o.Status, Reference: o.Reference, RequestID: o.RequestID,
		PolicyVersion: o.PolicyVersion, By: o.By, Note: o.Note,
	}
	if o.Disputed {
		view.AnswerCost = billing.AmountText(o.AnswerCost, o.Currency)
	}
	if !o.Open() {
		view.Cost = new(billing.AmountText(o.Cost, o.Currency))
	}
	return view
}

// OperationFilter is embedded in the input of a call that lists operations.
type OperationFilter struct {
	Tenant  string `query:"tenant" doc:"A hyphen selects the callers who proved none."`
	State   string `query:"state" doc:"reserved, settled, released or uncertain; or pending, for the reserved ones that the application is to settle."`
	Class   string `query:"class"`
	From    string `query:"from" doc:"Of the reservation: RFC 3339, or a date or time in the deployment's zone."`
	To      string `query:"to" doc:"Likewise. A date or a minute is included, and an exact moment is not. Both ends widen to whole minutes."`
	Overrun bool   `query:"overrun" doc:"Only those that cost more than was reserved. A page may then be short or empty, and still have a next."`
}

func (a *api) listOperations(c *call, in *struct {
	OperationFilter
	Paging
}) (list[ledgerOperationView], error) {
	selection, err := reconcile.Params(in.OperationFilter).Select(a.localNow(c))
	if err != nil {
		return list[ledgerOperationView]{}, c.wordingParam(err)
	}
	page, err := reconcile.List(c, a.Ledger, selection, in.request())
	return listOf(page.Items, page.Next, viewLedgerOperation), err
}

func (a *api) exportOperations(c *call, in *OperationFilter) (*huma.StreamResponse, error) {
	now := a.localNow(c)
	selection, err := reconcile.Params(*in).Select(now)
	write := func(to io.Writer) error { return reconcile.Export(c, a.Node, selection, now.Location(), to) }
	return a.spendingDownload(c, "operations", write), c.wordingParam(err)
}

// OperationPath is embedded in the input of a call about one operation.
type OperationPath struct {
	Tenant    string `path:"id" doc:"A hyphen for a caller who proved no tenant."`
	Operation string `path:"op" doc:"Percent-encoded, as are its slashes, and its dots if it has nothing else."`
}

func (a *api) getOperation(c *call, in *OperationPath) (ledgerOperationView, error) {
	o, err := a.Ledger.Operation(c, reconcile.Tenant(in.Tenant), in.Operation)
	return viewLedgerOperation(o), err
}

// sentAmount is a string or a number, whose digits never pass through a float.
type sentAmount string

func (sentAmount) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Description: "Decimal text, or a number.", Examples: []any{"0.30"}}
}

func (s *sentAmount) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = sentAmount(data)
	return nil
}

// read rounds what a program's arithmetic leaves beyond a millionth.
func (s sentAmount) read(c *call, currency string) (policyrecord.Money, error) {
	if amount, err := policyrecord.ParseMoney(string(s)); err == nil {
		return amount, nil
	}
	amount, problems := policyrecord.ReadMoney(cmp.Or(string(s), "null"), currency)
	if problems == nil {
		return amount, nil
	}
	refused := c.refuse(http.StatusUnprocessableEntity, "request_invalid", nil)
	refused.Problems = []fault{{Path: "body.amount", Code: problems[0].Code, Message: phrase.Problem(c.printer, problems[0])}}
	return 0, refused
}

type operationPrice struct {
	Amount sentAmount `json:"amount"`
	Note   string     `json:"note,omitempty"`
}

type pricingInput struct {
	OperationPath
	Body operationPrice
}

// pricing makes the handler of the ledger's Settle or Correct.
func (a *api) pricing(
	price func(context.Context, records.Actor, string, string, policyrecord.Money, ledger.Resolution) (ledger.Operation, error),
) func(*call, *pricingInput) (ledgerOperationView, error) {
	return func(c *call, in *pricingInput) (ledgerOperationView, error) {
		amount, err := in.Body.Amount.read(c, a.Publisher.Live().Policy.Deployment.Currency)
		if err != nil {
			return ledgerOperationView{}, err
		}
		o, err := price(c, c.actor(), reconcile.Tenant(in.Tenant), in.Operation, amount, ledger.Resolution{Note: in.Body.Note})
		return viewLedgerOperation(o), err
	}
}

type operationRelease struct {
	Amount sentAmount `json:"amount,omitempty" doc:"Zero, if it is given."`
	Note   string     `json:"note,omitempty"`
}

func (a *api) releaseOperation(c *call, in *struct {
	OperationPath
	Body *operationRelease
}) (ledgerOperationView, error) {
	body := cmp.Or(in.Body, &operationRelease{})
	if amount, err := cmp.Or(body.Amount, "0").read(c, a.Publisher.Live().Policy.Deployment.Currency); err != nil || amount != 0 {
		return ledgerOperationView{}, cmp.Or(err, records.Invalid("release_amount", nil))
	}
	why := ledger.Resolution{Note: body.Note}
	o, err := a.Ledger.Release(c, c.actor(), reconcile.Tenant(in.Tenant), in.Operation, why)
	return viewLedgerOperation(o), err
}

// BudgetStanding is embedded wherever a budget is shown.
type BudgetStanding struct {
	Budget    *string   `json:"budget" doc:"Null if there is none; the period is then the calendar month."`
	Per       string    `json:"per,omitempty" enum:"day,month"`
	Spent     string    `json:"spent"`
	Held      string    `json:"held"`
	Remaining *string   `json:"remaining"`
	ResetsAt  time.Time `json:"resets_at"`
}

func viewBudgetStanding(s ledger.Standing, currency string) BudgetStanding {
	view := BudgetStanding{Spent: billing.AmountText(s.Spent, currency), Held: billing.AmountText(s.Held, currency), ResetsAt: s.ResetsAt.UTC()}
	if s.Budget != nil {
		view.Budget, view.Per, view.Remaining = new(billing.AmountText(s.Budget.Amount, currency)), string(s.Budget.Per), new(billing.AmountText(s.Remaining(), currency))
	}
	return view
}

type openOperationsView struct {
	Count     int64             `json:"count"`
	Held      string            `json:"held"`
	HeldOther map[string]string `json:"held_in_other_currencies,omitempty" doc:"By currency, what was reserved before the deployment's changed."`
	Oldest    time.Time         `json:"oldest,omitzero"`
}

type estimateFitView struct {
	Reserve  string `json:"reserve"`
	Per      string `json:"per" enum:"request,record,tokens"`
	Count    int    `json:"count" doc:"The latest reported costs, at most 1000, that the other figures are of."`
	Overruns int    `json:"overruns"`
	Reserved string `json:"reserved"`
	Charged  string `json:"charged"`
	Median   string `json:"median"`
	P95      string `json:"p95"`
	Max      string `json:"max"`
	Advice   string `json:"advice" enum:"too_few,fits,raise,lower,model_low,model_high"`
	Message  string `json:"message" doc:"The advice as a sentence."`
	Proposed string `json:"proposed,omitempty" doc:"A better reserve."`
}

type classSpendingView struct {
	Class string `json:"class"`
	BudgetStanding
	Estimate estimateFitView `json:"estimate"`
}

type spendingView struct {
	Currency   string              `json:"currency"`
	Deployment BudgetStanding      `json:"deployment"`
	Classes    []classSpendingView `json:"classes" nullable:"false"`
	Uncertain  openOperationsView  `json:"uncertain"`
	Pending    openOperationsView  `json:"pending"`
}

func (a *api) getSpending(c *call, _ *struct{}) (spendingView, error) {
	s, err := reconcile.Take(c, a.Node, c.now)
	text := func(amount policyrecord.Money) string { return billing.AmountText(amount, s.Currency) }
	waiting := func(w ledger.Waiting) openOperationsView {
		view := openOperationsView{w.Count, text(w.Held), map[string]string{}, w.Oldest.UTC()}
		for _, other := range w.Others {
			view.HeldOther[other.Currency] = billing.AmountText(other.Money, other.Currency)
		}
		return view
	}
	classes := each(s.Classes, func(class reconcile.Class) classSpendingView {
		e := class.Estimates
		fit := estimateFitView{
			Reserve: text(class.Spend.Reserve), Per: "request", Count: e.Count, Overruns: e.Overruns, Reserved: text(e.Estimated), Charged: text(e.Spent),
			Median: text(e.Cost.Median), P95: text(e.Cost.P95), Max: text(e.Cost.Max), Advice: string(class.Advice),
			Message: c.text("spending.advice."+string(class.Advice), locales.Args{
				"Proposed": phrase.Money(c.printer, class.Proposed, s.Currency), "Have": e.Count, "Needed": reconcile.EnoughCosts,
			}),
		}
		if len(class.Spend.Models) > 0 {
			fit.Per = "tokens"
		} else if class.Spend.PerRecord {
			fit.Per = "record"
		}
		if class.Proposed > 0 {
			fit.Proposed = text(class.Proposed)
		}
		return classSpendingView{class.Name, viewBudgetStanding(class.Standing, s.Currency), fit}
	})
	return spendingView{s.Currency, viewBudgetStanding(s.Deployment, s.Currency), classes, waiting(s.Backlog.Uncertain), waiting(s.Backlog.Pending)}, err
}

func (a *api) proposeEstimate(c *call, in *struct {
	Class string `path:"class"`
}) (draftView, error) {
	draft, err := reconcile.ProposeEstimate(c, a.Node, c.actor(), c.printer, in.Class)
	if err != nil {
		return draftView{}, err
	}
	return a.viewWholeDraft(c, draft)
}
