package console

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
)

const mainButton = "main .form .primary"

// inBothLanguages gives each language a site and a browser of its own, with the language chosen.
func inBothLanguages(t *testing.T, job func(*site, *browsertest.Browser, *locales.Printer)) {
	for _, language := range locales.Languages() {
		t.Run(string(language), func(t *testing.T) {
			s, b := newSite(t), browsertest.Start(t)
			b.Visit(s.URL + "/sign-in?lang=" + string(language))
			job(s, b, s.Catalogue.Printer(language))
		})
	}
}

// shows fails the test unless an element of the page holds the text.
func (s *site) shows(b *browsertest.Browser, selector, text string) {
	s.t.Helper()
	if got := b.Text(selector); !strings.Contains(got, text) {
		s.t.Fatalf("%s of %s shows %q, want %q", selector, b.Path(), got, text)
	}
}

func fillNewPassword(b *browsertest.Browser, password string) int {
	b.Fill("[name=new_password]", password)
	b.Fill("[name=repeat_password]", password)
	return b.Follow(mainButton)
}

func fillSignIn(b *browsertest.Browser, name, password string) {
	b.Fill("[name=name]", name)
	b.Fill("[name=password]", password)
	b.Follow(mainButton)
}

func TestBrowserSetupAndSignIn(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		s.shows(b, "h1", p.Text("access.setup.waiting_title", nil))
		b.Visit(s.URL + must(s.Access.SetupLink(s.t.Context())).Path)
		b.Fill("[name=name]", "مشرف")
		if status := fillNewPassword(b, "short"); status != http.StatusUnprocessableEntity {
			s.t.Fatalf("a short password gave %d", status)
		}
		b.Check("setup")
		fillNewPassword(b, goodPassword) // The name was kept.

		b.Visit(s.URL + "/account")
		b.Check("account")
		b.Follow(`main a[href="/account/two-step"]`)
		b.Check("two-step")
		secret := b.Text("main code")
		b.Fill("[name=code]", must(totp.GenerateCode(secret, s.clock.Now())))
		b.Fill("[name=password]", goodPassword)
		b.Follow(mainButton)
		s.shows(b, ".notice.good", p.Text("access.two_step.enabled", nil))
		b.Follow(`[action="/sign-out"] button`)

		b.Visit(s.URL + "/audit")
		fillSignIn(b, "مشرف", "not the password")
		s.shows(b, "[role=alert]", p.Text("error.sign_in_failed", nil))
		b.Check("sign-in")
		fillSignIn(b, "مشرف", goodPassword)
		s.clock.Advance(time.Minute)
		b.Fill("[name=code]", must(totp.GenerateCode(secret, s.clock.Now())))
		b.Follow(mainButton)
		s.shows(b, "tbody tr", p.Text("audit.detail.method.totp", nil))
		b.Check("audit")
	})
}

func TestBrowserAccessWithoutScripts(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		b.Scripts(false)
		b.Visit(s.signInURL("admin@example.com", admin, "/access"))
		for _, name := range []string{"الدعم", "leaver@example.com"} {
			b.Fill("[name=name]", name)
			b.Follow(mainButton)
			s.shows(b, ".secret code", s.URL+"/join/")
			b.Follow("main > .row a")
		}
		b.Click("tbody tr:nth-child(2) button.danger")
		b.Follow(":popover-open .primary")
		if users := must(s.Access.Users(s.t.Context())); len(users) != 2 || users[1].Name != "الدعم" {
			s.t.Fatalf("after removing the leaver, the users are %v", users)
		}

		b.Scripts(true)
		b.Visit(s.URL + "/access")
		b.Check("users")
		b.Follow(`.tabs a[href="/access/tokens"]`)
		b.Fill("[name=name]", "CI pipeline")
		b.Follow(mainButton)
		b.Check("new-token")
		b.Follow("main > .row a")
		b.Click("tbody button.danger")
		b.Check("revoke-token")
		b.Follow(":popover-open .primary")
		s.shows(b, ".empty", p.Text("access.tokens.empty", nil))
	})
}
