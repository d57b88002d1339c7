package access

import (
	"context"
	"crypto/rand"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
)

const userPrefix = "access/user/"

// User is a person who may use the console.
type User struct {
	// Name is what they sign in with. For single sign-on it is their email address.
	Name         string
	Role         Role
	HasPassword  bool
	SecondFactor bool
	// LastSignIn is zero for a user who has not signed in since being invited or reset.
	LastSignIn time.Time
}

// Actor names the user in the audit log.
func (u User) Actor() records.Actor { return records.Actor{Kind: records.ActorUser, Name: u.Name} }

// account is a user as stored.
type account struct {
	Name         string    `json:"name"`
	Role         Role      `json:"role"`
	PasswordHash string    `json:"password_hash,omitempty"`
	TOTPSecret   string    `json:"totp_secret,omitempty"`
	TOTPStep     int64     `json:"totp_step,omitempty"`
	LastSignIn   time.Time `json:"last_sign_in,omitzero"`
	// Stamp is copied into each session, so replacing it ends them all. It is random so that a
	// name that is removed and added again inherits none.
	Stamp string `json:"stamp"`
}

func (a account) user() User {
	return User{a.Name, a.Role, a.PasswordHash != "", a.TOTPSecret != "", a.LastSignIn}
}

func (a *account) endSessions() { a.Stamp = rand.Text() }

// save stores the account and audits the action that changed it.
func (a account) save(c *records.Change, action string, detail map[string]string) error {
	if err := records.Put(c, userPrefix+a.Name, a); err != nil {
		return err
	}
	return c.Audit(action, userSubject(a.Name), detail)
}

func userSubject(name string) string { return "user/" + name }

// maxNameLetters is not in the pattern, where a count would repeat its tables in megabytes.
const maxNameLetters = 120

var namePattern = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._@+'-]*$`)

// canonicalName gives one spelling to a name however it is typed.
func canonicalName(name string) string {
	return strings.ToLower(norm.NFKC.String(locales.Typed(name)))
}

func getAccount(r records.Reader, name string) (account, error) {
	name = canonicalName(name)
	found, exists, err := records.Get[account](r, userPrefix+name)
	if err == nil && !exists {
		err = records.NotFound("user_not_found", records.Args{"Name": name})
	}
	return found, err
}

func (d *Directory) account(ctx context.Context, name string) (account, error) {
	return records.Read(ctx, d.store, func(r records.Reader) (account, error) { return getAccount(r, name) })
}

// newAccount checks a user that is about to be added.
func newAccount(r records.Reader, name string, role Role) (account, error) {
	name = canonicalName(name)
	if !namePattern.MatchString(name) || utf8.RuneCountInString(name) > maxNameLetters {
		return account{}, records.Invalid("user_name_invalid", nil)
	}
	if err := role.validate(); err != nil {
		return account{}, err
	}
	taken, err := r.Get(userPrefix + name)
	if taken != nil {
		return account{}, records.Conflict("user_exists", records.Args{"Name": name})
	}
	return account{Name: name, Role: role, Stamp: rand.Text()}, err
}

// User returns the user of that name.
func (d *Directory) User(ctx context.Context, name string) (User, error) {
	found, err := d.account(ctx, name)
	return found.user(), err
}

// Users lists every user by name.
func (d *Directory) Users(ctx context.Context) ([]User, error) {
	return records.Read(ctx, d.store, listUsers)
}

func listUsers(r records.Reader) (users []User, err error) {
	err = records.Each(r, records.Span{Prefix: userPrefix}, func(_ string, a account) error {
		users = append(users, a.user())
		return nil
	})
	return users, err
}

// Invite adds a user, and returns the link at which they choose a password.
func (d *Directory) Invite(ctx context.Context, actor records.Actor, name string, role Role) (link Link, err error) {
	err = d.update(ctx, actor, func(c *records.Change) error {
		added, err := newAccount(c, name, role)
		if err != nil {
			return err
		}
		if link, err = issueLink(c, JoinPath, added.Name); err != nil {
			return err
		}
		return added.save(c, "user_invited", map[string]string{"role": string(role)})
	})
	return link, err
}

// Reset removes a user's password and second factor, ends their sessions and earlier links, and
// returns the link at which they choose a new password. Users cannot reset themselves.
func (d *Directory) Reset(ctx context.Context, actor records.Actor, name string) (link Link, err error) {
	err = d.update(ctx, actor, func(c *records.Change) error {
		old, err := getAccount(c, name)
		if err != nil {
			return err
		}
		if old.user().Actor() == actor {
			return records.Conflict("user_reset_self", nil)
		}
		if err := dropLinks(c, old.Name); err != nil {
			return err
		}
		if link, err = issueLink(c, JoinPath, old.Name); err != nil {
			return err
		}
		return account{Name: old.Name, Role: old.Role, Stamp: rand.Text()}.save(c, "user_reset", nil)
	})
	return link, err
}

// SetRole changes a user's role and ends their sessions. The role they have already changes nothing.
func (d *Directory) SetRole(ctx context.Context, actor records.Actor, name string, role Role) error {
	if err := role.validate(); err != nil {
		return err
	}
	return d.update(ctx, actor, func(c *records.Change) error {
		changed, err := getAccount(c, name)
		if err != nil || changed.Role == role {
			return err
		}
		if err := keepAnAdmin(c, changed); err != nil {
			return err
		}
		changed.Role = role
		changed.endSessions()
		return changed.save(c, "user_role_changed", map[string]string{"role": string(role)})
	})
}

// Remove deletes a user, whose sessions and links stop working. Tokens that they made remain.
func (d *Directory) Remove(ctx context.Context, actor records.Actor, name string) error {
	return d.update(ctx, actor, func(c *records.Change) error {
		removed, err := getAccount(c, name)
		if err != nil {
			return err
		}
		if err := keepAnAdmin(c, removed); err != nil {
			return err
		}
		if err := dropLinks(c, removed.Name); err != nil {
			return err
		}
		if err := c.Delete(userPrefix + removed.Name); err != nil {
			return err
		}
		return c.Audit("user_removed", userSubject(removed.Name), nil)
	})
}

// keepAnAdmin refuses to let the last admin go. One who has never signed in does not count, since
// their invitation may never arrive.
func keepAnAdmin(r records.Reader, leaving account) error {
	users, err := listUsers(r)
	if err != nil || leaving.Role != Admin {
		return err
	}
	for _, other := range users {
		if other.Role == Admin && other.Name != leaving.Name && !other.LastSignIn.IsZero() {
			return nil
		}
	}
	return records.Conflict("user_last_admin", records.Args{"Name": leaving.Name})
}
