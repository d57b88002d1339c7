package history

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// TopTenants is how many tenants Totals lists.
const TopTenants = 50

// Totals sums a range. Each list has the most refused first.
type Totals struct {
	Range
	Traffic
	// Hourly says that Admitted and Units cover the whole hours that the range touches.
	Hourly bool
	// Reasons is named by code, and leaves the admitted out.
	Reasons, Classes []Share
	// Tenants counts the requests of the selection's Kind, or else the refused. The empty name
	// stands for unverified callers. TenantCount is how many there are, listed or not.
	Tenants     []Tally
	TenantCount int
	// Gaps are the times in the range of which some is missing.
	Gaps []Event
}

// Share is one reason's or one class's traffic.
type Share struct {
	Name string
	Traffic
}

// Totals sums traffic by reason, class and tenant.
func (r *Recorder) Totals(ctx context.Context, selection Selection) (Totals, error) {
	return query(ctx, r, drainCounts, func(v *view) (totals Totals, err error) {
		totals.Range = v.resolve(selection.Range)
		q := selection.countQuery(totals.Range, day)
		totals.Hourly = q.OneTenant && v.covered(q.Range) != q.Range
		err = v.traffic(q, func(c *Count) {
			totals.add(c.Kind, c.Requests, c.Units)
			totals.Classes = addShare(totals.Classes, c.Class, c)
			if c.Kind != Admitted {
				totals.Reasons = addShare(totals.Reasons, string(c.Code), c)
			}
		})
		if err != nil {
			return Totals{}, err
		}
		slices.SortFunc(totals.Classes, byRefusals)
		slices.SortFunc(totals.Reasons, byRefusals)
		if totals.Tenants, totals.TenantCount, err = v.topTenants(q); err != nil {
			return Totals{}, err
		}
		totals.Gaps, err = v.gaps(totals.Range)
		return totals, err
	})
}

func addShare(shares []Share, name string, c *Count) []Share {
	i := slices.IndexFunc(shares, func(s Share) bool { return s.Name == name })
	if i < 0 {
		i, shares = len(shares), append(shares, Share{Name: name})
	}
	shares[i].add(c.Kind, c.Requests, c.Units)
	return shares
}

func byRefusals(a, b Share) int {
	return cmp.Or(cmp.Compare(b.Refused+b.Late, a.Refused+a.Late), cmp.Compare(b.Observed, a.Observed),
		cmp.Compare(b.Admitted, a.Admitted), strings.Compare(a.Name, b.Name))
}

func (v *view) topTenants(q CountQuery) (top []Tally, count int, err error) {
	q.Set, q.Kind = Refusals, cmp.Or(q.Kind, Refused)
	if q.Kind == Admitted {
		q.Set, q.Range = Admissions, v.covered(q.Range)
	}
	unwritten := map[string]int64{}
	v.unwritten(q, func(c *Count) { unwritten[c.Tenant] += c.Requests })
	consider := func(tenant string, requests int64) {
		count++
		top = keepBest(top, Tally{Name: tenant, Count: requests + unwritten[tenant]}, TopTenants, byCount)
		delete(unwritten, tenant)
	}
	err = v.reader.RequestsByTenant(q, consider)
	for tenant := range unwritten {
		consider(tenant, 0)
	}
	return top, count, err
}

// keepBest adds a candidate to a sorted list that it holds to limit entries.
func keepBest[T any](best []T, candidate T, limit int, order func(a, b T) int) []T {
	if len(best) == limit && order(candidate, best[limit-1]) >= 0 {
		return best
	}
	place, _ := slices.BinarySearchFunc(best, candidate, order)
	return slices.Insert(best[:min(len(best), limit-1)], place, candidate)
}
