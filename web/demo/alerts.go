package demo

import (
	"context"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/alert"
	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// playTrouble adds to a minute the calls that cause alerts. It also evaluates the alerts around
// those calls and the outage, which the background work of this clock would miss.
func (p *past) playTrouble(ctx context.Context, start time.Time, ago time.Duration) error {
	const earlier, outageEnds = 7 * time.Hour, 3*day + 8*time.Minute
	within := func(from, to time.Duration) bool { return ago <= from && ago >= to }
	if within(earlier, earlier-12*time.Minute) || within(outageEnds+11*time.Minute, outageEnds-2*time.Minute) || ago == time.Minute {
		p.clock.advanceTo(start)
		if err := p.Alerts.Evaluate(ctx); err != nil {
			return err
		}
	}
	flood := func(by caller, calls int) {
		for i := range calls {
			p.calls = append(p.calls, call{by, start.Add(time.Minute * time.Duration(i) / time.Duration(calls)), http.MethodGet, "/v1/items/1", ""})
		}
		slices.SortFunc(p.calls, func(a, b call) int { return a.at.Compare(b.at) })
	}
	if within(earlier+3*time.Minute, earlier+time.Minute) {
		flood(caller{keyHeader, "flj_guessed", netip.MustParseAddr("198.51.100.99")}, 45)
	}
	if within(7*time.Minute, time.Minute) {
		flood(p.cast.callers[school][0], 16)
	}
	return nil
}

// addChannel sends the alerts from now on to the server at base.
func addChannel(ctx context.Context, n *node.Node, base, console string) error {
	_, err := n.Alerts.AddChannel(ctx, admin(), "Sample on-call chat", base+"/customers/chat", delivery.Channel{Format: alert.Slack, Language: "ar", Console: console})
	return err
}
