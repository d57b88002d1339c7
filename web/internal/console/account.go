package console

import (
	"net/http"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/access"
)

func (c *console) accountRoutes() []route {
	return []route{
		get("/account", support, c.showAccount),
		post("/account", support, c.changePassword),
		get("/account/two-step", support, c.showTwoStep),
		post("/account/two-step", support, c.changeTwoStep),
	}
}

func userRow(user access.User) page.ConsoleUser {
	return page.ConsoleUser{
		Name: user.Name, Role: string(user.Role), HasPassword: user.HasPassword,
		SecondFactor: user.SecondFactor, LastSignIn: user.LastSignIn,
	}
}

func (v *visit) proof() access.Proof {
	return access.Proof{Name: v.user.Name, Password: v.form().Values.Get("password"), From: v.address()}
}

func (c *console) showAccount(v *visit) error {
	return v.render(http.StatusOK, page.Account(userRow(v.user), ui.Form{}))
}

func (c *console) changePassword(v *visit) error {
	var session access.Session
	password, err := v.newPassword()
	if err == nil {
		session, err = c.Access.ChangePassword(v.ctx, v.proof(), password)
	}
	if err != nil {
		return v.refuse(err, credentialFields(), func(form ui.Form) templ.Component { return page.Account(userRow(v.user), form) })
	}
	v.keepSession(session)
	return v.redirect("/account", v.text("access.account.password_changed", nil))
}

// twoStepPage offers a secret to a user who has none: a new one, or the one that was posted.
func (v *visit) twoStepPage() (func(ui.Form) templ.Component, error) {
	if v.user.SecondFactor {
		return page.TwoStepOff, nil
	}
	offer, err := access.Enrol(v.deployment, v.user.Name, v.request.PostForm.Get("secret"))
	return func(form ui.Form) templ.Component { return page.TwoStepOn(offer.Secret, offer.QRCode, form) }, err
}

func (c *console) showTwoStep(v *visit) error {
	if !v.user.HasPassword {
		return v.redirect("/account", "")
	}
	show, err := v.twoStepPage()
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, show(ui.Form{}))
}

func (c *console) changeTwoStep(v *visit) error {
	show, err := v.twoStepPage()
	if err != nil {
		return err
	}
	var session access.Session
	typed, done := v.form().Values, "access.two_step.enabled"
	if typed.Has("secret") {
		session, err = c.Access.EnableTOTP(v.ctx, v.proof(), typed.Get("secret"), typed.Get("code"))
	} else {
		session, err = c.Access.DisableTOTP(v.ctx, v.proof())
		done = "access.two_step.disabled"
	}
	if err != nil {
		return v.refuse(err, credentialFields(), show)
	}
	v.keepSession(session)
	return v.redirect("/account", v.text(done, nil))
}
