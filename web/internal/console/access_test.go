package console

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/pquerna/otp/totp"
)

func TestInvitationToRemoval(t *testing.T) {
	s := newSite(t)
	owner, guest := s.as("admin", admin), s.visitor()
	const name = "دعم+1@example.com"
	owner.post("/access", "name", "<b>", "role", "admin").is(http.StatusUnprocessableEntity, `value="&lt;b&gt;"`, `value="admin" selected`, `aria-invalid="true"`)
	link := strings.TrimPrefix(owner.post("/access", "name", name, "role", "support").copyable(), s.URL)

	s.visitor().get(link).is(http.StatusOK, name) // A chat's preview.
	guest.post(link, "new_password", goodPassword, "repeat_password", "other").is(http.StatusUnprocessableEntity, "differ").lacks(goodPassword)
	guest.post(link, "new_password", goodPassword, "repeat_password", goodPassword).goesTo("/")
	s.visitor().get(link).is(http.StatusGone)
	guest.get("/account").is(http.StatusOK, name).lacks(`href="/access"`)

	owner.post("/access/users/"+url.QueryEscape(name)+"/role", "role", "admin").goesTo("/access")
	owner.get("/access").is(http.StatusOK, "was saved")
	owner.get("/access").lacks("was saved")
	guest.get("/access").goesTo("/sign-in?next=%2Faccess")
	guest.post("/sign-in?next=%2Faccess", "name", name, "password", goodPassword).goesTo("/access")

	owner.post("/access/users/"+url.PathEscape(name)+"/reset").is(http.StatusOK, s.URL+"/join/")
	guest.post("/access/users/admin/remove").goesTo("/sign-in?next=%2Faccess")
	owner.post("/access/users/" + url.PathEscape(name) + "/remove").goesTo("/access")
}

func TestAccount(t *testing.T) {
	s := newSite(t)
	s.addUser("support", support)
	here, elsewhere := s.as("support", support), s.as("support", support)
	const changed = "another long password"
	here.post("/account", "password", "wrong", "new_password", changed, "repeat_password", changed).is(http.StatusUnprocessableEntity, "not your current")
	here.post("/account", "password", goodPassword, "new_password", changed, "repeat_password", changed).goesTo("/account")
	elsewhere.get("/account").goesTo("/sign-in?next=%2Faccount")

	secret := here.get("/account/two-step").copyable()
	if again := here.post("/account/two-step", "secret", secret, "code", "wrong", "password", changed).is(http.StatusUnprocessableEntity).copyable(); again != secret {
		t.Error("a mistyped code changed the secret on offer")
	}
	here.post("/account/two-step", "secret", secret, "code", must(totp.GenerateCode(secret, s.clock.Now())), "password", changed).goesTo("/account")
	here.get("/account/two-step").is(http.StatusOK).lacks(secret)
	elsewhere.post("/sign-in", "name", "support", "password", changed).goesTo("/sign-in/code")
	elsewhere.get("/account").goesTo("/sign-in?next=%2Faccount")
	here.post("/account/two-step", "password", changed).goesTo("/account")
	here.get("/account").is(http.StatusOK, "verification is off")
}

func TestThrottledSignInSaysHowLong(t *testing.T) {
	c := newSite(t).visitor()
	for range 10 {
		c.post("/sign-in", "name", "admin", "password", "guess").is(http.StatusUnprocessableEntity)
	}
	c.post("/sign-in", "name", "admin", "password", "guess").is(http.StatusTooManyRequests, "Try again in 5 minutes.")
}

func TestSignInLinkOpenedTwice(t *testing.T) {
	s := newSite(t)
	link, c := strings.TrimPrefix(s.signInURL("demo", admin, "/audit"), s.URL), s.visitor()
	c.get(link).goesTo("/audit")
	c.get(link).goesTo("/")
	s.visitor().get(link).is(http.StatusGone)
}

func TestAuditLogPagesAndFilters(t *testing.T) {
	s := newSite(t)
	c := s.as("admin", admin)
	var secret string
	for i := range 55 {
		secret = c.post("/access/tokens", "name", fmt.Sprintf("<i>%d</i>", i), "role", "support").copyable()
	}
	must(s.Access.VerifyToken(t.Context(), secret))
	first := c.get("/audit").is(http.StatusOK, "&lt;i&gt;54&lt;", "&lt;i&gt;5&lt;").lacks("<i>", "&lt;i&gt;4&lt;", secret)
	c.get(first.find(`rel="next" href="([^"]*)`)).is(http.StatusOK, "&lt;i&gt;4&lt;", "First page").lacks("&lt;i&gt;5&lt;", `rel="next"`)
	c.get("/audit?subject=user/admin").is(http.StatusOK, "Signed in").lacks("API token created")
	c.get("/audit?subject=user/nobody").is(http.StatusOK, "No changes found")
}
