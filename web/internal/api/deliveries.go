package api

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/records"
)

func (a *api) deliveryCalls() {
	hand := operation("POST /deliveries", admin, "hand-over-delivery", "Hand over a webhook: 202 once it is stored, and 200 for a repeat")
	hand.DefaultStatus = http.StatusAccepted
	register(a, forApplications(hand), a.handOver)
	answer(a, operation("GET /deliveries", support, "list-deliveries", "Failed, waiting or delivered deliveries"), a.listDeliveries)
	answer(a, operation("GET /deliveries/totals", support, "count-deliveries", "How many deliveries are in each state"), a.countDeliveries)
	answer(a, forApplications(operation("GET /deliveries/{delivery}", support, "get-delivery", "One delivery")), a.getDelivery)

	perform(a, operation("POST /deliveries/{delivery}/replay", admin, "replay-delivery", "Queue a failed delivery again"), a.mendDelivery(delivery.Replay))
	perform(a, operation("DELETE /deliveries/{delivery}", admin, "discard-delivery", "Delete a failed delivery"), a.mendDelivery(delivery.Discard))
	answer(a, operation("POST /destinations/{destination}/replay", admin, "replay-deliveries", "Queue all of a destination's failed deliveries again"), a.mendDeliveries(delivery.Replay))
	answer(a, operation("POST /destinations/{destination}/discard", admin, "discard-deliveries", "Delete all of a destination's failed deliveries"), a.mendDeliveries(delivery.Discard))
}

type attemptView struct {
	At     time.Time `json:"at"`
	TookMS int64     `json:"took_ms"`
	Status int       `json:"status,omitempty" doc:"Absent if there was no answer."`
	Cause  string    `json:"cause,omitempty" doc:"Absent for a success."`
	Detail string    `json:"detail,omitempty"`
}

func viewAttempt(t delivery.Tried) *attemptView {
	if t.At.IsZero() {
		return nil
	}
	return &attemptView{t.At, t.Took.Milliseconds(), t.Status, string(t.Cause), t.Detail}
}

type deliveryView struct {
	ID            string       `json:"id" doc:"The webhook-id of every attempt."`
	Reference     string       `json:"reference,omitempty"`
	Tenant        string       `json:"tenant,omitempty"`
	Destination   string       `json:"destination"`
	Secret        string       `json:"secret,omitempty" doc:"The destination's, only in the answer to the hand-over that added it."`
	State         string       `json:"state" enum:"waiting,delivered,failed"`
	Accepted      time.Time    `json:"accepted"`
	Due           time.Time    `json:"due,omitzero" doc:"The earliest that a waiting delivery is next tried."`
	Ended         time.Time    `json:"ended,omitzero"`
	Attempts      int          `json:"attempts"`
	LastAttempt   *attemptView `json:"last_attempt,omitempty"`
	Bytes         int64        `json:"bytes"`
	PayloadBase64 []byte       `json:"payload_base64,omitempty" doc:"Only for one delivery, until it is delivered, and not for support."`
}

func viewDelivery(d delivery.Addressed) deliveryView {
	view := deliveryView{
		ID: d.ID, Reference: d.Reference, Tenant: d.To.Tenant, Destination: d.To.ID, State: string(d.State),
		Accepted: d.Accepted, Ended: d.At, Attempts: d.Attempts, LastAttempt: viewAttempt(d.Last), Bytes: d.Bytes,
	}
	if d.State == delivery.Waiting {
		view.Due, view.Ended = d.At, time.Time{}
	}
	return view
}

// payloadMember is the one member of a body that is passed on unread.
const payloadMember = "payload"

