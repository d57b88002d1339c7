package capacity

import (
	"math/big"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// amount is a load as exact fractions, which no number of tenants can overflow. A nil member is
// unlimited, and none is ever changed.
type amount struct{ perSecond, slots *big.Rat }

func nothing() amount { return amount{new(big.Rat), new(big.Rat)} }

func amountOf(load evidence.Load) (a amount) {
	if load.Rate != nil {
		a.perSecond = big.NewRat(load.Rate.Units*1000, load.Rate.Period.Milliseconds())
	}
	if load.Concurrency != nil {
		a.slots = big.NewRat(*load.Concurrency, 1)
	}
	return a
}

func (a amount) plus(b amount) amount {
	return amount{sum(a.perSecond, b.perSecond), sum(a.slots, b.slots)}
}

func (a amount) within(b amount) amount {
	return amount{least(a.perSecond, b.perSecond), least(a.slots, b.slots)}
}

func (a amount) times(n int64) amount {
	if n == 0 {
		return nothing()
	}
	return amount{product(a.perSecond, big.NewRat(n, 1)), product(a.slots, big.NewRat(n, 1))}
}

func sum(a, b *big.Rat) *big.Rat {
	if a == nil || b == nil {
		return nil
	}
	return new(big.Rat).Add(a, b)
}

func product(a, b *big.Rat) *big.Rat {
	if a == nil {
		return nil
	}
	return new(big.Rat).Mul(a, b)
}

func least(a, b *big.Rat) *big.Rat {
	if exceeds(a, b) {
		return b
	}
	return a
}

func exceeds(a, b *big.Rat) bool { return b != nil && (a == nil || a.Cmp(b) > 0) }

// load rounds up. What is beyond any number that a policy can state is unlimited.
func (a amount) load() (load evidence.Load) {
	if slots, fits := ceiling(a.slots); fits {
		load.Concurrency = &slots
	}
	// Three digits keep the rounding under 1%.
	const enough = 100
	for _, period := range []time.Duration{time.Second, time.Minute, time.Hour, 24 * time.Hour} {
		exact := product(a.perSecond, big.NewRat(int64(period/time.Second), 1))
		units, fits := ceiling(exact)
		if !fits {
			break
		}
		if load.Rate = (&policyrecord.Rate{Units: units, Period: period}); exact.IsInt() || units >= enough {
			break
		}
	}
	return load
}

func ceiling(r *big.Rat) (n int64, fits bool) {
	if exceeds(r, big.NewRat(policyrecord.MaxUnits, 1)) {
		return 0, false
	}
	if n = new(big.Int).Quo(r.Num(), r.Denom()).Int64(); !r.IsInt() {
		n++
	}
	return n, true
}
