package identity

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
)

var trusted = []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("fe80::/10")}

// header takes lines as they stand on the wire.
func header(lines ...string) http.Header {
	h := http.Header{}
	for _, line := range lines {
		name, value, _ := strings.Cut(line, ": ")
		h.Add(name, value)
	}
	return h
}

func request(peer string, lines ...string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.RemoteAddr, r.Header = peer, header(lines...)
	return r
}

func TestKeysAreFoundAndOnlyIssuedOnesRemoved(t *testing.T) {
	const digest = `Authorization: Digest realm="a, b",  nonce="flj_c"`
	for _, c := range []struct{ sent, keys, left []string }{
		{},
		{sent: []string{"Authorization: bEARER \t flj_a"}, keys: []string{"flj_a"}},
		{sent: []string{"x-api-key: flj_a", "Authorization: Bearer flj_a"}, keys: []string{"flj_a"}},
		{[]string{"Authorization: Bearer jwt", "X-API-Key: flj_a"}, []string{"flj_a", "jwt"}, []string{"Authorization: Bearer jwt"}},
		{[]string{"X-API-Key: own", "X-API-Key: flj_a"}, []string{"own", "flj_a"}, []string{"X-API-Key: own"}},
		{[]string{"Authorization: Bearer flj_a, Bearer jwt"}, []string{"flj_a", "jwt"}, []string{"Authorization: Bearer jwt"}},
		{[]string{"X-API-Key: a,b,,c,d,e,flj_f"}, []string{"a", "b", "c", "d"}, []string{"X-API-Key: a,b,,c,d,e"}},
		{sent: []string{"Authorization: Token flj_a", "Authorization: flj_b"}, keys: []string{"flj_a", "flj_b"}},
		{sent: []string{"X_api_key: flj_a"}, keys: []string{"flj_a"}},
		{sent: []string{digest, "Authorization: Bearer"}, left: []string{digest, "Authorization: Bearer"}},
	} {
		h := header(c.sent...)
		if got, _ := Keys(h, Extensions(h, nil), nil); !slices.Equal(got, c.keys) {
			t.Errorf("%q: keys %q, want %q", c.sent, got, c.keys)
		}
		if RemoveIssuedKeys(h, Extensions(h, nil)); !reflect.DeepEqual(h, header(c.left...)) {
			t.Errorf("%q: left %q, want %q", c.sent, h, c.left)
		}
	}
}

