package history

import "slices"

// replay estimates a change in two passes. The first sums each tenant's day, which settles those
// whose rates do not change or are out of reach. The second runs the rest through meters.
type replay struct {
	live, proposed LimitsFunc
	offsetMinutes  int64
	preview        Preview
	changes        map[[2]limitsID]*rateChange
	// waiting has the tenants for the second pass.
	waiting map[string][]classDay

	// The rest concerns the tenant at hand.
	tenant         string
	classes        []classDay
	evenly, atOnce []meter
}

// classDay is one tenant's demand in one class.
type classDay struct {
	name string
	*rateChange
	requests, refused, units, peak int64
	// replayed is unset if the change cannot touch the class.
	replayed       bool
	evenly, atOnce verdicts
}

type verdicts struct{ refused, observed int64 }

func (v *verdicts) add(refused, observed int64) {
	v.refused, v.observed = v.refused+refused, v.observed+observed
}

func (r *replay) changeFor(tenant, class string) *rateChange {
	live, proposed := r.live(tenant, class), r.proposed(tenant, class)
	id := [2]limitsID{idOf(live), idOf(proposed)}
	change := r.changes[id]
	if change == nil {
		change = changeBetween(live, proposed)
		r.changes[id] = change
		r.preview.findBlindSpots(live, proposed)
		r.preview.findBlindSpots(proposed, live)
	}
	return change
}

func (r *replay) class(name string) *classDay {
	for i := range r.classes {
		if r.classes[i].name == name {
			return &r.classes[i]
		}
	}
	return nil
}

// sum is the first pass over one tenant.
func (r *replay) sum(tenant string, loads []Load) {
	r.tenant, r.classes = tenant, r.classes[:0]
	var changed bool
	var units, peak int64
	for _, load := range loads {
		class := r.class(load.Class)
		if class == nil {
			r.classes = append(r.classes, classDay{name: load.Class, rateChange: r.changeFor(tenant, load.Class)})
			class = &r.classes[len(r.classes)-1]
		}
		class.requests, class.units, class.peak = class.requests+load.Requests, class.units+load.Units, class.peak+load.Peak
		if load.Kind == Refused {
			class.refused += load.Requests
		}
		changed, units, peak = changed || class.changed, units+load.Units, peak+load.Peak
	}
	if tenant == "" { // Unverified callers meet no tenant's rate.
		return
	}
	fits := true
	for i := range r.classes {
		class := &r.classes[i]
		class.replayed = class.changed || changed && class.across
		for j := 0; class.replayed && j < len(class.rates); j++ {
			if m := newMeter(&class.rates[j], true); m.class == "" {
				fits = fits && m.holds(units, peak)
			} else {
				fits = fits && m.holds(class.units, class.peak)
			}
		}
	}
	if fits {
		r.settle()
	} else {
		r.waiting[tenant] = slices.Clone(r.classes)
	}
	r.tenant = ""
}

// add is the second pass. It takes one tenant's counts after another's, each tenant's oldest first.
func (r *replay) add(c *Count) {
	if c.Tenant != r.tenant {
		r.settle()
		r.tenant, r.classes, r.evenly, r.atOnce = c.Tenant, r.waiting[c.Tenant], r.evenly[:0], r.atOnce[:0]
		for _, class := range r.classes {
			r.evenly, r.atOnce = addMeters(r.evenly, class.rates, false), addMeters(r.atOnce, class.rates, true)
		}
	}
	if class := r.class(c.Class); class.replayed {
		minute := c.Start.Unix()/60 + r.offsetMinutes
		class.evenly.add(spend(r.evenly, minute, c))
		class.atOnce.add(spend(r.atOnce, minute, c))
	}
}

// settle adds the tenant at hand, if there is one, to the preview.
func (r *replay) settle() {
	if r.tenant == "" {
		return
	}
	impact := Impact{Tenant: r.tenant}
	var tightens, harmed, helped bool
	for i := range r.classes {
		tightens = tightens || r.classes[i].tightens
	}
	for i := range r.classes {
		class := &r.classes[i]
		least, most := class.refused, class.refused
		if class.replayed {
			least, most = min(class.evenly.refused, class.atOnce.refused), max(class.evenly.refused, class.atOnce.refused)
			harmed, helped = harmed || class.tightens && most > 0, helped || class.loosens && least < class.refused
			if !tightens { // The record shows how bunched the requests were at worst.
				most = max(least, min(most, class.refused))
			}
			if class.narrower { // The counts do not say which rate refused.
				most = max(most, class.refused)
			}
		}
		impact.add(Estimate{
			Requests: class.requests, Live: class.refused, Proposed: least, ProposedMost: most,
			Observed: min(class.evenly.observed, class.atOnce.observed), ObservedMost: max(class.evenly.observed, class.atOnce.observed),
		})
	}
	switch {
	case harmed || impact.ProposedMost > impact.Live:
		impact.effect = worse
	case helped:
		impact.effect = better
	}
	r.preview.include(impact)
}
