package postgres_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store/postgres"
	"github.com/falaj-gateway/falaj/store/servertest"
)

func TestASilentServerHangsNothingAndAnUnconfirmedCommitHasOneFate(t *testing.T) {
	t.Parallel()
	server := servertest.StartPostgres(t)
	hasty, patient := openDB(t, server.URL(), postgres.Options{Patience: 500 * time.Millisecond}), openDB(t, server.URL(), postgres.Options{})
	store := hasty.Records("ledger")
	expectCount(t, store, 1)

	err := store.Update(t.Context(), []string{"count"}, func(tx records.Tx) error {
		_, err := records.Next(tx, "count")
		server.Pause()
		return err
	})
	if !errors.Is(err, records.ErrOutcomeUnknown) {
		t.Fatalf("a commit with no answer gave %v, want an unknown outcome", err)
	}
	var group sync.WaitGroup
	for _, call := range []func() error{
		func() error { _, err := countUp(t.Context(), store); return err },
		func() error { _, err := countUp(t.Context(), hasty.Records("unmade")); return err },
		func() error {
			_, err := records.Read(t.Context(), store, func(r records.Reader) ([]byte, error) { return r.Get("count") })
			return err
		},
		func() error {
			_, err := postgres.Open(t.Context(), server.URL(), postgres.Options{Patience: 200 * time.Millisecond})
			return err
		},
	} {
		group.Go(func() {
			if err := call(); err == nil || errors.Is(err, records.ErrOutcomeUnknown) {
				t.Errorf("a call to a silent server gave %v, want a known failure", err)
			}
		})
	}
	group.Wait()
	server.Resume()

	fate, err := countUp(t.Context(), patient.Records("ledger"))
	if err != nil || fate != 2 && fate != 3 {
		t.Fatalf("the count came to %d, %v", fate, err)
	}
	expectCount(t, patient.Records("ledger"), fate+1)
}

func TestCrashesUnderLoadLoseNoConfirmedCommit(t *testing.T) {
	t.Parallel()
	// Without waiting for the log, this server would lose its last ten seconds in a crash.
	server := servertest.StartPostgres(t, "synchronous_commit=off", "wal_writer_delay=10s")
	idle := openDB(t, server.URL(), postgres.Options{}).Records("ledger")
	expectCount(t, idle, 1)
	var confirmed, unknown atomic.Uint64
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var group sync.WaitGroup
	for range 3 {
		store := openDB(t, server.URL(), postgres.Options{}).Records("ledger")
		group.Go(func() {
			for ctx.Err() == nil {
				switch _, err := countUp(t.Context(), store); {
				case err == nil:
					confirmed.Add(1)
				case errors.Is(err, records.ErrOutcomeUnknown):
					unknown.Add(1)
				default:
					time.Sleep(10 * time.Millisecond)
				}
			}
		})
	}
	for crashes := 0; ; crashes++ {
		for goal := confirmed.Load() + 30; confirmed.Load() < goal; {
			time.Sleep(time.Millisecond)
		}
		if crashes == 2 {
			break
		}
		server.Restart(t)
	}
	stop()
	group.Wait()
	// This store's one connection died in its pool.
	count, err := countUp(t.Context(), idle)
	if least := confirmed.Load() + 2; err != nil || count < least || count > least+unknown.Load() {
		t.Fatalf("the count came to %d, %v; want %d and up to %d more", count, err, least, unknown.Load())
	}
}

// countingProxy returns a URL through which each turn from the server's answer to the client's next
// request adds one to trips.
func countingProxy(t *testing.T, target string, trips *atomic.Int64) string {
	address, err := url.Parse(target)
	succeed(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	succeed(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	behind := address.Host
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", behind)
			if err != nil {
				return
			}
			var asked atomic.Bool
			relay := func(to, from net.Conn, seen func()) {
				_, _ = io.Copy(to, io.TeeReader(from, onWrite(seen)))
				_ = to.Close()
			}
			go relay(client, server, func() { asked.Store(false) })
			go relay(server, client, func() {
				if !asked.Swap(true) {
					trips.Add(1)
				}
			})
		}
	}()
	address.Host = listener.Addr().String()
	return address.String()
}

type onWrite func()

func (f onWrite) Write(data []byte) (int, error) {
	f()
	return len(data), nil
}

// reserveGroup reads and writes as a ledger's group of 64 reservations does.
func reserveGroup(ctx context.Context, store records.Store, first uint64) error {
	var locks, keys []string
	for n := first; n < first+64; n++ {
		locks = append(locks, records.Numbered("account/", n%1000))
		keys = append(keys, records.Numbered("account/", n%1000), records.Numbered("operation/", n))
	}
	return store.Update(ctx, locks, func(tx records.Tx) error {
		err := records.Prefetch(tx, keys)
		for i := 0; i < len(keys) && err == nil; i++ {
			_, err = records.Next(tx, keys[i])
		}
		return err
	})
}

func TestAGroupTakesThreeRoundTrips(t *testing.T) {
	var trips atomic.Int64
	store := openDB(t, countingProxy(t, servertest.PostgresURL(t), &trips), postgres.Options{}).Records("ledger")
	fewest := int64(1000)
	for group := range uint64(4) { // The first prepares its statements, and any may follow a pause and a ping.
		trips.Store(0)
		succeed(t, reserveGroup(t.Context(), store, group*64))
		fewest = min(fewest, trips.Load())
	}
	if fewest != 3 {
		t.Fatalf("a group took %d round trips", fewest)
	}
}

func BenchmarkGroupOf64(b *testing.B) {
	store := openDB(b, servertest.StartPostgres(b, "fsync=on").URL(), postgres.Options{}).Records("ledger")
	for n := uint64(0); b.Loop(); n += 64 {
		succeed(b, reserveGroup(b.Context(), store, n))
	}
}
