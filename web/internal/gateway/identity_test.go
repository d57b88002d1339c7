package gateway_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/web/internal/identitytest"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

// identityRig is a node with both sources. The lookup knows acme-key, acme-cookie and other-key.
type identityRig struct {
	rig
	issuer *identitytest.Issuer
	api    *identitytest.Lookup
}

func openWithSources(t *testing.T, unverified string) identityRig {
	t.Helper()
	api := identitytest.NewLookup(t)
	api.Accept("acme-key", `{"tenant": "acme", "user": "backend", "plan": "pro", "name": "شركة أكمي"}`)
	api.Accept("acme-cookie", `{"tenant": "acme", "user": "analyst"}`)
	api.Accept("other-key", `{"tenant": "other"}`)
	r := open(t, "", `identity: {lookup: `+api.YAML()+`, default_plan: free, unverified: `+unverified+`}
plans: {free: {}, pro: {}}
classes:
  reads: {routes: [GET /items], limits: {tenant: {rate: 3/h}}, plans: {pro: {tenant: {rate: 5/h}}}}
  dashboard: {routes: [{match: GET /items, credential: cookie}]}
  status: {routes: [GET /status], public: true}
`)
	issuer := identitytest.NewIssuer(t, r.Time)
	jwt := issuer.Settings()
	r.Set("identity.jwt.jwks_url", jwt.JWKSURL, "identity.jwt.issuer", jwt.Issuer,
		"identity.jwt.audience", jwt.Audience, "identity.jwt.tenant_claim", jwt.TenantClaim)
	return identityRig{r, issuer, api}
}

func (r identityRig) tokenOf(tenants any) string {
	return r.issuer.Token(identitytest.Claims{"org_id": tenants, "sub": "analyst"})
}

func (r identityRig) lookups(want int) {
	r.t.Helper()
	if got := len(r.api.Calls()); got != want {
		r.t.Errorf("%d lookups, want %d", got, want)
	}
}

func sessionCookie(value string) []string {
	return []string{"Cookie", identitytest.Cookie + "=" + value}
}

func TestATenantsCredentialsShareOneAllowance(t *testing.T) {
	r := openWithSources(t, "refuse")
	token := r.tokenOf("acme")
	r.has(r.seen(r.Request(token, "GET", "/items")), "Falaj-Tenant", "acme", "Falaj-User", "analyst", "Authorization", "Bearer "+token)
	r.admits(2, 5, r.tokenOf("acme"), "GET", "/items")

	// The lookup's word moves the tenant from the default plan to one with two more.
	r.has(r.seen(r.Request("acme-key", "GET", "/items")), "Falaj-Tenant", "acme", "Falaj-User", "backend", "Authorization", "Bearer acme-key")
	r.admits(1, 5, "acme-key", "GET", "/items")
	r.refused(r.Call(token, "GET", "/items"), 429, "rate_limited")
	r.admits(3, 5, "other-key", "GET", "/items")

	r.Set("classes.reads.limits.tenant.rate", "4/h")
	r.admits(1, 5, "other-key", "GET", "/items")
	r.lookups(2)
}

func TestKeyRevokedInFalajIsNotRevivedByTheLookup(t *testing.T) {
	r := openWithSources(t, "refuse")
	r.AddTenant("acme", "free")
	digest, _ := tenant.DigestOf("acme-key")
	key, err := r.Tenants.ImportKey(t.Context(), nodetest.Actor(), "acme", tenant.KeySpec{}, digest)
	if r.admits(1, 1, "acme-key", "GET", "/items"); err == nil {
		err = r.Tenants.RevokeKey(t.Context(), nodetest.Actor(), "acme", key.ID)
	}
	if err != nil {
		t.Fatal(err)
	}
	r.refused(r.Call("acme-key", "GET", "/items"), 401, "unauthenticated")
	r.refused(r.Call("", "GET", "/items", "X-API-Key", "acme-key"), 401, "unauthenticated")
}

func TestCredentialsBesideAKey(t *testing.T) {
	r := openWithSources(t, "refuse")
	key, token := r.AddTenant("acme", "free"), r.tokenOf("acme")
	test := r.testKey("acme")
	r.has(r.seen(r.Request(token, "GET", "/any", "X-API-Key", key)), "Falaj-User", "analyst")
	r.has(r.seen(r.Request("", "GET", "/any", "Authorization", "Token "+test)), "Falaj-Test", "true", "Authorization", "")
	for _, real := range []string{key, token} {
		r.refused(r.Call(real, "GET", "/any", "X-API-Key", test), 403, "tenant_mismatch")
	}
	for i := range 40 { // Tokens that mean something only to the API are not guesses.
		r.admits(1, 1, fmt.Sprint("end-user-", i), "GET", "/any", "X-API-Key", key)
	}
}

