package tenant

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/spreadsheet"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Bounds on what people type, in characters.
const (
	MaxNameLength   = 200
	MaxReasonLength = 1000
)

func trim(text string) string { return spreadsheet.Trim(text) }

// cleanText makes text one line with single spaces, or refuses it with code.
func cleanText(text string, maxLength int, code string) (string, error) {
	text = strings.Join(strings.Fields(text), " ")
	if trim(text) == "" {
		return "", nil
	}
	if !utf8.ValidString(text) || utf8.RuneCountInString(text) > maxLength || strings.ContainsFunc(text, unicode.IsControl) {
		return "", records.Invalid(code, records.Args{"Max": maxLength})
	}
	return text, nil
}

func cleanName(name string) (string, error) { return cleanText(name, MaxNameLength, "name_invalid") }

// CleanReason returns a reason or a note as it is stored, or says why it cannot be.
func CleanReason(reason string) (string, error) {
	return cleanText(reason, MaxReasonLength, "reason_invalid")
}

func (s KeySpec) clean() (_ KeySpec, err error) {
	if s.User = trim(s.User); s.User != "" && !policyrecord.ValidID(s.User) {
		return s, records.Invalid("user_id", records.Args{"Max": policyrecord.MaxIDBytes})
	}
	s.Name, err = cleanName(s.Name)
	return s, err
}
