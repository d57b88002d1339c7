package delivery

import (
	"context"
	"errors"
	"strconv"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// Remedy is what is done with failed deliveries.
type Remedy string

// The remedies, named by their actions in the audit log.
const (
	// Replay queues a delivery again, under its id and with all its attempts.
	Replay  Remedy = "deliveries_replayed"
	Discard Remedy = "deliveries_discarded"
)

// Mend replays or discards one failed delivery.
func (q *Queue) Mend(ctx context.Context, actor records.Actor, remedy Remedy, id string) error {
	to, err := q.destinationOf(ctx, id)
	if err != nil {
		return err
	}
	var d Delivery
	var found, failed bool
	change := q.changeFor(remedy)
	defer q.woken.Raise()
	err = q.commit(context.WithoutCancel(ctx), []string{deliveryPrefix + id, standingPrefix + to.ID}, func(b *books) (err error) {
		d, found, err = records.Get[Delivery](b.tx, deliveryPrefix+id)
		if failed = d.State == Failed; err != nil || !failed {
			return err
		}
		return change(b, &d)
	})
	switch {
	case err != nil:
		return err
	case !found:
		return ErrNoDelivery()
	case !failed:
		return records.Conflict("delivery_not_failed", nil)
	}
	return q.auditRemedy(ctx, actor, remedy, to, map[string]string{"delivery": id})
}

// MendAll replays or discards the deliveries of a destination that had failed when it was called,
// oldest first, and returns how many. It goes on if the caller leaves.
func (q *Queue) MendAll(ctx context.Context, actor records.Actor, remedy Remedy, destination string) (int64, error) {
	to, err := q.Destination(ctx, destination)
	if err != nil {
		return 0, err
	}
	now := q.now()
	defer q.woken.Raise()
	count, err := q.walk(context.WithoutCancel(ctx), listOf(to.ID, Failed),
		func(_ *books, e entry, _ int64) bool { return !e.at.After(now) }, q.changeFor(remedy))
	if count > 0 {
		err = errors.Join(err, q.auditRemedy(ctx, actor, remedy, to, map[string]string{"deliveries": strconv.FormatInt(count, 10)}))
	}
	return count, err
}

func (q *Queue) changeFor(remedy Remedy) func(*books, *Delivery) error {
	if remedy == Discard {
		return (*books).drop
	}
	now := q.now()
	return func(b *books, d *Delivery) error {
		d.Attempts = 0
		_, err := b.call(DestinationOf(d.ID))
		return errors.Join(err, b.move(d, Waiting, now))
	}
}

// auditRemedy follows the change, which is in another store, so a crash between them loses the entry.
func (q *Queue) auditRemedy(ctx context.Context, actor records.Actor, remedy Remedy, to *Destination, detail map[string]string) error {
	return q.audited(context.WithoutCancel(ctx), actor, func(c *records.Change) error { return to.audit(c, string(remedy), detail) })
}
