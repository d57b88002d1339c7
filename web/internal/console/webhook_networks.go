package console

import (
	"net/http"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
)

func (c *console) webhookNetworks(v *visit) (shown []page.WebhookNetwork, err error) {
	networks, err := c.Deliveries.Networks(v.ctx)
	for _, n := range networks {
		shown = append(shown, page.WebhookNetwork{Network: n.Prefix.String(), Note: n.Note, Added: n.Added})
	}
	return shown, err
}

func (c *console) showWebhookNetworks(v *visit) error {
	networks, err := c.webhookNetworks(v)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, page.WebhookNetworks(networks, ui.Form{}))
}

func (c *console) allowWebhookNetwork(v *visit) error {
	typed := v.form().Values
	_, refused := c.Deliveries.Allow(v.ctx, v.actor(), typed.Get("network"), typed.Get("note"))
	if refused == nil {
		return v.redirect("/webhooks/networks", v.text("webhooks.networks.allowed", nil))
	}
	networks, err := c.webhookNetworks(v)
	if err != nil {
		return err
	}
	fields := fieldsByCode{"network_invalid": "network", "network_too_wide": "network", "network_exists": "network", "network_note": "note"}
	return v.refuse(refused, fields, func(form ui.Form) templ.Component { return page.WebhookNetworks(networks, form) })
}

func (c *console) withdrawWebhookNetwork(v *visit) error {
	if err := c.Deliveries.Withdraw(v.ctx, v.actor(), v.query().Get("network")); err != nil {
		return err
	}
	return v.redirect("/webhooks/networks", v.text("webhooks.networks.withdrawn", nil))
}
