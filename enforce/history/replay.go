package history

import (
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// replay runs recorded demand through a model of two policies. The model counts in floats and by
// the minute: it estimates, and never decides.
type replay struct {
	live, proposed LimitsFunc
	offsetMinutes  int64
	preview        Preview

	// The rest concerns the tenant being replayed.
	impact Impact
	// refusedMinute is the last minute counted in impact.Minutes.
	refusedMinute              int64
	classes                    []string
	liveLimits                 []policyrecord.Effective
	liveMeters, proposedMeters []meter
}

// add takes one tenant's counts after another's, each tenant's oldest first.
func (r *replay) add(c *Count) {
	if c.Tenant != r.impact.Tenant {
		r.finishTenant()
		r.impact.Tenant = c.Tenant
	}
	if !slices.Contains(r.classes, c.Class) {
		r.classes = append(r.classes, c.Class)
		r.liveLimits = append(r.liveLimits[:0], r.live(c.Tenant, c.Class)...)
		proposed := r.proposed(c.Tenant, c.Class)
		r.liveMeters, r.proposedMeters = addMeters(r.liveMeters, r.liveLimits), addMeters(r.proposedMeters, proposed)
		r.findBlindSpots(r.liveLimits, proposed)
		r.findBlindSpots(proposed, r.liveLimits)
	}
	minute := c.Start.Unix()/60 + r.offsetMinutes
	live, _ := spend(r.liveMeters, minute, c)
	proposed, observed := spend(r.proposedMeters, minute, c)
	r.impact.Requests += c.Requests
	r.impact.Live += live
	r.impact.Proposed += proposed
	r.impact.Observed += observed
	if proposed+observed > 0 && r.refusedMinute != minute {
		r.refusedMinute = minute
		r.impact.Minutes++
	}
}

// finishTenant leaves out unverified callers, who meet no tenant's rate.
func (r *replay) finishTenant() {
	if r.impact.Tenant != "" {
		r.preview.add(r.impact)
	}
	r.impact, r.refusedMinute = Impact{}, 0
	r.classes, r.liveMeters, r.proposedMeters = r.classes[:0], r.liveMeters[:0], r.proposedMeters[:0]
}

// findBlindSpots looks at the limits that one policy has and the other has not.
func (r *replay) findBlindSpots(limits, others []policyrecord.Effective) {
	note := func(blind bool, spot BlindSpot) {
		if blind && !slices.Contains(r.preview.BlindSpots, spot) {
			r.preview.BlindSpots = append(r.preview.BlindSpots, spot)
		}
	}
	for i := range limits {
		limit, other := &limits[i], &policyrecord.Effective{}
		for j := range others {
			if others[j].Scope == limit.Scope && others[j].Level == limit.Level && others[j].Observed == limit.Observed {
				other = &others[j]
			}
		}
		note(limit.HasConcurrency && (!other.HasConcurrency || limit.Concurrency != other.Concurrency), BlindConcurrency)
		if limit.HasRate && (limit.Rate != other.Rate || limit.Burst != other.Burst || limit.Algorithm != other.Algorithm) {
			note(limit.Scope != policyrecord.ScopeTenant, BlindScopes)
			note(limit.Scope == policyrecord.ScopeTenant && float64(limit.Burst) < perMinute(limit.Rate), BlindBursts)
		}
	}
}

func perMinute(rate policyrecord.Rate) float64 {
	return float64(rate.Units) * float64(time.Minute) / float64(rate.Period)
}

// meter models one tenant's rate limit.
type meter struct {
	// class is empty for a limit across classes.
	class    string
	observed bool
	sliding  bool
	// windowMinutes is a window's length. It is zero for a bucket, and for a window of a minute
	// or less, which is modelled as a bucket that holds nothing over.
	windowMinutes int64
	size, refill  float64
	// room is what can still be spent in minute.
	minute int64
	room   float64
	// spent is a sliding window's use, oldest first.
	spent []use
}

type use struct {
	minute int64
	units  float64
}

func addMeters(meters []meter, limits []policyrecord.Effective) []meter {
	for i := range limits {
		limit := &limits[i]
		if limit.Scope != policyrecord.ScopeTenant || !limit.HasRate ||
			slices.ContainsFunc(meters, func(m meter) bool { return m.class == limit.Class }) {
			continue
		}
		m := meter{class: limit.Class, observed: limit.Observed, size: float64(limit.Burst), refill: perMinute(limit.Rate)}
		if m.sliding = limit.Algorithm == policyrecord.SlidingWindow; m.sliding || limit.Algorithm == policyrecord.FixedWindow {
			if limit.Rate.Period > time.Minute {
				m.windowMinutes = int64(limit.Rate.Period.Round(time.Minute) / time.Minute)
			} else {
				m.size, m.sliding = 0, false
			}
		}
		m.room = m.size
		meters = append(meters, m)
	}
	return meters
}

func (m *meter) advance(minute int64) {
	switch {
	case minute <= m.minute:
		return
	case m.windowMinutes == 0:
		m.room = min(m.room+m.refill*float64(minute-m.minute-1), m.size) + m.refill
	case m.sliding:
		for len(m.spent) > 0 && m.spent[0].minute <= minute-m.windowMinutes {
			m.room, m.spent = m.room+m.spent[0].units, m.spent[1:]
		}
	case minute/m.windowMinutes != m.minute/m.windowMinutes:
		m.room = m.size
	}
	m.minute = minute
}

// spend takes a minute's requests from the meters of their class, all or nothing as the gate does.
func spend(meters []meter, minute int64, c *Count) (refused, observed int64) {
	weight, perUnit := float64(c.Units)/float64(c.Requests), float64(c.Requests)/float64(c.Units)
	admitted, unremarked := c.Requests, c.Requests
	for i := range meters {
		if m := &meters[i]; m.class == "" || m.class == c.Class {
			m.advance(minute)
			// The small term keeps rounding from costing a whole request.
			fit := max(int64(m.room*perUnit+1e-6), 0)
			if unremarked = min(unremarked, fit); !m.observed {
				admitted = min(admitted, fit)
			}
		}
	}
	// What is only observed spends no limit.
	for i := range meters {
		if m := &meters[i]; m.class == "" || m.class == c.Class {
			m.room -= float64(unremarked) * weight
			if m.sliding && unremarked > 0 {
				m.spent = append(m.spent, use{minute, float64(unremarked) * weight})
			}
		}
	}
	return c.Requests - admitted, admitted - unremarked
}
