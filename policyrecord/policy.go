package policyrecord

import (
	"net/netip"
	"net/url"
	"slices"
	"time"
)

// DefaultClass takes every request that matches no route. It exists whether or not the policy
// describes it.
const DefaultClass = "default"

// Policy is a validated policy with its defaults filled in. It is never changed once built.
type Policy struct {
	Deployment Deployment
	Identity   Identity
	Plans      map[string]*Plan
	Classes    map[string]*Class
	// Settings is what the policy was built from, in canonical form. Clone it before editing.
	Settings Settings

	// setup is nil for a policy that is judged apart from any server.
	setup *Setup
}

// Deployment holds what applies across all classes.
type Deployment struct {
	Name           string
	Zone           *time.Location
	Currency       string
	Upstream       *url.URL
	Mode           Mode
	DocsURL        string
	Approval       Approval
	TrustedProxies []netip.Prefix
	CORSOrigins    []string
	// Limits has the scopes deployment and ip. The latter meters only callers with no tenant.
	Limits Limits
	// Budget bounds all paid operations together; nil if nothing does.
	Budget *Budget
	// Signals has those that are described here or that a class reads, by name.
	Signals []Signal
	// Evidence is for all classes together.
	Evidence Evidence
}

// Plan holds the limits that a tenant's requests meet whichever class they are in.
type Plan struct {
	Name string
	// Limits has the scopes tenant, user and key.
	Limits Limits
	// Quota and Budget are nil where the plan has none.
	Quota  *Quota
	Budget *Budget
}

// Class is an operation class: routes that share limits and an outage policy.
type Class struct {
	Name   string
	Owner  string
	Routes []Route
	// Mode is the class's own, or else the deployment's.
	Mode Mode
	// Public classes need no credential.
	Public bool
	Limits Limits
	// Plans changes Limits, field by field, for the tenants of a plan.
	Plans map[string]Limits
	// Field is what the limit of the scope field meters; nil if the class has none.
	Field *FieldSource
	// Exempt lists what the class's requests are spared.
	Exempt []Exemption
	// Weigh makes a request's weight follow the work inside it; nil leaves the route's alone.
	Weigh  *Weigh
	Bounds Bounds
	Outage Outage
	Retry  Retry
	// Background classes have no routes: workers ask for their units by API.
	Background bool
	Priority   Priority
	// Queue is nil for a class whose requests never wait for a slot.
	Queue *Queue
	// Spend is nil for a class whose work costs nothing.
	Spend       *Spend
	Billing     Billing
	Idempotency Idempotency

	Objective Objective
	Evidence  Evidence
	// Adaptive is nil for a class whose limits stay as stated.
	Adaptive *Adaptive
	// Upstream is the class's own, or else the deployment's. Breaker is that upstream's, or nil.
	Upstream *url.URL
	Breaker  *Breaker
}

// Route puts the requests that match a pattern in a class.
type Route struct {
	// Match is the pattern in its canonical spelling, such as "GET /{version}/items/{id}".
	Match string
	// Weight is what one request spends from each rate; at least 1.
	Weight int64
	// Host, if set, is a lower-case name with no port, or "*." and a name for any one label before it.
	Host string
	// Credential, if set, is the kind that must have proved the caller.
	Credential Credential
	// Note says what is expensive about the operation.
	Note string
}

// Exemption is something that a class's requests are spared.
type Exemption string

// The exemptions. The first three are from limits across classes, never from the class's own.
const (
	ExemptIP         Exemption = "ip"
	ExemptDeployment Exemption = "deployment"
	ExemptPlan       Exemption = "plan"
	ExemptSuspension Exemption = "suspension"
)

// IsExempt reports whether the class's requests are spared something.
func (c *Class) IsExempt(from Exemption) bool { return slices.Contains(c.Exempt, from) }

// Inspects reports whether the class looks inside a request: for a bound on it, a field, a weight,
// or the ledger.
func (c *Class) Inspects() bool {
	b := &c.Bounds
	return b.BodyBytes != nil || b.Records != nil || b.Files != nil || b.FileBytes != nil || b.PageSize != nil ||
		b.GraphQL != nil || c.Field != nil || c.Weigh != nil || c.KeepsOperations()
}

// KeepsOperations reports whether a request of the class can be an operation in the ledger.
func (c *Class) KeepsOperations() bool {
	return c.Spend != nil || c.Idempotency == IdempotencyOptional || c.Idempotency == IdempotencyRequired
}

// mostWork is the most records or complexity that the class weighs a request by; zero if it does
// not weigh, or lacks the bound.
func (c *Class) mostWork() int64 {
	switch {
	case c.Weigh != nil && c.Weigh.By == BoundRecords && c.Bounds.Records != nil:
		return c.Bounds.Records.Max
	case c.Weigh != nil && c.Weigh.By == BoundComplexity && c.Bounds.GraphQL != nil:
		return c.Bounds.GraphQL.Complexity
	}
	return 0
}

// Heaviest is the most that one request within the class's bounds can weigh, on any route.
func (c *Class) Heaviest() int64 {
	weight := int64(1)
	for _, route := range c.Routes {
		weight = max(weight, route.Weight)
	}
	if c.Weigh == nil {
		return weight
	}
	return weight * c.Weigh.Times(c.mostWork())
}

// Outage says what a class does while the counter store is down.
type Outage struct {
	Action OutageAction
	// Ceiling caps each tenant during a fallback. Nil means the tenant's own rate, or
	// DefaultCeiling where it has none.
	Ceiling *Rate
	// For is how long a fallback lasts before the class rejects.
	For    time.Duration
	Reason string
}

// Retry is the retry contract that a class publishes to its callers.
type Retry struct {
	Attempts int64
	Deadline time.Duration
}

// Mode says whether limits refuse requests or only record what they would refuse.
type Mode string

// The modes.
const (
	Enforce Mode = "enforce"
	Observe Mode = "observe"
)

// OutageAction is a class's choice for the time that the counter store is down.
type OutageAction string

// The outage actions.
const (
	Fallback OutageAction = "fallback"
	Reject   OutageAction = "reject"
)

// DefaultCeiling caps a fallback for a caller that has no rate of its own.
func DefaultCeiling() Rate { return Rate{Units: 600, Period: time.Minute} }
