package bolt

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"go.etcd.io/bbolt"

	"github.com/falaj-gateway/falaj/enforce/history"
)

const (
	hourMinutes epochMinute = 60
	dayMinutes              = 24 * hourMinutes
)

// countTable is one set of counts at one grain. The sequence number of an hour's or a day's bucket
// is the time up to which it is rolled up; a row that arrives for an earlier time is added to it
// at once.
type countTable struct {
	set   history.Set
	grain epochMinute
}

// countTables yields every table, finer grains first.
func countTables(yield func(countTable) bool) {
	for _, grain := range [...]epochMinute{1, hourMinutes, dayMinutes} {
		for _, set := range [...]history.Set{history.Deployment, history.Admissions, history.Refusals, history.Spenders} {
			if !yield(countTable{set, grain}) {
				return
			}
		}
	}
}

func (c countTable) bucketName() string {
	name := [...]string{
		history.Deployment: "deployment", history.Admissions: "admissions", history.Refusals: "refusals", history.Spenders: "spenders",
	}[c.set]
	switch c.grain {
	case dayMinutes:
		return name + "/day"
	case hourMinutes:
		return name + "/hour"
	default:
		return name + "/minute"
	}
}

func (c countTable) finer() countTable {
	if c.grain == dayMinutes {
		return countTable{c.set, hourMinutes}
	}
	return countTable{c.set, 1}
}

func (c countTable) detail() bool { return c.grain == 1 && c.set.Detailed() }

func rolledUpTo(bucket *bbolt.Bucket) epochMinute { return epochMinute(bucket.Sequence()) }

func (t *historyTx) addCounts(counts []history.Count) error {
	numbered := make([]countRow, len(counts))
	for i := range counts {
		c, start := &counts[i], epochMinuteOf(counts[i].Start)
		numbered[i] = countRow{requests: c.Requests, units: c.Units, countKey: countKey{
			start: start, tenant: t.names.use(c.Tenant, start), class: t.names.use(c.Class, start),
			kind: t.names.use(string(c.Kind), start), code: t.names.use(string(c.Code), start), spender: c.Spender,
		}}
	}
	var rows []countRow
	for table := range countTables {
		bucket := t.bucket(table.bucketName())
		rows = rows[:0]
		for i, row := range numbered {
			if (table.grain == 1 || row.start < rolledUpTo(bucket)) && counts[i].In(table.set) {
				if row.start = row.start.floor(table.grain); table.set == history.Deployment {
					row.tenant = 0
				}
				rows = append(rows, row)
			}
		}
		grown, err := mergeCountRows(bucket, sumCountRows(rows))
		if err != nil {
			return err
		}
		if table.detail() {
			t.header.DetailBytes += int64(grown)
		}
	}
	return nil
}

// RollUp implements history.Store. A step is one hour or day of one set.
func (h *History) RollUp(ctx context.Context, before time.Time) (worked bool, err error) {
	return h.update(ctx, func(t *historyTx) error {
		for table := range countTables {
			if table.grain == 1 {
				continue
			}
			target, source := t.bucket(table.bucketName()), t.bucket(table.finer().bucketName())
			key, _ := source.Cursor().Seek(rolledUpTo(target).key())
			if key == nil || epochMinuteIn(key).floor(table.grain)+table.grain > epochMinuteOf(before) {
				continue
			}
			start := epochMinuteIn(key).floor(table.grain)
			if _, err := mergeCountRows(target, rollUpRows(source, start, table)); err != nil {
				return err
			}
			return target.SetSequence(uint64(start + table.grain))
		}
		return errNothingWritten
	})
}

func rollUpRows(source *bbolt.Bucket, start epochMinute, table countTable) (rows []countRow) {
	places := map[countKey]int{}
	countScan{lastTenant: math.MaxUint32}.run(source, start, start+table.grain, func(row *countRow) {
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
