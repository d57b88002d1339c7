package history

import (
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

func perMinute(rate policyrecord.Rate) float64 {
	return float64(rate.Units) * float64(time.Minute) / float64(rate.Period)
}

// meter models one tenant's rate limit. It counts in floats and by the minute: it estimates, and
// never decides.
type meter struct {
	// class is empty for a limit across classes.
	class    string
	observed bool
	sliding  bool
	// atOnce takes each minute's requests to arrive in one instant, rather than evenly.
	atOnce bool
	// windowMinutes is a window's length. It is zero for a bucket, and for a window of a minute
	// or less, which is modelled as a bucket.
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

func newMeter(limit *policyrecord.Effective, atOnce bool) meter {
	m := meter{class: limit.Class, observed: limit.Observed, atOnce: atOnce, size: float64(limit.Burst), refill: perMinute(limit.Rate)}
	if sliding := limit.Algorithm == policyrecord.SlidingWindow; sliding || limit.Algorithm == policyrecord.FixedWindow {
		if limit.Rate.Period > time.Minute {
			m.windowMinutes, m.sliding = int64(limit.Rate.Period.Round(time.Minute)/time.Minute), sliding
		} else if !atOnce { // A window holds nothing over.
			m.size = 0
		}
	}
	m.room = m.size
	return m
}

func addMeters(meters []meter, rates []policyrecord.Effective, atOnce bool) []meter {
	for i := range rates {
		if !slices.ContainsFunc(meters, func(m meter) bool { return m.class == rates[i].Class }) {
			meters = append(meters, newMeter(&rates[i], atOnce))
		}
	}
	return meters
}

// holds reports whether a load fits however it arrives, so that it need not be replayed.
func (m *meter) holds(units, peak int64) bool {
	return float64(units) <= m.size || m.windowMinutes == 0 && float64(peak) <= min(m.size, m.refill)
}

func (m *meter) advance(minute int64) {
	switch {
	case minute <= m.minute:
		return
	case m.windowMinutes == 0 && m.atOnce:
		m.room = min(m.room+m.refill*float64(minute-m.minute), m.size)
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
