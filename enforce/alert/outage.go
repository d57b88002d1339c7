package alert

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	// minOutage keeps one slow commit from being an alert.
	minOutage = 10 * time.Second
	// An outage that the queue does not have after directAfter is sent without it, and that is tried
	// again every directEvery.
	directAfter = 10 * time.Second
	directEvery = time.Minute
)

// outages are those that this instance has seen. One is kept until it has ended and is queued.
type outages struct {
	mu   sync.Mutex
	seen []*outage
}

type outage struct {
	Alert
	ended, stored, queued bool
	nextDirect            time.Time
	// told has the channels that were sent it directly.
	told map[string]bool
}

// where returns copies, which share only told.
func (o *outages) where(wanted func(*outage) bool) (found []outage) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, seen := range o.seen {
		if wanted(seen) {
			found = append(found, *seen)
		}
	}
	return found
}

func (o *outages) update(key string, change func(*outage)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, seen := range o.seen {
		if seen.key() == key {
			change(seen)
		}
	}
}

func (o *outages) current(storedToo bool) (alerts []Alert) {
	for _, seen := range o.where(func(s *outage) bool { return !s.ended && (storedToo || !s.stored) }) {
		alerts = append(alerts, seen.Alert)
	}
	return alerts
}

func (o *outages) wasTold(a *Alert, channel string) bool {
	return o.where(func(s *outage) bool { return s.key() == a.key() && s.told[channel] }) != nil
}

// ownOutages reads only memory.
func (w *Watcher) ownOutages(now time.Time) (found []Alert) {
	if since, down := w.options.Ledger.Outage(); down && now.Sub(since) >= minOutage {
		found = append(found, Alert{Rule: LedgerDown, Subject: "ledger", Facts: Facts{Since: since.UTC()}})
	}
	outage := w.options.Gate.Outage(now)
	if outage == nil || now.Sub(outage.Since) < minOutage {
		return found
	}
	policy, since := w.options.Gate.Live().Policy, outage.Since.UTC()
	active, byLength := Facts{Since: since}, map[time.Duration][]string{}
	for _, name := range policy.ClassNames() {
		if class := policy.Classes[name]; class.Mode != policyrecord.Observe && class.Outage.Action == policyrecord.Fallback {
			active.Classes, byLength[class.Outage.For] = append(active.Classes, name), append(byLength[class.Outage.For], name)
		}
	}
	warning := time.Duration(w.Setting(FallbackExpiring).Threshold) * time.Minute
	for i, length := range slices.Sorted(maps.Keys(byLength)) {
		until := since.Add(length)
		if i == 0 {
			active.Until = until
		}
		if until.Sub(now) <= warning {
			facts := Facts{Classes: byLength[length], Since: since, Until: until}
			found = append(found, Alert{Rule: FallbackExpiring, Subject: policyrecord.FormatDuration(length), Facts: facts})
		}
	}
	return slices.Insert(found, 0, Alert{Rule: Fallback, Subject: "counters", Facts: active})
}

func (w *Watcher) observeOutages() {
	o := &w.outages
	o.mu.Lock()
	defer o.mu.Unlock()
	now := w.now()
	for _, seen := range o.seen {
		seen.ended = true
	}
	for _, a := range w.ownOutages(now) {
		switch at := slices.IndexFunc(o.seen, func(s *outage) bool { return s.key() == a.key() }); {
		case w.Setting(a.Rule).Off:
		case at >= 0:
			o.seen[at].ended = false
		default:
			a.ID, a.Fired = newID(), now
			o.seen = append(o.seen, &outage{Alert: a, nextDirect: now.Add(directAfter), told: map[string]bool{}})
		}
	}
	o.seen = slices.DeleteFunc(o.seen, func(s *outage) bool { return s.ended && s.queued })
}

// storeOutages also stores one that has ended, so that it is in the history and gets its resolved notice.
func (w *Watcher) storeOutages(ctx context.Context) error {
	waiting := w.outages.where(func(s *outage) bool { return !s.queued })
	if waiting == nil {
		return nil
	}
	ids := make([]string, len(waiting))
	_, err := w.change(ctx, nil, func(b *books) (err error) {
		for i := 0; i < len(waiting) && err == nil; i++ {
			if ids[i] = waiting[i].ID; !waiting[i].stored {
				ids[i], err = b.raise(waiting[i].Alert)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	for i := range waiting {
		w.outages.update(waiting[i].key(), func(s *outage) { s.ID, s.stored = ids[i], true })
	}
	if err := w.queueNotices(ctx); err != nil {
		return err
	}
	for i := range waiting {
		w.outages.update(waiting[i].key(), func(s *outage) { s.queued = true })
	}
	return nil
}

func (w *Watcher) tellDirectly(ctx context.Context) {
	now := w.now()
	var sending sync.WaitGroup
	defer sending.Wait()
	for _, late := range w.outages.where(func(s *outage) bool { return !s.queued && !s.ended && !now.Before(s.nextDirect) }) {
		w.outages.update(late.key(), func(s *outage) { s.nextDirect = now.Add(directEvery) })
		notice := Notice{Firing, late.Rule, late.Fired, 1, []Alert{late.Alert}}
		for _, to := range w.options.Queue.Channels() {
			if to.Disabled || w.outages.wasTold(&late.Alert, to.ID) {
				continue
			}
			sending.Go(func() {
				if tried := w.options.Queue.SendNow(ctx, to, w.message(notice, to)); tried.Cause != "" {
					w.options.Log.Warn("an outage could not be told to a channel", "channel", to.ID, "cause", tried.Cause)
					return
				}
				w.outages.update(late.key(), func(s *outage) { s.told[to.ID] = true })
			})
		}
	}
}
