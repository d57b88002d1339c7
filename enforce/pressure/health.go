package pressure

import (
	"math"
	"sync/atomic"
	"time"
)

// Requests are counted by cohort: a fixed share of the callers, chosen by hash. Judging with each
// cohort left out in turn keeps any one caller from deciding the result, in constant memory.
// Addresses have cohorts of their own, so that a stranger never passes for a tenant.
const (
	tenantCohorts = 48
	cohortCount   = 64
)

// Source is whoever answers for a request: a tenant, or the address of a caller with none.
type Source struct {
	Owner     uint64
	Anonymous bool
}

func (s Source) cohort() uint64 {
	spread := s.Owner * 0x9e3779b97f4a7c15 >> 32
	if s.Anonymous {
		return tenantCohorts + spread*(cohortCount-tenantCohorts)>>32
	}
	return spread * tenantCohorts >> 32
}

// Result is what a request showed of the upstream.
type Result uint8

// The results.
const (
	Served Result = iota
	// Failed is no answer, or one that blames the upstream.
	Failed
	// Declined is an answer that blames the request. It shows only that the upstream is there.
	Declined
)

// ResultOf reads an upstream's status. 501 and 505 are for a request that it does not support.
func ResultOf(status int) Result {
	switch {
	case status == 501, status == 505, status >= 400 && status < 500:
		return Declined
	case status >= 500:
		return Failed
	}
	return Served
}

// Counts is one cohort's requests. Slow ones missed the objective, and Warm ones, which include
// those, came near it.
type Counts struct {
	Requests int64 `json:"requests"`
	Failed   int64 `json:"failed,omitempty"`
	Slow     int64 `json:"slow,omitempty"`
	Warm     int64 `json:"warm,omitempty"`
}

func (c Counts) plus(other Counts) Counts {
	return Counts{c.Requests + other.Requests, c.Failed + other.Failed, c.Slow + other.Slow, c.Warm + other.Warm}
}

// Health is what was seen of an upstream over some time. It is stored, so replicas can add theirs up.
type Health struct {
	Cohorts map[int]Counts `json:"cohorts,omitempty"`
	// Demand is the requests that a limit which adapts had no room for.
	Demand int64 `json:"demand,omitempty"`
}

func (h *Health) count(cohort int, counts Counts) {
	if h.Cohorts == nil {
		h.Cohorts = map[int]Counts{}
	}
	h.Cohorts[cohort] = h.Cohorts[cohort].plus(counts)
}

func (h *Health) add(other Health) {
	for cohort, counts := range other.Cohorts {
		h.count(cohort, counts)
	}
	h.Demand += other.Demand
}

// share is how many of some requests went badly.
type share struct {
	bad, of int64
	// broad is set if enough requests remain whichever cohort is left out.
	broad bool
}

func (s share) value() float64 { return float64(s.bad) / float64(s.of) }

// exceeds says whether the share is over a threshold by more than chance explains: two standard
// deviations, and three requests at least.
func (s share) exceeds(threshold float64) bool {
	expected := threshold * float64(s.of)
	return s.broad && s.bad >= 3 && float64(s.bad) > expected+2*math.Sqrt(expected*(1-threshold))
}

// mildest returns the lowest share of bad requests, among all of them or with any one cohort left
// out, that rests on enough requests. It is false if none does.
func (h *Health) mildest(bad func(Counts) int64, enough int64) (share, bool) {
	var all Counts
	for _, counts := range h.Cohorts {
		all = all.plus(counts)
	}
	least, broad := share{bad: bad(all), of: all.Requests}, true
	if all.Requests < enough {
		return least, false
	}
	for _, counts := range h.Cohorts {
		rest := share{bad: bad(all) - bad(counts), of: all.Requests - counts.Requests}
		if rest.of < enough {
			broad = false
		} else if rest.value() < least.value() || rest.value() == least.value() && rest.of < least.of {
			least = rest
		}
	}
	least.broad = broad
	return least, true
}

func failedOf(c Counts) int64 { return c.Failed }
func slowOf(c Counts) int64   { return c.Slow }
func warmOf(c Counts) int64   { return c.Warm }

// warmPercent of the objective is where latency stops being healthy.
const warmPercent = 70

// healthCounters counts requests without a lock. One that is counted during a drain may be split
// between two.
type healthCounters [cohortCount]struct{ requests, failed, slow, warm atomic.Int64 }

// count judges no latency if objective is zero.
func (h *healthCounters) count(from Source, result Result, took, objective time.Duration) {
	if result == Declined {
		return
	}
	cohort := &h[from.cohort()]
	cohort.requests.Add(1)
	if result == Failed {
		cohort.failed.Add(1)
	}
	if objective > 0 && took > objective*warmPercent/100 {
		if cohort.warm.Add(1); took > objective {
			cohort.slow.Add(1)
		}
	}
}

// addTo adds the counts to health, taking each by read: Load, or drain.
func (h *healthCounters) addTo(health *Health, read func(*atomic.Int64) int64) {
	for i := range h {
		c := &h[i]
		if counts := (Counts{read(&c.requests), read(&c.failed), read(&c.slow), read(&c.warm)}); counts != (Counts{}) {
			health.count(i, counts)
		}
	}
}

func drainCount(counter *atomic.Int64) int64 { return counter.Swap(0) }
