package inspect

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestSentPath(t *testing.T) {
	for _, path := range []string{"/items", "//a/", `/a%2Fb\c`, "/reports#x", "/طلب%2f", "/%D8%B7"} {
		for _, target := range []string{path, path + "?a=/b", "http://example.com" + path + "?a"} {
			if got := SentPath(httptest.NewRequest(http.MethodGet, target, nil)); got != path {
				t.Errorf("%s: got %s", target, got)
			}
		}
	}
}
