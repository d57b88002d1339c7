package identity

import (
	"encoding/base64"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/lestrrat-go/jwx/v3/jws"
	"github.com/maypok86/otter/v2"

	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	// leeway allows for the issuer's clock, on exp and nbf.
	leeway = 30 * time.Second
	// maxCachedTokens counts a token once for each tenant that it lists. Beyond it, the least used
	// are verified again when they come back.
	maxCachedTokens = 200_000
	// idleTokenLife frees the room of a token that is no longer sent, whatever its expiry.
	idleTokenLife = 15 * time.Minute
)

// Rejection is why a token was turned down, for whoever is setting the policy up. The caller is
// not told. Anyone can send a token, so it holds nothing from one.
type Rejection struct {
	Code RejectionCode
	At   time.Time
}

// RejectionCode is the check that a token failed.
type RejectionCode string

// The rejection codes. RejectedIssuer is noted even if the lookup then accepts the token.
const (
	RejectedIssuer      RejectionCode = "issuer"
	RejectedAlgorithm   RejectionCode = "algorithm"
	RejectedAudience    RejectionCode = "audience"
	RejectedNoExpiry    RejectionCode = "no_expiry"
	RejectedExpired     RejectionCode = "expired"
	RejectedNotYetValid RejectionCode = "not_yet_valid"
	RejectedTenantClaim RejectionCode = "tenant_claim"
	RejectedUnknownKey  RejectionCode = "unknown_key"
	RejectedSignature   RejectionCode = "signature"
)

// tokens verifies JWTs.
type tokens struct {
	settings      *policyrecord.JWT
	keys          *keyring
	verified      *otter.Cache[digest, *verifiedToken]
	lastRejection atomic.Pointer[Rejection]
}

type verifiedToken struct {
	who     *subject
	expires time.Time
	key     digest
}

func newTokens(settings *policyrecord.JWT, clock clockwork.Clock, log *slog.Logger) *tokens {
	return &tokens{
		settings: settings, keys: newKeyring(settings, clock, log),
		verified: otter.Must(&otter.Options[digest, *verifiedToken]{
			MaximumWeight:    maxCachedTokens,
			Weigher:          func(_ digest, t *verifiedToken) uint32 { return uint32(len(t.who.tenants)) },
			ExpiryCalculator: otter.ExpiryAccessing[digest, *verifiedToken](idleTokenLife),
		}),
	}
}

func (t *tokens) retire() {
	t.keys.retire()
	t.verified.StopAllGoroutines()
}

func (t *tokens) status() SourceStatus {
	status, set := t.keys.health.status(), t.keys.set.Load()
	status.Keys, status.KeysExpire = len(t.keys.usable(t.keys.clock.Now())), set.expires
	status.LastRejection = t.lastRejection.Load()
	return status
}

// cached returns nil unless the token was verified, has not expired, and its key is still in the set.
func (t *tokens) cached(now time.Time, d digest) *subject {
	if token, found := t.verified.GetIfPresent(d); found && now.Before(token.expires) {
		if _, trusted := t.keys.usable(now)[token.key]; trusted {
			return token.who
		}
	}
	return nil
}

// check reads the claims before the signature, so that a token which no key could make valid costs
// no fetch, and is Unverified even while the key set is down.
func (t *tokens) check(q inquiry, c credential) (found finding, ours bool) {
	_, text := splitCredential(c.apiKey + c.authorization)
	if c.tooLong() || strings.Count(text, ".") != 2 {
		return finding{}, false
	}
	parts := strings.Split(text, ".")
	header, claims := decodeSegment(parts[0]), decodeSegment(parts[1])
	if header == nil || claims == nil {
		return finding{}, false
	}
	if claims["iss"] != t.settings.Issuer {
		t.reject(q, RejectedIssuer)
		return finding{}, false
	}
	signed := signedToken{text: []byte(text)}
	signed.algorithm, _ = header["alg"].(string)
	signed.keyID, _ = header["kid"].(string)
	if _, extended := header["crit"]; extended || !slices.Contains(t.settings.Algorithms, signed.algorithm) {
		t.reject(q, RejectedAlgorithm)
		return finding{}, true
	}
	token, code := t.readClaims(q.now, claims)
	if code != "" {
		t.reject(q, code)
		return finding{}, true
	}
	if token.key, code = signed.signer(t.keys.usable(q.now)); code != "" {
		current := t.keys.catchUp(q)
		if token.key, code = signed.signer(t.keys.usable(q.now)); code == RejectedUnknownKey && !current {
			return finding{outcome: Down}, true
		}
	}
	if code != "" {
		t.reject(q, code)
		return finding{}, true
	}
	t.verified.Set(c.digest, token)
	return proved(token.who), true
}

func (t *tokens) reject(q inquiry, code RejectionCode) {
	t.lastRejection.Store(&Rejection{Code: code, At: q.now})
}

func (t *tokens) readClaims(now time.Time, claims map[string]any) (*verifiedToken, RejectionCode) {
	audiences, _ := claims["aud"].([]any)
	if claims["aud"] != t.settings.Audience && !slices.Contains(audiences, any(t.settings.Audience)) {
		return nil, RejectedAudience
	}
	expiry, hasExpiry := numericDate(claims["exp"])
	start, hasStart := numericDate(claims["nbf"])
	token := &verifiedToken{expires: expiry.Add(leeway)}
	switch {
	case !hasExpiry:
		return nil, RejectedNoExpiry
	case !now.Before(token.expires):
		return nil, RejectedExpired
	case claims["nbf"] != nil && (!hasStart || start.After(now.Add(leeway))):
		return nil, RejectedNotYetValid
	}
	if token.who = newSubject(claim(claims, t.settings.TenantClaim), claim(claims, t.settings.UserClaim)); token.who == nil {
		return nil, RejectedTenantClaim
	}
	return token, ""
}

// signedToken takes nothing from its header but these two: never a key, nor where to fetch one.
type signedToken struct {
	text             []byte
	algorithm, keyID string
}

// signer finds the key that signed the token. A token that names none may be of any key, even of
// one not yet fetched.
func (s signedToken) signer(keys map[digest]signingKey) (digest, RejectionCode) {
	code := RejectedUnknownKey
	for d, key := range keys {
		if s.keyID != "" && key.id != "" && key.id != s.keyID {
			continue
		}
		if s.keyID != "" && key.id == s.keyID {
			code = RejectedSignature
		}
		for _, algorithm := range key.algorithms {
			if algorithm.String() != s.algorithm {
				continue
			}
			if _, err := jws.Verify(s.text, jws.WithCompact(), jws.WithKey(algorithm, key.public)); err == nil {
				return d, ""
			}
		}
	}
	return digest{}, code
}

func decodeSegment(segment string) map[string]any {
	text, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(segment, "="))
	if err != nil {
		return nil
	}
	return decodeObject(text)
}

func numericDate(value any) (_ time.Time, valid bool) {
	const farFuture = 1 << 40 // Seconds; anything later might overflow.
	number, _ := value.(json.Number)
	seconds, err := number.Float64()
	return time.Unix(int64(min(max(seconds, 0), farFuture)), 0), err == nil
}

// claim finds a claim by its whole name or else by a dotted path, whose steps may hold dots
// themselves, as in "https://example.com/claims.org".
func claim(claims map[string]any, path string) any {
	if value, found := claims[path]; found {
		return value
	}
	for dot := strings.LastIndexByte(path, '.'); dot >= 0; dot = strings.LastIndexByte(path[:dot], '.') {
		if inner, isObject := claims[path[:dot]].(map[string]any); isObject {
			return claim(inner, path[dot+1:])
		}
	}
	return nil
}
