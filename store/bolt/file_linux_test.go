package bolt_test

import (
	"errors"
	"os"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store/bolt"
)

func TestFileCutShortWhileOpen(t *testing.T) {
	path := fileHolding(t, sampleFile(t))
	store, err := bolt.OpenRecords(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, int64(2*os.Getpagesize())); err != nil {
		t.Fatal(err)
	}
	read := func(r records.Reader) error { _, err := r.Get("key"); return err }
	for range 2 { // A failure must leave no lock held.
		for _, err := range []error{
			store.View(t.Context(), read),
			store.Update(t.Context(), nil, func(tx records.Tx) error { return read(tx) }),
		} {
			if !errors.Is(err, bolt.ErrDamaged) {
				t.Fatalf("error %v, want damage", err)
			}
			expectSentence(t, err, path, "restore it from a backup")
		}
	}
	if err := store.Close(); err != nil {
		t.Fatal(err)
	}
}
