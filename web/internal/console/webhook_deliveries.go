package console

import (
	"cmp"
	"net/http"

	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/views/page"
)

// deliveriesAboveSettings keeps a destination's settings within reach on its page.
const deliveriesAboveSettings = 10

func (c *console) webhookDelivery(d delivery.Addressed) page.WebhookDelivery {
	return page.WebhookDelivery{
		ID: d.ID, Reference: d.Reference, Subject: d.Subject, To: c.webhookTarget(d.To), State: string(d.State),
		Accepted: d.Accepted, At: d.At, Attempts: int64(d.Attempts), Last: webhookAttempt(d.Last),
	}
}

func (c *console) webhookDeliveries(v *visit, destination string, state delivery.State) (page.WebhookDeliveries, error) {
	request := v.pageRequest()
	if destination != "" {
		request.Limit = deliveriesAboveSettings
	}
	found, err := c.Deliveries.Deliveries(v.ctx, destination, state, request)
	list := page.WebhookDeliveries{State: string(state), Pages: v.pages(found.Next), Here: v.here()}
	for _, d := range found.Items {
		list.Items = append(list.Items, c.webhookDelivery(d))
	}
	return list, err
}

func (c *console) showFailedDeliveries(v *visit) error {
	list, err := c.webhookDeliveries(v, "", delivery.Failed)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, page.WebhookFailures(list))
}

func (c *console) showDelivery(v *visit) error {
	found, payload, err := c.Deliveries.Delivery(v.ctx, v.param("id"))
	if err != nil {
		return err
	}
	if v.user.Role != admin {
		payload = nil
	}
	return v.render(http.StatusOK, page.WebhookDeliveryPage(c.webhookDelivery(found), payload))
}

func (v *visit) mended(remedy delivery.Remedy, count int64, destination string) error {
	next := cmp.Or(v.form().Values.Get("next"), page.WebhookDestinationURL(destination))
	return v.redirect(next, v.printer.Count("webhooks."+string(remedy), count, nil))
}

func (c *console) mendDelivery(remedy delivery.Remedy) func(*visit) error {
	return func(v *visit) error {
		if err := c.Deliveries.Mend(v.ctx, v.actor(), remedy, v.param("id")); err != nil {
			return err
		}
		return v.mended(remedy, 1, delivery.DestinationOf(v.param("id")))
	}
}

func (c *console) mendDeliveries(remedy delivery.Remedy) func(*visit) error {
	return func(v *visit) error {
		count, err := c.Deliveries.MendAll(v.ctx, v.actor(), remedy, v.param("id"))
		if err != nil {
			return err
		}
		return v.mended(remedy, count, v.param("id"))
	}
}
