package identitytest

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Cookie is the name of the session cookie that a Lookup reads.
const Cookie = "app_session"

// Lookup is an API's account of whose a credential is. Like many frameworks it reads only one: the
// first session cookie, else X-API-Key, else a bearer token.
type Lookup struct {
	Server
	answers sync.Map
}

// NewLookup starts a lookup that answers 401 until it is told to accept a credential.
func NewLookup(t testing.TB) *Lookup {
	l := &Lookup{}
	l.start(t, "/whoami", func(w http.ResponseWriter, r *http.Request) {
		credential := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		if cookie, err := r.Cookie(Cookie); err == nil {
			credential = cookie.Value
		} else if key := r.Header.Get("X-API-Key"); key != "" {
			credential = key
		}
		if answer, known := l.answers.Load(credential); known {
			_, _ = w.Write(answer.([]byte))
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	return l
}

// Accept gives a key, token or cookie value an answer, such as `{"tenant": "acme"}`.
func (l *Lookup) Accept(credential, answer string) { l.answers.Store(credential, []byte(answer)) }

// Revoke undoes Accept.
func (l *Lookup) Revoke(credential string) { l.answers.Delete(credential) }

// Settings point at the lookup, with a cache of one minute.
func (l *Lookup) Settings() *policyrecord.Lookup {
	return &policyrecord.Lookup{URL: l.URL, Cookies: []string{Cookie}, Cache: time.Minute}
}

// YAML is Settings as the value of identity.lookup.
func (l *Lookup) YAML() string {
	return `{url: "` + l.URL + `", cookies: [` + Cookie + `], cache: 60s}`
}
