// Package storetest holds the conformance suites that every storage engine must pass.
package storetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// Records checks an engine against the promises of records.Store. open returns an empty store,
// and closes it in the test's cleanup.
func Records(t *testing.T, open func(*testing.T) records.Store) {
	for name, check := range map[string]func(*testing.T, records.Store){
		"agrees with a sorted map":        recordsAgreeWithModel,
		"a failed update leaves nothing":  recordsRollBack,
		"values are copied both ways":     recordsCopyValues,
		"a scan stops when told":          recordsStopScans,
		"a cancelled call does nothing":   recordsHeedCancellation,
		"concurrent writers lose nothing": recordsSerialiseWriters,
		"transfers keep their total":      recordsKeepTotals,
		"long scans may read and skip":    recordsScanLong,
		"large values come back whole":    recordsHoldLargeValues,
		"a view keeps its snapshot":       recordsKeepSnapshots,
	} {
		t.Run(name, func(t *testing.T) { check(t, open(t)) })
	}
}

func updateRecords(t *testing.T, store records.Store, change func(records.Tx) error) {
	t.Helper()
	if err := store.Update(t.Context(), []string{"test"}, change); err != nil {
		t.Fatal(err)
	}
}

func expectRecords(t *testing.T, store records.Store, want map[string]string) {
	t.Helper()
	if err := store.View(t.Context(), func(r records.Reader) error { return compareSpan(r, records.Span{}, want) }); err != nil {
		t.Fatal(err)
	}
}

