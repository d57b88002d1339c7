package ledger

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	// EstimateSample is the most operations that Estimates compares.
	EstimateSample = 1000
	// estimateReach is how many settled operations it looks through for them.
	estimateReach = 5 * EstimateSample
)

// Estimates compares what was reserved with what was charged, over a class's latest settled
// operations that reported a cost.
type Estimates struct {
	Count, Overruns  int
	Estimated, Spent policyrecord.Money
	Cost             Spread[policyrecord.Money]
	// Ratio is of cost to estimate, among operations whose estimate was not zero.
	Ratio Spread[float64]
	// Since is when the oldest of them was reserved.
	Since time.Time
}

// Spread is how a number varies. Each of its values occurred.
type Spread[T any] struct{ Median, P95, Max T }

func spreadOf[T cmp.Ordered](values []T) Spread[T] {
	if len(values) == 0 {
		return Spread[T]{}
	}
	slices.Sort(values)
	at := func(percent int) T { return values[(len(values)*percent+99)/100-1] }
	return Spread[T]{at(50), at(95), at(100)}
}

// Estimates shows how well a class's reservations fit its costs.
func (l *Ledger) Estimates(ctx context.Context, class string) (Estimates, error) {
	var result Estimates
	var estimated, spent sum
	var costs []policyrecord.Money
	var ratios []float64
	seen, currency := 0, l.options.Deployment().Currency
	err := l.each(ctx, search{Filter: Filter{State: Settled, Class: class}}, EstimateSample, func(_ *head, found []*entry) (bool, error) {
		for _, e := range found {
			if reported := e.Cause != CostAsReserved || e.Corrected; !e.Paid || !reported || e.Currency != currency || len(costs) == EstimateSample {
				continue
			}
			estimated.add(e.Estimate)
			spent.add(e.Cost)
			costs, result.Since = append(costs, e.Cost), e.ReservedAt
			if e.Cost > e.Estimate {
				result.Overruns++
			}
			if e.Estimate > 0 {
				ratios = append(ratios, float64(e.Cost)/float64(e.Estimate))
			}
		}
		seen += len(found)
		return len(costs) < EstimateSample && seen < estimateReach, nil
	})
	if err != nil {
		return Estimates{}, err
	}
	result.Count, result.Estimated, result.Spent = len(costs), estimated.money(), spent.money()
	result.Cost, result.Ratio = spreadOf(costs), spreadOf(ratios)
	return result, nil
}
