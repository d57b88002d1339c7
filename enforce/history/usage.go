package history

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	// lately is how long a stream is remembered after its last request.
	lately = 5 * time.Minute
	// notableShare is the share of an allowance, as a divisor, that must be in use for a minute's
	// spenders to be kept. Keeping them for every quiet tenant would fill the store.
	notableShare = 10
)

// spending is who spent a stream's allowance in one minute.
type spending struct {
	minute      int64
	notable     bool
	keys, users contest[string]
}

// reading is how much of a rate limit was left at one moment.
type reading struct {
	limit               *enforce.Limit
	remaining, atMillis int64
}

func (r reading) near() bool { return r.limit != nil && r.remaining*2 <= r.limit.Burst }

// gauge notes how full the caller's own limits are, and who is filling them.
func (sh *shard) gauge(s *stream, at int64, d *enforce.Decision) {
	if minute := at / minuteMillis; minute != s.spending.minute {
		sh.settleSpending(s)
		s.spending.minute = minute
	}
	if d.Reason == enforce.Admitted && !byTestKey(d) {
		s.spending.keys.add(clip(d.Key), unitsOf(d), 0)
		s.spending.users.add(clip(d.User), unitsOf(d), 0)
	}
	for i := range d.Checks {
		check := &d.Checks[i]
		limit := check.Limit
		if limit.Scope == policyrecord.ScopeDeployment || limit.Scope == policyrecord.ScopeIP ||
			limit.Scope == policyrecord.ScopeField || limit.Level == policyrecord.LevelTest || limit.Lowered() ||
			limit.Quota { // It is meant to fill over its period, and would hide the rates.
			continue
		}
		if limit.HasRate && limit.Burst > 0 {
			old := &s.fullest
			if old.limit == nil || at-old.atMillis > minuteMillis ||
				check.Remaining*old.limit.Burst <= old.remaining*limit.Burst {
				*old = reading{limit: limit, remaining: check.Remaining, atMillis: at}
			}
		}
		if limit.Scope == policyrecord.ScopeTenant &&
			(limit.HasRate && (limit.Burst-check.Remaining)*notableShare >= limit.Burst ||
				limit.HasConcurrency && check.Busy*notableShare >= limit.Concurrency) {
			s.spending.notable = true
		}
	}
}

// byTestKey reports whether a request met the test keys' limit, and so spent none of the tenant's.
func byTestKey(d *enforce.Decision) bool {
	return slices.ContainsFunc(d.Checks, func(check enforce.Check) bool { return check.Limit.Level == policyrecord.LevelTest })
}

// settleSpending turns a notable minute's spenders into cells, and forgets any other's. Spenders
// take at most half of a shard's cells: they are the first thing that history does without.
func (sh *shard) settleSpending(s *stream) {
	settle := func(kind Kind, spenders *contest[string]) {
		if s.spending.notable && sh.cells < shardCells/2 {
			for _, e := range spenders.entrants {
				s.cells = append(s.cells, cell{minute: s.spending.minute, kind: kind, spender: e.name, units: e.count})
			}
			sh.cells += len(spenders.entrants)
		}
		spenders.entrants = spenders.entrants[:0]
	}
	settle(SpentByKey, &s.spending.keys)
	settle(SpentByUser, &s.spending.users)
	s.spending.notable = false
}

// Nearness is the closest that a tenant lately came to one of its rate limits.
type Nearness struct {
	Tenant, Class string
	Limit         *enforce.Limit
	// Remaining is what was left of Limit.Burst.
	Remaining int64
	At        time.Time
}

// Used is the share of the allowance that was in use, from 0 to 1.
func (n Nearness) Used() float64 { return 1 - float64(n.Remaining)/float64(n.Limit.Burst) }

// mostNear is how many of its tenants near a limit a replica tells the others of.
const mostNear = 32

// Nearest returns up to limit tenants that had used half or more of an allowance in the last five
// minutes, the nearest first. A single binary keeps them in memory only, so a restart empties the list.
func (r *Recorder) Nearest(ctx context.Context, limit int) ([]Nearness, error) {
	lists, err := summariesOf[[]Nearness](ctx, r, topicNear, func(Summary, bool) bool { return true })
	others := slices.DeleteFunc(slices.Concat(lists...), func(n Nearness) bool { return r.clock.Since(n.At) > lately })
	return nearestOf(append(others, r.ownNearest(limit)...), limit), err
}

func (r *Recorder) ownNearest(limit int) []Nearness {
	since := r.clock.Now().Add(-lately).UnixMilli()
	var near []Nearness
	for i := range r.shards {
		sh := &r.shards[i]
		var inShard []Nearness
		sh.mu.Lock()
		for _, s := range sh.streams {
			if f := s.fullest; f.near() && f.atMillis >= since {
				inShard = append(inShard, Nearness{s.tenant, s.class, f.limit, f.remaining, time.UnixMilli(f.atMillis).UTC()})
			}
		}
		sh.mu.Unlock()
		near = nearestOf(append(near, inShard...), limit)
	}
	return near
}

func nearestOf(all []Nearness, limit int) []Nearness {
	slices.SortFunc(all, func(a, b Nearness) int {
		if order := cmp.Compare(a.Remaining*b.Limit.Burst, b.Remaining*a.Limit.Burst); order != 0 {
			return order
		}
		return cmp.Or(b.At.Compare(a.At), strings.Compare(a.Tenant, b.Tenant))
	})
	listed := map[string]bool{}
	return slices.DeleteFunc(all, func(n Nearness) bool {
		if len(listed) >= limit || listed[n.Tenant] {
			return true
		}
		listed[n.Tenant] = true
		return false
	})
}
