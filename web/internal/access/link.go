package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const linkPrefix = "access/link/"

// LinkKind is what a one-time link is for. Its value begins the link's path in the console, and
// a secret follows.
type LinkKind string

// The kinds of link.
const (
	// SetupPath makes the first admin.
	SetupPath LinkKind = "/setup/"
	// JoinPath lets an invited or reset user choose a password.
	JoinPath LinkKind = "/join/"
	// EnterPath signs a user in.
	EnterPath LinkKind = "/enter/"
)

func (k LinkKind) lifetime() time.Duration {
	if k == JoinPath {
		return 72 * time.Hour
	}
	return time.Hour
}

var (
	// ErrLinkSpent is returned for a link that was used, replaced or never issued, or has expired.
	ErrLinkSpent = records.NotFound("link_spent", nil)
	// ErrAlreadySetUp is returned in place of a setup link once there is an admin.
	ErrAlreadySetUp = records.Conflict("already_set_up", nil)
)

// Link is a one-time link. Whoever holds it can use it.
type Link struct {
	// Path follows the console's address.
	Path    string
	Expires time.Time
}

type storedLink struct {
	Kind    LinkKind  `json:"kind"`
	User    string    `json:"user,omitempty"`
	Expires time.Time `json:"expires"`
}

func issueLink(c *records.Change, kind LinkKind, user string) (Link, error) {
	if err := deleteWhere(c, linkPrefix, func(l storedLink) bool { return !c.Time.Before(l.Expires) }); err != nil {
		return Link{}, err
	}
	secret, expires := rand.Text(), c.Time.Add(kind.lifetime())
	return Link{string(kind) + secret, expires}, records.Put(c, linkPrefix+digest(secret), storedLink{kind, user, expires})
}

// dropLinks ends every link of a user. Setup links belong to the empty name.
func dropLinks(tx records.Tx, user string) error {
	return deleteWhere(tx, linkPrefix, func(l storedLink) bool { return l.User == user })
}

func linkUser(r records.Reader, now time.Time, kind LinkKind, secret string) (string, error) {
	link, found, err := records.Get[storedLink](r, linkPrefix+digest(secret))
	if err != nil {
		return "", err
	}
	if !found || link.Kind != kind || !now.Before(link.Expires) {
		return "", ErrLinkSpent
	}
	if kind == SetupPath {
		if needed, err := needsSetup(r); err != nil || !needed {
			return "", cmp.Or(err, ErrLinkSpent)
		}
	}
	return link.User, nil
}

// CheckLink returns the name of the user whom a link is for, without using the link.
func (d *Directory) CheckLink(ctx context.Context, kind LinkKind, secret string) (string, error) {
	return records.Read(ctx, d.store, func(r records.Reader) (string, error) {
		return linkUser(r, d.clock.Now(), kind, secret)
	})
}

// NeedsSetup reports whether there is no admin yet.
func (d *Directory) NeedsSetup(ctx context.Context) (bool, error) {
	return records.Read(ctx, d.store, needsSetup)
}

func needsSetup(r records.Reader) (bool, error) {
	users, err := listUsers(r)
	return !slices.ContainsFunc(users, func(u User) bool { return u.Role == Admin }), err
}

// SetupLink returns a new link that makes the first admin, or ErrAlreadySetUp.
func (d *Directory) SetupLink(ctx context.Context) (link Link, err error) {
	err = d.update(ctx, records.Actor{Kind: records.ActorSystem}, func(c *records.Change) error {
		needed, err := needsSetup(c)
		if err != nil || !needed {
			return cmp.Or(err, ErrAlreadySetUp)
		}
		if link, err = issueLink(c, SetupPath, ""); err != nil {
			return err
		}
		return c.Audit("setup_link_issued", "access", nil)
	})
	return link, err
}

// SignInLink returns a link that signs the named user in with no password or code. A user who
// does not exist is added, with the given role.
func (d *Directory) SignInLink(ctx context.Context, actor records.Actor, name string, role Role) (link Link, err error) {
	err = d.update(ctx, actor, func(c *records.Change) error {
		holder, err := getAccount(c, name)
		if errors.Is(err, records.ErrNotFound) {
			holder, err = newAccount(c, name, role)
		}
		if err != nil {
			return err
		}
		if link, err = issueLink(c, EnterPath, holder.Name); err != nil {
			return err
		}
		return holder.save(c, "sign_in_link_issued", map[string]string{"role": string(holder.Role)})
	})
	return link, err
}

// SetUp uses a setup link to add the first admin, and signs them in.
func (d *Directory) SetUp(ctx context.Context, secret, name, password string) (Session, error) {
	hash, err := d.hashForLink(ctx, SetupPath, secret, password)
	if err != nil {
		return Session{}, err
	}
	return d.redeem(ctx, SetupPath, secret, "user_set_up", func(r records.Reader, _ string) (account, error) {
		first, err := newAccount(r, name, Admin)
		first.PasswordHash = hash
		return first, err
	})
}

// Join uses the link from Invite or Reset to set the user's password, and signs them in.
func (d *Directory) Join(ctx context.Context, secret, password string) (Session, error) {
	hash, err := d.hashForLink(ctx, JoinPath, secret, password)
	if err != nil {
		return Session{}, err
	}
	return d.redeem(ctx, JoinPath, secret, "user_password_set", func(r records.Reader, name string) (account, error) {
		joined, err := getAccount(r, name)
		joined.PasswordHash = hash
		joined.endSessions()
		return joined, err
	})
}

// Enter uses the link from SignInLink.
func (d *Directory) Enter(ctx context.Context, secret string) (Session, error) {
	return d.redeem(ctx, EnterPath, secret, "user_signed_in", getAccount)
}

// hashForLink looks at the link first, so that only its holder can make us hash.
func (d *Directory) hashForLink(ctx context.Context, kind LinkKind, secret, password string) (string, error) {
	if _, err := d.CheckLink(ctx, kind, secret); err != nil {
		return "", err
	}
	return d.hasher.hash(ctx, password)
}

// redeem spends a link, stores the account that holder makes for its user, and opens a session,
// all in one transaction.
func (d *Directory) redeem(ctx context.Context, kind LinkKind, secret, action string, holder func(records.Reader, string) (account, error)) (session Session, err error) {
	var a account
	err = d.update(ctx, records.Actor{}, func(c *records.Change) error {
		name, err := linkUser(c, c.Time, kind, secret)
		if err != nil {
			return err
		}
		if a, err = holder(c, name); err != nil {
			return err
		}
		if err := dropLinks(c, name); err != nil {
			return err
		}
		session, c.Actor, a.LastSignIn = newSession(c.Time, false), a.user().Actor(), c.Time
		if err := storeSession(c, session, a); err != nil {
			return err
		}
		return a.save(c, action, map[string]string{"method": "link"})
	})
	if err != nil {
		return Session{}, err
	}
	d.forgive(ctx, a.Name)
	return session, nil
}
