package spreadsheet

import (
	"bufio"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ContentType is that of a written file.
const ContentType = "text/csv; charset=utf-8"

// BufferBytes suits the writer of a long file, each of whose flushes is a call to the system.
const BufferBytes = 64 << 10

// WriteHeader begins a file. Without its byte order mark, Excel reads Arabic in a legacy code page.
func WriteHeader(w *bufio.Writer, titles string) { WriteRow(w, "\ufeff"+titles) }

// WriteRow leaves a failure to the next Flush. It stands in for encoding/csv, which does not quote
// a semicolon.
func WriteRow(w *bufio.Writer, cells ...string) {
	for i, cell := range cells {
		if i > 0 {
			_ = w.WriteByte(',')
		}
		_, _ = w.WriteString(cell)
	}
	_, _ = w.WriteString("\r\n")
}

// A spreadsheet of some regions ignores our quotes, and starts a new cell after a semicolon and a
// new row after a line break.
var (
	formula      = regexp.MustCompile(`(^|;)([ "]*[=+\-@＝＋－＠\t\r\n])`)
	laterFormula = regexp.MustCompile(`([\r\n])([ "\t]*[=+\-@＝＋－＠])`)
)

// Cell quotes text that someone else wrote, so that it stays text.
func Cell(text string) string {
	if text == "" {
		return ""
	}
	if text = WithoutMarks(text); mayHoldFormula(text) {
		text = laterFormula.ReplaceAllString(formula.ReplaceAllString(text, "$1'$2"), "$1'$2")
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}

// mayHoldFormula spares nearly every cell the expressions, which would be most of an export's work.
func mayHoldFormula(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return !unicode.IsLetter(first) && !unicode.IsDigit(first) || strings.ContainsAny(text, ";\r\n")
}
