package identity

import (
	"log/slog"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxUntrustedProxies is well above a deployment's load balancers. Further peers are neither
// logged nor listed.
const maxUntrustedProxies = 32

// UntrustedProxies remembers the peers for which Origin.UntrustedProxy was true. Everyone behind
// such a peer shares one address limit until the operator trusts it. It is safe for concurrent use.
type UntrustedProxies struct {
	log   *slog.Logger
	mu    sync.RWMutex
	peers []netip.Addr
}

// NewUntrustedProxies returns an empty set that warns on log.
func NewUntrustedProxies(log *slog.Logger) *UntrustedProxies {
	return &UntrustedProxies{log: log}
}

// Note records a peer, and the first time logs the setting that would trust it.
func (u *UntrustedProxies) Note(peer netip.Addr, trusted []netip.Prefix) {
	u.mu.RLock()
	admits := u.admitsLocked(peer)
	u.mu.RUnlock()
	if admits && u.add(peer) {
		u.log.Warn("ignoring forwarding headers from a private address; if it is your proxy, set this under deployment",
			"peer", peer.String(), "setting", TrustLine(trusted, peer))
	}
}

func (u *UntrustedProxies) add(peer netip.Addr) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !u.admitsLocked(peer) {
		return false
	}
	u.peers = append(u.peers, peer)
	return true
}

func (u *UntrustedProxies) admitsLocked(peer netip.Addr) bool {
	return len(u.peers) < maxUntrustedProxies && !slices.Contains(u.peers, peer)
}

// List returns the recorded peers that are still not trusted, in the order first seen.
func (u *UntrustedProxies) List(trusted []netip.Prefix) []netip.Addr {
	u.mu.RLock()
	defer u.mu.RUnlock()
	return slices.DeleteFunc(slices.Clone(u.peers), func(peer netip.Addr) bool { return within(trusted, peer) })
}

// TrustLine is the policy file's line that trusts peers as well as the ranges trusted already.
func TrustLine(trusted []netip.Prefix, peers ...netip.Addr) string {
	prefixes := slices.Clone(trusted)
	for _, peer := range peers {
		prefixes = append(prefixes, netip.PrefixFrom(peer, peer.BitLen()))
	}
	items := make([]string, len(prefixes))
	for i, prefix := range prefixes {
		if items[i] = prefix.String(); prefix.Addr().Is6() {
			items[i] = strconv.Quote(items[i]) // YAML readers differ on bare colons in a list
		}
	}
	return "trusted_proxies: [" + strings.Join(items, ", ") + "]"
}
