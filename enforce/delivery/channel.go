package delivery

import (
	"cmp"
	"context"
	"slices"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// RightToLeft is the content type of mail whose text is to be laid out from the right.
const RightToLeft = "text/plain; direction=rtl"

// Channel makes one of the deployment's own destinations receive its alerts. The zero value is none.
type Channel struct {
	Format   string `json:"format"`
	Language string `json:"language"`
	// Console is where the readers open the console; empty if that is not known.
	Console string `json:"console,omitempty"`
}

// Concealed reports whether the URL is never to be shown, even to an admin.
func (d *Destination) Concealed() bool { return d.Channel != Channel{} && !d.IsMail() }

// AddChannel adds a destination for alerts. A mailbox that has had other mail keeps its destination.
func (q *Queue) AddChannel(ctx context.Context, actor records.Actor, name, url string, channel Channel) (*Destination, error) {
	url, err := cleanURL("", url)
	if err != nil {
		return nil, err
	}
	if known := q.known.findURL("", url); known != nil && known.IsMail() && known.Channel == (Channel{}) {
		return q.edit(ctx, actor, known.ID, func(c *records.Change, d *Destination) error {
			d.Channel = channel
			if err := d.apply(Settings{Name: &name}); err != nil {
				return err
			}
			return d.save(c, "destination_changed", map[string]string{"name": d.Name})
		})
	}
	return q.add(ctx, actor, "", Settings{Name: &name, URL: &url}, "", channel)
}

// Channels lists the destinations for alerts, oldest first. It reads no store.
func (q *Queue) Channels() (channels []*Destination) {
	q.known.mu.RLock()
	defer q.known.mu.RUnlock()
	for _, d := range q.known.byID {
		if d.Channel.Format != "" {
			channels = append(channels, d)
		}
	}
	slices.SortFunc(channels, func(a, b *Destination) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return channels
}

// ChannelReports says how each of Channels is doing.
func (q *Queue) ChannelReports(ctx context.Context) ([]Report, error) {
	return q.reports(ctx, q.Channels())
}

// SendNow makes one attempt without any store, under the id that the queue would give the message.
func (q *Queue) SendNow(ctx context.Context, to *Destination, m Message) Tried {
	now := q.now()
	outcome := q.options.Send(ctx, Attempt{
		ID: deliveryID(to.ID, m.Reference), URL: to.URL, Secrets: to.secrets(now), Time: now,
		Subject: m.Subject, ContentType: m.ContentType, Payload: m.Payload, Allowed: q.known.networks(),
	})
	return Tried{Outcome: outcome, At: now, Took: q.now().Sub(now)}
}
