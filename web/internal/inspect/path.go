package inspect

import (
	"cmp"
	"net/http"
	"strings"
)

// SentPath is the path as the caller spelled it, and so as the upstream gets it. URL.EscapedPath is
// not: given one character that it would have escaped, it respells the whole path.
func SentPath(r *http.Request) string {
	if path, _, _ := strings.Cut(r.RequestURI, "?"); strings.HasPrefix(path, "/") {
		return path
	}
	return cmp.Or(r.URL.RawPath, r.URL.EscapedPath())
}
