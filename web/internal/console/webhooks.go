package console

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
)

func (c *console) webhookRoutes() []route {
	const destination, one = "/webhooks/destinations/:id", "/webhooks/deliveries/:id"
	return []route{
		get("/webhooks", support, c.showDestinations),
		post("/webhooks", admin, onlyOnce(c.addAnyDestination)),
		get("/tenants/:id/webhooks", support, c.ofTenant(c.showTenantDestinations)),
		post("/tenants/:id/webhooks", admin, onlyOnce(c.ofTenant(c.addTenantDestination))),

		get(destination, support, c.showDestination),
		post(destination, admin, c.saveDestination),
		post(destination+"/rotate", admin, onlyOnce(c.rotateDestination)),
		post(destination+"/enable", admin, c.switchDestination(false, "webhooks.enabled")),
		post(destination+"/disable", admin, c.switchDestination(true, "webhooks.disabled")),
		post(destination+"/remove", admin, c.removeDestination),
		post(destination+"/replay", admin, c.mendDeliveries(delivery.Replay)),
		post(destination+"/discard", admin, c.mendDeliveries(delivery.Discard)),

		get("/webhooks/failed", support, c.showFailedDeliveries),
		get(one, support, c.showDelivery),
		post(one+"/replay", admin, c.mendDelivery(delivery.Replay)),
		post(one+"/discard", admin, c.mendDelivery(delivery.Discard)),

		get("/webhooks/networks", support, c.showWebhookNetworks),
		post("/webhooks/networks", admin, c.allowWebhookNetwork),
		post("/webhooks/networks/withdraw", admin, c.withdrawWebhookNetwork),
	}
}

func (c *console) webhookTarget(d *delivery.Destination) page.WebhookTarget {
	return page.WebhookTarget{ID: d.ID, Name: d.Name, Address: d.Address(), Tenant: c.tenantRef(d.Tenant)}
}

func webhookAttempt(t delivery.Tried) page.WebhookAttempt {
	return page.WebhookAttempt{At: t.At, Status: t.Status, Cause: string(t.Cause), Detail: t.Detail}
}

func (c *console) webhookDestination(r delivery.Report) page.WebhookDestination {
	return page.WebhookDestination{
		WebhookTarget: c.webhookTarget(r.Destination), WebhookCounts: page.WebhookCounts(r.Counts), Pace: r.Pace,
		Health: string(r.Health), Gone: r.Gone, Signed: !r.IsMail(), Last: webhookAttempt(r.Last),
		LastDelivered: r.LastDelivered, PausedUntil: r.PausedUntil, OldSecretUntil: r.OldUntil,
	}
}

// webhooksData lists a tenant's destinations, or all that the query asks for if it is empty.
func (c *console) webhooksData(v *visit, tenant string) (data page.WebhooksData, err error) {
	var found records.Page[delivery.Report]
	switch data.Filter.Values = v.query(); {
	case tenant != "":
		found, err = c.Deliveries.DestinationsOf(v.ctx, tenant, v.pageRequest())
	case data.Filter.Values.Get("show") == "troubled":
		found, err = c.Deliveries.Troubled(v.ctx, v.pageRequest())
	default:
		found, err = c.Deliveries.Destinations(v.ctx, v.pageRequest())
	}
	if err != nil {
		return data, err
	}
	for _, report := range found.Items {
		data.Destinations = append(data.Destinations, c.webhookDestination(report))
	}
	body := fmt.Sprintf(`{"tenant": %q, "url": "https://customer.example/webhooks", "payload": {"type": "order.paid"}}`, cmp.Or(tenant, "acme"))
	data.Example = "curl -H \"Authorization: Bearer $TOKEN\" " + shellWord(v.absolute("/api/v1/deliveries")) + " \\\n  -d " + shellWord(body)
	totals, err := c.Deliveries.Totals(v.ctx)
	data.Totals, data.Pages = page.WebhookCounts(totals.Counts), v.pages(found.Next)
	return data, err
}

func (c *console) showDestinations(v *visit) error {
	data, err := c.webhooksData(v, "")
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, page.Webhooks(data))
}

func (c *console) showTenantDestinations(v *visit, of tenantVisit) error {
	data, err := c.webhooksData(v, of.ID)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, page.TenantWebhooks(of.heading, data))
}

func destinationFields() fieldsByCode {
	return fieldsByCode{
		"destination_url": "url", "destination_exists": "url", "destination_mailbox": "url", "destination_mail_owner": "url",
		"destination_kind": "url", "destination_name": "name", "tenant_not_found": "tenant",
		"pace_invalid": "pace", "pace_above_max": "pace", "max_pace_invalid": "max_pace",
	}
}

