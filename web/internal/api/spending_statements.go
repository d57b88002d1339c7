package api

import (
	"errors"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/web/internal/billing"
	"github.com/falaj-gateway/falaj/web/internal/reconcile"
)

func (a *api) statementCalls() {
	compare := creating(operation("POST /statements", admin, "compare-statement", "Compare a provider's statement, as CSV, with the ledger; no operation changes"))
	compare.MaxBodyBytes = reconcile.MaxBytes + 1 // huma refuses a body that reaches its bound.
	answer(a, compare, a.compareStatement)
	answer(a, operation("GET /statements", support, "list-statements", "The latest comparisons, newest first"), a.listStatements)
	answer(a, operation("GET /statements/{number}", support, "get-statement", "One comparison, with its first differences"), a.getStatement)
	answer(a, operation("GET /statements/{number}/differences", support, "list-differences", "A comparison's differences of one kind"), a.listDifferences)
	register(a, givingCSV(operation("GET /statements/{number}/differences.csv", support, "export-differences", "All of them as CSV")), a.exportDifferences)
	answer(a, operation("POST /statements/{number}/apply", admin, "apply-statement", "Settle, correct or release as a comparison lists"), a.applyStatement)
}

// differencesShown is how many differences of each kind come with one statement.
const differencesShown = 20

type statementDifferenceView struct {
	Row        int       `json:"row,omitempty" doc:"The first of its lines, as a spreadsheet numbers rows."`
	Lines      int       `json:"lines"`
	Tenant     string    `json:"tenant,omitempty"`
	ID         string    `json:"id,omitempty"`
	Reference  string    `json:"reference,omitempty"`
	Class      string    `json:"class,omitempty"`
	State      string    `json:"state,omitempty" doc:"When it was compared."`
	ReservedAt time.Time `json:"reserved_at,omitzero"`
	Ours       string    `json:"ours,omitempty" doc:"The cost, or what an open operation holds."`
	Theirs     string    `json:"theirs,omitempty" doc:"The sum of its lines."`
}

func viewStatementDifference(currency string) func(reconcile.Difference) statementDifferenceView {
	return func(d reconcile.Difference) statementDifferenceView {
		view := statementDifferenceView{
			Row: d.Row, Lines: d.Lines, Tenant: d.Tenant, ID: d.ID, Reference: d.Reference, Class: d.Class, State: string(d.State), ReservedAt: d.ReservedAt,
		}
		if d.State != "" {
			view.Ours = billing.AmountText(d.Ours, currency)
		}
		if d.Lines > 0 {
			view.Theirs = billing.AmountText(d.Theirs, currency)
		}
		return view
	}
}

type statementTallyView struct {
	Count   int64                     `json:"count"`
	Ours    string                    `json:"ours"`
	Theirs  string                    `json:"theirs"`
	Applied int64                     `json:"applied"`
	Skipped int64                     `json:"skipped" doc:"Had changed since the comparison, and were left alone."`
	Items   []statementDifferenceView `json:"items,omitempty" nullable:"false" doc:"The first 20; not in a list of statements."`
}

type statementView struct {
	Number      uint64                        `json:"number"`
	Name        string                        `json:"name"`
	Time        time.Time                     `json:"time"`
	By          records.Actor                 `json:"by"`
	Currency    string                        `json:"currency"`
	From        time.Time                     `json:"from"`
	To          time.Time                     `json:"to" doc:"The first moment after the range."`
	Classes     []string                      `json:"classes" nullable:"false"`
	Columns     map[string]string             `json:"columns" doc:"The titles that were read, by what each was read as."`
	Lines       int64                         `json:"lines"`
	Outside     int64                         `json:"outside" doc:"Lines that were left out, being dated outside the range."`
	Negated     bool                          `json:"negated" doc:"The file writes charges as negative amounts."`
	Theirs      string                        `json:"theirs" doc:"What the compared lines charge."`
	Ours        string                        `json:"ours" doc:"What the compared operations were settled at."`
	Matched     int64                         `json:"matched" doc:"Operations that the statement names."`
	Agreed      int64                         `json:"agreed" doc:"Those of them whose cost it confirms."`
	Unresolved  int64                         `json:"unresolved" doc:"Differences that have not been applied."`
	Gaps        []restore.Gap                 `json:"gaps,omitempty" doc:"Times in the range whose operations a restore has lost. The provider's lines for them are unknown."`
	Differences map[string]statementTallyView `json:"differences" doc:"By kind: unknown, not_charged, other_amount, open_charged, open_absent, ambiguous, untraceable and undecided."`
}

