package inspect

import (
	"net/http"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	idempotencyHeader = "Idempotency-Key"
	maxKeyBytes       = 255
)

// IdempotencyKey returns a request's key, which is the same whether it was sent bare or as a quoted
// string of RFC 9651. It is empty if there is none. ok is false unless the header is absent or all
// its lines give one key, of 1 to 255 printable ASCII characters.
func IdempotencyKey(h http.Header) (key string, ok bool) {
	for at, line := range h[idempotencyHeader] {
		next, valid := parseKey(strings.Trim(line, " \t"))
		if !valid || at > 0 && next != key {
			return "", false
		}
		key = next
	}
	return key, true
}

// isKeyed says whether a request has a key that the class keeps.
func isKeyed(r *http.Request, class *policyrecord.Class) bool {
	if !class.KeepsOperations() || class.Idempotency == policyrecord.IdempotencyOff {
		return false
	}
	key, _ := IdempotencyKey(r.Header)
	return key != ""
}

func parseKey(text string) (key string, ok bool) {
	key, ok = text, true
	if quoted, is := strings.CutPrefix(text, `"`); is {
		key, ok = unquote(quoted)
	}
	unprintable := func(r rune) bool { return r < ' ' || r > '~' }
	return key, ok && key != "" && len(key) <= maxKeyBytes && !strings.ContainsFunc(key, unprintable)
}

// unquote reads what follows an opening quote, which must end with the closing one.
func unquote(text string) (inside string, ok bool) {
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			return b.String(), i == len(text)-1
		case '\\':
			if i++; i == len(text) || text[i] != '"' && text[i] != '\\' {
				return "", false
			}
		}
		b.WriteByte(text[i])
	}
	return "", false
}
