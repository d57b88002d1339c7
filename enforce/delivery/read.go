package delivery

import (
	"context"
	"errors"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// Health is a destination's state in a word. It is stable, and names the message "webhooks.health.<health>".
type Health string

// The kinds of health.
const (
	Unused   Health = "unused"
	Healthy  Health = "healthy"
	Slow     Health = "slow"
	Failing  Health = "failing"
	Paused   Health = "paused"
	Disabled Health = "disabled"
)

// Report is a destination, and how it is doing.
type Report struct {
	*Destination
	Standing
	Health Health
}

func (r *Report) healthAt(now time.Time) Health {
	switch {
	case r.Disabled:
		return Disabled
	case now.Before(r.PausedUntil):
		return Paused
	case r.Failures > 0:
		return Failing
	case r.Last.At.IsZero():
		return Unused
	case r.Last.Took >= patience:
		return Slow
	}
	return Healthy
}

// Report says how a destination is doing.
func (q *Queue) Report(ctx context.Context, d *Destination) (Report, error) {
	reports, err := q.reports(ctx, []*Destination{d})
	if err != nil {
		return Report{}, err
	}
	return reports[0], nil
}

func (q *Queue) reports(ctx context.Context, destinations []*Destination) ([]Report, error) {
	keys, now := make([]string, len(destinations)), q.now()
	for i, d := range destinations {
		keys[i] = standingPrefix + d.ID
	}
	return records.Read(ctx, q.options.Store, func(r records.Reader) ([]Report, error) {
		reports, err := make([]Report, len(keys)), records.Prefetch(r, keys)
		for i := 0; i < len(keys) && err == nil; i++ {
			reports[i].Destination = destinations[i]
			reports[i].Standing, _, err = records.Get[Standing](r, keys[i])
			reports[i].Health = reports[i].healthAt(now)
		}
		return reports, err
	})
}

// Destinations lists all, by tenant and address, with the deployment's own among them.
func (q *Queue) Destinations(ctx context.Context, request records.PageRequest) (records.Page[Report], error) {
	return q.listDestinations(ctx, q.options.Feed.Store(), ownedPrefix, request)
}

// DestinationsOf lists a tenant's, by address.
func (q *Queue) DestinationsOf(ctx context.Context, tenant string, request records.PageRequest) (records.Page[Report], error) {
	return q.listDestinations(ctx, q.options.Feed.Store(), ownerKey(ownedPrefix, tenant), request)
}

// Troubled lists the destinations whose Standing is so.
func (q *Queue) Troubled(ctx context.Context, request records.PageRequest) (records.Page[Report], error) {
	return q.listDestinations(ctx, q.options.Store, troubledPrefix, request)
}

func idAt(_ string, id []byte) (string, error) { return string(id), nil }

func (q *Queue) listDestinations(ctx context.Context, store records.Store, prefix string, request records.PageRequest) (page records.Page[Report], err error) {
	ids, err := records.Read(ctx, store, func(r records.Reader) (records.Page[string], error) {
		return records.List(r, records.Span{Prefix: prefix}, request, idAt)
	})
	if err != nil {
		return page, err
	}
	var destinations []*Destination
	for _, id := range ids.Items {
		if d, err := q.Destination(ctx, id); err == nil {
			destinations = append(destinations, d)
		} else if !errors.Is(err, records.ErrNotFound) {
			return page, err
		}
	}
	page.Next = ids.Next
	page.Items, err = q.reports(ctx, destinations)
	return page, err
}

// Totals counts all the deliveries.
func (q *Queue) Totals(ctx context.Context) (Totals, error) {
	return records.Read(ctx, q.options.Store, func(r records.Reader) (Totals, error) {
		totals, _, err := records.Get[Totals](r, totalsKey)
		return totals, err
	})
}

// Addressed is a delivery and its destination.
type Addressed struct {
	Delivery
	To *Destination
}

func (q *Queue) destinationOf(ctx context.Context, id string) (*Destination, error) {
	to, err := q.Destination(ctx, DestinationOf(id))
	if errors.Is(err, records.ErrNotFound) {
		err = ErrNoDelivery()
	}
	return to, err
}

// Delivery returns one delivery, and its payload unless it is delivered.
func (q *Queue) Delivery(ctx context.Context, id string) (found Addressed, payload []byte, err error) {
	if found.To, err = q.destinationOf(ctx, id); err != nil {
		return found, nil, err
	}
	payload, err = records.Read(ctx, q.options.Store, func(r records.Reader) ([]byte, error) {
		d, exists, err := records.Get[Delivery](r, deliveryPrefix+id)
		if found.Delivery = d; err == nil && !exists {
			err = ErrNoDelivery()
		}
		if err != nil {
			return nil, err
		}
		return r.Get(d.entry().payloadKey())
	})
	return found, payload, err
}

// Deliveries lists those in a state: the waiting ones as they are due, and others newest first.
// The destination may be empty for all, but not for the waiting ones, which are in no one order.
func (q *Queue) Deliveries(ctx context.Context, destination string, state State, request records.PageRequest) (page records.Page[Addressed], err error) {
	span := records.Span{Prefix: endedOf(state), Reverse: state != Waiting}
	if destination != "" {
		span.Prefix = listOf(destination, state)
		_, err = q.Destination(ctx, destination)
	} else if state == Waiting {
		err = records.Invalid("destination_required", nil)
	}
	if err != nil {
		return page, err
	}
	var deliveries []Delivery
	err = q.options.Store.View(ctx, func(r records.Reader) error {
		ids, err := records.List(r, span, request, idAt)
		keys := make([]string, len(ids.Items))
		for i, id := range ids.Items {
			keys[i] = deliveryPrefix + id
		}
		if page.Next, deliveries = ids.Next, make([]Delivery, len(keys)); err == nil {
			err = records.Prefetch(r, keys)
		}
		for i := 0; i < len(keys) && err == nil; i++ {
			deliveries[i], err = listed(r, ids.Items[i])
		}
		return err
	})
	for _, d := range deliveries {
		if to := q.known.find(DestinationOf(d.ID)); to != nil { // Otherwise it is being removed.
			page.Items = append(page.Items, Addressed{d, to})
		}
	}
	return page, err
}
