package identity

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/lestrrat-go/jwx/v3/jwa"
	"github.com/lestrrat-go/jwx/v3/jws"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/identitytest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) acmeToken(key identitytest.Key) string {
	return bearer(r.issuer.Sign(key, claims{"org_id": "acme", "exp": r.time.Now().Add(24 * time.Hour).Unix()}))
}

func TestATokenProvesItsTenantAndUser(t *testing.T) {
	r := newRig(t)
	token := r.issuer.Token(claims{"org_id": "acme", "sub": "auth0|7"})
	want := Proof{
		Tenant: "acme", TenantHash: tenant.Hash("acme"), User: "auth0|7", UserHash: tenant.Hash("auth0|7"),
		Credential: policyrecord.CredentialJWT,
	}
	for _, line := range []string{bearer(token), bearer(token), "Authorization: JWT  " + token, "X-API-Key: " + token} {
		if got, outcome := r.verify(sent(line)); got != want || outcome != Verified {
			t.Errorf("%.20s: got %+v, %s", line, got, outcome)
		}
	}
	odd, outcome := r.verify(sent(bearer(r.issuer.Token(claims{"org_id": "acme", "sub": "spiffe://a/b\r\nc"}))))
	if outcome != Verified || !policyrecord.ValidID(odd.User) || odd.UserHash != tenant.Hash(odd.User) {
		t.Errorf("a user whose id cannot travel in a header: got %+v, %s", odd, outcome)
	}
	r.expectFetches(1)
	r.expectLookups(0)
}

func TestClaims(t *testing.T) {
	r := newRig(t)
	now := r.time.Now().Unix()
	for _, c := range []struct {
		name  string
		value any
		want  string
		code  RejectionCode
	}{
		{"aud", []string{"web", "api"}, "acme", ""},
		{"exp", now - 29, "acme", ""},
		{"exp", float64(now) + 0.5, "acme", ""},
		{"exp", 1e300, "acme", ""},
		{"nbf", now + 30, "acme", ""},
		{"org_id", json.Number("9007199254740993"), "9007199254740993", ""},
		{"org_id", []any{"acme", "acme"}, "acme", ""},
		{"aud", "web", "unverified", RejectedAudience},
		{"aud", nil, "unverified", RejectedAudience},
		{"aud", []any{[]string{"api"}, claims{}}, "unverified", RejectedAudience},
		{"exp", nil, "unverified", RejectedNoExpiry},
		{"exp", "tomorrow", "unverified", RejectedNoExpiry},
		{"exp", now - 30, "unverified", RejectedExpired},
		{"exp", -1e300, "unverified", RejectedExpired},
		{"nbf", now + 31, "unverified", RejectedNotYetValid},
		{"nbf", "soon", "unverified", RejectedNotYetValid},
		{"org_id", nil, "unverified", RejectedTenantClaim},
		{"org_id", 1.5, "unverified", RejectedTenantClaim},
		{"org_id", true, "unverified", RejectedTenantClaim},
		{"org_id", []any{}, "unverified", RejectedTenantClaim},
		{"org_id", []any{"acme", "a/b"}, "unverified", RejectedTenantClaim},
		{"org_id", "acme\r\nFalaj-User: admin", "unverified", RejectedTenantClaim},
	} {
		r.time.Advance(time.Nanosecond) // Each rejection then has a time of its own.
		all := claims{"org_id": "acme"}
		all[c.name] = c.value
		if got := r.said(sent(bearer(r.issuer.Token(all)))); got != c.want {
			t.Errorf("%s = %v: got %s, want %s", c.name, c.value, got, c.want)
		}
		if got := r.Status()[0].LastRejection; c.code != "" && *got != (Rejection{c.code, r.time.Now()}) {
			t.Errorf("%s = %v: noted %+v, want %s", c.name, c.value, got, c.code)
		}
	}
	r.expect("unverified", bearer(r.issuer.Token(claims{"org_id": "acme", "padding": strings.Repeat("x", maxCredentialBytes)})))
	r.expectLookups(0)
}

func TestNestedAndNamespacedClaims(t *testing.T) {
	r := newRig(t)
	token := bearer(r.issuer.Token(claims{
		"org": claims{"id": "nested", "unit": claims{"id": 7}}, "org.id": "whole",
		"https://example.com/org": "namespaced", "https://example.com/claims": claims{"org": "both"},
	}))
	for path, want := range map[string]string{
		"org.id": "whole", "org.unit.id": "7", "https://example.com/org": "namespaced",
		"https://example.com/claims.org": "both", "org": "unverified", "ORG.id": "unverified", "org.id.x": "unverified",
	} {
		r.configure(func(i *policyrecord.Identity) { i.JWT.TenantClaim = path })
		r.expect(want, token)
	}
}

func TestACallerChoosesOnlyAmongItsTenants(t *testing.T) {
	r := newRig(t)
	several := bearer(r.issuer.Token(claims{"org_id": []any{"acme", 42}}))
	r.expect("acme", several, "Falaj-Tenant: acme")
	r.expect("42", several, "Falaj-Tenant: 42")
	r.expect("mismatch", several, "Falaj-Tenant: other")
	r.expect("mismatch", several)
	r.expect("mismatch", r.acmeToken(r.issuer.First), "Falaj-Tenant: other")
	r.expect("mismatch", bearer("acme-key"), "Falaj-Tenant: other")
	r.expect("unverified", "Falaj-Tenant: acme")
}

