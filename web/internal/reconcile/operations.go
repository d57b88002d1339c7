package reconcile

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/spreadsheet"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/rejections"
)

// Pending is a state for filters: the reserved operations that the application is to settle.
const Pending = "pending"

// States lists what a filter's state may be.
func States() []string {
	return []string{string(ledger.Uncertain), Pending, string(ledger.Reserved), string(ledger.Settled), string(ledger.Released)}
}

// Tenant reads a tenant as a path or a filter spells it.
func Tenant(spelled string) string {
	if spelled == policyrecord.NoTenant {
		return ""
	}
	return spelled
}

// Params is a filter of operations as a URL has it. An empty field matches everything.
type Params struct {
	Tenant, State, Class, From, To string
	Overrun                        bool
}

// Selection is a filter that has been read.
type Selection struct {
	filter           ledger.Filter
	pending, overrun bool
}

// Select reads the parameters, with times in now's zone. The error is a *rejections.ParamError.
func (p Params) Select(now time.Time) (Selection, error) {
	within, err := rejections.Params{From: p.From, To: p.To}.Select(now)
	s := Selection{overrun: p.Overrun, pending: p.State == Pending, filter: ledger.Filter{
		State: ledger.State(p.State), Class: locales.Typed(p.Class), From: within.From, To: within.To,
	}}
	if typed := locales.Typed(p.Tenant); typed != "" {
		s.filter.Tenant = new(Tenant(typed))
	}
	switch {
	case p.State != "" && !slices.Contains(States(), p.State):
		return s, &rejections.ParamError{Param: "state", MessageKey: "spending.error.unknown_state"}
	case s.pending:
		s.filter.State = ledger.Reserved
	case s.overrun:
		s.filter.State = cmp.Or(s.filter.State, ledger.Settled)
	}
	return s, err
}

func (s Selection) leavesOut(o ledger.Operation) bool {
	return s.pending && o.Cause != ledger.Pending || s.overrun && !o.Overrun
}

// maxPagesSifted bounds a search for overruns or pending operations, which the ledger does not index.
const maxPagesSifted = 200

// List returns a page of operations. One that is short, or empty, may still have a Next.
func List(ctx context.Context, l *ledger.Ledger, s Selection, request records.PageRequest) (records.Page[ledger.Operation], error) {
	page := records.Page[ledger.Operation]{Next: request.Cursor}
	for sifted := 0; sifted < maxPagesSifted*records.DefaultPageSize; sifted += request.Size() {
		read, err := l.Operations(ctx, s.filter, records.PageRequest{Cursor: page.Next, Limit: request.Size() - len(page.Items)})
		if err != nil {
			return page, err
		}
		page.Items, page.Next = append(page.Items, slices.DeleteFunc(read.Items, s.leavesOut)...), read.Next
		if page.Next == "" || len(page.Items) == request.Size() || !s.pending && !s.overrun {
			break
		}
	}
	return page, nil
}

// ServeCSV answers with a file that is named after name and now. If write fails it breaks off the
// response, so that no part of a file passes for all of it.
func ServeCSV(ctx context.Context, log *slog.Logger, w http.ResponseWriter, name string, now time.Time, write func(io.Writer) error) {
	w.Header().Set("Content-Type", spreadsheet.ContentType)
	w.Header().Set("Content-Disposition", `attachment; filename="`+name+now.Format("-2006-01-02-1504")+`.csv"`)
	if err := write(w); err != nil {
		if ctx.Err() == nil {
			log.Error("an export was cut short", "cause", err)
		}
		panic(http.ErrAbortHandler)
	}
}

// Export writes operations as CSV, with times in the zone. Its error is for Finish.
func Export(ctx context.Context, n *node.Node, s Selection, zone *time.Location, to io.Writer) error {
	w := bufio.NewWriterSize(to, spreadsheet.BufferBytes)
	spreadsheet.WriteHeader(w, "reserved_at,ended_at,tenant,operation_id,class,model,state,cause,reserved,cost,overrun,corrected,currency,status,reference,request_id,note")
	for _, gap := range n.Restores.Gaps(s.filter.From, s.filter.To) {
		spreadsheet.WriteRow(w, timeCell(gap.From, zone), timeCell(gap.To, zone), "", "", "", "", "gap", "restored", "", "", "", "", "", "", "", "", "")
	}
	err := n.Ledger.EachOperation(ctx, s.filter, func(o ledger.Operation) error {
		if s.leavesOut(o) {
			return nil
		}
		var cost, status string
		decimals := policyrecord.Decimals(o.Currency)
		if !o.Open() {
			cost = o.Cost.Text(decimals)
		}
		if o.Status != 0 {
			status = strconv.Itoa(o.Status)
		}
		spreadsheet.WriteRow(w, timeCell(o.ReservedAt, zone), timeCell(o.EndedAt, zone), spreadsheet.Cell(o.Tenant), spreadsheet.Cell(o.ID),
			spreadsheet.Cell(o.Class), spreadsheet.Cell(o.Model), string(o.State), string(o.Cause), o.Estimate.Text(decimals), cost,
			strconv.FormatBool(o.Overrun), strconv.FormatBool(o.Corrected), o.Currency, status,
			spreadsheet.Cell(o.Reference), spreadsheet.Cell(o.RequestID), spreadsheet.Cell(o.Note))
		return nil
	})
	if err != nil {
		return err
	}
	return w.Flush()
}

func timeCell(t time.Time, zone *time.Location) string {
	if t.IsZero() {
		return ""
	}
	return t.In(zone).Format(time.RFC3339)
}
