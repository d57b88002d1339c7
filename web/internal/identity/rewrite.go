package identity

import (
	"net/http"
	"strings"
)

const ownPrefix = "falaj-"

// Rewrite prepares a request's headers for the upstream: it drops what the caller may not claim,
// and sets X-Forwarded-For, -Host and -Proto. Call it once, before adding Falaj's own headers.
// Of the trailers it drops the declarations; those that arrive after the body are the forwarder's to filter.
//
// The new values are stored in room, to spare an allocation, so it must not be reused while r is.
func (o *Origin) Rewrite(r *http.Request, extensions []string, room *[3]string) {
	for _, name := range extensions {
		if reserved(name, o.Trusted) {
			delete(r.Header, name)
		}
	}
	for name := range r.Trailer {
		if reserved(name, false) {
			delete(r.Trailer, name)
		}
	}

	*room = [...]string{o.forwardedFor(r), r.Host, "http"}
	if r.TLS != nil {
		room[2] = "https"
	}
	for i, name := range [...]string{forwardedForHeader, "X-Forwarded-Host", "X-Forwarded-Proto"} {
		// What a trusted proxy says of the host and the scheme stands.
		if room[i] != "" && (i == 0 || !o.Trusted || r.Header[name] == nil) {
			r.Header[name] = room[i : i+1 : i+1]
		}
	}
}

// forwardedFor gives one line, because some servers read only the first.
func (o *Origin) forwardedFor(r *http.Request) string {
	if !o.Peer.IsValid() {
		return ""
	}
	peer := withoutPort(r.RemoteAddr)
	if o.Peer.Is4() {
		peer = strings.TrimPrefix(peer, "::ffff:")
	}
	if !o.Trusted {
		return peer
	}
	if earlier := strings.Join(r.Header[forwardedForHeader], ", "); earlier != "" {
		return earlier + ", " + peer
	}
	return peer
}

// reserved reports whether a field is one that the peer may not send.
func reserved(name string, trusted bool) bool {
	switch {
	case startsAs(name, ownPrefix), readsAs(name, "x-original-url"), readsAs(name, "x-rewrite-url"):
		return true
	case startsAs(name, "x-forwarded-"), readsAs(name, "forwarded"), readsAs(name, "x-real-ip"):
		// A proxy writes these with hyphens. Any other spelling is a caller's that slipped past it.
		return !trusted || strings.ContainsAny(name, "_.")
	}
	return false
}

func readsAs(name, lower string) bool { return len(name) == len(lower) && startsAs(name, lower) }

// startsAs compares as CGI-style servers do, which give "Falaj-Tenant", "falaj_tenant" and
// "Falaj.Tenant" one variable.
func startsAs(name, lower string) bool {
	if len(name) < len(lower) {
		return false
	}
	for i := range len(lower) {
		c := name[i]
		if c == '_' || c == '.' {
			c = '-'
		} else if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		if c != lower[i] {
			return false
		}
	}
	return true
}
