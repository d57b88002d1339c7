package records_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// listener is a follower that remembers what it was last told.
type listener struct {
	heard   string
	failure error
}

func listen(t *testing.T, feed *records.Feed) *listener {
	t.Helper()
	l := &listener{}
	check(t, feed.Follow(t.Context(), func(_ records.Reader, changed records.Changed) (func(), error) {
		return func() { l.heard = fmt.Sprint(changed) }, l.failure
	}))
	l.expect(t, "{true []}")
	return l
}

func (l *listener) expect(t *testing.T, want string) {
	t.Helper()
	if l.heard != want {
		t.Fatalf("the follower heard %.200q, want %q", l.heard, want)
	}
	l.heard = ""
}

func announce(ctx context.Context, feed *records.Feed, keys ...string) error {
	return feed.Update(ctx, admin, noon, func(c *records.Change) error {
		for _, key := range keys {
			c.Announce(key)
		}
		return nil
	})
}

func TestFeedTellsThisInstanceAtOnceAndOthersWhenTheyAsk(t *testing.T) {
	store := openStore(t)
	here, there := records.NewFeed(store), records.NewFeed(store)
	near, far := listen(t, here), listen(t, there)
	check(t, announce(t.Context(), here, "b", "a"))
	near.expect(t, "{false [a b]}")
	check(t, announce(t.Context(), here, "b", "c"))
	near.expect(t, "{false [b c]}")
	check(t, announce(t.Context(), here))
	near.expect(t, "")

	far.expect(t, "")
	check(t, there.CatchUp(t.Context()))
	far.expect(t, "{false [a b c]}")
	check(t, there.CatchUp(t.Context()))
	far.expect(t, "")
}

// within is a store made of one open transaction, so that a thousand updates cost one commit.
type within struct{ tx records.Tx }

func (w within) View(_ context.Context, read func(records.Reader) error) error { return read(w.tx) }

func (w within) Update(_ context.Context, _ []string, change func(records.Tx) error) error {
	return change(w.tx)
}

func TestFeedIsBoundedAndFollowersBeyondItReload(t *testing.T) {
	store := openStore(t)
	feed := records.NewFeed(store)
	follower := listen(t, feed)
	for _, step := range []struct {
		commits int
		want    string
	}{{1024, "{false [a]}"}, {1025, "{true []}"}} {
		check(t, store.Update(t.Context(), nil, func(tx records.Tx) (err error) {
			for range step.commits {
				err = errors.Join(err, announce(t.Context(), records.NewFeed(within{tx}), "a"))
			}
			return err
		}))
		check(t, feed.CatchUp(t.Context()))
		follower.expect(t, step.want)
	}
	many := make([]string, 20_001)
	for i := range many {
		many[i] = fmt.Sprint(i)
	}
	check(t, announce(t.Context(), feed, many...))
	follower.expect(t, "{true []}")
}

func TestFeedFollowersMoveTogetherAndMissNothing(t *testing.T) {
	feed := records.NewFeed(openStore(t))
	first, second := listen(t, feed), listen(t, feed)
	second.failure = errors.New("cannot read")
	if err := announce(t.Context(), feed, "a"); !errors.Is(err, records.ErrOutcomeUnknown) {
		t.Fatalf("Update = %v, want an unknown outcome", err)
	}
	first.expect(t, "")
	second.failure = nil
	check(t, announce(t.Context(), feed, "b"))
	first.expect(t, "{false [a b]}")
	second.expect(t, "{false [a b]}")
}

func TestFeedCatchesUpForACallerWhoHasGone(t *testing.T) {
	feed := records.NewFeed(openStore(t))
	follower := listen(t, feed)
	ctx, hangUp := context.WithCancel(t.Context())
	check(t, feed.Update(ctx, admin, noon, func(c *records.Change) error {
		c.Announce("a")
		hangUp()
		return nil
	}))
	follower.expect(t, "{false [a]}")
}
