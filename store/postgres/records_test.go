package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store/postgres"
	"github.com/falaj-gateway/falaj/store/servertest"
	"github.com/falaj-gateway/falaj/store/storetest"
)

func openDB(t testing.TB, url string, options postgres.Options) *postgres.DB {
	t.Helper()
	db, err := postgres.Open(t.Context(), url, options)
	succeed(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// countUp adds one to a count under its lock.
func countUp(ctx context.Context, store records.Store) (count uint64, err error) {
	err = store.Update(ctx, []string{"count"}, func(tx records.Tx) (err error) {
		count, err = records.Next(tx, "count")
		return err
	})
	return count, err
}

func expectCount(t *testing.T, store records.Store, want uint64) {
	t.Helper()
	if got, err := countUp(t.Context(), store); got != want || err != nil {
		t.Fatalf("the count came to %d, %v; want %d", got, err, want)
	}
}

// inTurn sends each call through another replica's connections, so that only the server's locks order them.
type inTurn struct {
	replicas []records.Store
	calls    atomic.Int64
}

func (s *inTurn) next() records.Store { return s.replicas[int(s.calls.Add(1))%len(s.replicas)] }

func (s *inTurn) View(ctx context.Context, read func(records.Reader) error) error {
	return s.next().View(ctx, read)
}

func (s *inTurn) Update(ctx context.Context, locks []string, change func(records.Tx) error) error {
	return s.next().Update(ctx, locks, change)
}

func TestRecordsConformAcrossReplicas(t *testing.T) {
	url, tables := servertest.PostgresURL(t), 0
	// A default that would let a read miss what the lock's last holder committed.
	servertest.RunSQL(t, url, `DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = serializable', current_database()); END $$`)
	dbs := []*postgres.DB{openDB(t, url, postgres.Options{}), openDB(t, url, postgres.Options{}), openDB(t, url, postgres.Options{})}
	storetest.Records(t, func(*testing.T) records.Store {
		tables++
		name := fmt.Sprint("store", tables)
		return &inTurn{replicas: []records.Store{dbs[0].Records(name), dbs[1].Records(name), dbs[2].Records(name)}}
	})
}

func TestReplicasStartingTogetherMakeOneSchema(t *testing.T) {
	url := servertest.PostgresURL(t)
	var group sync.WaitGroup
	for range 5 {
		group.Go(func() {
			db, err := postgres.Open(t.Context(), url, postgres.Options{})
			if err == nil {
				_, err = countUp(t.Context(), db.Records("ledger"))
				_ = db.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	db := openDB(t, url, postgres.Options{})
	expectCount(t, db.Records("ledger"), 6)
	expectCount(t, db.Records("records"), 1)
	expectCount(t, openDB(t, url, postgres.Options{Namespace: "sa-riyadh"}).Records("ledger"), 1)
}

func TestOpenSaysWhatToMendAndNeverThePassword(t *testing.T) {
	url := servertest.PostgresURL(t)
	openDB(t, url, postgres.Options{Namespace: "newer"})
	servertest.RunSQL(t, url, `UPDATE falaj_newer.format SET version = 2; CREATE USER limited PASSWORD '`+servertest.PostgresPassword+`';
		CREATE SCHEMA falaj_given AUTHORIZATION limited`)
	defer servertest.RunSQL(t, url, `DROP OWNED BY limited; DROP USER limited`) // A user outlives the test's database.
	limited := strings.Replace(url, "falaj:", "limited:", 1)
	expectCount(t, openDB(t, " "+limited+"\n", postgres.Options{Namespace: "given"}).Records("records"), 1)

	for _, c := range []struct{ url, namespace, want string }{
		{url, "newer", "upgrade Falaj"},
		{url, "Bad Name", "lower-case letters"},
		{limited, "", "let the user create the schema falaj"},
		{strings.Replace(url, "@", "x@", 1), "", "check the user and password"},
		{strings.Replace(url, "/test", "/absent", 1), "", "create the database"},
		{url + "&default_transaction_read_only=on", "", "names its primary"},
		{strings.Replace(url, "postgres:", "redis:", 1), "", "not a usable URL"},
		{strings.Replace(url, "falaj:", "falaj:%", 1), "", "percent-encode"},
		{strings.Replace(url, "falaj:", "falaj:a@", 1), "", "percent-encode"},
		{strings.Replace(url, "falaj:", "127.0.0.1:1/", 1), "", "percent-encode"},
	} {
		_, err := postgres.Open(t.Context(), c.url, postgres.Options{Namespace: c.namespace})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), servertest.PostgresPassword) {
			t.Errorf("opening %s: %v; want %q", c.url, err, c.want)
		}
	}
}

func TestCommitsAreSynchronousWhateverTheDefault(t *testing.T) {
	url := servertest.PostgresURL(t)
	store := openDB(t, url+"&synchronous_commit=off", postgres.Options{}).Records("ledger")
	expectCount(t, store, 1)
	servertest.RunSQL(t, url, `ALTER TABLE falaj.ledger ADD CHECK (current_setting('synchronous_commit') = 'on')`)
	expectCount(t, store, 2)

	_, err := countUp(t.Context(), openDB(t, url, postgres.Options{Scratch: true}).Records("ledger"))
	if err == nil || errors.Is(err, records.ErrOutcomeUnknown) {
		t.Fatalf("a commit that the server refuses gave %v, want a known failure", err)
	}
}

func TestAFrozenReplicaLosesItsLocksAndABusyOneKeepsThem(t *testing.T) {
	t.Parallel()
	url := servertest.PostgresURL(t)
	const patience = time.Second
	frozen, other := openDB(t, url, postgres.Options{Patience: patience}).Records("ledger"), openDB(t, url, postgres.Options{}).Records("ledger")
	err := frozen.Update(t.Context(), []string{"count"}, func(tx records.Tx) error {
		err := records.Put(tx, "count", 100)
		expectCount(t, other, 1)
		return err
	})
	if err == nil {
		t.Fatal("an update that had lost its locks was confirmed")
	}
	expectCount(t, frozen, 2)

	succeed(t, frozen.Update(t.Context(), []string{"count"}, func(tx records.Tx) (err error) {
		for end := time.Now().Add(patience * 3 / 2); err == nil && time.Now().Before(end); time.Sleep(time.Millisecond) {
			err = records.Put(tx, "count", 100)
		}
		return err
	}))
	expectCount(t, other, 101)
}

func TestWaitersAndBusyStoresLeaveOthersTheirConnections(t *testing.T) {
	db := openDB(t, servertest.PostgresURL(t)+"&pool_max_conns=2", postgres.Options{})
	var group sync.WaitGroup
	succeed(t, db.Records("records").Update(t.Context(), []string{"count"}, func(records.Tx) error {
		for range 8 {
			group.Go(func() { _, _ = countUp(t.Context(), db.Records("records")) })
		}
		expectCount(t, db.Records("ledger"), 1)
		return db.Records("records").View(t.Context(), func(r records.Reader) error {
			_, err := r.Get("count") // Both of this store's connections are now taken.
			expectCount(t, db.Records("ledger"), 2)
			return err
		})
	}))
	group.Wait()
	expectCount(t, db.Records("records"), 9)
}

func TestListenersHearOfTheFeed(t *testing.T) {
	url := servertest.PostgresURL(t)
	here, there := openDB(t, url, postgres.Options{}), openDB(t, url, postgres.Options{})
	heard := make(chan struct{}, 16)
	var group sync.WaitGroup
	t.Cleanup(group.Wait)
	group.Go(func() { there.Listen(t.Context(), func() { heard <- struct{}{} }) })
	<-heard
	succeed(t, records.NewFeed(here.Records("records")).Update(t.Context(), records.Actor{}, time.Time{}, func(c *records.Change) error {
		c.Announce("tenant/acme")
		return nil
	}))
	select {
	case <-heard:
	case <-time.After(8 * time.Second): // Sooner than a listener wakes by itself.
		t.Fatal("no notification came")
	}
}
