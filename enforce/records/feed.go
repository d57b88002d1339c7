package records

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// FeedCountKey is written by every commit that advances the feed, so an engine can tell replicas of it.
const FeedCountKey = "count/feed"

const (
	feedPrefix = "feed/"

	// feedLength is how many commits the feed remembers. A follower further behind reloads.
	feedLength = 1024
	// maxNoticeKeys bounds one commit's notice. Followers reload after a larger commit.
	maxNoticeKeys = 20_000
)

// Changed tells a follower which records to read again.
type Changed struct {
	// All is set at the first load, and whenever the feed cannot say what changed.
	All  bool     `json:"all,omitempty"`
	Keys []string `json:"keys,omitempty"`
}

// A Follower keeps records in memory. It reads what changed, and returns a function that makes it
// current, or nil if nothing concerns it. That function runs outside the transaction and never
// beside another; it must not call the feed.
type Follower func(r Reader, changed Changed) (apply func(), err error)

// Feed makes audited changes to the records that are kept in memory, and keeps that memory current.
type Feed struct {
	store Store

	mu        sync.Mutex
	followers []*following
}

type following struct {
	read     Follower
	position uint64
}

// NewFeed returns a feed with no followers.
func NewFeed(store Store) *Feed { return &Feed{store: store} }

// Store returns the store behind the feed.
func (f *Feed) Store() Store { return f.store }

// Follow loads a follower and keeps it current from now on. Followers are brought up to date in
// the order in which they were added.
func (f *Feed) Follow(ctx context.Context, follower Follower) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	added := &following{read: follower}
	everything := func(Reader, uint64, uint64) (Changed, error) { return Changed{All: true}, nil }
	if err := f.advance(ctx, []*following{added}, everything); err != nil {
		return err
	}
	f.followers = append(f.followers, added)
	return nil
}

// CatchUp brings every follower up to date. An instance that shares its store with others calls
// it periodically; it costs one read when nothing has changed.
func (f *Feed) CatchUp(ctx context.Context) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.advance(ctx, f.followers, changedBetween)
}

// advance lets every follower read before any applies, so that they move together or not at all.
func (f *Feed) advance(ctx context.Context, followers []*following, since func(r Reader, position, head uint64) (Changed, error)) error {
	var head uint64
	applies := make([]func(), len(followers))
	err := f.store.View(ctx, func(r Reader) (err error) {
		if head, _, err = Get[uint64](r, FeedCountKey); err != nil {
			return err
		}
		for i, follower := range followers {
			changed, err := since(r, follower.position, head)
			if err == nil && (changed.All || len(changed.Keys) > 0) {
				applies[i], err = follower.read(r, changed)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, follower := range followers {
		if applies[i] != nil {
			applies[i]()
		}
		follower.position = head
	}
	return nil
}

func changedBetween(r Reader, position, head uint64) (Changed, error) {
	if position > head { // The store was restored from a backup.
		return Changed{All: true}, nil
	}
	if head-position > feedLength {
		return Changed{All: true}, nil
	}
	var notices, keys []string
	for number := position + 1; number <= head; number++ {
		notices = append(notices, Numbered(feedPrefix, number))
	}
	if err := Prefetch(r, notices); err != nil {
		return Changed{}, err
	}
	for _, key := range notices {
		notice, found, err := Get[Changed](r, key)
		if err != nil || !found || notice.All {
			return Changed{All: true}, err
		}
		keys = append(keys, notice.Keys...)
	}
	slices.Sort(keys)
	return Changed{Keys: slices.Compact(keys)}, nil
}

// Change is the transaction of one Feed.Update.
type Change struct {
	Tx
	Actor Actor
	Time  time.Time

	announced map[string]struct{}
}

// Announce tells followers that the record under key has changed.
func (c *Change) Announce(key string) { c.announced[key] = struct{}{} }

// Prefetch implements Prefetcher.
func (c *Change) Prefetch(keys []string) error { return Prefetch(c.Tx, keys) }

// Audit logs what the actor did.
func (c *Change) Audit(action, subject string, detail map[string]string) error {
	return Audit(c.Tx, Entry{Time: c.Time, Actor: c.Actor, Action: action, Subject: subject, Detail: detail})
}

// Update runs change as Store.Update does, alone among all audited updates, and then catches up.
// It does so even if the caller has gone or the commit was not confirmed, since the change may be
// stored. If only catching up fails, the error wraps ErrOutcomeUnknown.
func (f *Feed) Update(ctx context.Context, actor Actor, now time.Time, change func(*Change) error) error {
	err := f.store.Update(ctx, []string{AuditLock}, func(tx Tx) error {
		c := &Change{Tx: tx, Actor: actor, Time: now.UTC(), announced: map[string]struct{}{}}
		if err := change(c); err != nil {
			return err
		}
		return c.appendNotice()
	})
	if err != nil && !errors.Is(err, ErrOutcomeUnknown) {
		return err
	}
	if behind := f.CatchUp(context.WithoutCancel(ctx)); behind != nil && err == nil {
		return fmt.Errorf("%w: %w", ErrOutcomeUnknown, behind)
	}
	return err
}

func (c *Change) appendNotice() error {
	if len(c.announced) == 0 {
		return nil
	}
	notice := Changed{All: len(c.announced) > maxNoticeKeys}
	if !notice.All {
		notice.Keys = slices.Sorted(maps.Keys(c.announced))
	}
	number, err := Next(c, FeedCountKey)
	if err != nil {
		return err
	}
	if number > feedLength {
		if err := c.Delete(Numbered(feedPrefix, number-feedLength)); err != nil {
			return err
		}
	}
	return Put(c, Numbered(feedPrefix, number), notice)
}
