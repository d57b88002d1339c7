package spreadsheet

import (
	"testing"
	"unicode"
)

func TestNoPartOfACellCanBeginAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"acme-1":         `"acme-1"`,
		"=1":             `"'=1"`,
		"a;+1":           `"a;'+1"`,
		"small-\n=1":     "\"small-\n'=1\"",
		"a\r\n @1":       "\"a\r\n' @1\"",
		"a;\n=1":         "\"a;'\n'=1\"",
		"two\r\nlines\n": "\"two\r\nlines\n\"",
	} {
		if got := Cell(text); got != want {
			t.Errorf("Cell(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestEveryDirectionMarkIsDroppedAndNothingElse(t *testing.T) {
	for r := range rune(0x3000) {
		want := "a" + string(r) + "ب"
		if unicode.Is(unicode.Bidi_Control, r) {
			want = "aب"
		}
		if got := WithoutMarks("a" + string(r) + "ب"); got != want {
			t.Errorf("%U: got %+q", r, got)
		}
	}
}
