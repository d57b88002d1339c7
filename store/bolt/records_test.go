package bolt_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store/bolt"
	"github.com/falaj-gateway/falaj/store/storetest"
)

func openRecordsAt(t *testing.T, path string) *bolt.Records {
	t.Helper()
	store, err := bolt.OpenRecords(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	})
	return store
}

func TestRecordsConform(t *testing.T) {
	storetest.Records(t, func(t *testing.T) records.Store {
		return openRecordsAt(t, filepath.Join(t.TempDir(), "records.db"))
	})
}

func TestRecordsWriterCanGiveUpWaiting(t *testing.T) {
	store := openRecordsAt(t, filepath.Join(t.TempDir(), "records.db"))
	err := store.Update(t.Context(), nil, func(records.Tx) error {
		ctx, cancel := context.WithCancel(t.Context())
		go cancel()
		return store.Update(ctx, nil, func(records.Tx) error { return nil })
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the waiting update = %v, want it cancelled", err)
	}
}
