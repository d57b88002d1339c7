package inspect

import (
	"net/http"
	"strings"
	"testing"
)

// FuzzIdempotencyKey holds that a key is the same when it is sent again as a quoted string.
func FuzzIdempotencyKey(f *testing.F) {
	for _, text := range []string{"order-7", `"a\"b\\"`, `"unclosed`, " مفتاح"} {
		f.Add(text)
	}
	quote := strings.NewReplacer(`"`, `\"`, `\`, `\\`)
	f.Fuzz(func(t *testing.T, text string) {
		key, ok := IdempotencyKey(http.Header{idempotencyHeader: {text}})
		if !ok {
			return
		}
		if again, ok := IdempotencyKey(http.Header{idempotencyHeader: {`"` + quote.Replace(key) + `"`}}); !ok || again != key {
			t.Fatalf("%q is the key %q, and quoted it is %q", text, key, again)
		}
	})
}
