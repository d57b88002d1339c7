package advice

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Sample bounds the tenants whose minutes are read for one class and plan. They are those with the
// lowest hashes, which says nothing of their traffic and is the same on every replica.
const Sample = 200

type classPlan struct{ class, plan string }

// cohort is the tenants of one plan who called one class.
type cohort struct {
	active  int
	sampled []*demand
}

// demand is one tenant's requests in one class: those admitted, and those refused for their rate.
type demand struct {
	tenant            *tenant.Tenant
	minutes           []minute
	requests, refused int64
}

type minute struct{ number, requests, units int64 }

func (d *demand) add(c *history.Count) {
	if number := c.Start.Unix() / 60; len(d.minutes) == 0 || d.minutes[len(d.minutes)-1].number != number {
		d.minutes = append(d.minutes, minute{number: number})
	}
	last := &d.minutes[len(d.minutes)-1]
	last.requests, last.units = last.requests+c.Requests, last.units+c.Units
	if d.requests += c.Requests; c.Kind == history.Refused {
		d.refused += c.Requests
	}
}

// busy is the p95 of the tenant's units in those windows in which it had any. Windows are counted
// back from the end of the range, so that the latest is whole.
func (d *demand) busy(window time.Duration, end time.Time) int64 {
	length, lastMinute := int64(window/time.Minute), end.Unix()/60-1
	var sums []int64
	var current int64
	for _, m := range d.minutes {
		if back := (lastMinute - m.number) / length; sums == nil || back != current {
			sums, current = append(sums, 0), back
		}
		sums[len(sums)-1] += m.units
	}
	slices.Sort(sums)
	return sums[rank95(len(sums))]
}

// rank95 is the place of the p95 among so many sorted values, by nearest rank.
func rank95(count int) int { return (count*95+99)/100 - 1 }

func (d *demand) rehearse(limit policyrecord.Effective, now time.Time) *history.Rehearsal {
	rehearsal := history.NewRehearsal([]policyrecord.Effective{limit}, now)
	for _, m := range d.minutes {
		key := history.CountKey{Start: time.Unix(m.number*60, 0), Class: limit.Class}
		rehearsal.Add(&history.Count{CountKey: key, Requests: m.requests, Units: m.units})
	}
	return rehearsal
}

// cohorts reads the last day, and returns the part of it since the first sampled request. It leaves
// out tenants whose own rate no suggestion would change.
func (s *study) cohorts(ctx context.Context) (map[classPlan]*cohort, history.Range, error) {
	callers := map[classPlan][]*tenant.Tenant{}
	span, err := s.History.DemandLoads(ctx, func(id string, loads []history.Load) {
		of := s.Tenants.Tenant(id)
		for i := 0; of != nil && !of.Suspended && i < len(loads); i++ {
			key := classPlan{loads[i].Class, of.Plan}
			if known := callers[key]; (known == nil || known[len(known)-1] != of) && !s.overridden(of, key.class) {
				callers[key] = append(known, of)
			}
		}
	})
	if err != nil {
		return nil, span, err
	}
	cohorts, wanted := map[classPlan]*cohort{}, map[string]map[string]*demand{}
	for key, all := range callers {
		slices.SortFunc(all, func(a, b *tenant.Tenant) int { return cmp.Compare(a.Hash, b.Hash) })
		c := &cohort{active: len(all)}
		for _, of := range all[:min(len(all), Sample)] {
			if wanted[of.ID] == nil {
				wanted[of.ID] = map[string]*demand{}
			}
			wanted[of.ID][key.class] = &demand{tenant: of}
			c.sampled = append(c.sampled, wanted[of.ID][key.class])
		}
		cohorts[key] = c
	}
	span.From = span.To
	err = s.History.DemandCounts(ctx, slices.Collect(maps.Keys(wanted)), func(c *history.Count) {
		if d := wanted[c.Tenant][c.Class]; d != nil {
			if d.add(c); c.Start.Before(span.From) {
				span.From = c.Start
			}
		}
	})
	for _, c := range cohorts { // A minute may have aged out between the two readings.
		c.sampled = slices.DeleteFunc(c.sampled, func(d *demand) bool { return d.requests == 0 })
	}
	return cohorts, span, err
}

func (s *study) overridden(of *tenant.Tenant, class string) bool {
	return of.Override(class, s.now)[policyrecord.ScopeTenant].Rate != nil
}

// tenantRate returns the rate that a plan's tenants each meet in a class, at one level.
func (s *study) tenantRate(class *policyrecord.Class, plan string, level policyrecord.Level) (policyrecord.Effective, bool) {
	for _, limit := range s.policy.Applying(class, plan, nil) {
		if limit.Level == level && limit.Scope == policyrecord.ScopeTenant && limit.HasRate {
			limit.HasConcurrency = false
			return limit, true
		}
	}
	return policyrecord.Effective{}, false
}
