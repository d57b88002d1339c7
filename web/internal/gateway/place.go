package gateway

import (
	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/web/internal/crowd"
)

// takePlace refuses an admitted request that the process has no room to carry, whatever its class's mode.
func (x *exchange) takePlace() {
	if x.decision.Reason != enforce.Admitted {
		return
	}
	g := x.gateway
	var ok bool
	if x.place, ok = g.places.Take(x.placeHolder); !ok {
		x.ticket.Refuse(g.clock.Now(), &x.decision, enforce.CapacityExhausted)
		g.advise(advice{"too many requests are in flight, so those who have most are refused; give the class a concurrency limit, or raise --max-connections", x.decision.Class},
			"class", x.decision.Class, "tenant", x.decision.Tenant)
	}
}

func (x *exchange) placeHolder() crowd.Holder {
	if of := x.asked.Caller.Tenant; of != nil {
		return crowd.Holder{Tenant: of.ID}
	}
	return crowd.Holder{Network: crowd.Network(x.asked.Address)}
}
