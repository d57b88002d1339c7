package identity

import (
	"fmt"
	"net/http"
	"testing"
	"time"
)

func setCookie(value string) string { return "Set-Cookie: app_session=" + value + "; Path=/; HttpOnly" }

// visit sends a cookie of acme's, and follows the response.
func (r *rig) visit(method, value string, response ...string) {
	r.t.Helper()
	call := sent(cookie(value))
	call.Method = method
	proof, outcome := r.verify(call)
	if outcome != Verified || proof.Tenant != "acme" {
		r.t.Fatalf("%s: got %s, %q", value, outcome, proof.Tenant)
	}
	r.Follow(r.time.Now(), &proof, header(response...))
}

func encrypted(i int) string { return fmt.Sprintf("eyJpdiI6%04d%%3D--mac", i) }

func TestAReencryptedCookieStaysCachedUntilTheFirstExpires(t *testing.T) {
	r := newRig(t)
	r.api.Accept(encrypted(0), `{"tenant": "acme"}`)
	for i := range 60 {
		r.visit(http.MethodGet, encrypted(i), "Set-Cookie: XSRF-TOKEN=x", setCookie(encrypted(i+1)))
		r.time.Advance(time.Second)
	}
	r.expectLookups(1)
	r.expect("unverified", cookie(encrypted(60)))
}

func TestASessionHoldsOnlyItsLatestCookies(t *testing.T) {
	r := newRig(t)
	for i := range 100 {
		r.visit(http.MethodGet, "acme-cookie", setCookie(encrypted(i)))
	}
	r.expect("acme", cookie(encrypted(100-trailLength)))
	r.expectLookups(1)
	r.expect("unverified", cookie(encrypted(99-trailLength)))
}

func TestACookieSetByTheLookupIsFollowed(t *testing.T) {
	r := newRig(t)
	r.api.Play(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", "app_session="+encrypted(1))
		_, _ = w.Write([]byte(`{"tenant": "acme"}`))
	})
	r.expect("acme", cookie(encrypted(0)))
	r.expect("acme", cookie(encrypted(1)))
	r.expectLookups(1)
}

func TestACookieIsFollowedBesideATokenOrAStaleTwin(t *testing.T) {
	r := newRig(t)
	for i, beside := range []string{r.acmeToken(r.issuer.First), cookie("stale")} {
		proof, _ := r.verify(sent(beside, cookie("acme-cookie")))
		r.Follow(r.time.Now(), &proof, header(setCookie(encrypted(i))))
		r.expect("acme", cookie(encrypted(i)))
	}
	proof, _ := r.verify(sent(bearer("acme-key")))
	r.Follow(r.time.Now(), &proof, header(setCookie(encrypted(2))))
	r.expect("unverified", cookie(encrypted(2)))
}

func TestSigningOutEndsEveryCookieOfTheSession(t *testing.T) {
	for _, clearing := range []string{"", "deleted", encrypted(9) + "; Max-Age=0", encrypted(9) + "; expires=Thu, 01-Jan-1970 00:00:01 GMT"} {
		r := newRig(t)
		r.visit(http.MethodGet, "acme-cookie", setCookie(encrypted(1)))
		slow, _ := r.verify(sent(cookie(encrypted(1))))
		r.api.Revoke("acme-cookie")
		r.visit(http.MethodGet, encrypted(1), setCookie(clearing))
		r.Follow(r.time.Now(), &slow, header(setCookie(encrypted(2))))
		for _, value := range []string{"acme-cookie", encrypted(1), encrypted(2), encrypted(9), "deleted"} {
			r.expect("unverified", cookie(value))
		}
	}
}

func TestAWriteOrARedirectMaySwitchTenant(t *testing.T) {
	for method, location := range map[string]string{http.MethodPost: "Vary: Cookie", http.MethodGet: "Location: /"} {
		r := newRig(t)
		r.visit(method, "acme-cookie", setCookie("other-cookie"), location)
		r.expect("other", cookie("other-cookie"))
	}
}

func TestASessionThatOnlyWritesIsStillMostlyCached(t *testing.T) {
	r := newRig(t)
	r.api.Answer(http.StatusOK, `{"tenant": "acme"}`)
	for i := range 100 {
		r.visit(http.MethodPost, encrypted(i), setCookie(encrypted(i+1)))
		r.time.Advance(100 * time.Millisecond)
	}
	r.expectLookups(1 + 5)
	r.api.Answer(http.StatusOK, `{"tenant": "other"}`)
	r.time.Advance(recheckGap)
	r.expect("other", cookie(encrypted(100)))
}

func TestFollowingNeverOverrulesTheLookup(t *testing.T) {
	r := newRig(t)
	for value, want := range map[string]string{"other-cookie": "other", "guest-cookie": "unverified"} {
		r.expect(want, cookie(value))
		r.visit(http.MethodGet, "acme-cookie", setCookie(value))
		r.expect(want, cookie(value))
	}
}
