package blocks

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
)

const (
	hourMinutes epochMinute = 60
	dayMinutes              = 24 * hourMinutes
	weekMinutes             = 7 * dayMinutes
)

// countTable is one set of counts at one grain. The sequence number of an hour's or a day's shelf
// is the time up to which it is rolled up; a row that arrives for an earlier time is added to it
// at once.
type countTable struct {
	set   history.Set
	grain epochMinute
}

var routesTable = countTable{history.Routes, hourMinutes}

// countTables yields every table, finer grains first.
func countTables(yield func(countTable) bool) {
	for _, grain := range [...]epochMinute{1, hourMinutes, dayMinutes} {
		for _, set := range [...]history.Set{history.Deployment, history.Admissions, history.Refusals, history.Spenders} {
			if !yield(countTable{set, grain}) {
				return
			}
		}
	}
	yield(routesTable)
}

func (c countTable) shelf() Shelf {
	switch {
	case c == routesTable:
		return firstCountShelf + 12
	case c.grain == dayMinutes:
		return firstCountShelf + 8 + Shelf(c.set)
	case c.grain == hourMinutes:
		return firstCountShelf + 4 + Shelf(c.set)
	default:
		return firstCountShelf + Shelf(c.set)
	}
}

// finest reports whether the table is written directly, rather than rolled up from another.
func (c countTable) finest() bool { return c.grain == 1 || c == routesTable }

func (c countTable) finer() countTable {
	if c.grain == dayMinutes {
		return countTable{c.set, hourMinutes}
	}
	return countTable{c.set, 1}
}

func (c countTable) detail() bool { return c.grain == 1 && c.set.Detailed() }

func (t *transaction) rolledUpTo(table countTable) epochMinute {
	return epochMinute(t.Sequence(table.shelf()))
}

func (t *transaction) addCounts(counts []history.Count) {
	numbered := make([]countRow, len(counts))
	for i := range counts {
		c, start := &counts[i], epochMinuteOf(counts[i].Start)
		numbered[i] = countRow{requests: c.Requests, units: c.Units, countKey: countKey{
			start: start, tenant: t.use(c.Tenant, start), class: t.use(c.Class, start),
			kind: t.use(string(c.Kind), start), code: t.use(string(c.Code), start), spender: c.Spender,
		}}
	}
	var rows []countRow
	for table := range countTables {
		rolledUpTo := t.rolledUpTo(table)
		rows = rows[:0]
		for i, row := range numbered {
			if (table.finest() || row.start < rolledUpTo) && counts[i].In(table.set) {
				if row.start = row.start.floor(table.grain); table.set == history.Deployment {
					row.tenant = 0
				}
				rows = append(rows, row)
			}
		}
		if grown := t.mergeCountRows(table.shelf(), sumCountRows(rows)); table.detail() {
			t.header.DetailBytes += int64(grown)
		}
	}
}

// RollUp implements history.Store. A step is one hour or day of one set.
func (h *History) RollUp(ctx context.Context, before time.Time) (worked bool, err error) {
	return h.update(ctx, func(t *transaction) error {
		for table := range countTables {
			if table.finest() {
				continue
			}
			key, _ := t.first(table.finer().shelf(), t.rolledUpTo(table).key())
			if key == nil || epochMinuteIn(key).floor(table.grain)+table.grain > epochMinuteOf(before) {
				continue
			}
			start := epochMinuteIn(key).floor(table.grain)
			t.mergeCountRows(table.shelf(), rollUpRows(t, start, table))
			t.SetSequence(table.shelf(), uint64(start+table.grain))
			return nil
		}
		return errNothingWritten
	})
}

func rollUpRows(tx Tx, start epochMinute, table countTable) (rows []countRow) {
	places := map[countKey]int{}
	countScan{lastTenant: math.MaxUint32}.run(tx, table.finer(), start, start+table.grain, func(row *countRow) {
		key := row.countKey
		key.start = start
		place, known := places[key]
		if !known {
			place, places[key], rows = len(rows), len(rows), append(rows, countRow{countKey: key})
		}
		rows[place].requests += row.requests
		rows[place].units += row.units
	})
	if table.set == history.Spenders {
		slices.SortStableFunc(rows, func(a, b countRow) int { return cmp.Compare(b.units, a.units) })
		clear(places)
		rows = slices.DeleteFunc(rows, func(row countRow) bool {
			row.spender = ""
			places[row.countKey]++
			return places[row.countKey] > history.TopSize
		})
	}
	return sumCountRows(rows)
}
