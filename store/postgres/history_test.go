package postgres_test

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/store/blocks"
	"github.com/falaj-gateway/falaj/store/postgres"
	"github.com/falaj-gateway/falaj/store/servertest"
	"github.com/falaj-gateway/falaj/store/storetest"
)

func openForHistory(t *testing.T, url string, options postgres.Options) *postgres.DB {
	t.Helper()
	db, err := postgres.Open(t.Context(), url, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// sharedHistory gives each caller its own copy of the names, as another process would have.
func sharedHistory(t *testing.T) func() *blocks.History {
	return openForHistory(t, servertest.PostgresURL(t), postgres.Options{Patience: time.Minute}).History
}

func TestHistoryConforms(t *testing.T) { storetest.History(t, sharedHistory) }

func TestHistoryMovesUp(t *testing.T) {
	storetest.HistoryMoves(t, storetest.HistoryFile, sharedHistory)
}

func TestHistoryMovesDown(t *testing.T) {
	storetest.HistoryMoves(t, sharedHistory, storetest.HistoryFile)
}

func recorderOn(t *testing.T, db *postgres.DB, clock clockwork.Clock, run string) *history.Recorder {
	t.Helper()
	recorder, err := history.New(t.Context(), history.Options{
		Store: db.History(), Clock: clock, Secret: []byte("a secret for tests only"), Log: slog.New(slog.DiscardHandler),
		Run: run, Alive: func(string) bool { return true },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = recorder.Close(context.Background()) })
	return recorder
}

// A failover to a standby that lags loses the last commits, and with them names that a replica has numbered.
func TestLostCommitsGiveNoTenantAnothersHistory(t *testing.T) {
	url, clock := servertest.PostgresURL(t), clockwork.NewFakeClock()
	db := openForHistory(t, url, postgres.Options{Patience: time.Minute})
	a, b := recorderOn(t, db, clock, "a"), recorderOn(t, db, clock, "b")
	refuse := func(r *history.Recorder, tenant string, times int) error {
		for range times {
			r.Record(clock.Now(), &enforce.Decision{Reason: enforce.RateLimited, Tenant: tenant})
		}
		return r.Flush(t.Context())
	}
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()
	run := func(statements string) error {
		_, err := conn.Exec(t.Context(), statements)
		return err
	}
	err = errors.Join(refuse(a, "kept", 1), run(`CREATE TEMP TABLE standby AS TABLE falaj.history`), refuse(a, "lost", 2),
		run(`DELETE FROM falaj.history; INSERT INTO falaj.history TABLE standby`), refuse(b, "other", 3), refuse(a, "lost", 4))
	for _, r := range []*history.Recorder{a, b} {
		totals, totalsErr := r.Totals(t.Context(), history.Selection{})
		want := []history.Tally{{Name: "lost", Count: 4}, {Name: "other", Count: 3}, {Name: "kept", Count: 1}}
		if err := errors.Join(err, totalsErr); err != nil || !reflect.DeepEqual(totals.Tenants, want) {
			t.Errorf("got %v, %v", totals.Tenants, err)
		}
	}
}

func TestHistoryWaitsOutAnOutage(t *testing.T) {
	server, clock := servertest.StartPostgres(t), clockwork.NewFakeClock()
	recorder := recorderOn(t, openForHistory(t, server.URL(), postgres.Options{Patience: 3 * time.Second}), clock, "a")
	refuse := func() string {
		return recorder.Record(clock.Now(), &enforce.Decision{Reason: enforce.RateLimited, Tenant: "acme"})
	}

	server.Pause()
	flushed := make(chan error)
	refuse()
	go func() { flushed <- recorder.Flush(t.Context()) }()
	if _, err := recorder.Totals(t.Context(), history.Selection{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a page from a frozen server gave %v", err)
	}
	id := refuse()
	recorder.Note(clock.Now(), history.OutageBegan)
	server.Kill()
	if err := <-flushed; err == nil {
		t.Error("a write to a dead server succeeded")
	}

	server.Restart(t)
	flushErr := recorder.Flush(t.Context())
	totals, totalsErr := recorder.Totals(t.Context(), history.Selection{})
	request, requestErr := recorder.Request(t.Context(), id)
	if err := errors.Join(flushErr, totalsErr, requestErr); err != nil || totals.Refused != 2 || len(totals.Gaps) != 0 || request.Episode.Count != 2 {
		t.Errorf("afterwards: %+v, %v", totals, err)
	}
}
