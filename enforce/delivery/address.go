package delivery

import (
	"cmp"
	"net/mail"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// MailScheme begins the URL of a destination that is a mailbox.
const MailScheme = "mailto:"

const maxURLBytes = 2048

// cleanURL gives the one spelling by which a destination is found. Its errors do not quote the
// URL, which may be a secret.
func cleanURL(tenant, text string) (string, error) {
	invalid := records.Invalid("destination_url", nil)
	text = strings.TrimFunc(text, invisible)
	u, err := url.Parse(text)
	if err != nil || len(text) > maxURLBytes || !utf8.ValidString(text) || strings.ContainsFunc(text, invisible) {
		return "", invalid
	}
	if u.Scheme+":" == MailScheme {
		return cleanMailbox(tenant, text[len(MailScheme):])
	}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), "1"), 10, 16)
	if u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || err != nil || port == 0 {
		return "", invalid
	}
	if !strings.HasPrefix(u.Host, "[") {
		if u.Host, err = idna.Punycode.ToASCII(strings.ToLower(u.Host)); err != nil {
			return "", invalid
		}
	}
	u.Path, u.Fragment = cmp.Or(u.Path, "/"), ""
	return u.String(), nil
}

func invisible(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf) }

func cleanMailbox(tenant, mailbox string) (string, error) {
	if tenant != "" {
		return "", records.Invalid("destination_mail_owner", nil)
	}
	if parsed, err := mail.ParseAddress(mailbox); err != nil || parsed.Address != mailbox {
		return "", records.Invalid("destination_mailbox", nil)
	}
	return MailScheme + mailbox, nil
}

// Address is as much of the URL as is never a secret: its scheme and host, or its mailbox.
func (d *Destination) Address() string {
	u, err := url.Parse(d.URL)
	if err != nil || d.IsMail() {
		return d.URL // A stored URL always parses.
	}
	return u.Scheme + "://" + u.Host
}

// IsMail reports whether the destination is a mailbox, whose deliveries are not signed.
func (d *Destination) IsMail() bool { return strings.HasPrefix(d.URL, MailScheme) }

// cleanText trims a line that a person wrote, or refuses it with the code.
func cleanText(text string, maxLength int64, code string) (string, error) {
	text = strings.TrimFunc(text, invisible)
	if !utf8.ValidString(text) || int64(utf8.RuneCountInString(text)) > maxLength || strings.ContainsFunc(text, unicode.IsControl) {
		return "", records.Invalid(code, records.Args{"Max": maxLength})
	}
	return text, nil
}
