package console

import (
	"errors"
	"net/http"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/access"
)

// Setup and join links are spent by the post, so that a chat's link preview does not use them up.
func (c *console) linkRoutes() []route {
	return []route{
		get(string(access.SetupPath)+":secret", anonymous, c.showSetup),
		post(string(access.SetupPath)+":secret", anonymous, c.setUp),
		get(string(access.JoinPath)+":secret", anonymous, c.showJoin),
		post(string(access.JoinPath)+":secret", anonymous, c.join),
		get(string(access.EnterPath)+":secret", anonymous, c.enter),
	}
}

// newPassword returns the password that was typed twice.
func (v *visit) newPassword() (string, error) {
	typed := v.form().Values
	if typed.Get("new_password") != typed.Get("repeat_password") {
		return "", records.Invalid("password_mismatch", nil)
	}
	return typed.Get("new_password"), nil
}

// credentialFields places the errors of every form that takes a name, a password or a code.
func credentialFields() fieldsByCode {
	return fieldsByCode{
		"user_name_invalid": "name", "user_exists": "name", "password_wrong": "password",
		"password_length": "new_password", "password_mismatch": "repeat_password", "code_wrong": "code",
	}
}

// refuseLink takes someone who reopens the link that signed them in to the console.
func (v *visit) refuseLink(kind access.LinkKind, err error) error {
	switch {
	case !errors.Is(err, access.ErrLinkSpent):
		return err
	case v.signedIn() && kind != access.JoinPath:
		return v.redirect("/", "")
	default:
		return v.render(http.StatusGone, page.LinkSpent())
	}
}

func (c *console) showSetup(v *visit) error {
	if _, err := c.Access.CheckLink(v.ctx, access.SetupPath, v.param("secret")); err != nil {
		return v.refuseLink(access.SetupPath, err)
	}
	return v.render(http.StatusOK, page.Setup(v.here(), ui.Form{}))
}

func (c *console) setUp(v *visit) error {
	return c.redeem(v, access.SetupPath,
		func(password string) (access.Session, error) {
			return c.Access.SetUp(v.ctx, v.param("secret"), v.form().Values.Get("name"), password)
		},
		func(_ string, form ui.Form) templ.Component { return page.Setup(v.here(), form) })
}

func (c *console) showJoin(v *visit) error {
	name, err := c.Access.CheckLink(v.ctx, access.JoinPath, v.param("secret"))
	if err != nil {
		return v.refuseLink(access.JoinPath, err)
	}
	return v.render(http.StatusOK, page.Join(v.here(), name, ui.Form{}))
}

func (c *console) join(v *visit) error {
	return c.redeem(v, access.JoinPath,
		func(password string) (access.Session, error) {
			return c.Access.Join(v.ctx, v.param("secret"), password)
		},
		func(name string, form ui.Form) templ.Component { return page.Join(v.here(), name, form) })
}

// redeem spends a link on the posted password, or shows its form again.
func (c *console) redeem(v *visit, kind access.LinkKind, spend func(password string) (access.Session, error), show func(user string, form ui.Form) templ.Component) error {
	user, err := c.Access.CheckLink(v.ctx, kind, v.param("secret"))
	if err != nil {
		return v.refuseLink(kind, err)
	}
	var session access.Session
	password, err := v.newPassword()
	if err == nil {
		session, err = spend(password)
	}
	if err != nil {
		return v.refuse(err, credentialFields(), func(form ui.Form) templ.Component { return show(user, form) })
	}
	v.keepSession(session)
	return v.redirect(c.firstPage(kind), "")
}

func (c *console) enter(v *visit) error {
	session, err := c.Access.Enter(v.ctx, v.param("secret"))
	if err != nil {
		return v.refuseLink(access.EnterPath, err)
	}
	v.keepSession(session)
	return v.redirect(v.query().Get("next"), "")
}
