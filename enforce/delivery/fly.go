package delivery

import (
	"context"
	"errors"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

var errCutShort = errors.New("cut short")

// landing is what came of a flight.
type landing struct {
	// tried is zero if nothing was sent.
	tried Tried
	// again is when the delivery is due again, and zero if it has ended.
	again time.Time
	// err is the store's.
	err error
}

// fly makes one attempt and commits its outcome. Only the sending ends with attempt.
func (q *Queue) fly(ctx, attempt context.Context, e entry, to *Destination, now time.Time) landing {
	d, payload, err := q.load(ctx, e)
	if err != nil || payload == nil {
		return landing{again: now, err: err}
	}
	outcome := q.options.Send(attempt, Attempt{
		ID: d.ID, URL: to.URL, Secrets: to.secrets(now), Time: now,
		Subject: d.Subject, ContentType: d.ContentType, Payload: payload, Allowed: q.known.networks(),
	})
	if outcome.Status == 0 && attempt.Err() != nil {
		if !errors.Is(context.Cause(attempt), errCutShort) { // A stop is not held against the destination.
			return landing{}
		}
		outcome = Outcome{Cause: CutShort}
	}
	landed := landing{tried: Tried{Outcome: outcome, At: now.UTC(), Took: q.options.Clock.Since(now)}}
	if outcome.Cause == Gone {
		landed.err = q.markGone(ctx, to)
	}
	ended := q.now()
	state, at := Waiting, later(ended.Add(backoff(d.Attempts+1)), landed.tried.pausedUntil())
	switch {
	case outcome.Cause == "":
		state, at = Delivered, ended
	case outcome.Cause == Gone || d.Attempts+1 >= MaxAttempts:
		state, at = Failed, ended
	default:
		landed.again = at
	}
	q.insist(ctx, []string{deliveryPrefix + d.ID, standingPrefix + to.ID}, func(b *books) error {
		return b.settle(e, landed.tried, state, at)
	})
	return landed
}

// load returns no payload if the delivery is no longer waiting where the entry says.
func (q *Queue) load(ctx context.Context, e entry) (d Delivery, payload []byte, err error) {
	err = q.options.Store.View(ctx, func(r records.Reader) (err error) {
		if err := records.Prefetch(r, []string{deliveryPrefix + e.id, e.payloadKey()}); err != nil {
			return err
		}
		if d, _, err = records.Get[Delivery](r, deliveryPrefix+e.id); err != nil || !d.waitsAt(e) {
			return err
		}
		payload, err = r.Get(e.payloadKey())
		return err
	})
	return d, payload, err
}

func (d *Delivery) waitsAt(e entry) bool {
	return d.State == Waiting && d.Number == e.number && d.At.Equal(e.at)
}

// insist commits a job however long the store is down, or until ctx ends. Its attempt keeps its
// slot meanwhile, so that an outage stops the sending rather than repeats it.
func (q *Queue) insist(ctx context.Context, keys []string, run job) {
	for tries := 0; ; tries++ {
		err := q.commit(ctx, keys, run)
		if err == nil || ctx.Err() != nil {
			return
		}
		if tries == 0 {
			q.options.Log.Warn("an attempt's outcome could not be stored, and is kept for the next try", "cause", err)
		}
		select {
		case <-ctx.Done():
		case <-q.options.Clock.After(storeRest):
		}
	}
}

// settle records an attempt, unless that has been done or another leader has recorded its own.
func (b *books) settle(e entry, tried Tried, state State, at time.Time) error {
	d, _, err := records.Get[Delivery](b.tx, deliveryPrefix+e.id)
	if err != nil || !d.waitsAt(e) {
		return err
	}
	a, err := b.open(DestinationOf(d.ID))
	if err != nil {
		return err
	}
	// Attempts end in any order, and the next leader takes up the pace from the one that began last.
	if began := a.Last.At; began.After(tried.At) {
		a.Last, a.Last.At = tried, began
	} else {
		a.Last = tried
	}
	a.PausedUntil = later(a.PausedUntil, tried.pausedUntil())
	if a.Failures++; tried.Cause == "" {
		a.Failures, a.LastDelivered = 0, at
	}
	d.Last, d.Attempts = tried, d.Attempts+1
	return b.move(&d, state, at)
}
