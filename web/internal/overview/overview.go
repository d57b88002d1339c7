// Package overview says how things stand now, for the deployment and for one tenant. The console
// and the admin API both render its answers.
//
// Invariants:
//   - Looking spends nothing and changes nothing.
//   - No answer takes work for every tenant.
//   - A limit that is counted for each user, key or address is never given one remainder.
package overview

import (
	"context"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/rejections"
)

const (
	// Recent is the time that the totals cover, and Watched the time over which a class in
	// observe mode is judged.
	Recent  = time.Hour
	Watched = 24 * time.Hour
	// maxNear is how many tenants near a limit are named.
	maxNear = 8
)

// Overview is the deployment at one moment.
type Overview struct {
	Totals history.Totals
	Near   []history.Nearness
	// Outage is nil while the counter store is up.
	Outage *enforce.Outage
	// Observing has the traffic of each class in observe mode, in the policy's order.
	Observing []history.Share
}

// Take gathers the overview.
func Take(ctx context.Context, n *node.Node, now time.Time) (o Overview, err error) {
	o.Outage = n.Gate.Outage(now)
	if o.Near, err = n.History.Nearest(ctx, maxNear); err != nil {
		return Overview{}, err
	}
	if o.Totals, err = n.History.Totals(ctx, history.Selection{Range: rejections.Last(Recent, now)}); err != nil {
		return Overview{}, err
	}
	policy := n.Gate.Live().Policy
	observing := slices.DeleteFunc(policy.ClassNames(), func(name string) bool { return policy.Classes[name].Mode != policyrecord.Observe })
	if len(observing) == 0 {
		return o, nil
	}
	watched, err := n.History.Totals(ctx, history.Selection{Range: rejections.Last(Watched, now)})
	traffic := map[string]history.Traffic{}
	for _, class := range watched.Classes {
		traffic[class.Name] = class.Traffic
	}
	for _, name := range observing {
		o.Observing = append(o.Observing, history.Share{Name: name, Traffic: traffic[name]})
	}
	return o, err
}
