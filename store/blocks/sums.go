package blocks

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
)

// scanCounts covers the query's range with the coarsest rows that fit in it. Unless the query
// names a tenant, it reads those numbered from firstTenant to lastTenant.
func (t *transaction) scanCounts(q history.CountQuery, firstTenant, lastTenant uint32, visit func(*countRow)) {
	anyUnknown := false
	number := func(text string) uint32 {
		n, known := t.find(text)
		anyUnknown = anyUnknown || !known
		return n.number
	}
	scan := countScan{firstTenant, lastTenant, number(q.Class), number(string(q.Kind)), number(string(q.Code))}
	if q.OneTenant {
		scan.firstTenant = number(q.Tenant)
		scan.lastTenant = scan.firstTenant
	}
	var cover func(table countTable, from, to epochMinute)
	cover = func(table countTable, from, to epochMinute) {
		first, end := from.ceil(table.grain), min(to.floor(table.grain), t.rolledUpTo(table))
		switch {
		case table.finest():
			scan.run(t.Tx, table, from, to, visit)
		case first >= end || time.Duration(table.grain)*time.Minute > q.Coarsest:
			cover(table.finer(), from, to)
		default:
			cover(table.finer(), from, first)
			scan.run(t.Tx, table, first, end, visit)
			cover(table.finer(), end, to)
		}
	}
	coarsest := countTable{q.Set, dayMinutes}
	if q.Set == history.Routes {
		coarsest = routesTable
	}
	if !anyUnknown {
		cover(coarsest, epochMinuteOf(q.From), epochMinuteOf(q.To))
	}
}

// naming turns a visitor of counts into one of rows.
func (t *transaction) naming(visit func(*history.Count)) func(*countRow) {
	var c history.Count
	return func(row *countRow) {
		c.Start, c.Tenant, c.Class, c.Spender = row.start.time(), t.texts.at(row.tenant), t.texts.at(row.class), row.spender
		c.Kind, c.Code = history.Kind(t.texts.at(row.kind)), enforce.Reason(t.texts.at(row.code))
		c.Requests, c.Units = row.requests, row.units
		visit(&c)
	}
}

// Counts implements history.Reader.
func (t *transaction) Counts(q history.CountQuery, visit func(*history.Count)) error {
	t.scanCounts(q, 0, math.MaxUint32, t.naming(visit))
	return t.Err()
}

// RequestsByTenant implements history.Reader.
func (t *transaction) RequestsByTenant(q history.CountQuery, visit func(tenant string, requests int64)) error {
	sums := make([]int64, t.texts.count())
	t.scanCounts(q, 0, math.MaxUint32, func(row *countRow) { sums[row.tenant] += row.requests })
	for number, requests := range sums {
		if requests > 0 {
			visit(t.texts.at(uint32(number)), requests)
		}
	}
	return t.Err()
}

// LoadsByTenant implements history.Reader.
func (t *transaction) LoadsByTenant(queries []history.CountQuery, visit func(tenant string, loads []history.Load)) error {
	// A tenant's sums are chained by their places, and place zero ends a chain.
	type sum struct {
		class, kind, next     uint32
		requests, units, peak int64
	}
	first, sums := make([]uint32, t.texts.count()), make([]sum, 1, t.texts.count()+1)
	for _, q := range queries {
		t.scanCounts(q, 0, math.MaxUint32, func(row *countRow) {
			place := first[row.tenant]
			for place != 0 && (sums[place].class != row.class || sums[place].kind != row.kind) {
				place = sums[place].next
			}
			if place == 0 {
				place, sums = uint32(len(sums)), append(sums, sum{class: row.class, kind: row.kind, next: first[row.tenant]})
				first[row.tenant] = place
			}
			s := &sums[place]
			s.requests, s.units, s.peak = s.requests+row.requests, s.units+row.units, max(s.peak, row.units)
		})
	}
	var loads []history.Load
	for tenant, place := range first {
		for loads = loads[:0]; place != 0; place = sums[place].next {
			s := &sums[place]
			loads = append(loads, history.Load{Class: t.texts.at(s.class), Kind: history.Kind(t.texts.at(s.kind)), Requests: s.requests, Units: s.units, Peak: s.peak})
		}
		if len(loads) > 0 {
			visit(t.texts.at(uint32(tenant)), loads)
		}
	}
	return t.Err()
}

// regroupedRows bounds the rows that CountsByTenant holds, unless one tenant has more.
const regroupedRows = 1 << 20

// keptRows is below regroupedRows, so kept rows are all placed at once.
const keptRows = 1 << 16

// tenantRow is a countRow in half the space, and without a pointer for the collector to follow.
type tenantRow struct {
	start             epochMinute
	class, kind, code uint32
	requests, units   int64
}

// CountsByTenant implements history.Reader. Rows are stored by time, so it counts each tenant's,
// and then sorts them into place for as many tenants at a time as fit.
func (t *transaction) CountsByTenant(queries []history.CountQuery, tenants []string, visit func(*history.Count)) error {
	if len(tenants) == 0 {
		return nil
	}
	places, wanted := make([]int, t.texts.count()), make([]bool, t.texts.count())
	for _, tenant := range tenants {
		if n, known := t.find(tenant); known {
			wanted[n.number] = true
		}
	}
	// The rows of a few tenants are kept from the first reading, which spares a second.
	var kept []countRow
	for _, q := range queries {
		t.scanCounts(q, 0, math.MaxUint32, func(row *countRow) {
			if wanted[row.tenant] {
				if places[row.tenant]++; len(kept) < keptRows {
					kept = append(kept, *row)
				}
			}
		})
	}
	var rows []tenantRow
	named, row := t.naming(visit), new(countRow)
	for first, end := 0, 0; first < len(places) && t.Err() == nil; first = end {
		total := 0
		for ; end < len(places) && (total == 0 || total+places[end] <= regroupedRows); end++ {
			places[end], total = total, total+places[end]
		}
		rows = slices.Grow(rows[:0], total)[:total]
		place := func(row *countRow) {
			if wanted[row.tenant] {
				rows[places[row.tenant]] = tenantRow{row.start, row.class, row.kind, row.code, row.requests, row.units}
				places[row.tenant]++
			}
		}
		if len(kept) < keptRows {
			for i := range kept {
				place(&kept[i])
			}
		} else {
			for _, q := range queries {
				t.scanCounts(q, uint32(first), uint32(end-1), place)
			}
		}
		for tenant, from := first, 0; tenant < end; tenant, from = tenant+1, places[tenant] {
			own := rows[from:places[tenant]]
			if byTime := func(a, b tenantRow) int { return cmp.Compare(a.start, b.start) }; !slices.IsSortedFunc(own, byTime) {
				slices.SortStableFunc(own, byTime)
			}
			for _, r := range own {
				row.start, row.tenant, row.class, row.kind, row.code = r.start, uint32(tenant), r.class, r.kind, r.code
				row.requests, row.units = r.requests, r.units
				named(row)
			}
		}
	}
	return t.Err()
}