func TestClientAddress(t *testing.T) {
	for _, c := range []struct {
		peer, forwarded, client string
		untrustedProxy          bool
	}{
		{"203.0.113.9:1", "192.0.2.1", "203.0.113.9", false},
		{"192.168.1.2:1", "192.0.2.1", "192.168.1.2", true},
		{"100.64.0.2:1", "192.0.2.1", "100.64.0.2", true},
		{"[::1]:1", "192.0.2.1", "::1", true},
		{"127.0.0.1:1", "", "127.0.0.1", false},
		{"@", "192.0.2.1", "invalid IP", false},
		{"10.0.0.1:1", "", "10.0.0.1", false},
		{"10.0.0.1:1", "198.51.100.6, 192.0.2.1,10.0.0.2", "192.0.2.1", false},
		{"10.0.0.1:1", "198.51.100.6\n192.0.2.1:4711, ,\n10.0.0.2", "192.0.2.1", false},
		{"10.0.0.1:1", "[2001:db8::1]:443", "2001:db8::1", false},
		{"10.0.0.1:1", "2001:db8::1%eth0", "2001:db8::1", false},
		{"[::ffff:10.0.0.1]:1", "::ffff:192.0.2.1, [::ffff:10.0.0.2]", "192.0.2.1", false},
		{"[fe80::1%eth0]:1", "junk, 192.0.2.1", "192.0.2.1", false},
		{"10.0.0.1:1", "198.51.100.6, unknown, 10.0.0.2", "10.0.0.2", false},
		{"10.0.0.1:1", "10.0.0.3, 10.0.0.2", "10.0.0.3", false},
		{"10.0.0.1:1", "192.0.2.1" + strings.Repeat(",10.0.0.2", maxHops), "10.0.0.2", false},
	} {
		r := request(c.peer)
		for line := range strings.Lines(c.forwarded) {
			r.Header.Add("X-Forwarded-For", line)
		}
		if got := OriginOf(r, trusted); got.Client.String() != c.client || got.UntrustedProxy != c.untrustedProxy {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestRewrite(t *testing.T) {
	proxied := []string{
		"Forwarded: for=192.0.2.1", "X-Real-IP: 192.0.2.1", "X-Forwarded-Port: 443",
		"X-Forwarded-Host: api.example.com", "X-Forwarded-Proto: https",
	}
	ordinary := []string{"Accept: */*", "X_Own: 1", "Falajan: 1"}
	sent := slices.Concat(proxied, ordinary, []string{
		"X-Forwarded-For: 192.0.2.1", "X-Forwarded-For: 10.0.0.2", "X_Forwarded_For: 198.51.100.6", "X-Real_IP: 198.51.100.6",
		"Falaj-Tenant: a", "falaj_user: a", "Falaj.Class: a", "X-Original-URL: /a", "X_Rewrite_URL: /a",
	})
	for peer, want := range map[string][]string{
		"[::ffff:203.0.113.9]:1": {"X-Forwarded-For: 203.0.113.9", "X-Forwarded-Host: example.com", "X-Forwarded-Proto: http"},
		"10.0.0.1:1":             append(proxied, "X-Forwarded-For: 192.0.2.1, 10.0.0.2, 10.0.0.1"),
	} {
		r := request(peer, sent...)
		origin := OriginOf(r, trusted)
		origin.Rewrite(r, Extensions(r.Header, nil), new([3]string))
		if want := header(slices.Concat(want, ordinary)...); !reflect.DeepEqual(r.Header, want) {
			t.Errorf("from %s:\n got %q\nwant %q", peer, r.Header, want)
		}
	}
}

func TestRewriteFillsInWhatATrustedProxyLeftOut(t *testing.T) {
	r := httptest.NewRequest(http.MethodGet, "https://api.example.com/", nil)
	r.RemoteAddr = "[fe80::1%eth0]:1"
	origin := OriginOf(r, trusted)
	origin.Rewrite(r, Extensions(r.Header, nil), new([3]string))
	if want := header("X-Forwarded-For: fe80::1", "X-Forwarded-Host: api.example.com", "X-Forwarded-Proto: https"); !reflect.DeepEqual(r.Header, want) {
		t.Errorf("got %q", r.Header)
	}
}

func TestReservedTrailersAreNoLongerDeclared(t *testing.T) {
	r := request("10.0.0.1:1")
	r.Trailer = http.Header{"Falaj-Tenant": nil, "Falaj_user": nil, "X-Forwarded-For": nil, "Digest": nil}
	origin := OriginOf(r, trusted)
	origin.Rewrite(r, Extensions(r.Header, nil), new([3]string))
	if !reflect.DeepEqual(r.Trailer, http.Header{"Digest": nil}) {
		t.Errorf("declares %q", r.Trailer)
	}
}

func TestAnOrdinaryRequestDoesNotAllocate(t *testing.T) {
	direct := request("203.0.113.9:1", "Accept: */*", "Connection: keep-alive")
	proxied := request("10.0.0.1:1", "X-Forwarded-For: [2001:db8::1]:443, 10.0.0.2")
	credential, origin, keys := []string{"Bearer flj_a"}, new(Origin), make([]string, MaxKeys)
	names, room := make([]string, 8), new([3]string)
	if n := testing.AllocsPerRun(20, func() {
		OriginOf(proxied, trusted)
		direct.Header["Authorization"] = credential
		names = Extensions(direct.Header, names)
		Keys(direct.Header, names, keys)
		RemoveIssuedKeys(direct.Header, names)
		*origin = OriginOf(direct, trusted)
		origin.Rewrite(direct, names, room)
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestUntrustedProxiesAreLoggedOnceAndBounded(t *testing.T) {
	var log strings.Builder
	proxies := NewUntrustedProxies(slog.New(slog.NewJSONHandler(&log, nil)))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for i := range byte(2 * maxUntrustedProxies) {
				proxies.Note(netip.AddrFrom4([4]byte{192, 168, 0, i}), trusted)
			}
		})
	}
	group.Wait()
	const line = `trusted_proxies: [10.0.0.0/8, \"fe80::/10\", 192.168.0.1/32]`
	if text := log.String(); strings.Count(text, "\n") != maxUntrustedProxies || strings.Count(text, line) != 1 {
		t.Errorf("log:\n%s", text)
	}
	if listed := proxies.List([]netip.Prefix{netip.MustParsePrefix("192.168.0.0/30")}); len(listed) != maxUntrustedProxies-4 {
		t.Errorf("after trusting four, lists %v", listed)
	}
}
