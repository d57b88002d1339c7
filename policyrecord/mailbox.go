package policyrecord

import (
	"net/mail"
	"strings"
	"unicode"
)

// maxMailboxBytes is the most that SMTP carries.
const maxMailboxBytes = 254

// ReadMailbox returns the one e-mail address in text, which may be as a mail program copies it:
// with "mailto:" before it, or in angle brackets after a name.
func ReadMailbox(text string) (address string, ok bool) {
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, text)
	parsed, err := mail.ParseAddress(strings.TrimPrefix(strings.TrimSpace(text), "mailto:"))
	if err != nil {
		return "", false
	}
	// Not every server takes an address that needs quoting, or that is not ASCII.
	awkward := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),:;<>[\]#?%`, r) }
	local, domain, _ := strings.Cut(parsed.Address, "@")
	if len(parsed.Address) > maxMailboxBytes || strings.ContainsFunc(parsed.Address, awkward) || strings.Contains(domain, "@") {
		return "", false
	}
	return local + "@" + strings.ToLower(domain), true
}
