package access

import (
	"context"
	"errors"
	"net/netip"

	"github.com/falaj-gateway/falaj/enforce/records"
)

var (
	// ErrSignInFailed does not say whether the name or the password was wrong.
	ErrSignInFailed = records.Invalid("sign_in_failed", nil)
	// ErrPasswordWrong is returned to a signed-in user who mistypes their current password.
	ErrPasswordWrong = records.Invalid("password_wrong", nil)
)

// SignIn checks a password. The session awaits a code if the user has a second factor.
func (d *Directory) SignIn(ctx context.Context, name, password string, from netip.Addr) (Session, error) {
	a, err := d.checkPassword(ctx, name, password, from)
	if errors.Is(err, ErrPasswordWrong) {
		return Session{}, ErrSignInFailed
	} else if err != nil {
		return Session{}, err
	}
	if a.TOTPSecret == "" {
		return d.open(ctx, a, "password", nil)
	}
	session := newSession(d.clock.Now(), true)
	return session, d.saveOrRemember(ctx, a, session.Secret, session.of(a), func(c *records.Change) error {
		return storeSession(c, session, a)
	})
}

// checkPassword spends one of the throttle's guesses on a wrong password, and only on that.
func (d *Directory) checkPassword(ctx context.Context, name, password string, from netip.Addr) (account, error) {
	refund, err := d.takeGuess(ctx, canonicalName(name), from)
	if err != nil {
		return account{}, err
	}
	a, err := d.account(ctx, name)
	if err == nil || errors.Is(err, records.ErrNotFound) {
		var right bool
		if right, err = d.hasher.matches(ctx, a.PasswordHash, password); err == nil && !right {
			// The name is logged only if it is a user's: people type passwords into that field.
			d.logger.Warn("wrong password", "user", a.Name, "address", from)
			return account{}, ErrPasswordWrong
		}
	}
	refund()
	return a, err
}

// open starts a full session for an account that has proved itself. The proof, if any, is spent
// in the same transaction.
func (d *Directory) open(ctx context.Context, proved account, method string, spend func(*account) error) (Session, error) {
	session := newSession(d.clock.Now(), false)
	err := d.saveOrRemember(ctx, proved, session.Secret, session.of(proved), func(c *records.Change) error {
		a, err := current(c, proved.Name, proved.Stamp)
		if err == nil && spend != nil {
			err = spend(&a)
		}
		if err != nil {
			return err
		}
		if err := storeSession(c, session, a); err != nil {
			return err
		}
		a.LastSignIn = c.Time
		return a.save(c, "user_signed_in", map[string]string{"method": method})
	})
	if err != nil {
		return Session{}, err
	}
	return session, nil
}

// Proof is a signed-in user's password, typed again to change how they sign in.
type Proof struct {
	Name, Password string
	From           netip.Addr
}

// ChangePassword ends every session of the user, and returns a new one for the browser that asked.
func (d *Directory) ChangePassword(ctx context.Context, proof Proof, password string) (Session, error) {
	return d.amend(ctx, proof, "user_password_set", func() (func(*account), error) {
		hash, err := d.hasher.hash(ctx, password)
		return func(a *account) { a.PasswordHash = hash }, err
	})
}

// amend changes a user's own credentials, and replaces their sessions with a new one. Once the
// proof holds, prepare does its slow work outside the transaction and returns the change.
func (d *Directory) amend(ctx context.Context, proof Proof, action string, prepare func() (func(*account), error)) (Session, error) {
	proved, err := d.checkPassword(ctx, proof.Name, proof.Password, proof.From)
	if err != nil {
		return Session{}, err
	}
	change, err := prepare()
	if err != nil {
		return Session{}, err
	}
	session := newSession(d.clock.Now(), false)
	return session, d.update(ctx, proved.user().Actor(), func(c *records.Change) error {
		a, err := current(c, proved.Name, proved.Stamp)
		if err != nil {
			return err
		}
		change(&a)
		a.endSessions()
		if err := storeSession(c, session, a); err != nil {
			return err
		}
		return a.save(c, action, nil)
	})
}
