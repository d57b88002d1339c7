package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Finding is all of a subject's refusals that had one cause, under one policy version. Its Check
// and Spenders are those of the largest spell.
type Finding struct {
	history.Incident
	// Subject is the one asked about, within this finding's tenant.
	Subject Subject
	// Spells are the unbroken runs of refusals, the largest first.
	Spells []history.Incident
	// Recorded is the episode whose first request's checks stand for the rest.
	Recorded *history.Episode
	// Policy is the version that decided; nil if the records no longer have it.
	Policy *publish.Version
	// Override is the change that gave the tenant this limit, if an override did.
	Override *records.Entry
	// Heavy lists the refused routes on which one request spends more than one unit of the rate.
	Heavy []policyrecord.Route
	// WeighedBy is set instead if a request's weight follows its records or its complexity.
	WeighedBy policyrecord.Bound
	// Bound is the one that was broken, if any. For a late finding it is the class's, and Seen is unknown.
	Bound *policyrecord.Breach
	// Adaptation is nil unless the class adapted to load, and the request met its limits.
	Adaptation *Adaptation
	// KeyNames has the names of the tenant's keys, by id.
	KeyNames map[string]string
	// Currency is that of the policy that decided.
	Currency string
	// Uncertain is what uncertain operations hold now of the budget that refused; nil if nothing.
	Uncertain *Holds

	// disclosed says that callers were told all costs then.
	disclosed bool
}

// findings joins the incidents of one cause, so that a day of them reads as one sentence. With
// partial, some incidents are missing.
func (i *inquiry) findings(subject Subject, incidents []history.Incident, partial bool) ([]Finding, error) {
	var findings []Finding
	for _, incident := range incidents {
		if at := slices.IndexFunc(findings, func(f Finding) bool { return f.sameCause(incident) }); at >= 0 {
			findings[at].add(incident)
			continue
		}
		subject.Tenant = tenantOf(i.Node, incident.Tenant)
		f := Finding{Incident: incident, Subject: subject, Spells: []history.Incident{incident}, Recorded: incident.Episodes[0]}
		f.Exact = f.Exact && !partial
		findings = append(findings, f)
	}
	for n := range findings {
		if err := i.complete(&findings[n]); err != nil {
			return nil, err
		}
	}
	rank := map[history.Kind]int{history.Observed: 1}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(rank[a.Kind], rank[b.Kind]), cmp.Compare(b.Count, a.Count))
	})
	return findings, nil
}

// sameCause compares numbers too: an override or a plan can change them within a policy version.
// Those of a lowered limit change with every step, and are one cause.
func (f *Finding) sameCause(other history.Incident) bool {
	if f.Check == nil || other.Check == nil {
		return f.Cause == other.Cause && f.Check == other.Check
	}
	return f.Cause == other.Cause && (f.Check.Limit.Lowered() || f.Check.Limit.Effective == other.Check.Limit.Effective)
}

func (f *Finding) add(spell history.Incident) {
	f.Spells = append(f.Spells, spell)
	f.Count, f.Exact = f.Count+spell.Count, f.Exact && spell.Exact
	if spell.First.Before(f.First) {
		f.First = spell.First
	}
	if spell.Last.After(f.Last) {
		f.Last = spell.Last
	}
	f.Routes, f.Keys = sumTallies(f.Routes, spell.Routes), sumTallies(f.Keys, spell.Keys)
	f.Users, f.Addresses = sumTallies(f.Users, spell.Users), sumTallies(f.Addresses, spell.Addresses)
}

func sumTallies(a, b []history.Tally) []history.Tally {
	sum := slices.Clone(a)
	for _, tally := range b {
		if at := slices.IndexFunc(sum, func(t history.Tally) bool { return t.Name == tally.Name }); at >= 0 {
			sum[at].Count += tally.Count
		} else {
			sum = append(sum, tally)
		}
	}
	slices.SortFunc(sum, func(a, b history.Tally) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Name, b.Name))
	})
	return sum[:min(len(sum), history.TopSize)]
}

// complete adds what history does not hold.
func (i *inquiry) complete(f *Finding) (err error) {
	f.Routes = slices.DeleteFunc(slices.Clone(f.Routes), func(t history.Tally) bool { return t.Name == "" })
	// An episode lists everyone whom it refused, and the question may be about one of them.
	asked := f.Subject.inHistory()
	if asked.Key != "" || asked.User != "" || asked.Address.IsValid() {
		f.Keys, f.Users, f.Addresses = only(f.Keys, asked.Key), only(f.Users, asked.User), only(f.Addresses, asked.Address.String())
	}
	if f.Policy, err = i.version(f.Version); err != nil {
		return err
	}
	f.Bound = BreachIn(f.Check)
	i.addSpending(f)
	if class := i.class(f.Policy, f.Class); class != nil {
		f.Bound = cmp.Or(f.Bound, boundOnAnswer(class, f.Code))
		f.addWeights(class)
		if err := i.addAdaptation(f, class); err != nil {
			return err
		}
	}
	if f.Tenant == "" {
		return nil
	}
	if f.KeyNames, err = i.namesOfKeys(f.Tenant); err != nil || !f.overridden() {
		return err
	}
	changes, err := i.changesOf(f.Tenant)
	if at := slices.IndexFunc(changes.Items, func(e records.Entry) bool {
		return e.Action == "override_set" && e.Detail["class"] == f.Class && !e.Time.After(f.Last)
	}); at >= 0 {
		f.Override = &changes.Items[at]
	}
	return err
}

func (f *Finding) addWeights(class *policyrecord.Class) {
	// The test keys' limit counts requests, whatever they weigh.
	if !f.metered() || !f.Check.OverRate || f.byTestLimit() {
		return
	}
	if class.Weigh != nil {
		f.WeighedBy = class.Weigh.By
		return
	}
	for _, route := range class.Routes {
		if route.Weight > 1 && len(only(f.Routes, route.Match)) > 0 {
			f.Heavy = append(f.Heavy, route)
		}
	}
}

func only(tallies []history.Tally, name string) []history.Tally {
	return slices.DeleteFunc(slices.Clone(tallies), func(t history.Tally) bool { return t.Name != name })
}

func (f *Finding) overridden() bool {
	if f.Check == nil {
		return false
	}
	limit := f.Check.Limit
	if f.Check.OverRate {
		return limit.RateFrom == policyrecord.LevelOverride || limit.BurstFrom == policyrecord.LevelOverride
	}
	return limit.ConcurrencyFrom == policyrecord.LevelOverride
}

// refusingHalf is the limit without the half, rate or concurrency, that had room.
func (f *Finding) refusingHalf() policyrecord.Effective {
	limit := f.Check.Limit.Effective
	limit.HasRate, limit.HasConcurrency, limit.Observed = f.Check.OverRate, !f.Check.OverRate, false
	return limit
}

// hopeless reports whether the limit could never admit the request, however long it waited.
func (f *Finding) hopeless() bool {
	if f.Check.OverRate {
		return f.Check.Wait == 0
	}
	return f.Check.Limit.Concurrency == 0
}
