package identity

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// maxHops is how many X-Forwarded-For entries are read, from the right; the last of them then stands.
const maxHops = 32

const forwardedForHeader = "X-Forwarded-For"

// carrierRange is RFC 6598's, which cloud load balancers and cluster networks use as private space.
var carrierRange = netip.MustParsePrefix("100.64.0.0/10")

// Origin says where a request came from. Its addresses have no zone and are never IPv4-mapped;
// they are the zero Addr if the connection is not over IP.
type Origin struct {
	// Client is the caller's address, as far as trusted proxies vouch for it.
	Client netip.Addr
	// Peer is the other end of the connection.
	Peer netip.Addr
	// Trusted is true if the peer is a trusted proxy.
	Trusted bool
	// UntrustedProxy is true if a private or loopback peer that is not trusted sent forwarding
	// headers: most likely a load balancer that is missing from trusted_proxies.
	UntrustedProxy bool
}

// OriginOf finds the client: the peer or, behind trusted proxies, the right-most X-Forwarded-For
// entry that is not one of them.
func OriginOf(r *http.Request, trusted []netip.Prefix) Origin {
	peer := parseAddress(r.RemoteAddr)
	origin := Origin{Client: peer, Peer: peer, Trusted: within(trusted, peer)}
	switch {
	case origin.Trusted:
		origin.Client = forwardedClient(r.Header[forwardedForHeader], peer, trusted)
	case peer.IsPrivate() || peer.IsLoopback() || peer.IsLinkLocalUnicast() || carrierRange.Contains(peer):
		origin.UntrustedProxy = r.Header[forwardedForHeader] != nil || r.Header["Forwarded"] != nil || r.Header["X-Real-Ip"] != nil
	}
	return origin
}

// forwardedClient stops at an entry that is no address, and keeps the proxy that wrote it:
// whatever stands further left may be the caller's invention.
func forwardedClient(lines []string, client netip.Addr, trusted []netip.Prefix) netip.Addr {
	hops := 0
	for _, line := range slices.Backward(lines) {
		for ; line != "" && hops < maxHops; hops++ {
			comma := strings.LastIndexByte(line, ',')
			entry := strings.TrimSpace(line[comma+1:])
			line = line[:max(comma, 0)]
			if entry == "" {
				continue
			}
			address := parseAddress(entry)
			if !address.IsValid() {
				return client
			}
			if client = address; !within(trusted, client) {
				return client
			}
		}
	}
	return client
}

// parseAddress returns the zero Addr for anything that is not an address.
func parseAddress(text string) netip.Addr {
	address, _ := netip.ParseAddr(withoutPort(text))
	return address.Unmap()
}

// withoutPort also takes off brackets and a zone.
func withoutPort(text string) string {
	if inside, bracketed := strings.CutPrefix(text, "["); bracketed {
		text, _, _ = strings.Cut(inside, "]")
	} else if strings.Count(text, ":") == 1 {
		text, _, _ = strings.Cut(text, ":")
	}
	text, _, _ = strings.Cut(text, "%")
	return text
}

func within(prefixes []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Contains(address) })
}
