package alert

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	// headKey is also the lock of every change to the keys after it.
	headKey        = "alert/head"
	firingPrefix   = "alert/firing/"   // + rank/subject: an Alert
	idPrefix       = "alert/id/"       // + id: the key of a firing alert
	resolvedPrefix = "alert/resolved/" // + number: an Alert
	noticePrefix   = "alert/notice/"   // + number: a Notice that the queue may not have yet

	auditSubject = "alerts"
)

const (
	// maxFiring bounds a rule's alerts. One beyond it is not raised.
	maxFiring = 20_000
	// keptResolved bounds the history, and the notices that wait for a failing queue. The oldest go.
	keptResolved = 5000
	// More alerts than digestAbove, of one rule at one time, make one notice, which lists digestLists.
	digestAbove, digestLists = 3, 10
)

// Counts sums up the firing alerts.
type Counts struct {
	Firing         map[Rule]int64 `json:"firing"`
	Unacknowledged int64          `json:"unacknowledged"`
}

type head struct {
	Counts
	// Revision counts the changes, and Resolved and Notices the keys that have been used.
	Revision uint64 `json:"revision"`
	Resolved uint64 `json:"resolved"`
	Notices  uint64 `json:"notices"`
}

func readHead(r records.Reader) (head, error) {
	h, _, err := records.Get[head](r, headKey)
	if h.Firing == nil {
		h.Firing = map[Rule]int64{}
	}
	return h, err
}

// books is one transaction on the alerts.
type books struct {
	records.Tx
	head head
	now  time.Time
	// changed has nil for an alert that fires no more.
	changed map[string]*Alert
	notices []Notice
}

// change commits what write does, with its notices, and returns the books as it left them.
func (w *Watcher) change(ctx context.Context, locks []string, write func(*books) error) (b *books, err error) {
	now := w.now()
	err = w.options.Feed.Store().Update(ctx, append(locks, headKey), func(tx records.Tx) (err error) {
		b = &books{Tx: tx, now: now, changed: map[string]*Alert{}}
		if b.head, err = readHead(tx); err != nil {
			return err
		}
		if err := write(b); err != nil || len(b.changed) == 0 {
			return err
		}
		b.head.Revision++
		if err := b.storeNotices(); err != nil {
			return err
		}
		return records.Put(tx, headKey, b.head)
	})
	return b, err
}

func (b *books) put(a *Alert) error {
	b.changed[a.key()] = a
	return records.Put(b, a.key(), a)
}

// raise stores what is new about a, and returns the id of its subject's alert.
func (b *books) raise(a Alert) (id string, err error) {
	old, firing, err := records.Get[Alert](b, a.key())
	switch {
	case err != nil || !firing && b.head.Firing[a.Rule] >= maxFiring:
		return "", err
	case !firing:
		if a.ID == "" {
			a.ID, a.Fired = newID(), b.now
		}
		b.head.Firing[a.Rule]++
		b.head.Unacknowledged++
		b.tell(Firing, a)
		return a.ID, errors.Join(b.put(&a), b.Put(idPrefix+a.ID, []byte(a.key())))
	case a.worsens(&old):
		if !old.Acknowledged.IsZero() {
			b.head.Unacknowledged++
		}
		a.ID, a.Fired = old.ID, b.now
		b.tell(Firing, a)
		return a.ID, b.put(&a)
	case a.restates(&old):
		old.Facts = a.Facts
		return old.ID, b.put(&old)
	}
	return old.ID, nil
}

func (b *books) resolve(known *Alert) error {
	a, _, err := records.Get[Alert](b, known.key())
	if err != nil || a.ID != known.ID { // Another leader came first.
		return err
	}
	a.Resolved, b.changed[a.key()] = b.now, nil
	if b.head.Firing[a.Rule]--; a.Acknowledged.IsZero() {
		b.head.Unacknowledged--
	}
	b.tell(Resolved, a)
	return errors.Join(b.Delete(a.key()), b.Delete(idPrefix+a.ID), b.append(resolvedPrefix, &b.head.Resolved, a))
}

func (b *books) append(prefix string, last *uint64, record any) error {
	if *last++; *last > keptResolved {
		if err := b.Delete(records.Numbered(prefix, *last-keptResolved)); err != nil {
			return err
		}
	}
	return records.Put(b, records.Numbered(prefix, *last), record)
}

// tell keeps what is used up apart from what nearly is, so that a digest's count is of one thing.
func (b *books) tell(event Event, a Alert) {
	at := slices.IndexFunc(b.notices, func(n Notice) bool {
		return n.Event == event && n.Rule == a.Rule && (event == Resolved || n.Alerts[0].Exhausted == a.Exhausted)
	})
	if at < 0 {
		at, b.notices = len(b.notices), append(b.notices, Notice{Event: event, Rule: a.Rule, At: b.now})
	}
	n := &b.notices[at]
	if n.Count++; len(n.Alerts) < digestLists {
		n.Alerts = append(n.Alerts, a)
	}
}

func (b *books) storeNotices() (err error) {
	for _, n := range b.notices {
		if n.Count > digestAbove && !n.Rule.IsOutage() {
			err = errors.Join(err, b.append(noticePrefix, &b.head.Notices, n))
			continue
		}
		for alone := range slices.Chunk(n.Alerts, 1) {
			err = errors.Join(err, b.append(noticePrefix, &b.head.Notices, Notice{n.Event, n.Rule, n.At, 1, alone}))
		}
	}
	return err
}

// known is the leader's copy of the firing alerts, by key.
type known struct {
	revision uint64
	firing   map[string]*Alert
}

func (k *known) catchUp(r records.Reader) error {
	h, err := readHead(r)
	if err != nil || k.firing != nil && h.Revision == k.revision {
		return err
	}
	firing := map[string]*Alert{}
	err = records.Each(r, records.Span{Prefix: firingPrefix}, func(key string, a *Alert) error {
		firing[key] = a
		return nil
	})
	if err == nil {
		*k = known{h.Revision, firing}
	}
	return err
}

// commit resolves and raises in one transaction, or in none if there is nothing to do.
func (w *Watcher) commit(ctx context.Context, over []*Alert, news []Alert) error {
	var keys []string
	for _, a := range over {
		keys = append(keys, a.key())
	}
	for i := range news {
		keys = append(keys, news[i].key())
	}
	if keys == nil {
		return nil
	}
	// A digest lists the first, which are then the deployment's and the classes' own.
	slices.SortFunc(over, func(a, b *Alert) int { return cmp.Compare(a.Subject, b.Subject) })
	slices.SortFunc(news, func(a, b Alert) int { return cmp.Compare(a.Subject, b.Subject) })
	b, err := w.change(ctx, nil, func(b *books) error {
		err := records.Prefetch(b.Tx, keys)
		for i := 0; i < len(over) && err == nil; i++ {
			err = b.resolve(over[i])
		}
		for i := 0; i < len(news) && err == nil; i++ {
			_, err = b.raise(news[i])
		}
		return err
	})
	if err == nil && len(b.changed) > 0 && b.head.Revision == w.known.revision+1 {
		w.known.revision++
		maps.Copy(w.known.firing, b.changed)
		maps.DeleteFunc(w.known.firing, func(_ string, a *Alert) bool { return a == nil })
	}
	return err
}
