package policyrecord

import (
	"net/netip"
	"net/textproto"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/net/idna"
)

// Each function here reads a setting that names a part of a request.

// maxPartBytes bounds the name of a parameter, header or cookie, and a path into a body.
const maxPartBytes = 200

// parseBodyPath reads the names that lead into a JSON body, with or without JSONPath's "$.".
func parseBodyPath(text string) (string, *Problem) {
	path := strings.TrimPrefix(text, "$.")
	if !validPart(path) || strings.ContainsAny(path, "[]*") || slices.Contains(strings.Split(path, "."), "") || path == "$" {
		return "", problem("bad_body_path", Args{"Value": quoted(text)})
	}
	return path, nil
}

func validPart(name string) bool {
	return name != "" && len(name) <= maxPartBytes &&
		!strings.ContainsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) })
}

func parseParameter(text string) (string, *Problem) {
	if !validPart(text) || strings.ContainsAny(text, "?&=") {
		return "", problem("bad_parameter", Args{"Value": quoted(text)})
	}
	return text, nil
}

// parseSource reads "body.user.phone", "query.phone" or "header.X-Phone".
func parseSource(text string) (string, *Problem) {
	in, name, _ := strings.Cut(text, ".")
	malformed := problem("bad_source", Args{"Value": quoted(text)})
	p := malformed
	switch in = strings.ToLower(in); {
	case in == "body":
		name, p = parseBodyPath(name)
	case in == "query":
		name, p = parseParameter(name)
	case in == "header" && validPart(name) && httpguts.ValidHeaderFieldName(name):
		name, p = textproto.CanonicalMIMEHeaderKey(name), nil
	}
	if p != nil {
		return "", malformed
	}
	return in + "." + name, nil
}

// String writes the source as the policy file does: "body.phone".
func (s FieldSource) String() string { return s.In + "." + s.Name }

// parseCookie never repeats the text, which may be a whole cookie with its value.
func parseCookie(text string) (string, *Problem) {
	if !validPart(text) || !httpguts.ValidHeaderFieldName(text) {
		return "", problem("bad_cookie", nil)
	}
	return text, nil
}

var hostForm = regexp.MustCompile(`^(?:\*\.)?(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}$`)

// ParseHost reads a host's name, and gives it as Route.Host holds it.
func ParseHost(text string) (string, Problems) {
	host, p := parseHost(text)
	return host, p.at("")
}

func parseHost(text string) (string, *Problem) {
	const maxHostBytes = 253
	host, err := idna.Punycode.ToASCII(strings.TrimSuffix(strings.ToLower(text), "."))
	if err != nil || len(host) > maxHostBytes || !hostForm.MatchString(host) {
		return "", problem("bad_host", Args{"Value": quoted(text)})
	}
	return host, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}