type newDelivery struct {
	Tenant        string          `json:"tenant,omitempty" doc:"Whose destination it is. With url and no tenant, the deployment's own."`
	URL           string          `json:"url,omitempty" doc:"Give this or destination. A URL that is new to the tenant becomes a destination."`
	Destination   string          `json:"destination,omitempty"`
	Reference     string          `json:"reference,omitempty" doc:"Your own id for the message. Handing it to the same destination again changes nothing."`
	Payload       json.RawMessage `json:"payload,omitempty" doc:"Any JSON, sent byte for byte as it is written here."`
	PayloadBase64 []byte          `json:"payload_base64,omitempty" doc:"In place of payload, for a body that is not JSON."`
	ContentType   string          `json:"content_type,omitempty" doc:"application/json by default."`
	Subject       string          `json:"subject,omitempty" doc:"For mail."`
}

type handedOver struct {
	Status int
	Body   deliveryView
}

func (a *api) handOver(c *call, in *struct{ Body newDelivery }) (*handedOver, error) {
	body := &in.Body
	var err error
	switch {
	case len(body.Payload) > 0 && len(body.PayloadBase64) > 0:
		err = records.Invalid("payload_required", nil)
	case body.Destination != "":
		_, err = a.destinationFor(c, body.Destination)
	case !c.reaches(body.Tenant):
		err = errTenantRequired()
	}
	if err != nil {
		return nil, err
	}
	receipt, err := a.Deliveries.Hand(c, c.actor(), delivery.Message{
		Tenant: body.Tenant, Destination: body.Destination, URL: body.URL, Reference: body.Reference,
		Subject: body.Subject, ContentType: body.ContentType, Payload: append(body.Payload, body.PayloadBase64...),
	})
	if err != nil {
		return nil, err
	}
	out := &handedOver{http.StatusAccepted, viewDelivery(delivery.Addressed{Delivery: receipt.Delivery, To: receipt.Destination})}
	if receipt.Repeated {
		out.Status = http.StatusOK
	}
	if receipt.Added {
		out.Body.Secret = receipt.Destination.Secret
	}
	return out, nil
}

func (a *api) listDeliveries(c *call, in *struct {
	State       string `query:"state" enum:"failed,waiting,delivered" default:"failed" doc:"The waiting ones come as they are due, and need a destination. Others come newest first."`
	Destination string `query:"destination"`
	Paging
}) (list[deliveryView], error) {
	page, err := a.Deliveries.Deliveries(c, in.Destination, delivery.State(in.State), in.request())
	return listOf(page.Items, page.Next, viewDelivery), err
}

type deliveryTotalsView struct {
	Waiting   int64 `json:"waiting"`
	Failed    int64 `json:"failed"`
	Delivered int64 `json:"delivered" doc:"Those that are still kept."`
}

func (a *api) countDeliveries(c *call, _ *struct{}) (deliveryTotalsView, error) {
	totals, err := a.Deliveries.Totals(c)
	return deliveryTotalsView(totals.Counts), err
}

// DeliveryPath is the input of a call on one delivery.
type DeliveryPath struct {
	Delivery string `path:"delivery" doc:"The delivery's id, which begins with msg_."`
}

func (a *api) getDelivery(c *call, in *DeliveryPath) (deliveryView, error) {
	found, payload, err := a.Deliveries.Delivery(c, in.Delivery)
	if err == nil && !c.reaches(found.To.Tenant) {
		err = delivery.ErrNoDelivery()
	}
	if err != nil {
		return deliveryView{}, err
	}
	view := viewDelivery(found)
	if c.token.Role != support {
		view.PayloadBase64 = payload
	}
	return view, nil
}

func (a *api) mendDelivery(remedy delivery.Remedy) func(*call, *DeliveryPath) error {
	return func(c *call, in *DeliveryPath) error { return a.Deliveries.Mend(c, c.actor(), remedy, in.Delivery) }
}

type mendedDeliveriesView struct {
	Count int64 `json:"count"`
}

func (a *api) mendDeliveries(remedy delivery.Remedy) func(*call, *DestinationPath) (mendedDeliveriesView, error) {
	return func(c *call, in *DestinationPath) (mendedDeliveriesView, error) {
		count, err := a.Deliveries.MendAll(c, c.actor(), remedy, in.Destination)
		return mendedDeliveriesView{count}, err
	}
}
