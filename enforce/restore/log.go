package restore

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// Log keeps a deployment's restores in memory. It is safe for concurrent use.
type Log struct {
	feed   *records.Feed
	list   atomic.Pointer[[]Record]
	paused atomic.Bool
}

// Open loads the restores and follows the feed.
func Open(ctx context.Context, feed *records.Feed) (*Log, error) {
	l := &Log{feed: feed}
	return l, feed.Follow(ctx, func(r records.Reader, changed records.Changed) (func(), error) {
		if !changed.All && !slices.Contains(changed.Keys, listKey) {
			return nil, nil
		}
		list, err := List(r)
		return func() {
			l.list.Store(&list)
			l.paused.Store(slices.ContainsFunc(list, Record.Pauses))
		}, err
	})
}

// All returns the restores, the latest first.
func (l *Log) All() []Record {
	list := slices.Clone(*l.list.Load())
	slices.Reverse(list)
	return list
}

// Waiting returns those that no admin has acknowledged, the latest first.
func (l *Log) Waiting() []Record {
	return slices.DeleteFunc(l.All(), func(r Record) bool { return !r.Waits() })
}

// Paused reports whether any restore Pauses.
func (l *Log) Paused() bool { return l.paused.Load() }

// Gaps returns, the earliest first, the times that the ledger lacks and that overlap the one from
// from up to to. A zero to is no bound.
func (l *Log) Gaps(from, to time.Time) (gaps []Gap) {
	for _, r := range *l.list.Load() {
		if r.Lacks(Ledger) && (to.IsZero() || r.From.Before(to)) && r.To.After(from) {
			gaps = append(gaps, r.Gap)
		}
	}
	return gaps
}

// Acknowledge records that an admin knows what a restore lacks. Repeating it changes nothing.
func (l *Log) Acknowledge(ctx context.Context, actor records.Actor, now time.Time, id string) error {
	return l.feed.Update(ctx, actor, now, func(c *records.Change) error {
		list, err := List(c)
		at := slices.IndexFunc(list, func(r Record) bool { return r.ID == id })
		switch {
		case err != nil:
			return err
		case at < 0:
			return records.NotFound("restore_not_found", nil)
		case !list[at].Waits():
			return nil
		}
		list[at].Acknowledged, list[at].AcknowledgedBy = c.Time, actor
		c.Announce(listKey)
		if err := records.Put(c, listKey, list); err != nil {
			return err
		}
		return c.Audit("restore_acknowledged", Subject, list[at].Detail())
	})
}

// Detail is what the audit log says of it.
func (r Record) Detail() map[string]string {
	return map[string]string{"taken": r.From.Format(time.RFC3339), "backup_file": r.File}
}
