package alert

import (
	"context"
	"slices"
	"strconv"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// Counts includes the outages that only this instance knows of, even beside an error.
func (w *Watcher) Counts(ctx context.Context) (Counts, error) {
	h, err := records.Read(ctx, w.options.Feed.Store(), readHead)
	if err != nil {
		h.Counts = Counts{Firing: map[Rule]int64{}}
	}
	for _, a := range w.outages.current(err != nil) {
		h.Firing[a.Rule]++
		h.Unacknowledged++
	}
	return h.Counts, err
}

func (r Rule) span() (records.Span, error) {
	switch {
	case r == "":
		return records.Span{Prefix: firingPrefix}, nil
	case r.Terms().Rule == "":
		return records.Span{}, errNoRule()
	}
	return records.Span{Prefix: r.prefix()}, nil
}

// Firing lists a rule's alerts, or all if it is empty, the most urgent first. The first page begins
// with the outages that only this instance knows of, even beside an error.
func (w *Watcher) Firing(ctx context.Context, rule Rule, request records.PageRequest) (records.Page[Alert], error) {
	span, err := rule.span()
	if err != nil {
		return records.Page[Alert]{}, err
	}
	page, err := records.Read(ctx, w.options.Feed.Store(), func(r records.Reader) (records.Page[Alert], error) {
		return records.List(r, span, request, records.Decode[Alert])
	})
	own := slices.DeleteFunc(w.outages.current(err != nil), func(a Alert) bool {
		return request.Cursor != "" || rule != "" && rule != a.Rule ||
			slices.ContainsFunc(page.Items, func(stored Alert) bool { return stored.key() == a.key() })
	})
	page.Items = append(own, page.Items...)
	return page, err
}

// Resolved lists those that are kept, the last resolved first.
func (w *Watcher) Resolved(ctx context.Context, request records.PageRequest) (records.Page[Alert], error) {
	return records.Read(ctx, w.options.Feed.Store(), func(r records.Reader) (records.Page[Alert], error) {
		return records.List(r, records.Span{Prefix: resolvedPrefix, Reverse: true}, request, records.Decode[Alert])
	})
}

// Acknowledge marks a firing alert as seen, until it gets worse.
func (w *Watcher) Acknowledge(ctx context.Context, actor records.Actor, id string) error {
	return w.acknowledge(ctx, actor, "", func(r records.Reader) ([]Alert, error) {
		if len(id) != len(newID()) {
			return nil, errNotFiring()
		}
		key, err := r.Get(idPrefix + id)
		if err != nil {
			return nil, err
		}
		if key == nil {
			return nil, errNotFiring()
		}
		a, _, err := records.Get[Alert](r, string(key))
		return []Alert{a}, err
	})
}

func errNotFiring() error { return records.NotFound("alert_not_firing", nil) }

// AcknowledgeAll is Acknowledge for a rule's alerts, or for all if it is empty.
func (w *Watcher) AcknowledgeAll(ctx context.Context, actor records.Actor, rule Rule) error {
	span, err := rule.span()
	if err != nil {
		return err
	}
	return w.acknowledge(ctx, actor, rule, func(r records.Reader) (alerts []Alert, err error) {
		err = records.Each(r, span, func(_ string, a Alert) error {
			alerts = append(alerts, a)
			return nil
		})
		return alerts, err
	})
}

func (w *Watcher) acknowledge(ctx context.Context, actor records.Actor, rule Rule, find func(records.Reader) ([]Alert, error)) error {
	_, err := w.change(ctx, []string{records.AuditLock}, func(b *books) error {
		alerts, err := find(b)
		alerts = slices.DeleteFunc(alerts, func(a Alert) bool { return !a.Acknowledged.IsZero() })
		for i := 0; i < len(alerts) && err == nil; i++ {
			alerts[i].Acknowledged, alerts[i].AcknowledgedBy = b.now, actor
			b.head.Unacknowledged--
			err = b.put(&alerts[i])
		}
		if err != nil || len(alerts) == 0 {
			return err
		}
		detail := map[string]string{"alert_rule": string(rule), "alert_count": strconv.Itoa(len(alerts))}
		if len(alerts) == 1 {
			detail = map[string]string{"alert_rule": string(alerts[0].Rule), "alert_subject": alerts[0].Subject}
		}
		return records.Audit(b, records.Entry{Time: b.now, Actor: actor, Action: "alert_acknowledged", Subject: auditSubject, Detail: detail})
	})
	return err
}
