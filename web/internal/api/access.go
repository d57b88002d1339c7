package api

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/web/internal/access"
)

func (a *api) accessCalls() {
	answer(a, operation("GET /users", admin, "list-users", "The console's users"), a.listUsers)
	answer(a, creating(operation("POST /users", admin, "invite-user", "Add a user, who chooses a password at a one-time link")), a.inviteUser)
	answer(a, operation("PUT /users/{name}", admin, "put-user", "Change a user's role, and end their sessions"), a.putUser)
	answer(a, operation("POST /users/{name}/reset", admin, "reset-user", "Replace a user's password and second factor with a one-time link"), a.resetUser)
	perform(a, operation("DELETE /users/{name}", admin, "remove-user", "Remove a user"), a.removeUser)
	answer(a, operation("GET /tokens", admin, "list-tokens", "The admin API's stored tokens"), a.listTokens)
	answer(a, creating(operation("POST /tokens", admin, "issue-token", "Issue a token, whose secret is shown only now")), a.issueToken)
	perform(a, operation("DELETE /tokens/{token}", admin, "revoke-token", "Revoke a token"), a.revokeToken)
}

// UserPath is embedded in the input of a call on one user.
type UserPath struct {
	Name string `path:"name"`
}

type userView struct {
	Name         string      `json:"name"`
	Role         access.Role `json:"role" enum:"admin,support"`
	HasPassword  bool        `json:"has_password"`
	SecondFactor bool        `json:"second_factor"`
	LastSignIn   time.Time   `json:"last_sign_in,omitzero"`
}

func viewUser(u access.User) userView {
	return userView{u.Name, u.Role, u.HasPassword, u.SecondFactor, u.LastSignIn.UTC()}
}

func (a *api) listUsers(c *call, _ *struct{}) (list[userView], error) {
	users, err := a.Access.Users(c)
	return listOf(users, "", viewUser), err
}

type linkView struct {
	Path    string    `json:"path" doc:"Follows the console's address. Whoever holds the link can use it, once."`
	Expires time.Time `json:"expires"`
}

type nameAndRole struct {
	Name string      `json:"name"`
	Role access.Role `json:"role" enum:"admin,support"`
}

func (a *api) inviteUser(c *call, in *struct{ Body nameAndRole }) (linkView, error) {
	link, err := a.Access.Invite(c, c.actor(), in.Body.Name, in.Body.Role)
	return linkView{link.Path, link.Expires.UTC()}, err
}

type newRole struct {
	Role access.Role `json:"role" enum:"admin,support"`
}

func (a *api) putUser(c *call, in *struct {
	UserPath
	Body newRole
}) (userView, error) {
	if err := a.Access.SetRole(c, c.actor(), in.Name, in.Body.Role); err != nil {
		return userView{}, err
	}
	user, err := a.Access.User(c, in.Name)
	return viewUser(user), err
}

func (a *api) resetUser(c *call, in *UserPath) (linkView, error) {
	link, err := a.Access.Reset(c, c.actor(), in.Name)
	return linkView{link.Path, link.Expires.UTC()}, err
}

func (a *api) removeUser(c *call, in *UserPath) error { return a.Access.Remove(c, c.actor(), in.Name) }

type tokenView struct {
	ID        string        `json:"id"`
	Secret    string        `json:"secret,omitempty" doc:"Only in the answer that issues the token. It is not stored."`
	Name      string        `json:"name"`
	Role      access.Role   `json:"role" enum:"admin,support,application"`
	Created   time.Time     `json:"created"`
	CreatedBy records.Actor `json:"created_by"`
}

func viewToken(t access.Token, secret string) tokenView {
	return tokenView{t.ID, secret, t.Name, t.Role, t.Created.UTC(), t.CreatedBy}
}

func (a *api) listTokens(c *call, _ *struct{}) (list[tokenView], error) {
	tokens, err := a.Access.Tokens(c)
	return listOf(tokens, "", func(t access.Token) tokenView { return viewToken(t, "") }), err
}

type newToken struct {
	Name string      `json:"name"`
	Role access.Role `json:"role" enum:"admin,support,application"`
}

func (a *api) issueToken(c *call, in *struct{ Body newToken }) (tokenView, error) {
	token, secret, err := a.Access.IssueToken(c, c.actor(), in.Body.Name, in.Body.Role)
	return viewToken(token, secret), err
}

func (a *api) revokeToken(c *call, in *struct {
	Token string `path:"token" doc:"The token's id, which begins with tok_."`
}) error {
	return a.Access.RevokeToken(c, c.actor(), in.Token)
}
