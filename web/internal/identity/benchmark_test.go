package identity

import (
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"
)

// cachedRequests has a token of 800 bytes, a key, and a session cookie of 340 bytes among others.
func cachedRequests(r *rig) map[string]*http.Request {
	token := ""
	for padding := 0; len(token) < 800; padding += 4 {
		token = r.issuer.Token(claims{"org_id": "acme", "sub": "analyst", "scope": strings.Repeat("x", padding)})
	}
	session := strings.Repeat("eyJpdiI6Ik", 34)
	r.api.Accept(session, `{"tenant": "acme", "user": "analyst"}`)
	requests := map[string]*http.Request{
		"token": sent(bearer(token)),
		"key":   sent(bearer("acme-key")),
		"cookie": sent("Cookie: _ga=GA1.2.1234567890.1700000000; theme=dark; XSRF-TOKEN=" + strings.Repeat("x", 340) +
			"; app_session=" + session),
	}
	for name, call := range requests {
		for _, usual := range strings.Fields("Accept Accept-Encoding Accept-Language Origin Referer Sec-Fetch-Mode Sec-Fetch-Site User-Agent") {
			call.Header.Set(usual, "x")
		}
		if got := r.said(call); got != "acme" {
			r.t.Fatalf("%s: got %s", name, got)
		}
	}
	return requests
}

func TestACachedCredentialDoesNotAllocate(t *testing.T) {
	r := newRig(t)
	for name, call := range cachedRequests(r) {
		if n := testing.AllocsPerRun(200, func() { r.Verify(t.Context(), r.time.Now(), call, netip.Addr{}, "") }); n != 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func BenchmarkCached(b *testing.B) {
	r := newRig(b)
	requests, now := cachedRequests(r), r.time.Now().Add(time.Second)
	for _, name := range []string{"token", "key", "cookie"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for call, ctx := requests[name], b.Context(); b.Loop(); {
				if _, outcome := r.Verify(ctx, now, call, netip.Addr{}, ""); outcome != Verified {
					b.Fatal(outcome)
				}
			}
		})
	}
}
