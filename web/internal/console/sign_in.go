package console

import (
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/access"
	"github.com/falaj-gateway/falaj/web/internal/identity"
)

// signOnLifetime is how long someone may take at the provider.
const signOnLifetime = 10 * time.Minute

func (c *console) signInRoutes() []route {
	return []route{
		get("/sign-in", anonymous, c.showSignIn),
		post("/sign-in", anonymous, c.signIn),
		get("/sign-in/code", anonymous, c.showCode),
		post("/sign-in/code", anonymous, c.submitCode),
		get("/sign-in/oidc", anonymous, c.beginSignOn),
		get(access.SignOnReturnPath, anonymous, c.finishSignOn),
		post("/sign-out", anonymous, c.signOut),
	}
}

func (v *visit) address() netip.Addr {
	return identity.OriginOf(v.request, v.console.Gate.Live().Policy.Deployment.TrustedProxies).Client
}

// carryNext adds to a path the page that the visitor asked for before signing in.
func (v *visit) carryNext(path string) string {
	return withQuery(path, url.Values{"next": v.query()["next"]})
}

func (c *console) signInPage(v *visit, form ui.Form) templ.Component {
	data := page.SignInData{Form: form, Action: v.carryNext("/sign-in")}
	if c.Access.OffersSignOn() {
		data.SignOnURL = v.carryNext("/sign-in/oidc")
	}
	return page.SignIn(data)
}

func (c *console) refuseSignIn(v *visit, err error) error {
	return v.refuse(err, nil, func(form ui.Form) templ.Component { return c.signInPage(v, form) })
}

func (c *console) showSignIn(v *visit) error {
	if v.signedIn() {
		return v.redirect(v.query().Get("next"), "")
	}
	needsSetup, err := c.Access.NeedsSetup(v.ctx)
	if err != nil {
		return err
	}
	if needsSetup {
		return v.render(http.StatusOK, page.AwaitingSetup())
	}
	return v.render(http.StatusOK, c.signInPage(v, ui.Form{}))
}

func (c *console) signIn(v *visit) error {
	typed := v.form().Values
	session, err := c.Access.SignIn(v.ctx, typed.Get("name"), typed.Get("password"), v.address())
	if err != nil {
		return c.refuseSignIn(v, err)
	}
	v.keepSession(session)
	if session.AwaitsCode {
		return v.redirect(v.carryNext("/sign-in/code"), "")
	}
	return v.redirect(v.query().Get("next"), "")
}

func (c *console) showCode(v *visit) error {
	return v.render(http.StatusOK, page.SignInCode(v.here(), ui.Form{}))
}

func (c *console) submitCode(v *visit) error {
	session, err := c.Access.SubmitCode(v.ctx, v.cookie(sessionCookie), v.form().Values.Get("code"), v.address())
	if err != nil {
		return v.refuse(err, fieldsByCode{"code_wrong": "code"}, func(form ui.Form) templ.Component {
			return page.SignInCode(v.here(), form)
		})
	}
	v.keepSession(session)
	return v.redirect(v.query().Get("next"), "")
}

func (c *console) beginSignOn(v *visit) error {
	provider, attempt, err := c.Access.BeginSignOn(v.ctx)
	if err != nil {
		return c.refuseSignIn(v, err)
	}
	kept := url.Values{"state": {attempt.State}, "nonce": {attempt.Nonce}, "verifier": {attempt.Verifier}, "next": v.query()["next"]}
	v.setCookie(signOnCookie, kept.Encode(), signOnLifetime)
	return v.echo.Redirect(http.StatusSeeOther, provider)
}

func (c *console) finishSignOn(v *visit) error {
	kept, _ := url.ParseQuery(v.cookie(signOnCookie)) // A damaged cookie fails as a missing one does.
	v.clearCookie(signOnCookie)
	attempt := access.SignOnAttempt{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")}
	session, err := c.Access.FinishSignOn(v.ctx, attempt, v.query())
	if err != nil {
		return c.refuseSignIn(v, err)
	}
	v.keepSession(session)
	return v.redirect(kept.Get("next"), "")
}

func (c *console) signOut(v *visit) error {
	if err := c.Access.SignOut(v.ctx, v.cookie(sessionCookie)); err != nil {
		return err
	}
	v.clearCookie(sessionCookie)
	return v.redirect("/sign-in", v.text("access.signed_out", nil))
}
