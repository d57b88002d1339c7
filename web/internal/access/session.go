package access

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	sessionPrefix = "access/session/"

	sessionLifetime = 12 * time.Hour
	// codeLifetime is how long a correct password waits for its authenticator code.
	codeLifetime = 5 * time.Minute
	// maxSessionsPerUser is kept by ending the user's oldest.
	maxSessionsPerUser = 20
	// writePatience is how long signing in or out waits its turn at a stalled store.
	writePatience = 2 * time.Second
)

// ErrSignedOut is returned for a session that has expired, was ended or never existed.
var ErrSignedOut = records.NotFound("signed_out", nil)

// Session is a sign-in, to be kept in a cookie.
type Session struct {
	Secret  string
	Expires time.Time
	// AwaitsCode marks a session that is good for nothing but SubmitCode.
	AwaitsCode bool
}

type storedSession struct {
	User       string    `json:"user"`
	Stamp      string    `json:"stamp"`
	Expires    time.Time `json:"expires"`
	AwaitsCode bool      `json:"awaits_code,omitempty"`
}

func newSession(now time.Time, awaitsCode bool) Session {
	if awaitsCode {
		return Session{rand.Text(), now.Add(codeLifetime), true}
	}
	return Session{rand.Text(), now.Add(sessionLifetime), false}
}

func (s Session) of(a account) storedSession {
	return storedSession{a.Name, a.Stamp, s.Expires, s.AwaitsCode}
}

// storeSession adds a session, and clears out those that have expired or exceed the user's share.
func storeSession(c *records.Change, session Session, a account) error {
	sessions, err := all[storedSession](c, sessionPrefix)
	if err != nil {
		return err
	}
	var ended, own []string
	for key, s := range sessions {
		if !c.Time.Before(s.Expires) {
			ended = append(ended, key)
		} else if s.User == a.Name && s.AwaitsCode == session.AwaitsCode {
			own = append(own, key)
		}
	}
	slices.SortFunc(own, func(a, b string) int { return sessions[a].Expires.Compare(sessions[b].Expires) })
	if err := records.DeleteAll(c, append(ended, own[:max(0, len(own)+1-maxSessionsPerUser)]...)); err != nil {
		return err
	}
	return records.Put(c, sessionPrefix+digest(session.Secret), session.of(a))
}

// current reads again an account that was checked outside the transaction. If its stamp has
// changed meanwhile, the check no longer counts.
func current(r records.Reader, name, stamp string) (account, error) {
	a, err := getAccount(r, name)
	if errors.Is(err, records.ErrNotFound) || err == nil && a.Stamp != stamp {
		return account{}, ErrSignedOut
	}
	return a, err
}

// SessionUser returns who a session belongs to, or ErrSignedOut. It writes nothing.
func (d *Directory) SessionUser(ctx context.Context, secret string) (User, error) {
	a, _, err := d.resume(ctx, secret, false)
	return a.user(), err
}

func (d *Directory) resume(ctx context.Context, secret string, awaitsCode bool) (a account, session storedSession, err error) {
	err = d.store.View(ctx, func(r records.Reader) (err error) {
		var found bool
		if session, found = d.unsaved.session(digest(secret)); !found {
			if session, found, err = records.Get[storedSession](r, sessionPrefix+digest(secret)); err != nil {
				return err
			}
		}
		if !found || session.AwaitsCode != awaitsCode || !d.clock.Now().Before(session.Expires) {
			return ErrSignedOut
		}
		a, err = current(r, session.User, session.Stamp)
		return err
	})
	return a, session, err
}

// SignOut ends a session. One that has already ended is no error.
func (d *Directory) SignOut(ctx context.Context, secret string) error {
	return d.endSession(ctx, secret, false)
}

func (d *Directory) endSession(ctx context.Context, secret string, awaitsCode bool) error {
	a, session, err := d.resume(ctx, secret, awaitsCode)
	if errors.Is(err, ErrSignedOut) {
		return nil
	} else if err != nil {
		return err
	}
	session.Stamp = "" // It matches no account, and hides the stored session until that expires.
	return d.saveOrRemember(ctx, a, secret, session, func(c *records.Change) error {
		return c.Delete(sessionPrefix + digest(secret))
	})
}

// saveOrRemember commits a change to a session or, if the store will not take it, keeps the
// session in memory: the console is needed most during an outage.
func (d *Directory) saveOrRemember(ctx context.Context, a account, secret string, session storedSession, change func(*records.Change) error) error {
	ctx, cancel := context.WithTimeout(ctx, writePatience)
	defer cancel()
	err := d.update(ctx, a.user().Actor(), change)
	if err == nil {
		d.unsaved.forget(digest(secret))
		return nil
	}
	var refusal *records.Error
	if errors.As(err, &refusal) || !d.unsaved.keep(d.clock.Now(), digest(secret), session) {
		return err
	}
	d.logger.Warn("the store did not take a sign-in or sign-out, which this instance keeps in memory", "user", a.Name, "cause", err)
	return nil
}
