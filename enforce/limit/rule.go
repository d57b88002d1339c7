package limit

import (
	"math"
	"math/bits"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Algorithm selects a rule's arithmetic. Its values are stored and never change.
type Algorithm uint8

// The algorithms.
const (
	TokenBucket   Algorithm = 1
	FixedWindow   Algorithm = 2
	SlidingWindow Algorithm = 3
	LeakyBucket   Algorithm = 4
)

const (
	microsPerSecond = int64(time.Second / time.Microsecond)
	microsPerDay    = 24 * 60 * 60 * microsPerSecond
)

// Rule is a rate in the form that counters use. It is never changed once built.
type Rule struct {
	// Limit identifies the limit that the rule implements, and stays the same when its numbers
	// change. Retune uses it to find a counter's new rule.
	Limit     uint64
	Algorithm Algorithm
	// Units per PeriodMicros is the sustained rate, and Burst the most that can be used at once.
	Units, PeriodMicros, Burst int64
	// MaxWaitMicros is the longest that a leaky bucket delays a request.
	MaxWaitMicros int64
	// Zone aligns a fixed window; nil for the other algorithms.
	Zone *time.Location
	// MonthDay, if not zero, makes a fixed window a month that begins on that day, or on the last
	// day of a shorter month.
	MonthDay uint8
	// Quota marks a fixed window that is a commercial quota. Every granted claim spends it, even one
	// that an observed check would refuse, so its use may pass Burst. It has no Excess, Reset leaves
	// it alone, and a crash costs it no more than QuotaSlice.
	Quota bool
}

// QuotaSlice is the most units that a quota runs ahead of the disk.
const QuotaSlice = 100

// NewRule returns the rule for a limit's rate, or nil if it has none.
func NewRule(id uint64, limit policyrecord.Effective, zone *time.Location) *Rule {
	if !limit.HasRate {
		return nil
	}
	rule := &Rule{
		Limit:        id,
		Algorithm:    TokenBucket,
		Units:        limit.Rate.Units,
		PeriodMicros: limit.Rate.Period.Microseconds(),
		Burst:        limit.Burst,
	}
	switch limit.Algorithm {
	case policyrecord.FixedWindow:
		rule.Algorithm, rule.Zone = FixedWindow, zone
	case policyrecord.SlidingWindow:
		rule.Algorithm = SlidingWindow
	case policyrecord.LeakyBucket:
		rule.Algorithm, rule.MaxWaitMicros = LeakyBucket, limit.MaxWait.Microseconds()
	}
	return rule
}

// NewQuotaRule returns the rule for a quota. A monthly one follows billingDay, which may be zero.
func NewQuotaRule(id uint64, quota policyrecord.Quota, billingDay uint8, zone *time.Location) *Rule {
	rule := &Rule{
		Limit: id, Algorithm: FixedWindow, Units: quota.Units, PeriodMicros: microsPerDay, Burst: quota.Units,
		Zone: zone, Quota: true,
	}
	if quota.Per == policyrecord.Monthly {
		rule.PeriodMicros, rule.MonthDay = 31*microsPerDay, max(1, billingDay)
	}
	return rule
}

// ruleKey is a rule by value. Zones are compared by name, since each load gives a new pointer.
type ruleKey struct {
	rule Rule
	zone string
}

func (r *Rule) key() ruleKey {
	key := ruleKey{rule: *r}
	if r.Zone != nil {
		key.rule.Zone, key.zone = nil, r.Zone.String()
	}
	return key
}

func (r *Rule) equal(other *Rule) bool {
	return r == other || *r == *other || r.Zone != nil && r.key() == other.key()
}

func (r *Rule) isBucket() bool { return r.Algorithm == TokenBucket || r.Algorithm == LeakyBucket }

// Slice is how many units a counter may admit before the disk has them: a tenth of the burst
// plus a second's refill, and so also the most that a crash costs it. A counter whose slice is
// zero waits for the disk on every request.
func (r *Rule) Slice() int64 {
	size := r.Burst
	if r.Algorithm == LeakyBucket {
		size = min(size, r.unitsIn(r.MaxWaitMicros)+1)
	}
	slice := min(size, size/10+r.Units*microsPerSecond/r.PeriodMicros)
	if r.Quota {
		return min(slice, QuotaSlice)
	}
	return slice
}

// unitsIn is how many whole units the rate yields in a span.
func (r *Rule) unitsIn(micros int64) int64 {
	units, _ := mulAddDiv(micros, r.Units, 0, r.PeriodMicros)
	return units
}

// WindowEnd is the end of the fixed window that holds a moment. Windows are laid on the zone's
// wall clock, so a day ends at local midnight however long daylight saving makes it.
func (r *Rule) WindowEnd(at int64) int64 {
	if r.MonthDay != 0 {
		_, end := Month(time.UnixMicro(at), r.Zone, int(r.MonthDay))
		return end.UnixMicro()
	}
	_, offsetSeconds := time.UnixMicro(at).In(r.Zone).Zone()
	offset := int64(offsetSeconds) * microsPerSecond
	wallEnd := ((at+offset)/r.PeriodMicros + 1) * r.PeriodMicros
	if r.PeriodMicros%microsPerDay != 0 {
		return wallEnd - offset
	}
	year, month, day := time.UnixMicro(wallEnd).UTC().Date()
	return firstMoment(year, month, day, r.Zone).UnixMicro()
}

// saturated stands for a quotient too large to matter, and leaves room for adding to it.
const saturated = math.MaxInt64 / 2048

// mulAddDiv returns (a×b + c) / d and its remainder, in 128 bits. No argument is negative.
func mulAddDiv(a, b, c, d int64) (quotient, remainder int64) {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	lo, carry := bits.Add64(lo, uint64(c), 0)
	hi += carry
	if hi == 0 && lo < uint64(d) {
		return 0, int64(lo)
	}
	if hi >= uint64(d) {
		return saturated, 0
	}
	q, rem := bits.Div64(hi, lo, uint64(d))
	return int64(min(q, saturated)), int64(rem)
}
