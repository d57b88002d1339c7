package access

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// maxUnsavedSessions bounds an outage's sign-ins and sign-outs. Further ones fail with the
// store's error.
const maxUnsavedSessions = 4096

// unsaved holds what must be remembered even while the store refuses writes.
type unsaved struct {
	mu sync.Mutex
	// sessions is by digest, and overrides the store.
	sessions map[string]storedSession
	// steps has the last authenticator step that each user spent.
	steps map[string]spentStep
}

type spentStep struct {
	totpSecret string
	step       int64
}

func newUnsaved() *unsaved {
	return &unsaved{sessions: map[string]storedSession{}, steps: map[string]spentStep{}}
}

func (u *unsaved) session(key string) (storedSession, bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	session, found := u.sessions[key]
	return session, found
}

// keep reports whether there was room.
func (u *unsaved) keep(now time.Time, key string, session storedSession) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	maps.DeleteFunc(u.sessions, func(k string, s storedSession) bool { return k == key || !now.Before(s.Expires) })
	if len(u.sessions) >= maxUnsavedSessions {
		return false
	}
	u.sessions[key] = session
	return true
}

func (u *unsaved) forget(key string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	delete(u.sessions, key)
}

// Flush stores the sign-outs that the store did not take, so that they hold on every replica and
// after a restart. It does nothing if there are none.
func (d *Directory) Flush(ctx context.Context) error {
	d.unsaved.mu.Lock()
	ended := maps.Clone(d.unsaved.sessions)
	d.unsaved.mu.Unlock()
	if maps.DeleteFunc(ended, func(_ string, s storedSession) bool { return s.Stamp != "" }); len(ended) == 0 {
		return nil
	}
	err := d.update(ctx, records.Actor{}, func(c *records.Change) error {
		for key := range ended {
			if err := c.Delete(sessionPrefix + key); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		for key := range ended {
			d.unsaved.forget(key)
		}
	}
	return err
}

// spendStep reports whether step is later than any that the account has spent, and spends it.
func (u *unsaved) spendStep(a account, step int64) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	if last := u.steps[a.Name]; step <= a.TOTPStep || last.totpSecret == a.TOTPSecret && step <= last.step {
		return false
	}
	u.steps[a.Name] = spentStep{a.TOTPSecret, step}
	return true
}
