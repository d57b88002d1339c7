package console

import (
	"net/http"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/access"
)

// A new link or token is shown in the answer to the post itself, so that it is never stored
// anywhere on its way to the reader.
func (c *console) accessRoutes() []route {
	return []route{
		get("/access", admin, c.showUsers),
		post("/access", admin, onlyOnce(c.inviteUser)),
		post("/access/users/:name/role", admin, c.setUserRole),
		post("/access/users/:name/reset", admin, onlyOnce(c.resetUser)),
		post("/access/users/:name/remove", admin, c.removeUser),
		get("/access/tokens", admin, c.showTokens),
		post("/access/tokens", admin, onlyOnce(c.issueToken)),
		post("/access/tokens/:id/revoke", admin, c.revokeToken),
	}
}

func (c *console) usersData(v *visit) (page.UsersData, error) {
	data := page.UsersData{SignOn: c.Access.OffersSignOn()}
	users, err := c.Access.Users(v.ctx)
	for _, user := range users {
		data.Users = append(data.Users, userRow(user))
	}
	return data, err
}

func (c *console) showUsers(v *visit) error {
	data, err := c.usersData(v)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, page.Users(data, ui.Form{}))
}

func (c *console) inviteUser(v *visit) error {
	data, err := c.usersData(v)
	if err != nil {
		return err
	}
	typed := v.form().Values
	link, err := c.Access.Invite(v.ctx, v.actor(), typed.Get("name"), access.Role(typed.Get("role")))
	if err != nil {
		return v.refuse(err, credentialFields(), func(form ui.Form) templ.Component { return page.Users(data, form) })
	}
	return v.showJoinLink(typed.Get("name"), link)
}

func (c *console) resetUser(v *visit) error {
	link, err := c.Access.Reset(v.ctx, v.actor(), v.param("name"))
	if err != nil {
		return err
	}
	return v.showJoinLink(v.param("name"), link)
}

func (v *visit) showJoinLink(user string, link access.Link) error {
	return v.render(http.StatusOK, page.JoinLink(user, v.absolute(link.Path), link.Expires))
}

func (c *console) setUserRole(v *visit) error {
	if err := c.Access.SetRole(v.ctx, v.actor(), v.param("name"), access.Role(v.form().Values.Get("role"))); err != nil {
		return err
	}
	return v.backToUsers("access.users.role_changed")
}

func (c *console) removeUser(v *visit) error {
	if err := c.Access.Remove(v.ctx, v.actor(), v.param("name")); err != nil {
		return err
	}
	return v.backToUsers("access.users.removed")
}

// backToUsers sends admins who have just ended their own session to sign in instead.
func (v *visit) backToUsers(flashKey string) error {
	to := "/access"
	if v.param("name") == v.user.Name {
		to = "/sign-in"
	}
	return v.redirect(to, v.text(flashKey, locales.Args{"Name": v.param("name")}))
}

func (c *console) tokenRows(v *visit) ([]page.APIToken, error) {
	tokens, err := c.Access.Tokens(v.ctx)
	var rows []page.APIToken
	for _, t := range tokens {
		rows = append(rows, page.APIToken{ID: t.ID, Name: t.Name, Role: string(t.Role), Created: t.Created, CreatedBy: actorView(t.CreatedBy)})
	}
	return rows, err
}

func (c *console) showTokens(v *visit) error {
	rows, err := c.tokenRows(v)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, page.Tokens(rows, ui.Form{}))
}

func (c *console) issueToken(v *visit) error {
	rows, err := c.tokenRows(v)
	if err != nil {
		return err
	}
	typed := v.form().Values
	token, secret, err := c.Access.IssueToken(v.ctx, v.actor(), typed.Get("name"), access.Role(typed.Get("role")))
	if err != nil {
		fields := fieldsByCode{"token_name_invalid": "name", "token_exists": "name"}
		return v.refuse(err, fields, func(form ui.Form) templ.Component { return page.Tokens(rows, form) })
	}
	return v.render(http.StatusOK, page.NewToken(token.Name, secret))
}

func (c *console) revokeToken(v *visit) error {
	if err := c.Access.RevokeToken(v.ctx, v.actor(), v.param("id")); err != nil {
		return err
	}
	return v.redirect("/access/tokens", v.text("access.tokens.revoked", nil))
}
