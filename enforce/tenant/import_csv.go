package tenant

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// maxRowBytes keeps a file of nothing but separators from becoming millions of cells at once.
const maxRowBytes = 1 << 20

// separatorLine tells Excel the separator. Excel does not show it, so it has no row number.
var separatorLine = regexp.MustCompile(`(?i)\A"?sep=([,;|\t])"?[ ,;\t]*\n`)

// csvText returns a file as UTF-8 with one kind of line end, and the separators that it may use.
func csvText(data []byte) (text, separators string, err error) {
	switch {
	case len(data) > MaxImportBytes:
		return "", "", refuseFile(0, "import_too_large", records.Args{"MiB": MaxImportBytes >> 20})
	case bytes.HasPrefix(data, []byte("PK\x03\x04")), bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return "", "", refuseFile(0, "import_workbook", nil)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || bytes.Contains(data[:min(len(data), 4)], []byte{0}) {
		return "", "", refuseFile(0, "import_not_text", nil)
	}
	text = strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	text, separators = strings.TrimRight(text, "\n"), ",;\t|"
	if line := separatorLine.FindStringSubmatch(text); line != nil {
		text, separators = text[len(line[0]):], line[1]
	}
	if trim(text) == "" {
		return "", "", refuseFile(0, "import_empty", nil)
	}
	return text, separators, nil
}

// csvRow is a row that is not blank. Its cells are valid only until the next row is read.
type csvRow struct {
	// number counts blank rows, and counts a row once however many lines its cells hold.
	number int
	cells  []string
	// fault is the code of what keeps the row from being read.
	fault string
}

func csvRows(text string, separator rune) iter.Seq[csvRow] {
	return func(yield func(csvRow) bool) {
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
			row := csvRow{number: number, cells: cells}
			switch {
			case source.N == 0:
				yield(csvRow{number: number, fault: "import_row_too_long"})
				return
			case errors.Is(err, io.EOF):
				return
			case !utf8.ValidString(line):
				row.fault = "import_code_page"
			case err != nil || swallowsRow(cells, separator):
				row.fault = "import_quotes"
			case filledCells(cells) == 0:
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

// filledCells is the number of cells up to the last that is not empty.
func filledCells(cells []string) int {
	n := len(cells)
	for n > 0 && trim(cells[n-1]) == "" {
		n--
	}
	return n
}