func TestAnAuthorizationInPartsIsRefused(t *testing.T) {
	r := openWithSources(t, "pass")
	key := r.AddTenant("acme", "free")
	for _, lines := range [][]string{
		{"Token nonce=1", "token=other-secret"},
		{"Token nonce=1", "Junk a=1, token=other-secret"},
		{"Token nonce=1, " + key + ", token=other-secret"},
		{`Token nonce="a,b", token=other-secret`},
		{"Bearer acme-key", "token=other-secret"},
		{"Bearer", "other-secret"},
		{"Bearer, other-secret"},
		{"", "other-secret"},
	} {
		for _, beside := range [][]string{nil, {"X-API-Key", key}, sessionCookie("acme-cookie")} {
			request := r.Request("", "GET", "/any", beside...)
			request.Header["Authorization"] = lines
			r.refused(r.Send(request), 403, "tenant_mismatch")
		}
	}
	r.lookups(0)

	const whole = `Token token="a", nonce="b"`
	r.has(r.seen(r.Request(key, "GET", "/any", "Authorization", whole)), "Falaj-Tenant", "acme", "Authorization", whole)
	r.has(r.seen(r.Request(key+", Bearer acme-key", "GET", "/any")), "Falaj-Tenant", "acme", "Authorization", "Bearer acme-key")
}

func TestFalajTenantChoosesAmongATokensTenants(t *testing.T) {
	r := openWithSources(t, "pass")
	token := r.tokenOf([]string{"acme", "other"})
	r.has(r.seen(r.Request(token, "GET", "/items", "Falaj-Tenant", "other")), "Falaj-Tenant", "other")
	r.refused(r.Call(token, "GET", "/items", "Falaj-Tenant", "third"), 403, "tenant_mismatch")
	r.refused(r.Call(token, "GET", "/items"), 403, "tenant_mismatch")
}

func TestOnlyACookieAloneIsADashboardClick(t *testing.T) {
	r := openWithSources(t, "refuse")
	cookie := sessionCookie("acme-cookie")
	r.has(r.seen(r.Request("", "GET", "/items", cookie...)), "Falaj-Class", "dashboard", "Falaj-Tenant", "acme", cookie[0], cookie[1])
	for _, beside := range []string{"acme-key", "junk", r.tokenOf("acme"), r.AddKey("acme", "")} {
		r.has(r.seen(r.Request(beside, "GET", "/items", cookie...)), "Falaj-Class", "reads", "Falaj-Tenant", "acme")
	}
	for _, beside := range []string{"other-key", r.tokenOf("other"), r.AddTenant("third", "")} {
		r.refused(r.Call(beside, "GET", "/items", cookie...), 403, "tenant_mismatch")
	}
}

func TestIssuedKeysNeverReachTheLookup(t *testing.T) {
	r := openWithSources(t, "refuse")
	r.admits(1, 1, r.AddTenant("acme", ""), "GET", "/items")
	r.refused(r.Call("flj_unknown", "GET", "/items"), 401, "unauthenticated")
	r.lookups(0)
}

func TestASourceThatIsDownIsA503(t *testing.T) {
	for _, unverified := range []string{"refuse", "pass"} {
		r := openWithSources(t, unverified)
		r.admits(2, 2, r.tokenOf("acme"), "GET", "/items")
		r.admits(1, 1, "other-key", "GET", "/items")
		r.api.Answer(http.StatusBadGateway, "")
		r.issuer.Stop()

		r.refused(r.Call("acme-key", "GET", "/items"), 503, "admission_unavailable")
		rotated := r.issuer.Sign(r.issuer.NewKey("second"), identitytest.Claims{"org_id": "acme"})
		r.refused(r.Call(rotated, "GET", "/items"), 503, "admission_unavailable")
		r.admits(1, 1, r.tokenOf("acme"), "GET", "/items")
		r.admits(1, 1, "other-key", "GET", "/items")
		r.admits(1, 1, "acme-key", "GET", "/status")

		r.Time.Advance(time.Minute)
		r.refused(r.Call("other-key", "GET", "/items"), 503, "admission_unavailable")
		r.api.Recover()
		r.Time.Advance(time.Second)
		r.admits(1, 1, "other-key", "GET", "/items")
	}
}

func TestGuessingCredentialsEndsInA429(t *testing.T) {
	r := openWithSources(t, "refuse")
	for i := range 30 {
		r.refused(r.from("198.51.100.1:1", fmt.Sprint("made-up-", i), "GET", "/items"), 401, "unauthenticated")
	}
	answer := r.from("198.51.100.1:1", "made-up", "GET", "/items")
	r.refused(answer, 429, "rate_limited")
	r.has(answer, "Retry-After", "2")
	r.lookups(30)
	r.admits(1, 1, "acme-key", "GET", "/items")
}

func TestAReencryptedCookieIsLookedUpOnce(t *testing.T) {
	r := openWithSources(t, "refuse")
	value, responses := "acme-cookie", 0
	r.Upstream = func(w http.ResponseWriter, _ *http.Request) {
		responses++
		value = fmt.Sprint("encrypted-", responses)
		http.SetCookie(w, &http.Cookie{Name: identitytest.Cookie, Value: value})
		w.WriteHeader(http.StatusOK)
	}
	for range 50 {
		r.admits(1, 1, "", "GET", "/items", sessionCookie(value)...)
	}
	r.lookups(1)

	// A cookie given to a caller with no session is nobody's, whoever was served just before.
	key := r.AddTenant("other", "")
	for _, next := range []struct{ key, method string }{{"", "GET"}, {key, "GET"}, {"", "OPTIONS"}} {
		r.admits(1, 1, "", "GET", "/items", sessionCookie("acme-cookie")...)
		r.admits(1, 1, next.key, next.method, "/status", "Origin", "https://app.example.com", "Access-Control-Request-Method", "GET")
		r.refused(r.Call("", "GET", "/items", sessionCookie(value)...), 401, "unauthenticated")
	}
}
