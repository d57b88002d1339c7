package alert

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// The formats of a channel. They are stored.
const (
	Webhook = "webhook"
	Slack   = "slack"
	Mail    = "mail"
)

const (
	maxChannels     = 50
	maxConsoleBytes = 200
	// noticesPerRound bounds a round's work. The rest wait for the next.
	noticesPerRound = 200
)

// AddChannel takes a URL, or for Mail an address.
func (w *Watcher) AddChannel(ctx context.Context, actor records.Actor, name, target string, channel delivery.Channel) (*delivery.Destination, error) {
	mailbox, isMailbox := policyrecord.ReadMailbox(target)
	channel.Console = strings.TrimRight(strings.TrimSpace(channel.Console), "/")
	switch {
	case !slices.Contains([]string{Webhook, Slack, Mail}, channel.Format):
		return nil, records.Invalid("alert_channel_format", nil)
	case channel.Language != "en" && channel.Language != "ar":
		return nil, records.Invalid("alert_channel_language", nil)
	case channel.Console != "" && !isConsoleURL(channel.Console):
		return nil, records.Invalid("alert_channel_console", nil)
	case len(w.options.Queue.Channels()) >= maxChannels:
		return nil, records.Conflict("alert_channels_full", records.Args{"Max": int64(maxChannels)})
	case channel.Format == Mail && !isMailbox:
		return nil, records.Invalid("alert_channel_mailbox", nil)
	case channel.Format == Mail:
		target = delivery.MailScheme + mailbox
	case isMailbox || strings.Contains(strings.ToLower(target), delivery.MailScheme):
		return nil, records.Invalid("alert_channel_url", nil)
	}
	return w.options.Queue.AddChannel(ctx, actor, name, target, channel)
}

func isConsoleURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && len(text) <= maxConsoleBytes && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" &&
		u.User == nil && !strings.ContainsAny(text, "?# <>|")
}

// Channel finds a destination that is a channel.
func (w *Watcher) Channel(ctx context.Context, id string) (*delivery.Destination, error) {
	to, err := w.options.Queue.Destination(ctx, id)
	if err == nil && to.Channel.Format == "" {
		return nil, delivery.ErrNoDestination()
	}
	return to, err
}

// RemoveChannel deletes a channel, and what waits for it.
func (w *Watcher) RemoveChannel(ctx context.Context, actor records.Actor, id string) error {
	if _, err := w.Channel(ctx, id); err != nil {
		return err
	}
	return w.options.Queue.Remove(ctx, actor, id)
}

// Test sends a channel a message at once, and says how that went.
func (w *Watcher) Test(ctx context.Context, to *delivery.Destination) delivery.Tried {
	m := w.options.Word(Notice{Event: Test, At: w.now()}, to.Channel)
	m.Reference = newID()
	return w.options.Queue.SendNow(ctx, to, m)
}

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
