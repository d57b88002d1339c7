package identity

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// trailLength is how many of a session's latest cookies are remembered, for a page's parallel requests.
	trailLength = 16
	// recheckGap is the least time between the lookups that one session's writes cause.
	recheckGap = 2 * time.Second
)

// session is the cookies that proved a request, for Follow.
type session struct {
	lookup  *lookup
	request *http.Request
	answer  *answer
	// last is set if it was the last reading of repeated cookies that was accepted.
	last bool
}

// trail links the cookies that a framework has issued in turn to one session.
type trail struct {
	ended  atomic.Bool
	mu     sync.Mutex
	latest []digest
}

func (t *trail) hasEnded() bool { return t != nil && t.ended.Load() }

// Follow reads the upstream's response headers, so that a cookie which is re-encrypted on every
// response stays cached. It may be called with any proof, and does nothing unless a cookie was
// accepted, as one may be beside a token. The request's Cookie header must still be as it came.
//
// The new cookie has the old one's identity and expiry, so nothing outlives the policy's cache. A
// cleared cookie ends the identity at once. A write or a redirect is how a user signs in, out or
// over to another tenant, so the cookie that it sets is looked up again: at once, or recheckGap
// after the last such lookup.
func (v *Verifier) Follow(now time.Time, proof *Proof, response http.Header) {
	s := proof.session
	if s.answer == nil || response["Set-Cookie"] == nil {
		return
	}
	names := s.lookup.settings.Cookies
	var room [2 * usualCookies]string
	cookies := readJar(s.request.Header, names, room[:])
	sent := cookies.first
	if s.last {
		sent = cookies.last
	}
	switch renewed, change := renew(now, names, sent, response); change {
	case cleared:
		s.answer.trail.ended.Store(true)
	case replaced:
		a := s.answer
		if method := s.request.Method; method != http.MethodGet && method != http.MethodHead || response["Location"] != nil {
			a = a.inDoubt()
		}
		s.lookup.carry(a, renewed)
	}
}

func (a *answer) inDoubt() *answer {
	cut := *a
	cut.doubted, cut.expires = true, a.asked
	if a.rechecked {
		cut.expires = a.asked.Add(min(recheckGap, a.expires.Sub(a.asked)))
	}
	return &cut
}

// carry gives cookies an answer, unless the lookup has had its own say on them.
func (l *lookup) carry(a *answer, cookies []string) {
	d := newCredential("", "", cookies).digest
	if refused, found := l.rejected.GetIfPresent(d); found && refused.outcome == Unverified {
		return
	}
	if _, added := l.accepted.SetIfAbsent(d, a); !added {
		return
	}
	t := a.trail
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.latest) == trailLength {
		l.accepted.Invalidate(t.latest[0])
		t.latest = slices.Delete(t.latest, 0, 1)
	}
	t.latest = append(t.latest, d)
}

// cookieChange is what a response does to the named cookies.
type cookieChange uint8

const (
	untouched cookieChange = iota
	replaced
	cleared
)

// renew returns the cookies that a browser will send after a response.
func renew(now time.Time, names, sent []string, response http.Header) ([]string, cookieChange) {
	renewed := slices.Clone(sent)
	for _, line := range response["Set-Cookie"] {
		name, rest, _ := strings.Cut(line, "=")
		i := slices.Index(names, strings.TrimSpace(name))
		if i < 0 {
			continue
		}
		// The value goes back as it came, though net/http would refuse some that browsers take.
		value, attributes, _ := strings.Cut(rest, ";")
		renewed[i] = strings.TrimSpace(value)
		cookie, err := http.ParseSetCookie("name=;" + attributes)
		if err != nil || cookie.MaxAge < 0 || cookie.MaxAge == 0 && !cookie.Expires.IsZero() && !cookie.Expires.After(now) {
			renewed[i] = ""
		}
	}
	for i := range sent {
		// A stand-in such as "deleted" is the same for everyone, and must never become somebody.
		if 2*len(renewed[i]) < len(sent[i]) {
			return nil, cleared
		}
	}
	if slices.Equal(renewed, sent) {
		return nil, untouched
	}
	return renewed, replaced
}
