package store_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store"
	"github.com/falaj-gateway/falaj/store/servertest"
)

var operator = records.Actor{Kind: records.ActorCLI, Name: "test"}

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), servertest.PostgresPassword) {
		t.Fatalf("got the error %v, want one with %q", err, want)
	}
}

func single(t testing.TB) store.Options {
	return store.Options{
		Data: filepath.Join(t.TempDir(), "data"), Clock: clockwork.NewRealClock(), Log: slog.New(slog.DiscardHandler),
		Scratch: true, Timeout: 10 * time.Second,
	}
}

// shared returns the options of the first replica of a new deployment.
func shared(t testing.TB) store.Options {
	options := single(t)
	options.Postgres, options.Redis = servertest.PostgresURL(t), servertest.StartRedis(t).URL
	return options
}

var replicaCount atomic.Int64

// another returns the options of another replica of the same deployment.
func another(t testing.TB, options store.Options) store.Options {
	options.Data, options.Name = filepath.Join(t.TempDir(), "data"), fmt.Sprint("replica-", replicaCount.Add(1))
	return options
}

func open(t testing.TB, options store.Options) *store.Stores {
	t.Helper()
	stores, err := store.Open(context.Background(), options)
	succeed(t, err)
	t.Cleanup(func() { succeed(t, stores.Close()) })
	return stores
}

func tryOpen(t *testing.T, options store.Options) error {
	stores, err := store.Open(t.Context(), options)
	if err != nil {
		return err
	}
	return stores.Close()
}

func put(t testing.TB, to records.Store, entries map[string]string) {
	t.Helper()
	succeed(t, to.Update(t.Context(), nil, func(tx records.Tx) (err error) {
		for key, value := range entries {
			err = errors.Join(err, tx.Put(key, []byte(value)))
		}
		return err
	}))
}

// contents leaves out what backups and restores note of themselves.
func contents(t *testing.T, of records.Store) map[string]string {
	t.Helper()
	entries := map[string]string{}
	succeed(t, of.View(t.Context(), func(r records.Reader) error {
		return r.Scan(records.Span{}, func(key string, value []byte) (bool, error) {
			if key != "restores" && !strings.HasPrefix(key, "backup-mark/") {
				entries[key] = string(value)
			}
			return true, nil
		})
	}))
	return entries
}

var tenADay = &limit.Rule{Limit: 1, Algorithm: limit.TokenBucket, Units: 10, Burst: 10, PeriodMicros: (24 * time.Hour).Microseconds()}

// spend takes units of ten a day, and returns how many are left.
func spend(t *testing.T, stores *store.Stores, place limit.Place, units int64) int64 {
	t.Helper()
	claim := &limit.Claim{Owner: 7, Checks: []limit.Check{{Item: uint64(place) + 1, Place: place, Rule: tenADay, Cost: units}}}
	succeed(t, stores.Counters.Take(t.Context(), time.Now(), claim))
	return claim.Checks[0].Remaining
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}
