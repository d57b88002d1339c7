package accept

import (
	"math"
	"math/big"
	"sort"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// unlimited is the room of what nothing bounds.
const unlimited = math.MaxInt64

// measure is what a meter counts.
type measure string

const (
	byRate    measure = "rate"
	bySlots   measure = "slots"
	byQuota   measure = "quota"
	byBudget  measure = "budget"
	byCeiling measure = "ceiling"
)

// meter is the suite's own account of one limit, as one caller meets it. It is written from the
// record, and shares no arithmetic with the limiter.
type meter struct {
	policyrecord.Effective
	measure measure
	// size is the most that it holds, and cost what one request takes.
	size, cost int64
	// cycle is that of a quota or a budget.
	cycle policyrecord.Cycle
	zone  *time.Location
	// shared is set if other callers, in this trial or a later one, have the same account.
	shared bool
	*account
}

// account is what has been used of a limit.
type account struct {
	// debt is a bucket's, as of at, in units times the period's microseconds.
	debt big.Int
	at   time.Time
	uses []use
	busy int64
	// doubtedUntil is when any room is sure again, after use that the store may count for longer.
	doubtedUntil time.Time
}

// use is units of a window. They surely count before from, and surely do not from until on.
type use struct {
	units       int64
	from, until time.Time
}

// name tells a caller's meters apart.
func (m *meter) name() string {
	return string(m.measure) + ":" + string(m.Level) + "." + string(m.Scope)
}

func (m *meter) isBucket() bool { return m.measure == byRate && !m.Algorithm.IsWindow() }

// isAligned says whether the meter starts afresh at moments that the calendar sets.
func (m *meter) isAligned() bool {
	return m.cycle != "" || m.measure == byRate && m.Algorithm == policyrecord.FixedWindow
}

// room is how many requests the meter admits at a moment: at least, and at most. The two differ only
// where the record states an approximation.
func (m *meter) room(at time.Time) (least, most int64) {
	if least, most = m.counted(at); at.Before(m.doubtedUntil) {
		return 0, most
	}
	return least, most
}

func (m *meter) counted(at time.Time) (least, most int64) {
	switch {
	case m.size == 0:
		return 0, 0
	case m.cost == 0:
		return unlimited, unlimited
	case m.measure == bySlots:
		return max(0, m.size-m.busy), max(0, m.size-m.busy)
	case m.isBucket():
		room := m.bucketRoom(at)
		return room, room
	}
	least, most = m.size, m.size
	for _, u := range m.uses {
		if at.Before(u.until) {
			least = max(0, least-u.units)
		}
		if at.Before(u.from) {
			most = max(0, most-u.units)
		}
	}
	return least / m.cost, most / m.cost
}

// surely is the least of room.
func (m *meter) surely(at time.Time) int64 {
	least, _ := m.room(at)
	return least
}

func product(a, b int64) *big.Int { return new(big.Int).Mul(big.NewInt(a), big.NewInt(b)) }

func (m *meter) debtAt(at time.Time) *big.Int {
	debt := new(big.Int).Sub(&m.debt, product(at.UnixMicro()-m.at.UnixMicro(), m.Rate.Units))
	if debt.Sign() < 0 {
		return new(big.Int)
	}
	return debt
}

func (m *meter) bucketRoom(at time.Time) int64 {
	period, debt := m.Rate.Period.Microseconds(), m.debtAt(at)
	fitting := func(within *big.Int) int64 { // It rounds down, also below zero.
		return within.Div(within.Sub(within, debt), product(m.cost, period)).Int64()
	}
	room := fitting(product(m.size, period))
	if m.Algorithm == policyrecord.LeakyBucket { // A request may join if those ahead of it leave in time.
		room = min(room, fitting(product(m.MaxWait.Microseconds(), m.Rate.Units))+1)
	}
	return max(0, room)
}

// delay is how long a leaky bucket holds back a request that has so many more ahead of it.
func (m *meter) delay(at time.Time, ahead int64) time.Duration {
	if m.measure != byRate || m.Algorithm != policyrecord.LeakyBucket || m.size == 0 {
		return 0
	}
	queue := m.debtAt(at)
	queue.Add(queue, product(ahead*m.cost, m.Rate.Period.Microseconds()))
	queue.Add(queue, big.NewInt(m.Rate.Units-1))
	return time.Duration(queue.Div(queue, big.NewInt(m.Rate.Units)).Int64()) * time.Microsecond
}

// charge counts requests that were admitted. Slots are counted by whoever holds them.
func (m *meter) charge(at time.Time, requests int64) {
	units := requests * m.cost
	switch {
	case units == 0, m.measure == bySlots:
	case m.isBucket():
		m.debt.Add(m.debtAt(at), product(units, m.Rate.Period.Microseconds()))
		m.at = at
	case m.isAligned():
		end := m.windowEnd(at)
		m.uses = append(m.uses, use{units, end, end})
	default:
		expiry := at.Add(m.Rate.Period)
		m.uses = append(m.uses, use{units, expiry, expiry.Add(m.lateness())})
	}
}

// doubt counts a request that a sliding window may or may not have been charged for.
func (m *meter) doubt(at time.Time) {
	m.uses = append(m.uses, use{m.cost, at, at.Add(m.Rate.Period + m.lateness())})
}

// lateness is how late a sliding window may free a unit.
func (m *meter) lateness() time.Duration {
	if m.size <= policyrecord.SlidingSteps {
		return 0
	}
	return (m.Rate.Period / policyrecord.SlidingSteps).Truncate(time.Microsecond)
}

// windowEnd is when the aligned window that holds a moment ends.
func (m *meter) windowEnd(at time.Time) time.Time {
	const day = 24 * time.Hour
	local := at.In(m.zone)
	if m.cycle == policyrecord.Monthly {
		return startOf(time.Date(local.Year(), local.Month()+1, 1, 0, 0, 0, 0, time.UTC), m.zone)
	}
	period := m.Rate.Period
	if m.cycle == policyrecord.Daily {
		period = day
	}
	_, east := local.Zone()
	wall := at.Add(time.Duration(east) * time.Second)
	left := period - time.Duration(wall.UnixMicro()%period.Microseconds())*time.Microsecond
	if period%day != 0 {
		return at.Add(left)
	}
	return startOf(wall.Add(left).UTC(), m.zone)
}

// startOf is the first moment at which a zone's clocks show a date, given as its midnight in UTC.
func startOf(date time.Time, zone *time.Location) time.Time {
	for at := date.Add(-15 * time.Hour); ; at = at.Add(15 * time.Minute) {
		if _, east := at.In(zone).Zone(); !at.Add(time.Duration(east) * time.Second).Before(date) {
			return at
		}
	}
}

// firstWhen finds the first moment, from one on, at which the refilling of meters makes something
// true; that same moment if it never does.
func firstWhen(from time.Time, holds func(time.Time) bool) time.Time {
	const day = 24 * time.Hour
	at, span := from, policyrecord.MaxRefill+2*day
	if !holds(from.Add(span)) {
		return from
	}
	for _, step := range []time.Duration{time.Second, time.Microsecond} { // In two rounds, for the sake of a 32-bit int.
		steps := sort.Search(int(span/step), func(i int) bool { return holds(at.Add(time.Duration(i+1) * step)) })
		if holds(at) {
			return at
		}
		at, span = at.Add(time.Duration(steps)*step), step
	}
	return at.Add(time.Microsecond)
}

// restedBy is when a meter that is exhausted at a moment is surely as new.
func (m *meter) restedBy(at time.Time) time.Time {
	switch {
	case m.size == 0, m.measure == bySlots:
		return at
	case m.cycle != "":
		return m.windowEnd(at)
	case m.isBucket():
		return at.Add(time.Duration(float64(m.Rate.Period) * float64(m.size) / float64(m.Rate.Units)))
	}
	return at.Add(2*m.Rate.Period + time.Hour) // A change of the clocks lengthens a day.
}

// refusal is the status and code that the record gives for a request that the meter has no room for.
func (m *meter) refusal() refusal {
	switch {
	case m.measure == byCeiling:
		return unavailable()
	case m.Scope == policyrecord.ScopeDeployment:
		return refusal{503, "capacity_exhausted"}
	}
	return refusal{429, map[measure]string{
		byRate: "rate_limited", bySlots: "concurrency_limited", byQuota: "quota_exhausted", byBudget: "budget_exhausted",
	}[m.measure]}
}

type refusal struct {
	status int
	code   string
}

func unavailable() refusal { return refusal{503, "admission_unavailable"} }

// meters are those of one caller.
type meters []*meter

func (ms meters) where(is func(*meter) bool) (chosen meters) {
	for _, m := range ms {
		if is(m) {
			chosen = append(chosen, m)
		}
	}
	return chosen
}

// named returns nil if there is none.
func (ms meters) named(name string) *meter {
	if found := ms.where(func(m *meter) bool { return m.name() == name }); found != nil {
		return found[0]
	}
	return nil
}

// room is how many requests all of them admit. Slots bound only requests that are held together.
func (ms meters) room(at time.Time, held bool) (least, most int64) {
	least, most = unlimited, unlimited
	for _, m := range ms {
		if low, high := m.room(at); held || m.measure != bySlots || high == 0 {
			least, most = min(least, low), min(most, high)
		}
	}
	return least, most
}

func (ms meters) surely(at time.Time, held bool) int64 {
	least, _ := ms.room(at, held)
	return least
}

// tightest is the one with the least room; nil if there are none.
func (ms meters) tightest(at time.Time) (tightest *meter) {
	for _, m := range ms {
		if tightest == nil || m.surely(at) < tightest.surely(at) {
			tightest = m
		}
	}
	return tightest
}

func (ms meters) delay(at time.Time, ahead int64) (longest time.Duration) {
	for _, m := range ms {
		longest = max(longest, m.delay(at, ahead))
	}
	return longest
}

// around is the room that the others leave for reaching one of them. Money is charged to every
// budget at once, so a budget behind a smaller one cannot be reached.
func (ms meters) around(target *meter, at time.Time) int64 {
	others := ms.where(func(m *meter) bool {
		return m != target && (m.measure != byBudget || target.measure != byBudget)
	})
	if target.measure == byBudget && ms.where(isBudget).surely(at, false) < target.surely(at) {
		return 0
	}
	return others.surely(at, target.measure == bySlots)
}

func isBudget(m *meter) bool    { return m.measure == byBudget }
func isCeiling(m *meter) bool   { return m.measure == byCeiling }
func isEnforced(m *meter) bool  { return !m.Observed }
func isSpendable(m *meter) bool { return m.measure != bySlots }
