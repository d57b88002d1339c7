package alert

import (
	"context"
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