// typedDestination states only the fields that were edited, so that a form left open undoes
// nothing that the tenant has changed meanwhile.
func typedDestination(typed url.Values) delivery.Settings {
	edited := func(name string) *string {
		if !typed.Has(name) || typed.Get(name) == typed.Get(page.WebhookLoadedPrefix+name) {
			return nil
		}
		return new(typed.Get(name))
	}
	return delivery.Settings{URL: edited("url"), Name: edited("name"), Pace: edited("pace"), MaxPace: edited("max_pace")}
}

func (c *console) addAnyDestination(v *visit) error {
	return c.addDestination(v, locales.Typed(v.form().Values.Get("tenant")), "", page.Webhooks)
}

func (c *console) addTenantDestination(v *visit, of tenantVisit) error {
	return c.addDestination(v, of.ID, of.ID, func(data page.WebhooksData) templ.Component { return page.TenantWebhooks(of.heading, data) })
}

// addDestination shows a refused form again on the page that lists the destinations of listed.
func (c *console) addDestination(v *visit, tenant, listed string, show func(page.WebhooksData) templ.Component) error {
	d, refused := c.Deliveries.Add(v.ctx, v.actor(), tenant, typedDestination(v.form().Values), "")
	switch {
	case refused == nil && d.IsMail():
		return v.redirect(page.WebhookDestinationURL(d.ID), v.text("webhooks.added", nil))
	case refused == nil:
		return c.showSigningSecret(v, d)
	}
	data, err := c.webhooksData(v, listed)
	if err != nil {
		return err
	}
	return v.refuse(refused, destinationFields(), func(form ui.Form) templ.Component {
		data.Add = form
		return show(data)
	})
}

func (c *console) showSigningSecret(v *visit, d *delivery.Destination) error {
	return v.render(http.StatusOK, page.WebhookSecret(c.webhookTarget(d), d.Secret, d.OldUntil))
}

func (c *console) destinationData(v *visit) (data page.WebhookDestinationData, err error) {
	d, err := c.Deliveries.Destination(v.ctx, v.param("id"))
	if err != nil {
		return data, err
	}
	report, err := c.Deliveries.Report(v.ctx, d)
	if err != nil {
		return data, err
	}
	data.WebhookDestination, data.Settings.Values = c.webhookDestination(report), url.Values{}
	shownURL := d.URL
	if d.Concealed() {
		shownURL = d.Address()
	}
	for name, value := range map[string]string{"url": shownURL, "name": d.Name, "pace": d.Pace.String(), "max_pace": d.MaxPace.String()} {
		data.Settings.Values[name], data.Settings.Values[page.WebhookLoadedPrefix+name] = []string{value}, []string{value}
	}
	state := delivery.State(v.query().Get("state"))
	switch {
	case state == delivery.Waiting || state == delivery.Failed || state == delivery.Delivered:
	case report.Failed > 0:
		state = delivery.Failed
	case report.Waiting > 0:
		state = delivery.Waiting
	default:
		state = delivery.Delivered
	}
	data.Deliveries, err = c.webhookDeliveries(v, d.ID, state)
	return data, err
}

func (c *console) showDestination(v *visit) error {
	data, err := c.destinationData(v)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, page.WebhookDestinationPage(data))
}

func (c *console) saveDestination(v *visit) error {
	d, refused := c.Deliveries.Change(v.ctx, v.actor(), v.param("id"), typedDestination(v.form().Values))
	if refused == nil {
		return v.redirect(page.WebhookDestinationURL(d.ID), v.text("webhooks.saved", nil))
	}
	data, err := c.destinationData(v)
	if err != nil {
		return err
	}
	return v.refuse(refused, destinationFields(), func(form ui.Form) templ.Component {
		data.Settings = form
		return page.WebhookDestinationPage(data)
	})
}

func (c *console) rotateDestination(v *visit) error {
	d, err := c.Deliveries.Rotate(v.ctx, v.actor(), v.param("id"))
	if err != nil {
		return err
	}
	return c.showSigningSecret(v, d)
}

func (c *console) switchDestination(disabled bool, done string) func(*visit) error {
	return func(v *visit) error {
		d, err := c.Deliveries.Change(v.ctx, v.actor(), v.param("id"), delivery.Settings{Disabled: &disabled})
		if err != nil {
			return err
		}
		return v.redirect(page.WebhookDestinationURL(d.ID), v.text(done, nil))
	}
}

func (c *console) removeDestination(v *visit) error {
	if err := c.Deliveries.Remove(v.ctx, v.actor(), v.param("id")); err != nil {
		return err
	}
	return v.redirect("/webhooks", v.text("webhooks.removed", nil))
}
