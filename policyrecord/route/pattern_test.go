package route

import (
	"errors"
	"strings"
	"testing"
)

func mustParse(t testing.TB, text string) Pattern {
	t.Helper()
	pattern, err := Parse(text)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return pattern
}

func coded(t testing.TB, err error) *Error {
	t.Helper()
	problem, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatalf("got %v, want a coded error", err)
	}
	return problem
}

func TestCanonicalSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"/":                         "/",
		"  get\t/items//{id}/ ":     "GET /items/{id}",
		"POST/Reports.json":         "POST /Reports.json",
		"GET\u00a0/files/{rest...}": "GET /files/{rest...}",
		"\u200f/تقارير/{رقم}\u200e": "/تقارير/{رقم}",
		"/%D8%B7%D9%84%D8%A8":       "/طلب",
		"/items:batch/a%20b/%2a":    "/items:batch/a%20b/%2A",
		"/index.php/{tenant-id}":    "/index.php/{tenant-id}",
	} {
		if got := mustParse(t, text).String(); got != want {
			t.Errorf("%q is spelled %q, want %q", text, got, want)
		}
	}
}

func TestShape(t *testing.T) {
	groups := [][]string{
		{"GET /items/{id}", "get /Items/{key}/", "GET /index.php/%69tems/{id}"},
		{"/items/{id}"}, {"HEAD /items/{id}"}, {"GET /items/%7B%7D"},
		{"GET /items/{rest...}", "GET /items/{path...}"},
		{"GET /items"}, {"GET /items.json"},
	}
	for i, group := range groups {
		for j, other := range groups {
			for _, text := range group {
				if same := mustParse(t, text).Shape() == mustParse(t, other[0]).Shape(); same != (i == j) {
					t.Errorf("%q and %q: same shape is %v", text, other[0], same)
				}
			}
		}
	}
}

func TestBadPatternsNameTheFix(t *testing.T) {
	for _, c := range []struct{ text, code, suggestion string }{
		{" ", "empty", ""},
		{"GET https://api.example.com/items", "url", ""},
		{"items/{id}", "no_slash", "/items/{id}"},
		{"get items/{id}", "no_slash", "GET /items/{id}"},
		{"GET", "no_slash", "GET /"},
		{"GTE /items", "method", ""},
		{"GET, POST /items", "method", ""},
		{"GET POST /items", "method", ""},
		{"* /items", "method", ""},
		{"/items/:id", "placeholder", "{id}"},
		{"/items/<int:pk>", "placeholder", "{pk}"},
		{"/items/[slug]", "placeholder", "{slug}"},
		{`/items/{id:\d+}`, "placeholder", "{id}"},
		{"/items/{id}.json", "placeholder", "{id}"},
		{"/items/{id?}", "placeholder", "{id}"},
		{"/items/{id", "placeholder", "{id}"},
		{"/items/{}", "placeholder", "{name}"},
		{"/*/items", "placeholder", "{name}"},
		{"*", "wildcard", "{rest...}"},
		{"/files/*", "wildcard", "{rest...}"},
		{"/files/**", "wildcard", "{rest...}"},
		{"/files/{proxy+}", "wildcard", "{rest...}"},
		{"/{rest...}/items", "rest_not_last", ""},
		{"/items?page={n}", "query", ""},
		{"/a, /b", "space", ""},
		{"/a;v=1", "character", ""},
		{"/a%2Fb", "character", ""},
		{"/a\u200f/b", "character", ""},
		{"/100%", "bad_escape", ""},
		{"/a/%2e%2e/b", "dot_segment", ""},
		{strings.Repeat("/a", maxSegments+1), "too_deep", ""},
	} {
		t.Run(c.text, func(t *testing.T) {
			_, err := Parse(c.text)
			problem := coded(t, err)
			if suggestion, _ := problem.Args["Suggestion"].(string); problem.Code != c.code || suggestion != c.suggestion {
				t.Errorf("got %v, want %s suggesting %q", problem, c.code, c.suggestion)
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"GET /{v}/items/{rest...}", "/تقارير.json", "/index.php/%3Aa%20", "put/:id", "/%20"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		pattern, err := Parse(text)
		if err != nil {
			_ = coded(t, err)
			return
		}
		if again := mustParse(t, pattern.String()); again.String() != pattern.String() || again.Shape() != pattern.Shape() {
			t.Errorf("%q parses back as %q", pattern, again)
		}
	})
}
