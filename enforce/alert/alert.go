package alert

import (
	"crypto/rand"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// Alert is one thing that needs attention, or did.
type Alert struct {
	ID   string `json:"id"`
	Rule Rule   `json:"rule"`
	// Subject tells a rule's alerts apart: a tenant's id, an address, a route, a replica's name.
	Subject string `json:"subject"`
	Facts
	Fired    time.Time `json:"fired"`
	Resolved time.Time `json:"resolved,omitzero"`

	Acknowledged   time.Time     `json:"acknowledged,omitzero"`
	AcknowledgedBy records.Actor `json:"acknowledged_by,omitzero"`
}

// Facts are as they were when the alert last fired. Each rule fills those that it needs.
type Facts struct {
	Tenant string `json:"tenant,omitempty"`
	// Name is the tenant's or the statement's, as someone typed it.
	Name    string   `json:"name,omitempty"`
	Class   string   `json:"class,omitempty"`
	Classes []string `json:"classes,omitempty"`
	Route   string   `json:"route,omitempty"`
	// Count is of requests, operations or differences, and Tenants of those that were refused.
	Count   int64 `json:"count,omitempty"`
	Tenants int64 `json:"tenants,omitempty"`
	// Part and Whole are what was refused or used and out of how much, or a statement's total and
	// the ledger's. Money is in millionths of Currency.
	Part     int64  `json:"part,omitempty"`
	Whole    int64  `json:"whole,omitempty"`
	Currency string `json:"currency,omitempty"`
	// Exhausted is a quota or a budget at 100%.
	Exhausted bool `json:"exhausted,omitempty"`
	// Paused is a restore that holds paid operations back.
	Paused bool      `json:"paused,omitempty"`
	Since  time.Time `json:"since,omitzero"`
	Until  time.Time `json:"until,omitzero"`
}

// Critical reports whether callers are being refused, or soon will be, for no fault of their own.
func (a *Alert) Critical() bool {
	return a.Rule.IsOutage() || a.Rule == CircuitOpen || a.Rule == Restored && a.Paused || a.Rule == Budget && a.Exhausted && a.Tenant == ""
}

func (r Rule) prefix() string { return firingPrefix + r.Terms().rank + "/" }

func (a *Alert) key() string { return a.Rule.prefix() + a.Subject }

func newID() string { return "alr_" + strings.ToLower(rand.Text()[:16]) }

// restates reports whether a is the same quota or budget as old, under another limit or period.
func (a *Alert) restates(old *Alert) bool {
	return (a.Rule == Quota || a.Rule == Budget) && (a.Whole != old.Whole || !a.Until.Equal(old.Until))
}

func (a *Alert) worsens(old *Alert) bool { return a.Exhausted && !old.Exhausted }

// Event is what a Notice tells. Its values are stored.
type Event string

// The events.
const (
	Firing   Event = "firing"
	Resolved Event = "resolved"
	// Test has no rule and no alerts.
	Test Event = "test"
)

// Notice is one message to every channel: of one alert, or a digest of a rule's.
type Notice struct {
	Event Event     `json:"event"`
	Rule  Rule      `json:"rule"`
	At    time.Time `json:"at"`
	// Count may be more than the Alerts that are listed.
	Count  int64   `json:"count"`
	Alerts []Alert `json:"alerts"`
}

// reference is the same whoever hands the notice over, and however often.
func (n *Notice) reference() string {
	first := n.Alerts[0]
	if first.Exhausted { // It may be used up again under a higher limit.
		return first.ID + "-" + string(n.Event) + "-" + n.At.Format(time.RFC3339Nano)
	}
	return first.ID + "-" + string(n.Event)
}
