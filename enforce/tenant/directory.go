package tenant

import (
	"context"
	"encoding/binary"
	"errors"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// PolicyReader returns the live policy as a transaction sees it, or nil before the first. Checking
// against that, rather than memory, keeps a change from racing with a publication.
type PolicyReader func(records.Reader) (*policyrecord.Policy, error)

// Directory holds every tenant and working key in memory, and changes them in the store. It is
// safe for concurrent use.
type Directory struct {
	feed   *records.Feed
	clock  clockwork.Clock
	policy PolicyReader
	guard  Guard

	held atomic.Pointer[holdings]
	// loose is looseTenants, except in tests.
	loose    int
	expiring atomic.Pointer[[]*Tenant]
	uses     uses
	ending   endingKeys

	// live is the policy as of the last change that the directory followed.
	live atomic.Pointer[policyrecord.Policy]

	// writing admits one writer to the tables, and guards what follows.
	writing  sync.Mutex
	hooks    []func([]*Tenant)
	arrivals arrivals
	behind   behind
	alarm    alarm
	closed   bool
}

// liveKey is a key that has not been revoked, in 64 bytes.
type liveKey struct {
	fingerprint fingerprint
	use         lastUse
	tenant      *Tenant
	id          string
	hash        uint64
	terms       *keyTerms
}

// keyTerms are what most keys do not have.
type keyTerms struct {
	user     string
	userHash uint64
	expires  time.Time
	test     bool
}

func (k *keyTerms) ended(now time.Time) bool { return !k.expires.IsZero() && !now.Before(k.expires) }

// fingerprint is the first 160 bits of a digest, which are as far beyond guessing as all 256.
type fingerprint [20]byte

func (f *fingerprint) hash() uint64 { return binary.BigEndian.Uint64(f[:]) }

// Open loads the tenants and follows the feed. Pass the Publisher's PolicyIn as policy. Plan changes
// that fell due while nothing ran are in force when it returns.
func Open(ctx context.Context, feed *records.Feed, clock clockwork.Clock, policy PolicyReader) (*Directory, error) {
	return open(ctx, feed, clock, policy, looseTenants)
}

func open(ctx context.Context, feed *records.Feed, clock clockwork.Clock, policy PolicyReader, loose int) (*Directory, error) {
	d := &Directory{
		feed: feed, clock: clock, policy: policy, loose: loose,
		arrivals: arrivals{superseded: map[string]formerReport{}},
		behind:   behind{notes: map[string]note{}},
	}
	d.held.Store(newHoldings(new(pack), nil))
	d.expiring.Store(new([]*Tenant))
	if err := feed.Follow(ctx, d.follow); err != nil {
		return nil, err
	}
	return d, nil
}

// Resolve returns the caller that an API key proves, suspended or not, and notes the key's use.
func (d *Directory) Resolve(secret string, now time.Time) (Caller, bool) {
	if secret == "" || len(secret) > MaxSecretBytes {
		return Caller{}, false
	}
	digest := sum(secret)
	key, last := d.held.Load().key(fingerprint(digest[:]))
	if key == nil {
		return Caller{}, false
	}
	caller := Caller{Tenant: key.tenant, Key: key.id, KeyHash: key.hash}
	if terms := key.terms; terms != nil {
		if terms.ended(now) {
			return Caller{}, false
		}
		caller.User, caller.UserHash, caller.Test = terms.user, terms.userHash, terms.test
	}
	d.uses.note(last, now)
	return caller, true
}

// Tenant returns the tenant with that id, or nil.
func (d *Directory) Tenant(id string) *Tenant { return d.find(id, Hash(id)) }

// Require is Tenant for an id that a person gave, who is told if there is none.
func (d *Directory) Require(id string) (*Tenant, error) {
	if found := d.Tenant(id); found != nil {
		return found, nil
	}
	return nil, errNoTenant(id)
}

func errNoTenant(id string) error {
	return records.NotFound("tenant_not_found", records.Args{"Tenant": id})
}

func (d *Directory) find(id string, hash uint64) *Tenant {
	if id == "" {
		return nil
	}
	return d.held.Load().find(id, hash)
}

// ByHash returns the tenant whose id has that Hash, or nil.
func (d *Directory) ByHash(hash uint64) *Tenant { return d.held.Load().find("", hash) }

// Len is the number of tenants.
func (d *Directory) Len() int {
	held := d.held.Load()
	return int(held.pack.standing.Load() + held.tenants.count.Load())
}

// All yields every tenant, in no order. One that changes meanwhile may come twice.
func (d *Directory) All() iter.Seq[*Tenant] {
	return func(yield func(*Tenant) bool) {
		held := d.held.Load()
		held.all(held.pack.unpack, yield)
	}
}

// Glance is All without an allocation for each. A tenant's fields may be kept, but not the pointer.
func (d *Directory) Glance() iter.Seq[*Tenant] {
	return func(yield func(*Tenant) bool) {
		held, reused := d.held.Load(), new(Tenant)
		held.all(func(t packed) *Tenant {
			held.pack.describe(t, reused)
			return reused
		}, yield)
	}
}

// Expiring returns the tenants that have an override with an expiry, including one that passed
// within the last day. The slice is shared, and must not be changed.
func (d *Directory) Expiring() []*Tenant { return *d.expiring.Load() }

// OnChange adds a hook that is given the new values of tenants that were added or changed, once
// they are in force and before the call that changed them returns. It is not told of a tenant that
// Admit creates. Hooks run one at a time, and must not change or admit tenants, or change the policy.
func (d *Directory) OnChange(hook func(changed []*Tenant)) {
	d.writing.Lock()
	defer d.writing.Unlock()
	d.hooks = append(d.hooks, hook)
}

// Close stops the directory's timers, and waits for what it is storing. Call it before closing the
// store. Tenants can still be found, and Flush still stores what is left.
func (d *Directory) Close() {
	d.writing.Lock()
	d.closed = true
	stop(d.alarm.timer)
	stop(d.behind.retry)
	d.writing.Unlock()
	d.behind.running.Wait()
}

// Flush stores what only memory knows, such as when keys were last used, and removes overrides that
// expired over a day ago. Call it every few minutes and before closing the store. What it fails to
// store is kept for the next call.
func (d *Directory) Flush(ctx context.Context) error {
	return errors.Join(d.storeNotes(ctx), d.saveUses(ctx), d.removeExpiredOverrides(ctx))
}
