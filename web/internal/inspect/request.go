package inspect

import (
	"net/http"
	"regexp"
	"strings"
)

func hasBody(r *http.Request) bool { return r.Body != nil && r.Body != http.NoBody }

func contentTypeOf(r *http.Request) string { return strings.Join(r.Header["Content-Type"], ",") }

// sameHeader takes X_HTTP_Method for X-HTTP-Method, since CGI-style servers give them one variable.
func sameHeader(a, b string) bool {
	return len(a) == len(b) && strings.EqualFold(strings.ReplaceAll(a, "_", "-"), strings.ReplaceAll(b, "_", "-"))
}

var (
	charsetName = regexp.MustCompile(`charset[*\d]*\s*=\s*["']?([^"';,\s]*)`)
	// In these, every byte of ASCII means itself. UTF-7, EBCDIC and Shift JIS can hide a quote or a comma.
	plainCharset = regexp.MustCompile(`^(utf[-_]?8|(us-)?ascii|latin-?1|iso[-_]?8859[-_]\d+|(windows-|cp)125\d|binary|)$`)
)

// charsets is what a Content-Type says of its text, beyond that it extends ASCII.
type charsets struct{ wide, unknown bool }

func charsetsOf(contentType string) (c charsets) {
	contentType = strings.ToLower(contentType)
	if !strings.Contains(strings.TrimSuffix(contentType, "charset=utf-8"), "charset") {
		return c
	}
	for _, match := range charsetName.FindAllStringSubmatch(contentType, -1) {
		switch name := match[1]; {
		case strings.HasPrefix(name, "utf-16") || strings.HasPrefix(name, "utf-32"):
			c.wide = true
		case !plainCharset.MatchString(name):
			c.unknown = true
		}
	}
	return c
}
