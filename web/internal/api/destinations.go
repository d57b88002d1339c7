package api

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/web/internal/access"
)

func (a *api) destinationCalls() {
	answer(a, forApplications(operation("GET /destinations", support, "list-destinations", "Webhook destinations, with their backlog and health")), a.listDestinations)
	answer(a, forApplications(creating(operation("POST /destinations", admin, "add-destination", "Add a destination, whose secret is shown only now"))), a.addDestination)
	answer(a, forApplications(operation("GET /destinations/{destination}", support, "get-destination", "One destination")), a.getDestination)
	answer(a, forApplications(operation("PUT /destinations/{destination}", admin, "put-destination", "Change, disable or enable a destination")), a.putDestination)
	answer(a, forApplications(operation("POST /destinations/{destination}/rotate", admin, "rotate-destination", "Replace the secret, which signs on for a day")), a.rotateDestination)
	perform(a, forApplications(operation("DELETE /destinations/{destination}", admin, "remove-destination", "Delete a destination and all its deliveries")), a.removeDestination)

	a.webhookNetworkCalls()
}

type destinationView struct {
	ID            string       `json:"id"`
	Tenant        string       `json:"tenant,omitempty" doc:"Absent for the deployment's own."`
	Name          string       `json:"name,omitempty"`
	Address       string       `json:"address" doc:"The URL's scheme and host, or the mailbox."`
	URL           string       `json:"url,omitempty" doc:"Not for support, since a URL may be a secret, and never for an alert channel."`
	Secret        string       `json:"secret,omitempty" doc:"Only in the answer that makes it."`
	OldSecretEnds time.Time    `json:"old_secret_ends,omitzero"`
	Pace          string       `json:"pace"`
	MaxPace       string       `json:"max_pace"`
	Disabled      bool         `json:"disabled"`
	Gone          bool         `json:"gone" doc:"It is disabled because it answered 410."`
	Health        string       `json:"health" enum:"unused,healthy,slow,failing,paused,disabled"`
	PausedUntil   time.Time    `json:"paused_until,omitzero"`
	Waiting       int64        `json:"waiting"`
	Failed        int64        `json:"failed"`
	Delivered     int64        `json:"delivered" doc:"Those that are still kept."`
	LastAttempt   *attemptView `json:"last_attempt,omitempty"`
	LastDelivered time.Time    `json:"last_delivered,omitzero"`
	Created       time.Time    `json:"created"`
}

func (c *call) viewDestination(r delivery.Report) destinationView {
	view := destinationView{
		ID: r.ID, Tenant: r.Tenant, Name: r.Name, Address: r.Address(), Pace: r.Pace.String(), MaxPace: r.MaxPace.String(),
		Disabled: r.Disabled, Gone: r.Gone, Health: string(r.Health), Waiting: r.Waiting, Failed: r.Failed, Delivered: r.Delivered,
		LastAttempt: viewAttempt(r.Last), LastDelivered: r.LastDelivered, Created: r.Created,
	}
	if c.token.Role != support && !r.Concealed() {
		view.URL = r.URL
	}
	if c.now.Before(r.OldUntil) {
		view.OldSecretEnds = r.OldUntil
	}
	if c.now.Before(r.PausedUntil) {
		view.PausedUntil = r.PausedUntil
	}
	return view
}

// reaches keeps an application to the tenants' destinations. The deployment's own include mail.
func (c *call) reaches(tenant string) bool { return tenant != "" || c.token.Role != access.Application }

func errTenantRequired() error { return records.Invalid("destination_tenant_required", nil) }

// DestinationPath is embedded in the input of a call on one destination.
type DestinationPath struct {
	Destination string `path:"destination" doc:"The destination's id, which begins with dst_."`
}

func (a *api) destinationFor(c *call, id string) (*delivery.Destination, error) {
	d, err := a.Deliveries.Destination(c, id)
	if err == nil && !c.reaches(d.Tenant) {
		err = delivery.ErrNoDestination()
	}
	return d, err
}

func (a *api) listDestinations(c *call, in *struct {
	Tenant   string `query:"tenant"`
	Troubled bool   `query:"troubled" doc:"Only those whose last attempt failed, or that have failed deliveries. Not with tenant."`
	Paging
}) (list[destinationView], error) {
	var page records.Page[delivery.Report]
	var err error
	switch {
	case !c.reaches(in.Tenant):
		err = errTenantRequired()
	case in.Tenant != "" && in.Troubled:
		err = records.Invalid("destination_filters", nil)
	case in.Tenant != "":
		page, err = a.Deliveries.DestinationsOf(c, in.Tenant, in.request())
	case in.Troubled:
		page, err = a.Deliveries.Troubled(c, in.request())
	default:
		page, err = a.Deliveries.Destinations(c, in.request())
	}
	return listOf(page.Items, page.Next, c.viewDestination), err
}

// DestinationSettings is what a caller may say of any destination.
type DestinationSettings struct {
	Name     *string `json:"name,omitempty"`
	URL      *string `json:"url,omitempty" doc:"http, https or, for the deployment's own, mailto."`
	Pace     *string `json:"pace,omitempty" example:"10/s" doc:"From 1/h to 1000/s. Given alone, it raises max_pace if need be."`
	MaxPace  *string `json:"max_pace,omitempty" example:"100/s" doc:"The most that the tenant may set. Given alone, it lowers pace if need be."`
	Disabled *bool   `json:"disabled,omitempty"`
}

type newDestination struct {
	DestinationSettings
	Tenant string `json:"tenant,omitempty"`
	Secret string `json:"secret,omitempty" doc:"A whsec_ secret that the destination already verifies with. By default one is made."`
}

func (a *api) addDestination(c *call, in *struct{ Body newDestination }) (destinationView, error) {
	if !c.reaches(in.Body.Tenant) {
		return destinationView{}, errTenantRequired()
	}
	d, err := a.Deliveries.Add(c, c.actor(), in.Body.Tenant, delivery.Settings(in.Body.DestinationSettings), in.Body.Secret)
	if err != nil {
		return destinationView{}, err
	}
	return a.describeDestination(c, d, d.Secret)
}

func (a *api) describeDestination(c *call, d *delivery.Destination, secret string) (destinationView, error) {
	report, err := a.Deliveries.Report(c, d)
	if err != nil {
		return destinationView{}, err
	}
	view := c.viewDestination(report)
	view.Secret = secret
	return view, nil
}

func (a *api) getDestination(c *call, in *DestinationPath) (destinationView, error) {
	d, err := a.destinationFor(c, in.Destination)
	if err != nil {
		return destinationView{}, err
	}
	return a.describeDestination(c, d, "")
}

func (a *api) putDestination(c *call, in *struct {
	DestinationPath
	Body DestinationSettings
}) (destinationView, error) {
	d, err := a.destinationFor(c, in.Destination)
	if err == nil {
		d, err = a.Deliveries.Change(c, c.actor(), d.ID, delivery.Settings(in.Body))
	}
	if err != nil {
		return destinationView{}, err
	}
	return a.describeDestination(c, d, "")
}

func (a *api) rotateDestination(c *call, in *DestinationPath) (destinationView, error) {
	d, err := a.destinationFor(c, in.Destination)
	if err == nil {
		d, err = a.Deliveries.Rotate(c, c.actor(), d.ID)
	}
	if err != nil {
		return destinationView{}, err
	}
	return a.describeDestination(c, d, d.Secret)
}

func (a *api) removeDestination(c *call, in *DestinationPath) error {
	if _, err := a.destinationFor(c, in.Destination); err != nil {
		return err
	}
	return a.Deliveries.Remove(c, c.actor(), in.Destination)
}