func TestOnlyThePolicysAlgorithmsAndTheSetsKeysCount(t *testing.T) {
	r := newRig(t)
	private := must(rsa.GenerateKey(rand.Reader, 2048))
	rs, ps := identitytest.Key{ID: "rsa", Algorithm: jwa.RS256(), Private: private}, identitytest.Key{ID: "rsa", Algorithm: jwa.PS256(), Private: private}
	ed := identitytest.Key{Algorithm: jwa.EdDSA(), Private: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))}
	r.issuer.Publish(r.issuer.First, rs, ed)
	r.configure(func(i *policyrecord.Identity) { i.JWT.Algorithms = []string{"RS256", "ES256", "EdDSA"} })
	r.expect("acme", r.acmeToken(rs))
	r.expect("acme", r.acmeToken(ed))
	r.expect("unverified", r.acmeToken(ps))
	r.expect("unverified", r.acmeToken(r.issuer.NewKey("first")))

	encode := base64.RawURLEncoding.EncodeToString
	parts := strings.Split(r.issuer.Token(claims{"org_id": "acme"}), ".")
	payload := must(base64.RawURLEncoding.DecodeString(parts[1]))
	r.expect("unverified", bearer(encode([]byte(`{"alg":"none"}`))+"."+parts[1]+"."))
	r.expect("unverified", bearer(parts[0]+"."+parts[1]+"."))
	r.expect("unverified", bearer(parts[0]+"."+encode([]byte(strings.Replace(string(payload), "acme", "evil", 1)))+"."+parts[2]))
	r.expect("unverified", bearer(string(must(jws.Sign(payload, jws.WithKey(jwa.HS256(), x509.MarshalPKCS1PublicKey(&private.PublicKey)))))))

	elsewhere := identitytest.NewIssuer(t, r.time)
	for name, c := range map[string]struct {
		value any
		key   identitytest.Key
	}{"jku": {elsewhere.URL, elsewhere.First}, "x5u": {elsewhere.URL, elsewhere.First}, "crit": {[]string{"typ"}, r.issuer.First}} {
		header := jws.NewHeaders()
		must(0, header.Set(name, c.value))
		r.expect("unverified", bearer(string(must(jws.Sign(payload, jws.WithKey(jwa.ES256(), c.key.Private, jws.WithProtectedHeaders(header)))))))
	}
	r.expectCalls(&elsewhere.Server, 0)
	r.expectLookups(0)
}

func TestKeysForOtherUsesArePassedOver(t *testing.T) {
	const point = `"kty":"OKP","crv":"Ed25519","x":"11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo"`
	short := base64.RawURLEncoding.EncodeToString(must(rsa.GenerateKey(rand.Reader, 1024)).N.Bytes())
	for text, want := range map[string]bool{
		point: true, point + `,"use":"sig","key_ops":["verify"],"alg":"EdDSA"`: true,
		point + `,"use":"enc"`: false, point + `,"key_ops":["encrypt"]`: false, point + `,"alg":"ES256"`: false,
		`"kty":"oct","k":"c2VjcmV0"`: false, `"kty":"future"`: false, `"kty":"RSA","e":"AQAB","n":"` + short + `"`: false,
	} {
		if _, got := parseSigningKey([]byte("{"+text+"}"), []string{"EdDSA", "RS256", "ES256", "HS256"}); got != want {
			t.Errorf("%s: usable is %t", text, got)
		}
	}
}

func TestACachedTokenExpires(t *testing.T) {
	r := newRig(t)
	token := bearer(r.issuer.Token(claims{"org_id": "acme", "exp": r.time.Now().Unix() + 10}))
	r.expect("acme", token)
	r.time.Advance(39 * time.Second)
	r.expect("acme", token)
	r.time.Advance(time.Second)
	r.expect("unverified", token)
}

func TestKeyRotation(t *testing.T) {
	r := newRig(t)
	second := r.issuer.NewKey("second")
	old, fresh := r.acmeToken(r.issuer.First), r.acmeToken(second)
	r.expect("acme", old)

	r.issuer.Publish(r.issuer.First, second)
	r.expect("acme", fresh)
	r.expectFetches(2)

	r.issuer.Publish(second)
	r.expect("acme", old)
	r.passFetch(refreshKeysEvery)
	r.expect("unverified", old)
	r.expect("acme", fresh)

	sameName := r.issuer.NewKey("second")
	r.issuer.Publish(sameName)
	r.expect("acme", r.acmeToken(sameName))
	r.expect("unverified", fresh)
}

