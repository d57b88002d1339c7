package identity

import (
	"net/http"
	"slices"
)

// Beside returns a request with only the credentials that stand beside the keys that Falaj holds,
// or nil if there are none. Those keys need no second opinion, and are not sent anywhere for one.
func Beside(r *http.Request, held []string) *http.Request {
	isHeld := func(credential string) bool {
		_, key := splitCredential(credential)
		return slices.Contains(held, key)
	}
	others := r.Header["Cookie"] != nil
	for _, name := range credentialHeaders {
		others = others || slices.ContainsFunc(r.Header[name], func(line string) bool { return !isHeld(line) })
	}
	if !others {
		return nil
	}
	rest := *r
	rest.Header = r.Header.Clone()
	for _, name := range credentialHeaders {
		removeFromList(rest.Header, name, isHeld)
	}
	return &rest
}