func viewStatement(s reconcile.Statement) statementView {
	view := statementView{
		Number: s.Number, Name: s.Name, Time: s.Time, By: s.By, Currency: s.Currency, From: s.From, To: s.To, Classes: append([]string{}, s.Classes...),
		Columns: s.Columns, Lines: s.Lines, Outside: s.Outside, Negated: s.Negated, Theirs: billing.AmountText(s.Theirs, s.Currency), Ours: billing.AmountText(s.Ours, s.Currency),
		Matched: s.Matched, Agreed: s.Agreed.Count, Unresolved: s.Unresolved(), Gaps: s.Gaps, Differences: map[string]statementTallyView{},
	}
	for _, kind := range reconcile.Kinds() {
		t := s.Differences[kind]
		view.Differences[string(kind)] = statementTallyView{
			Count: t.Count, Ours: billing.AmountText(t.Ours, s.Currency), Theirs: billing.AmountText(t.Theirs, s.Currency), Applied: t.Applied, Skipped: t.Skipped,
		}
	}
	return view
}

func (a *api) viewWholeStatement(c *call, s reconcile.Statement) (statementView, error) {
	view := viewStatement(s)
	if !s.Detailed {
		return view, nil
	}
	for kind := range s.Differences {
		first, err := reconcile.Differences(c, a.Records, s, kind, records.PageRequest{Limit: differencesShown})
		if err != nil {
			return view, err
		}
		tally := view.Differences[string(kind)]
		tally.Items = each(first.Items, viewStatementDifference(s.Currency))
		view.Differences[string(kind)] = tally
	}
	return view, nil
}

func (a *api) compareStatement(c *call, in *struct {
	Name         string   `query:"name" doc:"The file's, to know it by."`
	From         string   `query:"from" doc:"As for operations. By default the day of the file's first date."`
	To           string   `query:"to" doc:"By default the day of its last date."`
	Classes      []string `query:"class,explode" doc:"May be repeated. By default the classes of the operations that the statement names."`
	IDColumn     string   `query:"id_column" doc:"The title of the column of our ids or the provider's, if it is not a known one."`
	AmountColumn string   `query:"amount_column"`
	DateOrder    string   `query:"date_order" doc:"dmy or mdy, for dates such as 01/02/2027."`
	RawBody      []byte   `contentType:"text/csv"`
}) (statementView, error) {
	s, err := reconcile.Compare(c, a.Node, c.actor(), in.RawBody, reconcile.Options{
		Name: in.Name, From: in.From, To: in.To, Classes: in.Classes, IDColumn: in.IDColumn, AmountColumn: in.AmountColumn, DateOrder: in.DateOrder,
	})
	if wrong, ok := errors.AsType[*reconcile.FileError](err); ok {
		refused := c.problemOf(wrong.Cause)
		refused.Problems = []fault{{Line: wrong.Row, Code: refused.Code, Message: refused.Detail}}
		return statementView{}, refused
	}
	if err != nil {
		return statementView{}, c.wordingParam(err)
	}
	return a.viewWholeStatement(c, s)
}

func (a *api) listStatements(c *call, in *Paging) (list[statementView], error) {
	page, err := reconcile.Statements(c, a.Records, in.request())
	return listOf(page.Items, page.Next, viewStatement), err
}

// StatementPath is embedded in the input of a call about one statement.
type StatementPath struct {
	Number uint64 `path:"number"`
}

func (a *api) getStatement(c *call, in *StatementPath) (statementView, error) {
	s, err := reconcile.Find(c, a.Records, in.Number)
	if err != nil {
		return statementView{}, err
	}
	return a.viewWholeStatement(c, s)
}

func (a *api) listDifferences(c *call, in *struct {
	StatementPath
	Kind string `query:"kind" required:"true" enum:"unknown,not_charged,other_amount,open_charged,open_absent,ambiguous,untraceable,undecided"`
	Paging
}) (list[statementDifferenceView], error) {
	s, err := reconcile.Find(c, a.Records, in.Number)
	if err != nil {
		return list[statementDifferenceView]{}, err
	}
	page, err := reconcile.Differences(c, a.Records, s, reconcile.Kind(in.Kind), in.request())
	return listOf(page.Items, page.Next, viewStatementDifference(s.Currency)), err
}

func (a *api) exportDifferences(c *call, in *StatementPath) (*huma.StreamResponse, error) {
	s, err := reconcile.Find(c, a.Records, in.Number)
	if err != nil {
		return nil, err
	}
	write, err := reconcile.ExportDifferences(c, a.Records, s, a.localNow(c).Location())
	return a.spendingDownload(c, "differences", write), err
}

type statementChoice struct {
	Kinds []reconcile.Kind `json:"kinds" nullable:"false" doc:"open_charged settles at the statement's amount, other_amount corrects to it, and open_absent releases."`
	Note  string           `json:"note,omitempty"`
}

type statementAppliedView struct {
	Applied   int64 `json:"applied"`
	Skipped   int64 `json:"skipped" doc:"Had changed since the comparison, and were left alone."`
	Remaining int64 `json:"remaining" doc:"A call comes to 5000 differences. Repeat it until none remain."`
}

func (a *api) applyStatement(c *call, in *struct {
	StatementPath
	Body statementChoice
}) (statementAppliedView, error) {
	done, err := reconcile.Apply(c, a.Node, c.actor(), in.Number, in.Body.Kinds, in.Body.Note)
	return statementAppliedView(done), err
}
