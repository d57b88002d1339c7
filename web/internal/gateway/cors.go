package gateway

import (
	"net/http"
	"slices"
)

const (
	allowOriginHeader = "Access-Control-Allow-Origin"
	exposeHeader      = "Access-Control-Expose-Headers"

	exposed = "Retry-After, RateLimit, RateLimit-Policy, X-RateLimit-Limit, X-RateLimit-Remaining, " +
		"X-RateLimit-Reset, Falaj-Request-Id, Falaj-Reason, Falaj-Operation-Id, Falaj-Cost, Falaj-Budget-Remaining, " +
		"Idempotent-Replayed, X-Should-Retry"
)

// isPreflight recognises what a browser sends before a cross-origin request. A request with a
// body or an upgrade is not one, whatever its headers say.
func isPreflight(r *http.Request) bool {
	return r.Method == http.MethodOptions && r.ContentLength == 0 && r.Header["Content-Type"] == nil && r.Header["Upgrade"] == nil &&
		r.Header["Origin"] != nil && r.Header["Access-Control-Request-Method"] != nil
}

// shareRefusal lets the calling page read a refusal. Origins that the policy lists may do so with
// cookies. With none listed any page may, without cookies, and so learns only of a key it holds.
func shareRefusal(header http.Header, origin string, listed []string) {
	switch {
	case origin == "":
		return
	case header[allowOriginHeader] != nil: // The service that embeds us has said.
	case slices.Contains(listed, origin):
		header.Set(allowOriginHeader, origin)
		header.Set("Access-Control-Allow-Credentials", "true")
	case len(listed) == 0 || slices.Contains(listed, "*"):
		header.Set(allowOriginHeader, "*")
	}
	exposeToScripts(header)
}

// exposeToScripts lets a page that may read an answer read our headers on it too.
func exposeToScripts(header http.Header) {
	if header[allowOriginHeader] != nil {
		header.Add(exposeHeader, exposed)
	}
}
