package bolt_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/store/bolt"
	"github.com/falaj-gateway/falaj/store/storetest"
)

// The rules of history are tested with its Recorder, on this engine. These tests concern the file.

var historyOrigin = time.Date(2027, 1, 4, 14, 0, 0, 0, time.UTC)

func openHistoryAt(t *testing.T, path string) *bolt.History {
	t.Helper()
	store, err := bolt.OpenHistory(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

// firstFormatHistory unpacks a file that the first release wrote. It must never be made anew.
func firstFormatHistory(t *testing.T) []byte {
	t.Helper()
	packed, err := gzip.NewReader(bytes.NewReader(readWhole(t, "testdata/history-1.db.gz")))
	if err != nil {
		t.Fatal(err)
	}
	content, err := io.ReadAll(packed)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func recorderOver(t *testing.T, content []byte) *history.Recorder {
	t.Helper()
	recorder, err := history.New(t.Context(), history.Options{
		Store: openHistoryAt(t, fileHolding(t, content)), Clock: clockwork.NewFakeClockAt(historyOrigin.Add(72 * time.Hour)),
		Secret: []byte("a secret for tests only"), Log: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = recorder.Close(context.Background()) })
	return recorder
}

func TestHistoryOfTheFirstFormatStillReads(t *testing.T) {
	recorder := recorderOver(t, firstFormatHistory(t))
	refused, refusedErr := recorder.Request(t.Context(), "req_fiuiehvlf5w3wtu22cehl5kryniryun7hbsx2ci6sjskv4mrxw6egpwv")
	late, lateErr := recorder.Request(t.Context(), "req_g7ypjbp3h4onlyr2qobdihylynmvft4sjsz2xbjim2cot2nnshtfegy5")
	byUser, userErr := recorder.Explain(t.Context(), history.Subject{User: "user-one"}, history.Range{})
	totals, totalsErr := recorder.Totals(t.Context(), history.Selection{Tenant: "acme"})
	if err := errors.Join(refusedErr, lateErr, userErr, totalsErr); err != nil {
		t.Fatal(err)
	}
	limit := refused.Incident.Check.Limit
	got := fmt.Sprintln(refused.Code, refused.Wait, refused.Episode.Count, refused.Episode.Route, refused.Incident.Spenders.Keys,
		late.Possibly[0].Code, byUser.Traffic, totals.Traffic) +
		fmt.Sprintln(limit.Name, limit.Level, limit.Class, limit.Scope, limit.Observed, limit.Counted, limit.HasRate, limit.Rate.Units, limit.Rate.Period,
			limit.Algorithm, limit.Burst, limit.MaxWait, limit.HasConcurrency, limit.Concurrency, limit.RateFrom, limit.BurstFrom,
			limit.ConcurrencyFrom, limit.Ceiling)
	const want = "rate_limited 100ms 3 GET /items/{id} [{k1 5 0}] upstream_timeout {0 3 0 0 0} {5 3 0 1 5}\n" +
		"reads class reads tenant true deployment true 600 1m0s token_bucket 50 2s true 4 class_plan override class true\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestHistoryReportsAChangedValue(t *testing.T) {
	recorder := recorderOver(t, bytes.ReplaceAll(firstFormatHistory(t), []byte("user-one"), []byte("user-two")))
	if _, err := recorder.Rejections(t.Context(), history.Filter{}, "", 0); !errors.Is(err, bolt.ErrDamaged) {
		t.Errorf("got %v, want damage", err)
	}
}

func TestHistoryRefusesAFileOfRecords(t *testing.T) {
	path := fileHolding(t, sampleFile(t))
	if _, err := bolt.OpenHistory(path); !errors.Is(err, bolt.ErrForeign) {
		t.Errorf("got %v, want a foreign file", err)
	}
}

func TestHistoryRegroupsMoreRowsThanItHoldsAtOnce(t *testing.T) {
	const tenants, minutes, repeats = 300, 40, 90
	store := openHistoryAt(t, filepath.Join(t.TempDir(), "history.db"))
	batch := &history.Batch{Mark: history.Mark{Batch: 1}}
	for i := range tenants * minutes {
		key := history.CountKey{Start: historyOrigin.Add(time.Duration(i/tenants) * time.Minute), Tenant: fmt.Sprint(i % tenants), Kind: history.Admitted}
		batch.Counts = append(batch.Counts, history.Count{CountKey: key, Requests: 1, Units: 1})
	}
	var names []string
	for _, c := range batch.Counts[:tenants] {
		names = append(names, c.Tenant)
	}
	// Asking the same many times gives over a million rows from a small file.
	queries := make([]history.CountQuery, repeats)
	for i := range queries {
		queries[i] = history.CountQuery{Set: history.Admissions, Range: history.Range{From: historyOrigin, To: historyOrigin.Add(time.Hour)}}
	}
	rows, runs, backwards, previous := 0, 0, 0, history.CountKey{}
	err := errors.Join(store.Write(t.Context(), batch), store.View(t.Context(), func(reader history.Reader) error {
		return reader.CountsByTenant(queries, names, func(c *history.Count) {
			if rows++; c.Tenant != previous.Tenant {
				runs++
			} else if c.Start.Before(previous.Start) {
				backwards++
			}
			previous = c.CountKey
		})
	}))
	if err != nil || rows != tenants*minutes*repeats || runs != tenants || backwards != 0 {
		t.Errorf("%d rows in %d runs, %d out of order, error %v", rows, runs, backwards, err)
	}
}

func TestHistoryConforms(t *testing.T) { storetest.History(t, storetest.HistoryFile) }
