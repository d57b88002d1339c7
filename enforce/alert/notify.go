package alert

import (
	"context"
	"errors"
	"fmt"

	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/records"
)

// noticesPerRound bounds a round's work. The rest wait for the next.
const noticesPerRound = 200

func (w *Watcher) message(n Notice, to *delivery.Destination) delivery.Message {
	m := w.options.Word(n, to.Channel)
	m.Destination, m.Reference = to.ID, n.reference()
	return m
}

// notify returns only what another try may mend. The queue's refusal would come again.
func (w *Watcher) notify(ctx context.Context, m delivery.Message) error {
	err := w.options.Queue.Notify(ctx, m)
	if refusal, refused := errors.AsType[*records.Error](err); refused {
		w.options.Log.Error("the queue refused a notice, which is dropped", "reference", m.Reference, "cause", refusal.Code)
		return nil
	}
	return err
}

func (w *Watcher) queueNotices(ctx context.Context) error {
	type waiting struct {
		Notice
		key string
	}
	store := w.options.Feed.Store()
	page, err := records.Read(ctx, store, func(r records.Reader) (records.Page[waiting], error) {
		return records.List(r, records.Span{Prefix: noticePrefix}, records.PageRequest{Limit: noticesPerRound}, func(key string, value []byte) (waiting, error) {
			n, err := records.Decode[Notice](key, value)
			return waiting{n, key}, err
		})
	})
	if err != nil || len(page.Items) == 0 {
		return err
	}
	for _, to := range w.options.Queue.Channels() {
		for _, n := range page.Items {
			if to.Disabled || n.Event == Firing && w.outages.wasTold(&n.Alerts[0], to.ID) {
				continue
			}
			if err := w.notify(ctx, w.message(n.Notice, to)); err != nil {
				return err
			}
		}
	}
	return store.Update(ctx, []string{headKey}, func(tx records.Tx) (err error) {
		for _, n := range page.Items {
			err = errors.Join(err, tx.Delete(n.key))
		}
		return err
	})
}

func (w *Watcher) queuePlanNotices(ctx context.Context) error {
	page, err := w.options.Tenants.PlanNotices(ctx, noticesPerRound)
	if err != nil || len(page.Items) == 0 {
		return err
	}
	if err := w.options.Feed.CatchUp(ctx); err != nil { // Another replica may have added the plan with the change.
		return err
	}
	for _, n := range page.Items {
		m := w.options.WordPlan(n)
		// The time keeps a number apart from the same one before a restore.
		m.URL, m.Reference = delivery.MailScheme+n.Contact, fmt.Sprint("plan-", n.Number, "-", n.Made.UnixMicro())
		if err := w.notify(ctx, m); err != nil {
			return err
		}
	}
	if page.Next != "" {
		w.mayHaveMail.Store(true)
	}
	return w.options.Tenants.ForgetPlanNotices(ctx, page.Items)
}
