package console

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// The rules are restated here, so that a slip in the table cannot agree with itself.
var (
	openToAnyone = regexp.MustCompile(`^/(sign-in|sign-out|setup|join|enter)(/|$)`)
	// Explain changes nothing. It is a post so that a pasted key never reaches a URL.
	supportMayPost  = regexp.MustCompile(`^/account(/|$)|^/explain$`)
	closedToSupport = regexp.MustCompile(`^/access(/|$)`)
	pathParameter   = regexp.MustCompile(`:\w+`)
)

func TestEveryRouteAsAnonymousAndAsSupport(t *testing.T) {
	s := newSite(t)
	s.as("admin", admin)
	listed := map[string]bool{}
	for _, r := range (&console{Node: s.Node}).routes() {
		path := pathParameter.ReplaceAllString(r.path, "x")
		if listed[r.method+path] {
			t.Errorf("%s %s is listed twice", r.method, r.path)
		}
		listed[r.method+path] = true
		needsAdmin := closedToSupport.MatchString(path) || r.method != http.MethodGet && !supportMayPost.MatchString(path)
		if open := openToAnyone.MatchString(path); open != (r.who == anonymous) || !open && needsAdmin && r.who != admin {
			t.Errorf("%s %s is open to %s", r.method, r.path, r.who)
		}

		asSupport := s.as("support", support)
		before := must(records.AuditLog(t.Context(), s.Records, "", records.PageRequest{Limit: 1})).Next
		stranger, staff := s.visitor().send(r.method, path, nil), asSupport.send(r.method, path, nil)
		if turnedAway := strings.HasPrefix(stranger.header.Get("Location"), "/sign-in?next="); turnedAway == (r.who == anonymous) {
			t.Errorf("%s as anonymous: status %d to %q", stranger.asked, stranger.status, stranger.header.Get("Location"))
		}
		if forbidden := staff.status == http.StatusForbidden; forbidden != (r.who == admin) {
			t.Errorf("%s as support: status %d", staff.asked, staff.status)
		}
		for _, answer := range []reply{stranger, staff} {
			if answer.status >= 500 || answer.header.Get("Cache-Control") != "no-store" || answer.header.Get("Content-Security-Policy") != contentSecurityPolicy {
				t.Errorf("%s: status %d with %v", answer.asked, answer.status, answer.header)
			}
		}
		if after := must(records.AuditLog(t.Context(), s.Records, "", records.PageRequest{Limit: 1})).Next; after != before {
			t.Errorf("%s changed something", staff.asked)
		}
	}
}

func TestAnotherSiteCannotPost(t *testing.T) {
	s := newSite(t)
	c := s.as("admin", admin)
	for _, header := range []http.Header{{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"http://127.0.0.1:1"}}} {
		c.header = header
		for _, r := range (&console{Node: s.Node}).routes() {
			if r.method == http.MethodPost {
				c.post(pathParameter.ReplaceAllString(r.path, "x"), "name", "intruder", "role", "admin").is(http.StatusForbidden, "another site")
			}
		}
	}
}

func TestNextStaysOnThisSite(t *testing.T) {
	c := newSite(t).as("admin", admin)
	for _, next := range []string{"", "https://example.com", "//example.com", `/\example.com`, "/\t/example.com", "javascript:alert(1)"} {
		c.get("/sign-in?next=" + url.QueryEscape(next)).goesTo("/")
	}
	c.get("/sign-in?next=" + url.QueryEscape("/audit?subject=a%2Fb")).goesTo("/audit?subject=a%2Fb")
	c.get("//example.com").is(http.StatusNotFound).lacks(`href="//`)
}

func TestCookies(t *testing.T) {
	s := newSite(t)
	var names []string
	for _, origin := range []string{"http://localhost:8081", "http://localhost:9081", "https://falaj.example.com"} {
		answer := httptest.NewRecorder()
		New(s.Node).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, strings.Replace(s.signInURL("admin", admin, "/"), s.URL, origin, 1), nil))
		cookie := must(http.ParseSetCookie(answer.Header().Get("Set-Cookie")))
		if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Secure != strings.HasPrefix(origin, "https") {
			t.Errorf("%s sets %s", origin, cookie)
		}
		names = append(names, cookie.Name)
	}
	if want := []string{"falaj_session_8081", "falaj_session_9081", "__Host-falaj_session"}; !slices.Equal(names, want) {
		t.Errorf("the cookies are named %v", names)
	}
}

func TestLanguage(t *testing.T) {
	const arabic, english = `<html lang="ar" dir="rtl">`, `<html lang="en" dir="ltr">`
	c := newSite(t).as("admin", admin)
	c.get("/audit?lang=fr").is(http.StatusOK, english)
	c.header.Set("Accept-Language", "ar-SA")
	c.get("/nowhere").is(http.StatusNotFound, arabic, "الصفحة غير موجودة")
	c.get("/audit?subject=access").is(http.StatusOK, arabic, `href="/audit?lang=en&amp;subject=access"`)
	c.get("/audit?lang=en").is(http.StatusOK, english)
	c.get("/audit").is(http.StatusOK, english)
	// The answer to a post switches language on the nearest page that can be opened.
	c.post("/access/users/admin/remove").is(http.StatusConflict, `href="/access?lang=ar"`)
	c.post("/access/tokens/x/revoke").is(http.StatusNotFound, `href="/access/tokens?lang=ar"`)
}

func TestBadForms(t *testing.T) {
	c := newSite(t).visitor()
	c.post("/sign-in", "name", strings.Repeat("a", maxAnonymousFormBytes)).is(http.StatusRequestEntityTooLarge, "too large")
	c.post("/sign-in?%zz").is(http.StatusBadRequest)
	c.post("/sign-in", "name", strings.Repeat("\xff", 5000)).is(http.StatusUnprocessableEntity, "is wrong")
}

type brokenStore struct {
	records.Store
	fail func() error
}

func (b brokenStore) View(context.Context, func(records.Reader) error) error { return b.fail() }

func TestFaultsRevealNothing(t *testing.T) {
	for _, fail := range []func() error{
		func() error { return errors.New("private detail") },
		func() error { panic("private detail") },
	} {
		s := newSite(t, func(s *site) { s.Records = brokenStore{fail: fail} })
		s.as("admin", admin).get("/audit").is(http.StatusInternalServerError, "Something went wrong").lacks("private detail")
	}
}

func TestAnOutageCanBeSeen(t *testing.T) {
	s := newSite(t)
	s.DiskFails.Store(true)
	s.Call(s.AddTenant("acme", ""), http.MethodGet, "/v1/items/1")
	s.addUser("admin", admin)
	s.disk.full.Store(true)
	c := s.visitor()
	c.get("/sign-in").is(http.StatusOK).lacks("The counter store has been down")
	c.post("/sign-in", "name", "admin", "password", goodPassword).goesTo("/")
	c.get("/audit").is(http.StatusOK, "The counter store has been down")
	c.post("/access", "name", "typed-with-care", "role", "support").is(http.StatusServiceUnavailable, "did not confirm", `value="typed-with-care"`).lacks("/join/")
}
