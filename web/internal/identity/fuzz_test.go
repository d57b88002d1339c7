package identity

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// FuzzForwardedFor holds that nothing a caller writes counts: not from a stranger, nor before a proxy's entry.
func FuzzForwardedFor(f *testing.F) {
	for _, text := range []string{"192.0.2.1, 10.0.0.2", "[::ffff:192.0.2.1]:80,,fe80::1%eth0", "unknown", "[", strings.Repeat("10.0.0.3,", 40)} {
		f.Add(text)
	}
	trusted, caller := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}, netip.MustParseAddr("198.51.100.7")
	client := func(peer string, lines ...string) netip.Addr {
		return OriginOf(&http.Request{RemoteAddr: peer + ":1", Header: http.Header{forwardedForHeader: lines}}, trusted).Client
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, got := range []netip.Addr{client(caller.String(), text), client("10.0.0.1", text+", "+caller.String()), client("10.0.0.1", text, caller.String())} {
			if got != caller {
				t.Fatalf("%q makes the caller %v", text, got)
			}
		}
		if got := client("10.0.0.1", text); !got.IsValid() || got.Is4In6() || got.Zone() != "" {
			t.Fatalf("%q gives %v", text, got)
		}
	})
}

// FuzzCredentials holds that no key which Falaj issued goes on, and that no other is lost on the way.
func FuzzCredentials(f *testing.F) {
	f.Add("Bearer flj_a, Basic b", "c,flj_d", "session=e; other=f, Session=g")
	f.Add("Token a=1, flj_b, token=c", "", "")
	f.Add("Token flj_a=, b==", "", "")
	f.Add(`Digest a="b,flj_c", d="\""`, "\tflj_e ", "ses%73ion=flj_f")
	f.Fuzz(func(t *testing.T, authorization, apiKey, cookie string) {
		header, extensions := http.Header{authorizationHeader: {authorization}, apiKeyHeader: {apiKey}, cookieHeader: {cookie}}, []string{apiKeyHeader}
		if j := readJar(header, []string{"session"}, nil); !strings.Contains(cookie, j.last[0]) || (j.first[0] == "") != (j.last[0] == "") {
			t.Fatalf("%q holds %+v", cookie, j)
		}
		before, whole := Keys(header, extensions, nil)
		RemoveIssuedKeys(header, extensions)
		after, _ := Keys(header, extensions, nil)
		if want := slices.DeleteFunc(before, func(key string) bool { return strings.HasPrefix(key, issuedPrefix) }); whole && !slices.Equal(after, want) {
			t.Fatalf("%q and %q leave %q, want %q", authorization, apiKey, after, want)
		}
	})
}

// FuzzSubject holds that whatever a token or the lookup says, a tenant's id keeps to its rule.
func FuzzSubject(f *testing.F) {
	f.Add([]byte(`{"tenant": ["acme", 17, 1e3], "user": "مستخدم"}`))
	f.Add([]byte(`{"tenant": "a b/c", "user": {"id": null}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		fields := decodeObject(text)
		who := newSubject(fields["tenant"], fields["user"])
		if who == nil {
			return
		}
		for _, of := range who.tenants {
			if of.id == "" || len(of.id) > policyrecord.MaxIDBytes || strings.ContainsFunc(of.id, func(r rune) bool { return r <= ' ' || r > '~' || r == '/' }) {
				t.Fatalf("%q names the tenant %q", text, of.id)
			}
		}
	})
}
