package reconcile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/spreadsheet"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// A statement is compared in memory, so a larger one is refused.
const (
	MaxBytes = 64 << 20
	MaxLines = 250_000
	// maxColumns is as far along a row as titles are looked for.
	maxColumns = 256
	// maxIDBytes is above any id of ours or a provider's. A longer cell is cut, and matches nothing.
	maxIDBytes = 300
)

// FileError refuses a statement's file.
type FileError struct {
	// Row is the number that a spreadsheet shows, or zero for the file as a whole.
	Row int
	// Cause is a *records.Error.
	Cause error
}

func (e *FileError) Error() string { return fmt.Sprintf("row %d: %v", e.Row, e.Cause) }
func (e *FileError) Unwrap() error { return e.Cause }

func refuse(row int, code string, args records.Args) error {
	return &FileError{row, records.Invalid(code, args)}
}

// line is one charge or credit of a statement.
type line struct {
	row int
	// tenant is empty if the statement does not say, and policyrecord.NoTenant for none.
	tenant, operation, reference string
	written                      *written
	// amount is positive for a charge, whichever way the file writes one.
	amount   policyrecord.Money
	dateCell string
	date     time.Time
}

// file is a statement that has been read.
type file struct {
	header header
	lines  []line
	// negated says that it writes charges as negative amounts.
	negated bool
}

// readFile returns a *FileError for any file that it cannot read safely.
func readFile(data []byte, o Options, currency string, now time.Time) (*file, error) {
	if len(data) > MaxBytes {
		return nil, refuse(0, "statement_too_large", records.Args{"MiB": MaxBytes >> 20})
	}
	text, separators, err := spreadsheet.Text(data)
	if err != nil {
		return nil, &FileError{Cause: err}
	}
	f := &file{}
	if f.header, err = findHeader(text, separators, o); err != nil {
		return nil, err
	}
	column := &amounts{currency: currency, byText: map[string]*written{}, named: map[string]bool{}}
	if unit := f.header.units[columnAmount]; namesCurrency(unit) {
		if err := column.checkCurrency(f.header.row, unit); err != nil {
			return nil, err
		}
	}
	f.lines = make([]line, 0, min(bytes.Count(data, []byte("\n"))+1, MaxLines))
	for row := range spreadsheet.Rows(text, f.header.separator) {
		if row.Number > f.header.row {
			if err := f.readRow(row, column); err != nil {
				return nil, err
			}
		}
	}
	if len(f.lines) == 0 {
		return nil, refuse(0, "statement_no_lines", nil)
	}
	return f, cmp.Or(column.finish(), f.settleSigns(), f.readDates(o.DateOrder, now))
}

func (f *file) readRow(row spreadsheet.Row, column *amounts) (err error) {
	h, cells := f.header, row.Cells
	l := line{
		row: row.Number, tenant: identifier(h.cell(cells, columnTenant)), dateCell: locales.Typed(h.cell(cells, columnDate)),
		operation: identifier(h.cell(cells, columnOperation)), reference: identifier(h.cell(cells, columnReference)),
	}
	id, amount := cmp.Or(l.operation, l.reference), h.cell(cells, columnAmount)
	switch filled := spreadsheet.Filled(cells); {
	case row.Fault != "":
		return refuse(row.Number, row.Fault, nil)
	case amount == h.titles[h.at[columnAmount]]: // Files that were joined repeat the header.
		return nil
	case isTotal(id, cells), amount == "" && (id == "" || filled == 1 && strings.Contains(id, " ")):
		return nil
	case filled > len(h.titles) && len(h.titles) < maxColumns:
		return refuse(row.Number, "import_extra_cells", nil)
	case spreadsheet.Scientific(l.operation) || spreadsheet.Scientific(l.reference):
		return refuse(row.Number, "import_scientific", nil)
	case len(f.lines) == MaxLines:
		return refuse(0, "statement_too_many_lines", records.Args{"Max": int64(MaxLines)})
	}
	if l.written, err = column.add(row.Number, amount); err == nil && l.written != nil {
		err = column.checkCurrency(row.Number, h.cell(cells, columnCurrency))
	}
	f.lines = append(f.lines, l)
	return err
}

// isTotal reports whether a row opens with a word for a total, and names no operation.
func isTotal(id string, cells []string) bool {
	first := cells[slices.IndexFunc(cells, func(cell string) bool { return spreadsheet.Trim(cell) != "" })]
	return (id == "" || len(id) < 32 && strings.Contains(first, id)) && slices.Contains(totalWords, letters(first))
}

// identifier takes off the apostrophe by which an export keeps a cell from becoming a formula.
func identifier(cell string) string {
	if len(cell) > 1 && cell[0] == '\'' && strings.ContainsRune("=+-@", rune(cell[1])) {
		cell = cell[1:]
	}
	if strings.ContainsFunc(cell, func(r rune) bool { return r > '~' }) {
		cell = locales.Typed(cell)
	}
	return strings.ToValidUTF8(cell[:min(len(cell), maxIDBytes)], "")
}

// settleSigns takes the sign of most lines for that of a charge, and drops a last line that names
// nothing and is the sum of the others.
func (f *file) settleSigns() error {
	var total, size, negatives policyrecord.Money
	for i := range f.lines {
		l := &f.lines[i]
		if l.written == nil {
			continue
		}
		if l.amount = l.written.value; i > 0 && i == len(f.lines)-1 && l.operation+l.reference+l.dateCell == "" && l.amount == total {
			f.lines = f.lines[:i]
			break
		}
		total, negatives = total+l.amount, negatives+policyrecord.Money(cmp.Compare(0, l.amount))
		if size += max(l.amount, -l.amount); size > policyrecord.MaxMoney {
			return refuse(l.row, "statement_amount", records.Args{"Value": brief(l.written.cell)})
		}
	}
	if f.negated = negatives > 0 || negatives == 0 && total < 0; f.negated {
		for i := range f.lines {
			f.lines[i].amount = -f.lines[i].amount
		}
	}
	return nil
}

func (f *file) readDates(order string, now time.Time) (err error) {
	if unit := strings.ToUpper(f.header.units[columnDate]); unit == "UTC" || unit == "GMT" {
		now = now.UTC()
	}
	order = cmp.Or(order, dateOrder(f.lines))
	var last line
	for i := range f.lines {
		l := &f.lines[i]
		if l.dateCell == last.dateCell {
			l.date = last.date
		} else if l.dateCell != "" {
			// A line with no amount may be a note, whose words are no date.
			if l.date, err = readDate(l.row, l.dateCell, order, now); err != nil && l.written != nil {
				return err
			}
			if err == nil {
				last = *l
			}
		}
	}
	return nil
}

// RowOf returns the row of the file that an error is about, or zero.
func RowOf(err error) int {
	if refused, ok := errors.AsType[*FileError](err); ok {
		return refused.Row
	}
	return 0
}
