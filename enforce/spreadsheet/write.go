package spreadsheet

import (
	"bufio"
	"regexp"
	"strings"
)

// ContentType is that of a written file.
const ContentType = "text/csv; charset=utf-8"

// WriteHeader begins a file. Without its byte order mark, Excel reads Arabic in a legacy code page.
func WriteHeader(w *bufio.Writer, titles string) { WriteRow(w, "\ufeff"+titles) }

// WriteRow leaves a failure to the next Flush. It stands in for encoding/csv, which does not quote
// a semicolon.
func WriteRow(w *bufio.Writer, cells ...string) {
	_, _ = w.WriteString(strings.Join(cells, ",") + "\r\n")
}

// formula also looks after a semicolon, where a spreadsheet of some regions starts a new cell
// whatever the quotes.
var formula = regexp.MustCompile(`(^|;)([ "]*[=+\-@＝＋－＠\t\r\n])`)

// Cell quotes text that someone else wrote, so that it stays text.
func Cell(text string) string {
	if text == "" {
		return ""
	}
	return `"` + strings.ReplaceAll(formula.ReplaceAllString(WithoutMarks(text), "$1'$2"), `"`, `""`) + `"`
}
