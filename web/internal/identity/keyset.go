package identity

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/lestrrat-go/jwx/v3/jwa"
	"github.com/lestrrat-go/jwx/v3/jwk"

	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	refreshKeysEvery = 5 * time.Minute
	retryKeysEvery   = 10 * time.Second
	// keysLife is how long keys are trusted after they were last seen in the set.
	keysLife = 6 * time.Hour
	// Tokens that no known key verifies cause refetchBurst fetches at once, then one each refetchGap.
	refetchGap   = 5 * time.Second
	refetchBurst = 3

	maxKeySetBytes = 1 << 20
	maxRedirects   = 3
)

type signingKey struct {
	id         string
	algorithms []jwa.SignatureAlgorithm
	public     any
}

// keySet is one fetch of the issuer's keys, by the digest of each one's JSON. It is never changed.
type keySet struct {
	keys    map[digest]signingKey
	expires time.Time
}

// keyring keeps the issuer's key set fresh.
type keyring struct {
	endpoint
	algorithms []string
	health     *health
	set        atomic.Pointer[keySet]

	mu sync.Mutex
	// fetching is closed when the fetch under way ends; nil if there is none.
	fetching  chan struct{}
	failing   bool
	refetches debt
	next      clockwork.Timer
	retired   bool
}

func newKeyring(settings *policyrecord.JWT, clock clockwork.Clock, log *slog.Logger) *keyring {
	client := &http.Client{
		// Fetches are minutes apart, and a connection kept that long may have died unnoticed.
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
		CheckRedirect: func(next *http.Request, before []*http.Request) error {
			if next.URL.Scheme != before[0].URL.Scheme || len(before) > maxRedirects {
				return http.ErrUseLastResponse
			}
			next.Header.Del("Referer")
			return nil
		},
	}
	k := &keyring{
		endpoint:   endpoint{url: settings.JWKSURL, client: client, clock: clock, maxBytes: maxKeySetBytes},
		algorithms: settings.Algorithms, health: newHealth("jwt", clock.Now(), log),
	}
	k.set.Store(&keySet{})
	k.refresh()
	return k
}

func (k *keyring) retire() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.retired = true; k.next != nil {
		k.next.Stop()
	}
}

// usable returns the keys that may be trusted now.
func (k *keyring) usable(now time.Time) map[digest]signingKey {
	if set := k.set.Load(); now.Before(set.expires) {
		return set.keys
	}
	return nil
}

func (k *keyring) refresh() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.fetching == nil && !k.retired {
		k.fetchLocked()
	}
}

// catchUp waits for a newer set, if one may be fetched. It reports whether the set then held is
// the issuer's latest word. While the issuer fails, only the caller who starts a fetch waits for it.
func (k *keyring) catchUp(q inquiry) (current bool) {
	k.mu.Lock()
	fetching, failing := k.fetching, k.failing
	if allowance := (refetchBurst - 1) * refetchGap; fetching == nil && k.refetches.owed(q.now) <= allowance {
		k.refetches.add(q.now, refetchGap, allowance)
		fetching = k.fetchLocked()
	} else if failing {
		fetching = nil
	}
	k.mu.Unlock()
	if fetching == nil {
		return !failing
	}
	return k.wait(q.ctx, fetching, failing) && k.health.status().State == StateUp
}

func (k *keyring) fetchLocked() chan struct{} {
	if k.next != nil {
		k.next.Stop()
	}
	done := make(chan struct{})
	k.fetching = done
	go func() {
		defer close(done)
		fault := k.fetch()
		k.mu.Lock()
		defer k.mu.Unlock()
		k.fetching, k.failing = nil, fault != nil
		if k.retired {
			return
		}
		gap := refreshKeysEvery
		if k.failing {
			gap = retryKeysEvery
		}
		k.next = k.clock.AfterFunc(gap, k.refresh)
		k.health.note(k.clock.Now(), fault)
	}()
	return done
}

func (k *keyring) fetch() *Fault {
	got, fault := k.get(http.Header{})
	if fault != nil {
		return fault
	}
	if got.status != http.StatusOK {
		return statusFault(got.status)
	}
	var document struct{ Keys []json.RawMessage }
	if json.Unmarshal(got.body, &document) != nil {
		return &Fault{Code: FaultNotJSON}
	}
	set := &keySet{keys: map[digest]signingKey{}, expires: k.clock.Now().Add(keysLife)}
	for _, text := range document.Keys {
		if key, usable := parseSigningKey(text, k.algorithms); usable {
			set.keys[sha256.Sum256(text)] = key
		}
	}
	if document.Keys != nil { // An empty list withdraws every key; some other document withdraws none.
		k.set.Store(set)
	}
	if len(set.keys) == 0 {
		return &Fault{Code: FaultNoKeys}
	}
	return nil
}

// parseSigningKey passes over keys for other uses and algorithms, which a set may well hold.
func parseSigningKey(text []byte, allowed []string) (_ signingKey, usable bool) {
	key, err := jwk.ParseKey(text)
	if err != nil {
		return signingKey{}, false
	}
	use, hasUse := key.KeyUsage()
	operations, hasOperations := key.KeyOps()
	if hasUse && use != jwk.ForSignature.String() || hasOperations && !slices.Contains(operations, jwk.KeyOpVerify) {
		return signingKey{}, false
	}
	public, err := jwk.PublicRawKeyOf(key)
	if err != nil {
		return signingKey{}, false
	}
	parsed := signingKey{public: public}
	parsed.id, _ = key.KeyID()
	only, restricted := key.Algorithm()
	for _, algorithm := range algorithmsOf(public) {
		if slices.Contains(allowed, algorithm.String()) && (!restricted || only.String() == algorithm.String()) {
			parsed.algorithms = append(parsed.algorithms, algorithm)
		}
	}
	return parsed, parsed.algorithms != nil
}

// algorithmsOf pairs keys with algorithms as RFC 7518 and RFC 8037 do. A shared secret has none.
func algorithmsOf(public any) []jwa.SignatureAlgorithm {
	switch key := public.(type) {
	case *rsa.PublicKey:
		return []jwa.SignatureAlgorithm{jwa.RS256(), jwa.RS384(), jwa.RS512(), jwa.PS256(), jwa.PS384(), jwa.PS512()}
	case *ecdsa.PublicKey:
		return map[string][]jwa.SignatureAlgorithm{"P-256": {jwa.ES256()}, "P-384": {jwa.ES384()}, "P-521": {jwa.ES512()}}[key.Params().Name]
	case ed25519.PublicKey:
		return []jwa.SignatureAlgorithm{jwa.EdDSA()}
	}
	return nil
}
