// Package spreadsheet reads CSV as spreadsheets and providers save it, and writes CSV that is safe
// to open in one.
//
// Invariants:
//   - Rows have the numbers that a spreadsheet shows.
//   - A row that cannot be read safely has a fault, and is never guessed at.
//   - Text that is written as a Cell cannot become a formula.
package spreadsheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// maxRowBytes keeps a file of nothing but separators from becoming millions of cells at once.
const maxRowBytes = 1 << 20

// separatorLine tells Excel the separator. Excel does not show it, so it has no row number.
var separatorLine = regexp.MustCompile(`(?i)\A"?sep=([,;|\t])"?[ ,;\t]*\n`)

// Text returns a file as UTF-8 with one kind of line end, and the separators that it may use.
// Its error is a *records.Error.
func Text(data []byte) (text, separators string, err error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return "", "", records.Invalid("import_workbook", nil)
	}
	data, _, err = transform.Bytes(encoding.BOMOverride(transform.Nop), data)
	if err != nil || bytes.Contains(data[:min(len(data), 4)], []byte{0}) {
		return "", "", records.Invalid("import_not_text", nil)
	}
	text = strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	text, separators = strings.TrimRight(text, "\n"), ",;\t|"
	if line := separatorLine.FindStringSubmatch(text); line != nil {
		text, separators = text[len(line[0]):], line[1]
	}
	if Trim(text) == "" {
		return "", "", records.Invalid("import_empty", nil)
	}
	return text, separators, nil
}

// Row is a row that is not blank. Its cells are valid only until the next row is read.
type Row struct {
	// Number counts blank rows, and counts a row once however many lines its cells hold.
	Number int
	Cells  []string
	// Fault is the code of what keeps the row from being read.
	Fault string
}

// Rows reads a Text with one of its separators.
func Rows(text string, separator rune) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		source := &io.LimitedReader{R: strings.NewReader(text)}
		reader := newCSVReader(source, separator)
		for number := 0; ; {
			start := reader.InputOffset()
			source.N = maxRowBytes
			cells, err := reader.Read()
			read := text[start:reader.InputOffset()]
			line := strings.TrimLeft(read, "\n")
			number += len(read) - len(line) + 1
			if errors.Is(err, csv.ErrBareQuote) {
				// Only this line is read leniently: a quote left open would swallow the rows below it.
				lenient := newCSVReader(strings.NewReader(line), separator)
				lenient.LazyQuotes = true
				cells, err = lenient.Read()
			}
			row := Row{Number: number, Cells: cells}
			switch {
			case source.N == 0:
				yield(Row{Number: number, Fault: "import_row_too_long"})
				return
			case errors.Is(err, io.EOF):
				return
			case !utf8.ValidString(line):
				row.Fault = "import_code_page"
			case err != nil || swallowsRow(cells, separator):
				row.Fault = "import_quotes"
			case Filled(cells) == 0:
				continue
			}
			if !yield(row) {
				return
			}
		}
	}
}

func newCSVReader(source io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(source)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t' // It would take an empty cell's tab for a space.
	return reader
}

// swallowsRow reports whether two stray quotes have made one cell of the end of a row and the start
// of another. That cell then has the separators of a whole row, and perhaps a key.
func swallowsRow(cells []string, separator rune) bool {
	for _, cell := range cells {
		if len(cells) > 1 && strings.Contains(cell, "\n") && strings.Count(cell, string(separator)) >= len(cells)-1 {
			return true
		}
	}
	return false
}

// Filled is the number of cells up to the last that is not empty.
func Filled(cells []string) int {
	n := len(cells)
	for n > 0 && Trim(cells[n-1]) == "" {
		n--
	}
	return n
}

// Plain takes off what surrounds a value, including the ="007" by which exports keep Excel
// from reading text as a number.
func Plain(cell string) string {
	cell = Trim(WithoutMarks(cell))
	if inner, ok := strings.CutPrefix(cell, `="`); ok && strings.HasSuffix(inner, `"`) {
		return Trim(strings.TrimSuffix(inner, `"`))
	}
	return cell
}

// WithoutMarks drops direction marks, and keeps the joiners that spelling and emoji need.
func WithoutMarks(text string) string {
	if strings.IndexByte(text, 0xE2) < 0 && !strings.Contains(text, "\u061C") && utf8.ValidString(text) {
		return text // Every mark but the Arabic one begins with that byte.
	}
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, text)
}

// ColumnLetter is what a spreadsheet calls the column at an index: A to Z, then AA.
func ColumnLetter(index int) string {
	letter := string(rune('A' + index%26))
	if index < 26 {
		return letter
	}
	return ColumnLetter(index/26-1) + letter
}

// Trim removes the white space and invisible marks that pasting leaves around a value.
func Trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

var scientific = regexp.MustCompile(`^\d(?:[.,٫]\d+)?[Ee]\+\d+$`)

// Scientific reports whether a cell is what a spreadsheet leaves of a long number, such as 1.23E+15.
func Scientific(cell string) bool { return strings.Contains(cell, "+") && scientific.MatchString(cell) }
