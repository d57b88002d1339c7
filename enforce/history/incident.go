package history

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Incident joins the episodes of one cause that follow on one another, across routes and hours.
// It holds what the sentence of an answer needs, and nothing of another tenant's. Unverified
// callers share incidents, so their Addresses are not for a reply to one of them.
type Incident struct {
	Cause
	Party Party
	// Check is the one that refused, as first recorded; nil if no limit did.
	Check *enforce.Check
	// Count is of the subject's requests in the range. Unless Exact, it is a lower bound.
	Count int64
	Exact bool
	// First and Last bound those requests: to the minute where the question cuts an episode short.
	First, Last time.Time
	// Routes, Keys, Users and Addresses say where and who was refused, the most frequent first.
	Routes, Keys, Users, Addresses []Tally
	// Spenders is set if the limit is the whole tenant's rate or slots, test keys apart. A user's or a key's is used up by them alone.
	Spenders *Spending
	// Episodes are oldest first.
	Episodes []*Episode
}

// Spending names the keys and users whose admitted requests used an allowance up. Counts are in
// units, and are lower bounds.
type Spending struct {
	// Range runs from one refill of the limit before the incident to its end.
	Range
	Keys, Users []Tally
}

// incidentsOf groups episodes that the filter matches, and ranks the groups.
func incidentsOf(filter *Filter, episodes []*Episode) []Incident {
	slices.SortStableFunc(episodes, func(a, b *Episode) int { return a.First.Compare(b.First) })
	type run struct {
		episodes []*Episode
		last     time.Time
	}
	var runs []*run
	latest := map[Cause]*run{}
	for _, e := range episodes {
		current := latest[e.Cause]
		if current == nil || e.First.Sub(current.last) > quietGap || !sameLimit(current.episodes[0].limit(), e.limit()) {
			current = &run{}
			latest[e.Cause], runs = current, append(runs, current)
		}
		current.episodes, current.last = append(current.episodes, e), later(current.last, e.Last)
	}
	incidents := make([]Incident, len(runs))
	for i, run := range runs {
		incidents[i] = newIncident(filter, run.episodes)
	}
	slices.SortStableFunc(incidents, func(a, b Incident) int {
		switch aObserved, bObserved := a.Kind == Observed, b.Kind == Observed; {
		case aObserved == bObserved:
			return cmp.Or(cmp.Compare(b.Count, a.Count), b.Last.Compare(a.Last))
		case aObserved:
			return 1
		default:
			return -1
		}
	})
	return incidents
}

func (e *Episode) limit() *enforce.Limit {
	if check := e.Check(); check != nil {
		return check.Limit
	}
	return nil
}

func newIncident(filter *Filter, episodes []*Episode) Incident {
	first := episodes[0]
	incident := Incident{Cause: first.Cause, Party: first.Party(), Check: first.Check(), Exact: true, Episodes: episodes}
	routes := map[string]int64{}
	refused := [len(roles)]map[string]int64{{}, {}, {}}
	var during Range
	for _, e := range episodes {
		seen := filter.see(e)
		incident.Count += seen.Matched
		incident.Exact = incident.Exact && seen.Exact
		routes[e.Route] += seen.Matched

		hour, minutes := e.ID.Hour(), filter.minutesIn(e)
		from := hour.Add(time.Duration(bits.TrailingZeros64(uint64(minutes))) * time.Minute)
		to := hour.Add(time.Duration(bits.Len64(uint64(minutes)))*time.Minute - time.Millisecond)
		during = during.including(Range{From: later(from, e.First), To: earlier(to, e.Last)})
		for role, top := range e.tops() {
			for _, tally := range top.Tallies {
				if count, _ := e.countOf(top, tally, minutes); count > 0 {
					refused[role][tally.Name] += count
				}
			}
		}
	}
	incident.First, incident.Last = during.From, during.To
	incident.Routes = leaders(routes)
	incident.Keys, incident.Users, incident.Addresses = leaders(refused[0]), leaders(refused[1]), leaders(refused[2])
	return incident
}

// incidentAround returns the episode's incident, as far as it lies within an hour of the episode's own.
func (v *view) incidentAround(e *Episode) (*Incident, error) {
	hour := e.ID.Hour()
	filter := Filter{
		Subject: Subject{Tenant: e.Tenant, Unverified: e.Tenant == ""}, Class: e.Class, Code: e.Code, Kind: e.Kind,
		Range: Range{From: later(hour.Add(-time.Hour), v.horizon), To: hour.Add(2 * time.Hour)},
	}
	episodes, err := v.episodes(&filter, anyEpisode, explainEpisodes)
	if err != nil {
		return nil, err
	}
	whole := len(episodes) < explainEpisodes
	episodes = append(slices.DeleteFunc(episodes, func(other *Episode) bool { return other.ID == e.ID || other.Cause != e.Cause }), e)
	incidents := incidentsOf(&filter, episodes)
	incident := &incidents[slices.IndexFunc(incidents, func(i Incident) bool { return slices.Contains(i.Episodes, e) })]
	incident.Exact = whole
	return incident, v.complete(incident)
}

// complete adds to an incident what its episodes do not hold: who spent the allowance,
// and whether a gap makes its count a lower bound.
func (v *view) complete(incident *Incident) error {
	span := minuteAt(incident.First).including(minuteAt(incident.Last))
	gaps, err := v.gaps(span)
	incident.Exact = incident.Exact && len(gaps) == 0
	if err != nil || incident.Check == nil || incident.Scope != policyrecord.ScopeTenant || incident.Tenant == "" ||
		incident.Check.Limit.Level == policyrecord.LevelTest || incident.Check.Limit.Quota || incident.Check.Limit.IsBudget() {
		return err
	}
	limit := incident.Check.Limit
	span.From = incident.First.Add(-refillTime(incident.Check))
	span = v.covered(v.resolve(span))
	spent := map[Kind]map[string]int64{SpentByKey: {}, SpentByUser: {}}
	q := CountQuery{Set: Spenders, OneTenant: true, Tenant: incident.Tenant, Class: limit.Class, Range: span, Coarsest: day}
	err = v.counts(q, func(c *Count) { spent[c.Kind][c.Spender] += c.Units })
	incident.Spenders = &Spending{Range: span, Keys: leaders(spent[SpentByKey]), Users: leaders(spent[SpentByUser])}
	return err
}

// refillTime is how far back a request can lie and still weigh on the check.
func refillTime(check *enforce.Check) time.Duration {
	limit := check.Limit
	if !check.OverRate || limit.Rate.Units == 0 {
		return time.Minute
	}
	return time.Duration(float64(limit.Rate.Period) * float64(limit.Burst) / float64(limit.Rate.Units))
}
