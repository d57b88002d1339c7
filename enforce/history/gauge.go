package history

import (
	"slices"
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
