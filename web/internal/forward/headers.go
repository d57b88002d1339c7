package forward

import (
	"iter"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// hopByHop reports whether a header always concerns one connection only.
func hopByHop(name string) bool {
	switch name {
	case "Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection",
		"Te", "Trailer", "Transfer-Encoding", "Upgrade":
		return true
	}
	return false
}

// namedHopByHop returns the further headers that a Connection header claims for
// its connection. It is nil for nearly every message.
func namedHopByHop(connection []string) map[string]bool {
	var named map[string]bool
	for name := range elements(connection) {
		if strings.EqualFold(name, "keep-alive") || gatewayField(name) || admittedBy(http.CanonicalHeaderKey(name)) {
			continue
		}
		if named == nil {
			named = map[string]bool{}
		}
		named[http.CanonicalHeaderKey(name)] = true
	}
	return named
}

// admittedBy reports whether the gateway has relied on the upstream's getting a header. Without
// its Content-Type, for one, a body would be read in another way than it was inspected. RFC 9110
// lets nobody name such a header in Connection.
func admittedBy(name string) bool {
	switch name {
	case "Content-Type", "Content-Encoding", "Authorization", "X-Api-Key", "Cookie", "Idempotency-Key", "Accept-Encoding", "Cdn-Loop":
		return true
	}
	return false
}

// gatewayField reports whether only the gateway may set or remove a field. CGI
// and its heirs read an underscore as a hyphen.
func gatewayField(name string) bool {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	return strings.HasPrefix(name, "falaj-") || strings.HasPrefix(name, "x-forwarded-") ||
		name == "forwarded" || name == "x-real-ip"
}

func allowedRequestTrailer(name string) bool {
	return httpguts.ValidHeaderFieldName(name) && httpguts.ValidTrailerHeader(name) && !gatewayField(name)
}

// requestTrailer returns what may be passed on of a caller's trailers.
func requestTrailer(all http.Header) http.Header {
	allowed := http.Header{}
	for name, values := range all {
		if len(values) > 0 && allowedRequestTrailer(name) && validField(name, values) {
			allowed[name] = values
		}
	}
	return allowed
}

func validField(name string, values []string) bool {
	for _, value := range values {
		if !httpguts.ValidHeaderFieldValue(value) {
			return false
		}
	}
	return httpguts.ValidHeaderFieldName(name)
}

// addEndToEnd adds an answer's headers to those for the caller.
func addEndToEnd(to, from http.Header) {
	named := namedHopByHop(from["Connection"])
	for name, values := range from {
		if hopByHop(name) || named[name] {
			continue
		}
		if earlier := to[name]; earlier != nil {
			values = slices.Concat(earlier, values)
		}
		to[name] = values
	}
}

// elements yields the members of a comma-separated header.
func elements(values []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, rest := range values {
			for rest != "" {
				var element string
				element, rest, _ = strings.Cut(rest, ",")
				if element = strings.TrimSpace(element); element != "" && !yield(element) {
					return
				}
			}
		}
	}
}
