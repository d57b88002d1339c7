package api

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce/delivery"
)

func (a *api) webhookNetworkCalls() {
	answer(a, operation("GET /webhook-networks", support, "list-webhook-networks", "The networks that destinations may be in although they are not public"), a.listWebhookNetworks)
	answer(a, creating(operation("POST /webhook-networks", admin, "allow-webhook-network", "Let every destination reach a network")), a.allowWebhookNetwork)
	perform(a, operation("DELETE /webhook-networks", admin, "withdraw-webhook-network", "End a network's allowance"), a.withdrawWebhookNetwork)
}

type webhookNetworkView struct {
	Network string    `json:"network" example:"10.20.0.0/16"`
	Note    string    `json:"note,omitempty"`
	Added   time.Time `json:"added"`
}

func viewWebhookNetwork(n delivery.Network) webhookNetworkView {
	return webhookNetworkView{n.Prefix.String(), n.Note, n.Added}
}

func (a *api) listWebhookNetworks(c *call, _ *struct{}) (list[webhookNetworkView], error) {
	networks, err := a.Deliveries.Networks(c)
	return listOf(networks, "", viewWebhookNetwork), err
}

type newWebhookNetwork struct {
	Network string `json:"network" doc:"A network in CIDR form, or one address."`
	Note    string `json:"note,omitempty"`
}

func (a *api) allowWebhookNetwork(c *call, in *struct{ Body newWebhookNetwork }) (webhookNetworkView, error) {
	network, err := a.Deliveries.Allow(c, c.actor(), in.Body.Network, in.Body.Note)
	return viewWebhookNetwork(network), err
}

func (a *api) withdrawWebhookNetwork(c *call, in *struct {
	Network string `query:"network" required:"true"`
}) error {
	return a.Deliveries.Withdraw(c, c.actor(), in.Network)
}
