package identitytest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/lestrrat-go/jwx/v3/jwa"
	"github.com/lestrrat-go/jwx/v3/jwk"
	"github.com/lestrrat-go/jwx/v3/jws"

	"github.com/falaj-gateway/falaj/policyrecord"
)

const issuerName = "https://id.example.com"

// Claims are a token's claims.
type Claims = map[string]any

// Key signs tokens. An empty ID is left out of both the token and the key set.
type Key struct {
	ID        string
	Algorithm jwa.SignatureAlgorithm
	Private   crypto.Signer
}

// Issuer signs tokens and serves its key set.
type Issuer struct {
	Server
	// First is the key that the issuer starts with.
	First Key

	clock clockwork.Clock
	set   []byte
}

// NewIssuer starts an issuer that has published one ES256 key.
func NewIssuer(t testing.TB, clock clockwork.Clock) *Issuer {
	i := &Issuer{clock: clock}
	i.start(t, "/keys", func(w http.ResponseWriter, _ *http.Request) {
		i.mu.Lock()
		defer i.mu.Unlock()
		_, _ = w.Write(i.set)
	})
	i.First = i.NewKey("first")
	i.Publish(i.First)
	return i
}

func (i *Issuer) must(err error) {
	i.t.Helper()
	if err != nil {
		i.t.Fatal(err)
	}
}

// NewKey makes an ES256 key, and does not publish it.
func (i *Issuer) NewKey(id string) Key {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	i.must(err)
	return Key{ID: id, Algorithm: jwa.ES256(), Private: private}
}

// Publish replaces the key set.
func (i *Issuer) Publish(keys ...Key) {
	published := []jwk.Key{}
	for _, key := range keys {
		public, err := jwk.Import(key.Private.Public())
		i.must(err)
		if key.ID != "" {
			i.must(public.Set(jwk.KeyIDKey, key.ID))
		}
		published = append(published, public)
	}
	set, err := json.Marshal(map[string]any{"keys": published})
	i.must(err)
	i.mu.Lock()
	defer i.mu.Unlock()
	i.set = set
}

// Token is Sign with the first key.
func (i *Issuer) Token(claims Claims) string { return i.Sign(i.First, claims) }

// Sign adds claims to the issuer, the audience and an expiry in an hour. A nil value removes a claim.
func (i *Issuer) Sign(key Key, claims Claims) string {
	all := Claims{"iss": issuerName, "aud": "api", "exp": i.clock.Now().Add(time.Hour).Unix()}
	maps.Copy(all, claims)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	payload, err := json.Marshal(all)
	i.must(err)
	header := jws.NewHeaders()
	if key.ID != "" {
		i.must(header.Set(jws.KeyIDKey, key.ID))
	}
	token, err := jws.Sign(payload, jws.WithKey(key.Algorithm, key.Private, jws.WithProtectedHeaders(header)))
	i.must(err)
	return string(token)
}

// Settings accept the issuer's tokens, with the tenant in org_id and the user in sub.
func (i *Issuer) Settings() *policyrecord.JWT {
	return &policyrecord.JWT{
		JWKSURL: i.URL, Issuer: issuerName, Audience: "api", Algorithms: []string{"ES256"},
		TenantClaim: "org_id", UserClaim: "sub",
	}
}
