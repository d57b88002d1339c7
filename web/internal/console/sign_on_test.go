package console

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"

	"github.com/falaj-gateway/falaj/web/internal/access"
)

// provider is an OpenID Connect provider on loopback that insists on PKCE.
type provider struct {
	*httptest.Server
	key    *ecdsa.PrivateKey
	grants sync.Map
	down   atomic.Bool
}

type grant struct{ challenge, idToken string }

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func siteWithProvider(t *testing.T) (*site, *provider) {
	p, mux := &provider{key: newKey()}, http.NewServeMux()
	discovery := &oidctest.Server{Algorithms: []string{oidc.ES256}, PublicKeys: []oidctest.PublicKey{{PublicKey: p.key.Public(), KeyID: "1", Algorithm: oidc.ES256}}}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if p.down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		discovery.ServeHTTP(w, r)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		granted, found := p.grants.LoadAndDelete(r.FormValue("code"))
		if _, secret, _ := r.BasicAuth(); !found || secret != "shared" || granted.(grant).challenge != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
			http.Error(w, "invalid_grant", http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]string{"access_token": "unused", "id_token": granted.(grant).idToken})
	})
	p.Server = httptest.NewServer(mux)
	t.Cleanup(p.Close)
	discovery.SetIssuer(p.URL)
	s := newSite(t, func(s *site) {
		s.Access = must(access.New(access.Options{Store: s.Records, Clock: s.Clock, Logger: s.Log,
			SignOn: &access.SignOnOptions{Issuer: p.URL, ClientID: "falaj", ClientSecret: "shared", ConsoleURL: s.URL + "/"}}))
	})
	must(s.Access.Invite(t.Context(), operator, "desk@example.com", admin))
	return s, p
}

// approve begins a sign-on, and returns the path to which the provider sends the browser back.
func (p *provider) approve(c *client, key *ecdsa.PrivateKey, changed map[string]any) string {
	start := c.get("/sign-in?next=%2Faudit").find(`href="(/sign-in/oidc[^"]*)`)
	asked := must(url.Parse(c.get(start).is(http.StatusSeeOther).header.Get("Location"))).Query()
	claims := map[string]any{
		"iss": p.URL, "aud": "falaj", "sub": "1", "exp": c.site.clock.Now().Unix() + 60,
		"nonce": asked.Get("nonce"), "email": "Desk@example.com", "email_verified": true,
	}
	maps.Copy(claims, changed)
	code := rand.Text()
	p.grants.Store(code, grant{asked.Get("code_challenge"), oidctest.SignIDToken(key, "1", oidc.ES256, string(must(json.Marshal(claims))))})
	return must(url.Parse(asked.Get("redirect_uri"))).Path + "?" + url.Values{"code": {code}, "state": {asked.Get("state")}}.Encode()
}

func TestSignOn(t *testing.T) {
	s, p := siteWithProvider(t)
	c, other := s.visitor(), s.visitor()
	back := p.approve(c, p.key, nil)
	other.get(back).is(http.StatusUnprocessableEntity, "did not complete")
	p.approve(other, p.key, nil)
	other.get(back).is(http.StatusUnprocessableEntity, "did not complete")

	c.get(back).goesTo("/audit")
	c.get("/audit").is(http.StatusOK, "desk@example.com", "Single sign-on")
	c.get(back).is(http.StatusUnprocessableEntity)
	// A password of their own would outlast their removal at the provider.
	c.post("/account", "new_password", goodPassword, "repeat_password", goodPassword).is(http.StatusUnprocessableEntity)
}

func TestSignOnRefusals(t *testing.T) {
	s, p := siteWithProvider(t)
	c := s.visitor()
	for _, changed := range []map[string]any{
		{"email_verified": false}, {"email_verified": nil}, {"nonce": "another"}, {"aud": "another"},
		{"iss": "https://id.example.com"}, {"exp": s.clock.Now().Unix() - 1}, {"email": "des\u212a@example.com"},
	} {
		c.get(p.approve(c, p.key, changed)).is(http.StatusUnprocessableEntity, "did not complete")
	}
	c.get(p.approve(c, newKey(), nil)).is(http.StatusUnprocessableEntity, "did not complete")
	c.get(p.approve(c, p.key, map[string]any{"email": "stranger@example.com"})).is(http.StatusUnprocessableEntity, "is not a user here")
	c.get("/audit").goesTo("/sign-in?next=%2Faudit")
}

func TestSignOnWhileTheProviderIsDown(t *testing.T) {
	s, p := siteWithProvider(t)
	p.down.Store(true)
	s.visitor().get("/sign-in/oidc").is(http.StatusUnprocessableEntity, "did not complete", `name="password"`)
	p.down.Store(false)
	c := s.visitor()
	c.get(p.approve(c, p.key, nil)).goesTo("/audit")
}
