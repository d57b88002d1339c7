package accept

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lestrrat-go/jwx/v3/jwa"
	"github.com/lestrrat-go/jwx/v3/jwk"
	"github.com/lestrrat-go/jwx/v3/jws"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// issuer stands in for a policy's identity provider. The zero value is for a policy that has none.
type issuer struct {
	settings  *policyrecord.JWT
	algorithm jwa.SignatureAlgorithm
	private   crypto.Signer
	keySet    []byte
}

// canIssue is false if the tenant or the user is read from a claim that must hold something else.
func canIssue(settings *policyrecord.JWT) bool {
	taken := []string{"iss", "aud", "exp", "nbf", "iat"}
	return !slices.Contains(taken, settings.TenantClaim) && !slices.Contains(taken, settings.UserClaim)
}

func newIssuer(settings *policyrecord.JWT) (_ *issuer, err error) {
	if settings == nil {
		return &issuer{}, nil
	}
	name := slices.Min(settings.Algorithms) // RSA's, whose keys are slow to make, come last.
	i := &issuer{settings: settings}
	i.algorithm, _ = jwa.LookupSignatureAlgorithm(name)
	switch curve := map[string]elliptic.Curve{"ES256": elliptic.P256(), "ES384": elliptic.P384(), "ES512": elliptic.P521()}[name]; {
	case curve != nil:
		i.private, err = ecdsa.GenerateKey(curve, rand.Reader)
	case strings.HasPrefix(name, "Ed"):
		_, i.private, err = ed25519.GenerateKey(rand.Reader)
	default:
		i.private, err = rsa.GenerateKey(rand.Reader, 2048)
	}
	if err != nil {
		return nil, err
	}
	public, err := jwk.Import(i.private.Public())
	if err == nil {
		i.keySet, err = json.Marshal(map[string]any{"keys": []jwk.Key{public}})
	}
	return i, err
}

// token proves a tenant, and a user of the same id, for longer than any trial lasts.
func (i *issuer) token(now time.Time, id string) (string, error) {
	claims, _ := json.Marshal(map[string]any{ // It holds nothing that cannot be.
		"iss": i.settings.Issuer, "aud": i.settings.Audience, "exp": now.AddDate(10, 0, 0).Unix(),
		i.settings.TenantClaim: id, i.settings.UserClaim: id,
	})
	token, err := jws.Sign(claims, jws.WithKey(i.algorithm, i.private))
	if err != nil {
		return "", fmt.Errorf("signing a token with %s: %w", i.algorithm, err)
	}
	return string(token), nil
}