func TestMadeUpKeysCauseFewFetches(t *testing.T) {
	r := newRig(t)
	madeUp := func(i int) *http.Request { return sent(r.acmeToken(r.issuer.NewKey(fmt.Sprint("made-up-", i)))) }
	for round := range 2 {
		if got := r.crowd(50, madeUp)(); got["unverified"] != 50 {
			t.Errorf("round %d: %v", round, got)
		}
	}
	r.said(madeUp(0))
	r.said(madeUp(0))
	r.expectFetches(1 + refetchBurst)

	second := r.issuer.NewKey("second")
	r.issuer.Publish(second)
	r.time.Advance(refetchGap)
	token := r.acmeToken(second)
	if got := r.crowd(50, func(int) *http.Request { return sent(token) })(); got["acme"] != 50 {
		t.Errorf("a real rotation: %v", got)
	}
	r.expectFetches(2 + refetchBurst)
}

func TestWhileTheKeySetIsDown(t *testing.T) {
	r := newRig(t)
	known := r.acmeToken(r.issuer.First)
	r.expect("acme", known)
	r.issuer.Answer(http.StatusBadGateway, "")
	r.passFetch(keysLife - time.Minute)
	wentDown := r.time.Now()

	r.expect("acme", known)
	r.expect("acme", r.acmeToken(r.issuer.First))
	r.expect("unverified", r.acmeToken(r.issuer.NewKey("first")))
	r.expect("unverified", bearer(r.issuer.Sign(r.issuer.NewKey("second"), claims{"org_id": "acme", "aud": "web"})))
	for range 10 {
		r.expect("down", r.acmeToken(r.issuer.NewKey("second")))
	}
	r.expectFetches(2 + refetchBurst)

	r.passFetch(time.Minute)
	r.expect("down", known)
	if s := r.Status()[0]; s.State != StateDown || s.Since != wentDown || s.Keys != 0 || *s.LastFault != (Fault{FaultStatus, r.time.Now(), "502"}) {
		t.Errorf("status %+v, fault %+v", s, s.LastFault)
	}
	r.issuer.Recover()
	r.passFetch(retryKeysEvery)
	r.expect("acme", known)
	if s := r.Status()[0]; s.State != StateUp || s.Keys != 1 || s.KeysExpire != r.time.Now().Add(keysLife) {
		t.Errorf("status %+v", s)
	}
}

func TestBadKeySets(t *testing.T) {
	for _, c := range []struct {
		body  string
		fault FaultCode
		want  string
	}{
		{"<html>", FaultNotJSON, "acme"},
		{`{"issuer": "a discovery document"}`, FaultNoKeys, "acme"},
		{`{"keys": [` + strings.Repeat(" ", maxKeySetBytes) + `]}`, FaultTooLarge, "acme"},
		{`{"keys": []}`, FaultNoKeys, "down"},
	} {
		r := newRig(t)
		r.issuer.Answer(http.StatusOK, c.body)
		r.passFetch(refreshKeysEvery)
		if got := r.Status()[0].LastFault; got == nil || got.Code != c.fault {
			t.Errorf("%.40s: got %+v, want %s", c.body, got, c.fault)
		}
		r.expect(c.want, r.acmeToken(r.issuer.First))
	}
}

func TestKeySetRedirectsKeepTheirScheme(t *testing.T) {
	r := newRig(t)
	moved := identitytest.NewIssuer(t, r.time)
	for target, want := range map[string]State{
		moved.URL: StateUp, strings.Replace(moved.URL, "http:", "https:", 1): StateDown, r.issuer.URL: StateDown,
	} {
		r.issuer.Play(http.RedirectHandler(target, http.StatusFound).ServeHTTP)
		r.passFetch(refreshKeysEvery)
		if s := r.Status()[0]; s.State != want || want == StateDown && s.LastFault.Detail != "302" {
			t.Errorf("to %s: %s, %+v", target, s.State, s.LastFault)
		}
	}
	r.expect("acme", r.acmeToken(moved.First))
}

func TestAnotherIssuersTokenGoesToTheLookup(t *testing.T) {
	r := newRig(t)
	token := r.issuer.Token(claims{"iss": "https://old.example.com", "org_id": "other"})
	r.api.Accept(token, `{"tenant": "acme"}`)
	r.expect("acme", bearer(token))
	r.configure(func(i *policyrecord.Identity) { i.Lookup = nil })
	r.expect("unverified", bearer(token))
}

func TestCachesOutliveOnlyUnchangedSettings(t *testing.T) {
	r := newRig(t)
	token := r.acmeToken(r.issuer.First)
	both := func(tokenProves string, fetches, lookups int) {
		t.Helper()
		r.expect(tokenProves, token)
		r.expect("acme", bearer("acme-key"))
		r.expectFetches(fetches)
		r.expectLookups(lookups)
	}
	both("acme", 1, 1)
	r.configure(func(i *policyrecord.Identity) { i.DefaultPlan = "free" })
	both("acme", 1, 1)
	r.configure(func(i *policyrecord.Identity) { i.JWT.Audience = "web" })
	both("unverified", 2, 1)
	r.configure(func(i *policyrecord.Identity) { i.JWT.Audience, i.Lookup.Cache = "web", time.Second })
	both("unverified", 2, 2)

	r.Configure(policyrecord.Identity{})
	r.expect("unverified", bearer("acme-key"))
	if len(r.Status()) != 0 {
		t.Errorf("status of no source: %+v", r.Status())
	}
}
