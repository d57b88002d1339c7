package spreadsheet

import "testing"

func TestNoFormulaEscapesTheQuickLook(t *testing.T) {
	pieces := []string{"", "a", "7", "ش", " ", `"`, ";", "\t", "\r", "\n", "=", "-", "＋", "@"}
	for _, a := range pieces {
		for _, b := range pieces {
			for _, c := range pieces {
				if text := a + b + c; !mayHoldFormula(text) && (formula.MatchString(text) || laterFormula.MatchString(text)) {
					t.Errorf("%q holds a formula", text)
				}
			}
		}
	}
}
