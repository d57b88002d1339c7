package rejections

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/spreadsheet"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// MaxRows bounds the episodes of an export. A last row says that older ones were left out.
const MaxRows = 100_000

// Programs read the header, so it is the same in every language.
const header = "first,last,tenant,tenant_name,class,route,kind,code,reason,count,scope,policy_version,limit"

// The kinds of the rows that are not episodes. Their reason is a sentence.
const (
	kindGap = "gap"
	kindCut = "cut"
)

// Export is a CSV file that is ready to be written.
type Export struct {
	node      *node.Node
	printer   *locales.Printer
	selection history.Selection
	now       time.Time
	maxRows   int
	first     Page
}

// NewExport reads the first rows, so that a failure can still be answered as one. Times are written
// in now's zone.
func NewExport(ctx context.Context, n *node.Node, printer *locales.Printer, selection history.Selection, now time.Time) (*Export, error) {
	first, err := List(ctx, n.History, selection, records.PageRequest{Limit: history.MaxPageSize})
	if err != nil {
		return nil, err
	}
	return &Export{node: n, printer: printer, selection: selection, now: now, maxRows: MaxRows, first: first}, nil
}

// Serve answers with the file, whose name holds nothing that a user typed.
func (e *Export) Serve(ctx context.Context, w http.ResponseWriter) {
	w.Header().Set("Content-Type", spreadsheet.ContentType)
	w.Header().Set("Content-Disposition", `attachment; filename="rejections-`+e.now.Format("2006-01-02-1504")+`.csv"`)
	e.Stream(ctx, w)
}

// Stream writes the file. It is too late then to answer with an error, so a failure to read is told
// in the file's last row and in the log.
func (e *Export) Stream(ctx context.Context, to io.Writer) {
	w := bufio.NewWriterSize(to, spreadsheet.BufferBytes)
	defer w.Flush()
	spreadsheet.WriteHeader(w, header)
	for _, gap := range e.first.Gaps {
		e.note(w, kindGap, gap.Range, e.printer.Text("rejections.export.gap", nil))
	}
	for page, written := e.first, 0; ; {
		for _, row := range page.Rows {
			if written++; written > e.maxRows {
				text := e.printer.Text("rejections.export.cut", locales.Args{"Max": e.printer.Number(int64(e.maxRows))})
				e.note(w, kindCut, history.Range{From: e.selection.From, To: row.ID.Hour().Add(time.Hour)}, text)
				return
			}
			e.episode(w, row)
		}
		if page.Next == "" || w.Flush() != nil {
			return
		}
		var err error
		page, err = List(ctx, e.node.History, e.selection, records.PageRequest{Cursor: page.Next, Limit: history.MaxPageSize})
		if err != nil {
			if ctx.Err() == nil {
				e.node.Log.Error("an export of rejections was cut short", "cause", err)
			}
			e.note(w, kindCut, e.selection.Range, e.printer.Text("rejections.export.failed", nil))
			return
		}
	}
}

func (e *Export) episode(w *bufio.Writer, row Row) {
	var name string
	if of := e.node.Tenants.Tenant(row.Tenant); of != nil {
		name = of.Name
	}
	spreadsheet.WriteRow(w, e.time(row.First), e.time(row.Last), spreadsheet.Cell(row.Tenant), spreadsheet.Cell(name), spreadsheet.Cell(row.Class), spreadsheet.Cell(row.Route),
		string(row.Kind), string(row.Code), spreadsheet.Cell(e.printer.Text("reason."+row.Label(), nil)),
		strconv.FormatInt(row.Count, 10), string(row.Scope), strconv.FormatUint(row.Version, 10), spreadsheet.Cell(row.Limit))
}

func (e *Export) note(w *bufio.Writer, kind string, span history.Range, text string) {
	spreadsheet.WriteRow(w, e.time(span.From), e.time(span.To), "", "", "", "", kind, "", spreadsheet.Cell(text), "", "", "", "")
}

func (e *Export) time(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.In(e.now.Location()).Format(time.RFC3339)
}
