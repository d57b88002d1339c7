package delivery

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"mime"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	maxReferenceLength   = 200
	maxSubjectLength     = 300
	maxContentTypeLength = 100
	referenceReused      = "delivery_reference_reused"
)

// Message is what an application hands over.
type Message struct {
	// Tenant is empty for the deployment's own. Beside Destination it is optional, and is checked.
	Tenant string
	// Exactly one of Destination, an id, and URL is given. A URL that the tenant has not used
	// before becomes a destination.
	Destination, URL string
	// Reference is the application's own id. While a delivery is kept, handing the same one to the
	// same destination again changes nothing.
	Reference string
	// Subject is for mail, whose Payload is plain text.
	Subject string
	// ContentType is application/json unless it is given.
	ContentType string
	Payload     []byte
}

// Receipt says that a message is committed.
type Receipt struct {
	Delivery    Delivery
	Destination *Destination
	// Added says that the destination is new, and Repeated that the delivery is not.
	Added, Repeated bool
}

// Hand accepts a message. The actor is audited only if a destination is added.
func (q *Queue) Hand(ctx context.Context, actor records.Actor, m Message) (receipt Receipt, err error) {
	if err := m.clean(q.options.Bounds); err != nil {
		return Receipt{}, err
	}
	if receipt.Destination, receipt.Added, err = q.destinationFor(ctx, actor, &m); err != nil {
		return Receipt{}, err
	}
	to, now := receipt.Destination, q.now()
	fresh := Delivery{
		ID: deliveryID(to.ID, cmp.Or(m.Reference, rand.Text())), Reference: m.Reference, State: Waiting, Accepted: now, At: now,
		Subject: m.Subject, ContentType: m.ContentType, Bytes: int64(len(m.Payload)),
	}
	if m.Reference != "" {
		fresh.Digest = tagOf([]byte(m.Subject), []byte(m.ContentType), m.Payload)
	}
	var stored Delivery
	var repeated bool
	var refusal error
	defer q.woken.Raise() // even if the commit was not confirmed, since it may have happened
	err = q.commit(context.WithoutCancel(ctx), []string{deliveryPrefix + fresh.ID, standingPrefix + to.ID}, func(b *books) (err error) {
		refusal = nil
		if stored, repeated, err = records.Get[Delivery](b.tx, deliveryPrefix+fresh.ID); err != nil || repeated {
			return err
		}
		a, err := b.open(to.ID)
		if refusal = q.refuseMore(to, a.Standing, fresh.Bytes); err != nil || refusal != nil {
			return err
		}
		b.totals.Accepted++
		stored, a.called = fresh, true
		stored.Number = b.totals.Accepted
		return errors.Join(b.tx.Put(stored.entry().payloadKey(), m.Payload), b.enter(&stored))
	})
	switch {
	case err != nil:
		return Receipt{}, err
	case refusal != nil:
		return Receipt{}, refusal
	case stored.Digest != fresh.Digest:
		return Receipt{}, records.Conflict(referenceReused, records.Args{"ID": stored.ID})
	}
	receipt.Delivery, receipt.Repeated = stored, repeated
	return receipt, nil
}

// Notify hands over a message of the deployment's own, to a webhook's URL or to mailto:ADDRESS.
// Of those with one reference and destination only the first is sent, however the others are worded.
func (q *Queue) Notify(ctx context.Context, m Message) error {
	_, err := q.Hand(ctx, system(), m)
	if hasCode(err, referenceReused) {
		return nil
	}
	return err
}

func hasCode(err error, code string) bool {
	coded, ok := errors.AsType[*records.Error](err)
	return ok && coded.Code == code
}

func (m *Message) clean(bounds Bounds) (err error) {
	switch {
	case (m.Destination == "") == (m.URL == ""):
		return records.Invalid("delivery_target", nil)
	case len(m.Payload) == 0:
		return records.Invalid("payload_required", nil)
	case int64(len(m.Payload)) > bounds.PayloadBytes:
		return records.Invalid("payload_too_large", records.Args{"KiB": bounds.PayloadBytes >> 10})
	}
	if m.Reference, err = cleanText(m.Reference, maxReferenceLength, "delivery_reference"); err != nil {
		return err
	}
	if m.Subject, err = cleanText(m.Subject, maxSubjectLength, "delivery_subject"); err != nil {
		return err
	}
	if m.ContentType, err = cleanText(m.ContentType, maxContentTypeLength, "delivery_content_type"); err != nil || m.ContentType == "" {
		return err
	}
	if kind, _, err := mime.ParseMediaType(m.ContentType); err != nil || !strings.Contains(kind, "/") {
		return records.Invalid("delivery_content_type", nil)
	}
	return nil
}

func (q *Queue) destinationFor(ctx context.Context, actor records.Actor, m *Message) (d *Destination, added bool, err error) {
	if m.Destination != "" {
		if d, err = q.Destination(ctx, m.Destination); err == nil && m.Tenant != "" && m.Tenant != d.Tenant {
			err = ErrNoDestination()
		}
		return d, false, err
	}
	url, err := cleanURL(m.Tenant, m.URL)
	if err != nil {
		return nil, false, err
	}
	if d = q.known.findURL(m.Tenant, url); d != nil {
		return d, false, nil
	}
	d, err = q.Add(ctx, actor, m.Tenant, Settings{URL: &url}, "")
	if taken, ok := errors.AsType[*records.Error](err); ok && taken.Code == urlTaken { // Another hand-over came first.
		d, err = q.Destination(ctx, taken.Args["ID"].(string))
		return d, false, err
	}
	return d, true, err
}

func (q *Queue) refuseMore(to *Destination, standing Standing, bytes int64) error {
	switch bounds := q.options.Bounds; {
	case to.Disabled:
		return records.Conflict("destination_disabled", records.Args{"ID": to.ID})
	case standing.Waiting+standing.Failed >= bounds.Held || standing.HeldBytes+bytes > bounds.HeldBytes:
		return records.Conflict("backlog_full", records.Args{"ID": to.ID, "Max": bounds.Held, "MiB": bounds.HeldBytes >> 20})
	}
	return nil
}
