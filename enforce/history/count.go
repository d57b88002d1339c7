package history

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce"
)

// Set is a family of counts.
type Set int

// The sets.
const (
	// Deployment is Admissions and Refusals summed over tenants.
	Deployment Set = iota
	// Admissions has the kind Admitted.
	Admissions
	// Refusals has the kinds Refused, Observed and Late.
	Refusals
	// Spenders has the kinds SpentByKey and SpentByUser. A roll-up keeps the TopSize rows with
	// the most units for each tenant, class and kind.
	Spenders
	// Routes has the kind Served, by the hour only. Tenant holds the route, and Code says how the
	// requests ended.
	Routes
)

// Detailed reports whether the set loses its minutes at Horizon.Detail.
func (s Set) Detailed() bool { return s == Admissions || s == Spenders }

// CountKey says what a Count is of.
type CountKey struct {
	// Start begins a minute, an hour or a day, in UTC.
	Start         time.Time
	Tenant, Class string
	Kind          Kind
	Code          enforce.Reason
	// Spender is a key's or a user's id, in the set Spenders.
	Spender string
}

// Count is a number of requests, and the sum of their weights.
type Count struct {
	CountKey
	Requests, Units int64
}

// Load sums one tenant's counts of one class and kind.
type Load struct {
	Class           string
	Kind            Kind
	Requests, Units int64
	// Peak is the most units in one count.
	Peak int64
}

// In reports whether the count belongs to, or adds to, a set.
func (k *CountKey) In(set Set) bool {
	switch k.Kind {
	case SpentByKey, SpentByUser:
		return set == Spenders
	case Served:
		return set == Routes
	case Admitted:
		return set == Admissions || set == Deployment
	default:
		return set == Refusals || set == Deployment
	}
}

// CountQuery selects counts. An empty Class, Kind or Code matches everything.
type CountQuery struct {
	Set Set
	// OneTenant narrows any set but Deployment to Tenant, which is empty for unverified callers.
	OneTenant bool
	Tenant    string
	Class     string
	Kind      Kind
	Code      enforce.Reason
	Range
	// Coarsest is the longest time that one row may cover.
	Coarsest time.Duration
}

func (q *CountQuery) matches(c *Count) bool {
	return (!q.OneTenant || q.Tenant == c.Tenant) && (q.Class == "" || q.Class == c.Class) &&
		(q.Kind == "" || q.Kind == c.Kind) && (q.Code == "" || q.Code == c.Code) &&
		c.In(q.Set) && !c.Start.Before(q.From) && c.Start.Before(q.To)
}

// Traffic sums requests by what became of them. Admitted includes Observed and Late.
type Traffic struct {
	Admitted, Refused, Observed, Late int64
	// Units is the weight of the admitted requests.
	Units int64
}

func (t *Traffic) add(kind Kind, requests, units int64) {
	switch kind {
	case Admitted:
		t.Admitted += requests
		t.Units += units
	case Refused:
		t.Refused += requests
	case Observed:
		t.Observed += requests
	case Late:
		t.Late += requests
	}
}
