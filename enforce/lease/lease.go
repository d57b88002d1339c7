// Package lease keeps the concurrency slots of workers, which have no connection whose end would
// free them.
//
// Invariants:
//   - A lease is a stored record, so any replica can renew or release it. One replica holds its slots.
//   - Slots are freed only once the record is gone or has expired, and a lease that has ended is
//     never renewed. While the store is down the expiry last seen counts, and a lease that proves
//     to have lasted has its slots taken again.
//   - The slots of a lease whose replica has stopped are taken again, by another or by its next run.
package lease

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/records"
)

// MaxHeld is the most leases that one replica grants at a time.
const MaxHeld = 10_000

// ErrFull says that the replica holds MaxHeld leases.
var ErrFull = errors.New("this replica holds as many leases as it may")

// Lease is a worker's hold on the slots of a class.
type Lease struct {
	ID     string `json:"id"`
	Tenant string `json:"tenant"`
	User   string `json:"user,omitempty"`
	Class  string `json:"class"`
	// Worker is whatever the worker calls itself.
	Worker string `json:"worker,omitempty"`
	Units  int64  `json:"units"`
	// Term is how long it lasts from each renewal.
	Term    time.Duration `json:"term"`
	Since   time.Time     `json:"since"`
	Expires time.Time     `json:"expires"`
	// Run holds the slots.
	Run string `json:"run"`
}

const prefix = "lease/"

func keyOf(tenant, id string) string {
	return prefix + url.PathEscape(tenant) + "/" + url.PathEscape(id)
}

// Options is what a Keeper needs. All are required.
type Options struct {
	Store records.Store
	Clock clockwork.Clock
	Log   *slog.Logger
	// Run names this process, and Alive says whether another may still be going. Shared is set if
	// others can be.
	Run    string
	Alive  func(run string) bool
	Shared bool
	// Occupy takes the slots of a lease whose run has ended, and returns what frees them.
	Occupy func(context.Context, Lease) (free func())
}

// Keeper grants leases, and frees their slots when they end. It is safe for concurrent use.
type Keeper struct {
	options Options
	tasks   *background.Tasks
	// holding wakes the sweep of a keeper that had nothing to watch.
	holding background.Signal
	// doubted has the leases that may name this run, though it holds no slots for them. Only the sweep uses it.
	doubted map[string]bool

	mu   sync.Mutex
	held map[string]held
}

// held is a lease whose slots this replica has.
type held struct {
	free func()
	// expires is as last seen.
	expires time.Time
}

// Open returns a keeper that has taken the slots of the leases that an earlier run left.
func Open(ctx context.Context, options Options) (*Keeper, error) {
	k := &Keeper{options: options, held: map[string]held{}, doubted: map[string]bool{}, holding: background.NewSignal()}
	if err := k.sweep(ctx); err != nil {
		return nil, err
	}
	k.tasks = background.NewTasks(ctx)
	k.tasks.Go(k.watch)
	return k, nil
}

// Close frees the slots, and leaves the leases for another run to take on.
func (k *Keeper) Close() error {
	k.tasks.Stop()
	for key := range k.snapshot() {
		k.free(key)
	}
	return nil
}

// Held is the number of leases whose slots this replica has.
func (k *Keeper) Held() int {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.held)
}

// Grant stores a lease, with its ID and times filled in, on slots that free releases. After an error
// they are still the caller's.
func (k *Keeper) Grant(ctx context.Context, l Lease, free func()) (Lease, error) {
	if k.Held() >= MaxHeld {
		return Lease{}, ErrFull
	}
	l.ID, l.Run, l.Since = "lse_"+strings.ToLower(rand.Text()), k.options.Run, k.options.Clock.Now()
	l.Expires = l.Since.Add(l.Term)
	key := keyOf(l.Tenant, l.ID)
	if err := k.options.Store.Update(ctx, []string{key}, func(tx records.Tx) error { return records.Put(tx, key, l) }); err != nil {
		return Lease{}, err
	}
	k.hold(key, held{free, l.Expires})
	return l, nil
}

func (k *Keeper) hold(key string, slots held) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.held[key] = slots
	k.holding.Raise()
}

func (k *Keeper) free(key string) {
	k.mu.Lock()
	slots, holds := k.held[key]
	delete(k.held, key)
	k.mu.Unlock()
	if holds {
		slots.free()
	}
}

// change stores what edit makes of a lease, and deletes one that has expired. It returns false if
// there is then no lease.
func (k *Keeper) change(ctx context.Context, key string, edit func(l *Lease, now time.Time)) (l Lease, lasts bool, err error) {
	err = k.options.Store.Update(ctx, []string{key}, func(tx records.Tx) (err error) {
		if l, lasts, err = records.Get[Lease](tx, key); !lasts {
			return err
		}
		now := k.options.Clock.Now()
		if l.Expires.After(now) {
			edit(&l, now)
		}
		if lasts = l.Expires.After(now); !lasts {
			return tx.Delete(key)
		}
		return records.Put(tx, key, l)
	})
	if err == nil && !lasts {
		k.free(key)
	}
	return l, lasts, err
}

// Renew makes a lease last for its term from now.
func (k *Keeper) Renew(ctx context.Context, tenant, id string) (Lease, error) {
	l, lasts, err := k.change(ctx, keyOf(tenant, id), func(l *Lease, now time.Time) { l.Expires = now.Add(l.Term) })
	if err == nil && !lasts {
		err = records.NotFound("lease_not_found", nil)
	}
	return l, err
}

// Release ends a lease, if it has not ended. Slots that another replica holds are freed at its next sweep.
func (k *Keeper) Release(ctx context.Context, tenant, id string) error {
	_, _, err := k.change(ctx, keyOf(tenant, id), func(l *Lease, now time.Time) { l.Expires = now })
	return err
}

// List returns a page of the leases of a tenant and a class, either of which may be empty for all.
// Within a page, the oldest comes first.
func (k *Keeper) List(ctx context.Context, tenant, class string, request records.PageRequest) (page records.Page[Lease], err error) {
	span, now := records.Span{Prefix: prefix}, k.options.Clock.Now()
	if tenant != "" {
		span.Prefix = keyOf(tenant, "")
	}
	if request.Cursor != "" {
		span.After = span.Prefix + request.Cursor
	}
	err = k.options.Store.View(ctx, func(r records.Reader) error {
		page = records.Page[Lease]{}
		var last string
		return r.Scan(span, func(key string, value []byte) (bool, error) {
			l, err := records.Decode[Lease](key, value)
			switch {
			case err != nil, !l.Expires.After(now), class != "" && l.Class != class:
			case len(page.Items) == request.Size():
				page.Next = strings.TrimPrefix(last, span.Prefix)
			default:
				page.Items, last = append(page.Items, l), key
			}
			return page.Next == "", err
		})
	})
	slices.SortStableFunc(page.Items, func(a, b Lease) int { return a.Since.Compare(b.Since) })
	return page, err
}
