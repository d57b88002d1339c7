package inquiry

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/ledger"
)

// Rounds returns a function that looks a class over once, and returns when that is done.
func Rounds(t *testing.T, l *ledger.Ledger, clock clockwork.Clock, leads func() bool, name, url string) func() {
	a := New(Options{Ledger: l, Clock: clock, Log: slog.New(slog.DiscardHandler), Leads: leads})
	t.Cleanup(a.Close)
	c := &class{Asker: a, name: name, url: url}
	return func() { _ = c.round(t.Context()) }
}

func TestAnIDStaysData(t *testing.T) {
	var mu sync.Mutex
	var asked []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		asked = append(asked, r.URL.EscapedPath()+" "+r.URL.Query().Get("id")+" "+r.Header.Get("Falaj-Operation-Id"))
		_, _ = io.WriteString(w, `{"state": "running"}`)
	}))
	defer server.Close()
	a := New(Options{Clock: clockwork.NewFakeClockAt(time.Time{})})
	defer a.Close()
	for _, c := range []struct{ url, id, want string }{
		{"/{tenant}/{operation}", "a/b c?d#e", "/-/a%2Fb%20c%3Fd%23e  a/b c?d#e"},
		{"/s?id={operation}", "../x&id=y+{tenant}", "/s ../x&id=y+{tenant} ../x&id=y+{tenant}"},
		{"/s/{operation}", "v1.2..3", "/s/v1.2..3  v1.2..3"},
		{"/s/{operation}", "..", ""},
		{"/s/{operation}", "x/../other", ""},
	} {
		_, _, err := (&class{Asker: a, url: server.URL + c.url}).ask(t.Context(), ledger.Operation{ID: c.id})
		mu.Lock()
		if got := strings.Join(asked, "|"); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%q at %s: asked %q (%v), want %q", c.id, c.url, got, err, c.want)
		}
		asked = nil
		mu.Unlock()
	}
}

func TestAnIDCannotNameASecret(t *testing.T) {
	t.Setenv("FALAJ_SECRET_A", "key")
	got, err := address("https://${FALAJ_SECRET_A}:@example.com/{operation}", ledger.Operation{ID: "${FALAJ_SECRET_A}"})
	if got != "https://key:@example.com/%24%7BFALAJ_SECRET_A%7D" || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
}
