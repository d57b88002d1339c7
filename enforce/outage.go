package enforce

import (
	"cmp"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// fallsBack says whether a class still admits requests in an outage that began at since.
func fallsBack(class *policyrecord.Class, since, now time.Time) bool {
	return class.Outage.Action == policyrecord.Fallback && now.Before(since.Add(class.Outage.For))
}

// fallBack turns the ticket's claim into one that needs no store: the same limits, from their
// last known balances, plus each class's ceiling. It returns false if a class rejects instead.
func (g *Gate) fallBack(now time.Time, request *Request, matches []Match, ticket *Ticket, d *Decision) bool {
	since, down := g.counters.Outage()
	if !down { // It is back already.
		since = now
	}
	for _, match := range matches {
		switch {
		case fallsBack(match.class.Class, since, now):
		case match.class.Mode == policyrecord.Observe:
			d.Observed = AdmissionUnavailable
		default:
			d.attribute(match)
			return false
		}
		if ceiling := request.Version.callersSet(match.class, &request.Caller, now).ceiling; ceiling != nil {
			ticket.add(ceiling, request, request.weightIn(match))
		}
	}
	ticket.claim.Local, d.Fallback = true, true
	return true
}

// overShare says whether a quota refused the claim though the tenant may have units left at other
// replicas. The caller must then not be told to stay away until the period ends.
func (t *Ticket) overShare() bool {
	for i := range t.claim.Checks {
		if t.claim.Checks[i].OverShare {
			return true
		}
	}
	return false
}

// Outage describes a counter store that is down.
type Outage struct {
	Since time.Time
	// Classes has every enforced class, by name.
	Classes []ClassOutage
}

// ClassOutage is what one class is doing about an outage.
type ClassOutage struct {
	Class string
	// FallbackUntil is when the class's fallback expires; zero if it is rejecting.
	FallbackUntil time.Time
}

// Outage returns the outage under way, or nil if the store is up.
func (g *Gate) Outage(now time.Time) *Outage {
	since, down := g.counters.Outage()
	if !down {
		return nil
	}
	outage := &Outage{Since: since}
	for name, class := range g.Live().Policy.Classes {
		if class.Mode == policyrecord.Observe {
			continue
		}
		state := ClassOutage{Class: name}
		if fallsBack(class, since, now) {
			state.FallbackUntil = since.Add(class.Outage.For)
		}
		outage.Classes = append(outage.Classes, state)
	}
	slices.SortFunc(outage.Classes, func(a, b ClassOutage) int { return cmp.Compare(a.Class, b.Class) })
	return outage
}
