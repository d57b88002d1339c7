package lease

import (
	"context"
	"maps"
	"time"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/records"
)

// SweepEvery bounds how long a slot outlasts a lease that expired, or that another replica released.
const SweepEvery = 500 * time.Millisecond

func (k *Keeper) watch(ctx context.Context) {
	var failures background.Failures
	for {
		if !k.options.Shared && k.Held()+len(k.doubted) == 0 {
			select {
			case <-ctx.Done():
				return
			case <-k.holding:
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-k.options.Clock.After(SweepEvery):
		}
		if err := k.sweep(ctx); failures.Begin(ctx, err) {
			k.options.Log.Warn("workers' leases cannot be read; each keeps its slots until it was to expire", "cause", err)
		}
	}
}

func (k *Keeper) snapshot() map[string]held {
	k.mu.Lock()
	defer k.mu.Unlock()
	return maps.Clone(k.held)
}

// sweep makes the slots that this replica holds agree with the stored leases.
func (k *Keeper) sweep(ctx context.Context) error {
	// A lease that is granted after this may be missing from the scan.
	before, stored := k.snapshot(), map[string]Lease{}
	err := k.options.Store.View(ctx, func(r records.Reader) error {
		return records.Each(r, records.Span{Prefix: prefix}, func(key string, l Lease) error {
			stored[key] = l
			return nil
		})
	})
	now := k.options.Clock.Now()
	for key, slots := range before {
		switch l := stored[key]; {
		case err == nil && l.Run == k.options.Run:
			k.noteExpiry(key, l.Expires)
		case err == nil:
			k.free(key)
		case !slots.expires.After(now): // It may have been renewed since it was last read.
			k.free(key)
			k.doubted[key] = true
		}
	}
	for key, l := range stored {
		switch {
		case err != nil:
		case !l.Expires.After(now):
			if _, _, err = k.change(ctx, key, func(*Lease, time.Time) {}); err != nil {
				k.free(key)
				k.doubted[key] = true
			}
		case !k.options.Alive(l.Run), k.doubted[key] && l.Run == k.options.Run:
			err = k.adopt(ctx, key, l.Run)
			k.doubted[key] = err != nil
		}
	}
	if err == nil {
		clear(k.doubted)
	}
	return err
}

func (k *Keeper) noteExpiry(key string, expires time.Time) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if slots, holds := k.held[key]; holds {
		k.held[key] = held{slots.free, expires}
	}
}

// adopt takes on a lease whose run holds no slots for it, unless another replica is first.
func (k *Keeper) adopt(ctx context.Context, key, run string) error {
	l, lasts, err := k.change(ctx, key, func(l *Lease, _ time.Time) {
		if l.Run == run {
			l.Run = k.options.Run
		}
	})
	if err == nil && lasts && l.Run == k.options.Run {
		k.hold(key, held{k.options.Occupy(ctx, l), l.Expires})
	}
	return err
}
