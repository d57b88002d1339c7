package billing

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/enforce/spreadsheet"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
)

// Format is the kind of an export's file, and its extension.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	JSON Format = "json"
)

// ContentType is that of a file in the format.
func (f Format) ContentType() string {
	if f == CSV {
		return spreadsheet.ContentType
	}
	return "application/json"
}

// Programs read the header, so it is the same in every language.
const header = "kind,tenant,tenant_name,plan,period_start,period_end,status,class,units,spent,currency," +
	"quota,quota_per,quota_used,overage,booked_at,operation"

// Export is a month's statement as a file.
type Export struct {
	Books   *usage.Books
	Tenants *tenant.Directory
	Log     *slog.Logger
	Month   usage.Month
	Format  Format
	// Gaps are those of GapsIn.
	Gaps []restore.Gap
}

// Prepare brings the books up to date, so that a failure to do so can still be answered as one.
func (e Export) Prepare(ctx context.Context) error {
	return cmp.Or(e.Books.CheckKept(ctx, e.Month), e.Books.Fold(ctx))
}

// Serve streams the file. If that fails it breaks the connection: a part of a statement must not
// pass for the whole.
func (e Export) Serve(ctx context.Context, w http.ResponseWriter) {
	w.Header().Set("Content-Type", e.Format.ContentType())
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="usage-%s.%s"`, e.Month, e.Format))
	if err := e.Write(ctx, w); err != nil {
		if ctx.Err() == nil {
			e.Log.Error("an export of usage was cut short", "cause", err)
		}
		panic(http.ErrAbortHandler)
	}
}

// Write writes the file, holding only a few hundred periods at a time.
func (e Export) Write(ctx context.Context, to io.Writer) error {
	w, write := bufio.NewWriterSize(to, spreadsheet.BufferBytes), e.writeCSV
	if e.Format == JSON {
		write = e.writeJSON
	}
	if err := write(ctx, w); err != nil {
		return err
	}
	return w.Flush()
}

func (e Export) eachRow(ctx context.Context, visit func(UsageRow)) (totals Totals, err error) {
	emit := func(rows ...UsageRow) error {
		of := e.Tenants.Tenant(rows[0].Tenant) // They are all one tenant's.
		for _, row := range rows {
			if of != nil {
				row.TenantName = of.Name
			}
			visit(row)
		}
		return ctx.Err()
	}
	for _, gap := range e.Gaps {
		visit(newRow("gap", "", gap.From, gap.To))
	}
	// Adjustments to these periods belong to the months in which they were booked.
	err = e.Books.Export(ctx, e.Month, func(period usage.Period) error {
		totals.addPeriod(&period)
		return emit(periodRows(&period)...)
	}, func(usage.Adjustment) error { return nil })
	if err == nil {
		err = totals.addAdjustments(ctx, e.Books, e.Month, func(a usage.Adjustment) error { return emit(AdjustmentRow(a)) })
	}
	return totals, err
}

func (e Export) writeCSV(ctx context.Context, w *bufio.Writer) error {
	text, number := spreadsheet.Cell, func(n *int64) string {
		if n == nil {
			return ""
		}
		return strconv.FormatInt(*n, 10)
	}
	spreadsheet.WriteHeader(w, header)
	_, err := e.eachRow(ctx, func(r UsageRow) {
		spreadsheet.WriteRow(w, r.Kind, text(r.Tenant), text(r.TenantName), text(r.Plan), r.PeriodStart, r.PeriodEnd, r.Status,
			text(r.Class), number(r.Units), r.Spent, r.Currency,
			number(r.Quota), string(r.QuotaPer), number(r.QuotaUsed), number(r.Overage), r.BookedAt, text(r.Operation))
	})
	return err
}

// writeJSON leaves a failure to write to the next Flush. Its values always encode.
func (e Export) writeJSON(ctx context.Context, w *bufio.Writer) error {
	fmt.Fprintf(w, `{"month":"%s","items":[`, e.Month)
	joint := "\n"
	totals, err := e.eachRow(ctx, func(r UsageRow) {
		encoded, _ := json.Marshal(r)
		_, _ = w.WriteString(joint)
		_, _ = w.Write(encoded)
		joint = ",\n"
	})
	spent := map[string]string{}
	for _, amount := range totals.Spent {
		spent[amount.Currency] = AmountText(amount.Money, amount.Currency)
	}
	encoded, _ := json.Marshal(map[string]any{
		"periods": totals.Periods, "open_periods": totals.Open, "adjustments": totals.Adjustments, "gaps": len(e.Gaps),
		"units": totals.Units, "overage": totals.Overage, "spent": spent,
	})
	if err == nil {
		fmt.Fprintf(w, "\n],\"totals\":%s}\n", encoded)
	}
	return err
}