// randomRecordKey draws from few bytes, so that keys are often prefixes of each other, and
// includes the lowest and highest.
func randomRecordKey(random *rand.Rand, minLength int) string {
	const alphabet = "\x00/ab\xff"
	key := make([]byte, minLength+random.IntN(4))
	for i := range key {
		key[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(key)
}

func recordsAgreeWithModel(t *testing.T, store records.Store) {
	model := map[string]string{}
	for round := range uint64(20) {
		var next map[string]string
		updateRecords(t, store, func(tx records.Tx) error {
			random := rand.New(rand.NewPCG(round, 1))
			next = maps.Clone(model)
			for range 100 {
				if err := writeAtRandom(tx, random, next); err != nil {
					return err
				}
				if err := readAtRandom(tx, random, next); err != nil {
					return fmt.Errorf("seed %d: %w", round, err)
				}
			}
			return nil
		})
		model = next
		expectRecords(t, store, model)
	}
}

func writeAtRandom(tx records.Tx, random *rand.Rand, model map[string]string) error {
	key := randomRecordKey(random, 1)
	if random.IntN(3) == 0 {
		delete(model, key)
		return tx.Delete(key)
	}
	model[key] = strings.Repeat(key, 100*random.IntN(3))
	if model[key] == "" {
		return tx.Put(key, nil)
	}
	return tx.Put(key, []byte(model[key]))
}

func readAtRandom(r records.Reader, random *rand.Rand, model map[string]string) error {
	if random.IntN(4) == 0 {
		span := records.Span{Prefix: randomRecordKey(random, 0), After: randomRecordKey(random, 0), Reverse: random.IntN(2) == 0}
		if random.IntN(2) == 0 {
			span.After = span.Prefix + span.After
		}
		return compareSpan(r, span, model)
	}
	key := randomRecordKey(random, 1)
	if random.IntN(3) == 0 {
		if err := records.Prefetch(r, []string{key, randomRecordKey(random, 1), key}); err != nil {
			return err
		}
	}
	got, err := r.Get(key)
	if want, present := model[key]; err == nil && (present != (got != nil) || string(got) != want) {
		return fmt.Errorf("Get(%q) = %q (nil: %t), want %q (present: %t)", key, got, got == nil, want, present)
	}
	return err
}

func compareSpan(r records.Reader, span records.Span, model map[string]string) error {
	want := slices.DeleteFunc(slices.Sorted(maps.Keys(model)), func(key string) bool {
		passed := !span.Reverse && key <= span.After || span.Reverse && span.After != "" && key >= span.After
		return passed || !strings.HasPrefix(key, span.Prefix)
	})
	if span.Reverse {
		slices.Reverse(want)
	}
	var got []string
	err := r.Scan(span, func(key string, value []byte) (bool, error) {
		if got = append(got, key); string(value) != model[key] {
			return false, fmt.Errorf("scan gives %q under %q, want %q", value, key, model[key])
		}
		return true, nil
	})
	if err == nil && !slices.Equal(got, want) {
		return fmt.Errorf("scan of %#v visits %q, want %q", span, got, want)
	}
	return err
}

var errChangedMyMind = errors.New("changed my mind")

func recordsRollBack(t *testing.T, store records.Store) {
	updateRecords(t, store, func(tx records.Tx) error { return tx.Put("kept", []byte("1")) })
	err := store.Update(t.Context(), []string{"test"}, func(tx records.Tx) error {
		return errors.Join(tx.Delete("kept"), tx.Put("added", []byte("2")),
			tx.Scan(records.Span{}, func(string, []byte) (bool, error) { return false, errChangedMyMind }))
	})
	if !errors.Is(err, errChangedMyMind) || errors.Is(err, records.ErrOutcomeUnknown) {
		t.Fatalf("Update = %v, want the change's own error and a known outcome", err)
	}
	expectRecords(t, store, map[string]string{"kept": "1"})
}

func recordsCopyValues(t *testing.T, store records.Store) {
	updateRecords(t, store, func(tx records.Tx) error {
		put := []byte("value")
		errPut := tx.Put("key", put)
		got, errGet := tx.Get("key")
		clear(put)
		clear(got)
		return errors.Join(errPut, errGet)
	})
	got, err := records.Read(t.Context(), store, func(r records.Reader) ([]byte, error) { return r.Get("key") })
	if err != nil || string(got) != "value" {
		t.Fatalf("Get = %q, %v", got, err)
	}
	clear(got)
	expectRecords(t, store, map[string]string{"key": "value"})
}

func recordsStopScans(t *testing.T, store records.Store) {
	updateRecords(t, store, func(tx records.Tx) error { return errors.Join(tx.Put("a", nil), tx.Put("b", nil)) })
	for _, stop := range []error{nil, errChangedMyMind} {
		visits := 0
		err := store.View(t.Context(), func(r records.Reader) error {
			return r.Scan(records.Span{}, func(string, []byte) (bool, error) { visits++; return stop != nil, stop })
		})
		if visits != 1 || !errors.Is(err, stop) {
			t.Errorf("%d visits and error %v, want 1 and %v", visits, err, stop)
		}
	}
}

func recordsHeedCancellation(t *testing.T, store records.Store) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	errUpdate := store.Update(ctx, []string{"test"}, func(tx records.Tx) error { return tx.Put("key", nil) })
	errView := store.View(ctx, func(records.Reader) error { return nil })
	if !errors.Is(errUpdate, context.Canceled) || !errors.Is(errView, context.Canceled) {
		t.Errorf("Update = %v, View = %v, want both cancelled", errUpdate, errView)
	}
	expectRecords(t, store, nil)
}

// recordsSerialiseWriters has writers advance two counts together, under locks that they name in
// either order, while readers look for a snapshot in which the counts differ.
func recordsSerialiseWriters(t *testing.T, store records.Store) {
	const writers, turns = 6, 10
	advance := func(tx records.Tx) error {
		_, errLeft := records.Next(tx, "left")
		_, errRight := records.Next(tx, "right")
		return errors.Join(errLeft, errRight)
	}
	compare := func(r records.Reader) error {
		left, _, errLeft := records.Get[int](r, "left")
		runtime.Gosched()
		right, _, errRight := records.Get[int](r, "right")
		if left != right {
			return fmt.Errorf("one snapshot holds %d and %d", left, right)
		}
		return errors.Join(errLeft, errRight)
	}
	var group sync.WaitGroup
	for writer := range writers {
		locks := [][]string{{"left", "right"}, {"right", "left"}, {"right"}}[writer%3]
		group.Go(func() {
			for range turns {
				if err := errors.Join(store.Update(t.Context(), locks, advance), store.View(t.Context(), compare)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	total := fmt.Sprint(writers * turns)
	expectRecords(t, store, map[string]string{"left": total, "right": total})
}

// recordsKeepTotals has writers move units between accounts, each locking only its own two, so
// that some run side by side and some do not.
func recordsKeepTotals(t *testing.T, store records.Store) {
	accounts := strings.Fields("a b c d e f")
	add := func(tx records.Tx, account string, units int) error {
		balance, _, err := records.Get[int](tx, account)
		return errors.Join(err, records.Put(tx, account, balance+units))
	}
	var group sync.WaitGroup
	for writer := range uint64(6) {
		group.Go(func() {
			random := rand.New(rand.NewPCG(writer, 2))
			for range 15 {
				pair, units := []string{accounts[random.IntN(6)], accounts[random.IntN(6)]}, 1+random.IntN(1000)
				total := 0
				err := store.Update(t.Context(), pair, func(tx records.Tx) error {
					return errors.Join(records.Prefetch(tx, pair), add(tx, pair[0], -units), add(tx, pair[1], units))
				})
				err = errors.Join(err, store.View(t.Context(), func(r records.Reader) error {
					return records.Each(r, records.Span{}, func(_ string, balance int) error { total += balance; return nil })
				}))
				if err != nil || total != 0 {
					t.Errorf("seed %d: the accounts add up to %d, with error %v", writer, total, err)
				}
			}
		})
	}
	group.Wait()
}

// recordsScanLong scans more than an engine would read or write at once.
func recordsScanLong(t *testing.T, store records.Store) {
	model := map[string]string{}
	updateRecords(t, store, func(tx records.Tx) (err error) {
		for n := range uint64(9000) {
			model[records.Numbered("n/", n)] = fmt.Sprint(n)
			err = errors.Join(err, records.Put(tx, records.Numbered("n/", n), n))
		}
		return err
	})
	updateRecords(t, store, func(tx records.Tx) (err error) {
		for _, n := range []uint64{0, 63, 64, 320, 8999} {
			delete(model, records.Numbered("n/", n))
			err = errors.Join(err, tx.Delete(records.Numbered("n/", n)))
		}
		return errors.Join(err, compareSpan(tx, records.Span{Prefix: "n/"}, model), compareSpan(tx, records.Span{Reverse: true}, model))
	})
	// Until the commit, an engine may keep the pages that deletions have emptied. The last run leaves nothing.
	errUndo := errors.New("undo")
	for _, run := range [][2]uint64{{3000, 5000}, {0, 2000}, {7000, 9000}, {0, 9000}} {
		left := maps.Clone(model)
		err := store.Update(t.Context(), nil, func(tx records.Tx) (err error) {
			for n := run[0]; n < run[1]; n++ {
				delete(left, records.Numbered("n/", n))
				err = errors.Join(err, tx.Delete(records.Numbered("n/", n)))
			}
			for _, after := range []string{"", records.Numbered("n/", run[1])} {
				err = errors.Join(err, compareSpan(tx, records.Span{After: after, Reverse: true}, left))
			}
			return cmp.Or(err, errUndo)
		})
		if !errors.Is(err, errUndo) {
			t.Fatalf("with %d to %d deleted: %.200v", run[0], run[1], err)
		}
	}
	visits := 0
	err := store.View(t.Context(), func(r records.Reader) error {
		return r.Scan(records.Span{}, func(key string, value []byte) (bool, error) {
			got, err := r.Get(key)
			if visits++; err == nil && string(got) != string(value) {
				err = fmt.Errorf("Get(%q) within a scan = %q, want %q", key, got, value)
			}
			return visits < 100, err
		})
	})
	if err != nil || visits != 100 {
		t.Fatalf("%d visits and error %v, want 100 and none", visits, err)
	}
}

func recordsHoldLargeValues(t *testing.T, store records.Store) {
	model := map[string]string{strings.Repeat("k", 2000): "under a long key"}
	for _, key := range strings.Fields("a b c d") {
		model[key] = strings.Repeat(key, 3<<20)
	}
	updateRecords(t, store, func(tx records.Tx) (err error) {
		for key, value := range model {
			err = errors.Join(err, tx.Put(key, []byte(value)))
		}
		return err
	})
	expectRecords(t, store, model)
}

func recordsKeepSnapshots(t *testing.T, store records.Store) {
	updateRecords(t, store, func(tx records.Tx) error { return tx.Put("a", []byte("1")) })
	err := store.View(t.Context(), func(r records.Reader) error {
		_, err := r.Get("a")
		written := make(chan error)
		go func() {
			written <- store.Update(t.Context(), []string{"test"}, func(tx records.Tx) error { return tx.Put("b", nil) })
		}()
		return errors.Join(err, <-written, compareSpan(r, records.Span{}, map[string]string{"a": "1"}))
	})
	if err != nil {
		t.Fatal(err)
	}
}
