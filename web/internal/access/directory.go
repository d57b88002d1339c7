package access

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"log/slog"
	"strings"
	"sync/atomic"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// Role is what a user or a token may do.
type Role string

// The roles.
const (
	// Admin may do everything.
	Admin Role = "admin"
	// Support reads, and sees no secret.
	Support Role = "support"
	// Application is for tokens only. It makes the calls of the team's own backend, and no others.
	Application Role = "application"
)

// Covers reports whether r may do all that needed may.
func (r Role) Covers(needed Role) bool { return r == Admin || r == needed }

func (r Role) validate() error {
	if r != Admin && r != Support {
		return records.Invalid("role_unknown", nil)
	}
	return nil
}

// Options configures a Directory. Store, Clock and Logger are required.
type Options struct {
	Store  records.Store
	Clock  clockwork.Clock
	Logger *slog.Logger
	// AdminToken, if set, is an API token with the admin role that is never stored.
	AdminToken string
	// SignOn, if set, lets users sign in through an OpenID Connect provider.
	SignOn *SignOnOptions
}

// Directory holds the users, sessions and API tokens. It is safe for concurrent use.
type Directory struct {
	store      records.Store
	feed       *records.Feed
	clock      clockwork.Clock
	logger     *slog.Logger
	adminToken string
	signOn     *signOn
	hasher     *hasher
	throttle   *throttle
	unsaved    *unsaved
	// guessesSeed is nil until the first guess.
	guessesSeed atomic.Pointer[[]byte]
}

// safeAdminTokenLength is where a random token stops being guessable.
const safeAdminTokenLength = 16

// New returns the directory kept in the store. It reads nothing and calls no provider yet.
func New(options Options) (*Directory, error) {
	provider, err := newSignOn(options.SignOn)
	if err != nil {
		return nil, err
	}
	adminToken := strings.TrimSpace(options.AdminToken)
	if adminToken != "" && len(adminToken) < safeAdminTokenLength {
		options.Logger.Warn("FALAJ_ADMIN_TOKEN is short enough to guess; set it to the output of: openssl rand -hex 32")
	}
	return &Directory{
		store:      options.Store,
		feed:       records.NewFeed(options.Store),
		clock:      options.Clock,
		logger:     options.Logger,
		adminToken: adminToken,
		signOn:     provider,
		hasher:     newHasher(),
		throttle:   newThrottle(),
		unsaved:    newUnsaved(),
	}, nil
}

func (d *Directory) update(ctx context.Context, actor records.Actor, change func(*records.Change) error) error {
	return d.feed.Update(ctx, actor, d.clock.Now(), change)
}

// digest is how a random secret is stored. Such a secret is too long to guess, so a fast hash is enough.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// all returns every record under prefix, by key.
func all[T any](r records.Reader, prefix string) (map[string]T, error) {
	found := map[string]T{}
	err := records.Each(r, records.Span{Prefix: prefix}, func(key string, record T) error {
		found[key] = record
		return nil
	})
	return found, err
}

// deleteWhere removes the records under prefix that are unwanted.
func deleteWhere[T any](tx records.Tx, prefix string, unwanted func(T) bool) error {
	found, err := all[T](tx, prefix)
	if err != nil {
		return err
	}
	for key, record := range found {
		if !unwanted(record) {
			continue
		}
		if err := tx.Delete(key); err != nil {
			return err
		}
	}
	return nil
}
