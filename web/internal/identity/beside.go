package identity

import (
	"crypto/sha256"
	"net/http"
	"slices"
	"strings"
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

// Holder stands for the credentials in a request's headers, by which an API may tell apart callers
// whom Falaj cannot. Cookies count only if asked for, since many change by themselves. It is empty
// if there are none.
func Holder(header http.Header, withCookies bool) string {
	var buffer [MaxKeys]credential
	sent, _ := headerCredentials(header, buffer[:0])
	var text []byte
	for _, c := range sent {
		text = append(text, c.digest[:]...)
	}
	if withCookies {
		text = append(text, strings.Join(header[cookieHeader], "; ")...)
	}
	if len(text) == 0 {
		return ""
	}
	sum := sha256.Sum256(text)
	return string(sum[:holderBytes])
}

// holderBytes is too many to match by asking.
const holderBytes = 8
