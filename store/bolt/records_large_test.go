package bolt_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store/bolt"
)

func TestLargeRecordsShowDamageWhenItIsRead(t *testing.T) {
	content := bytes.ReplaceAll(sampleFile(t), []byte("value 7 "), []byte("value 8 "))
	store, err := bolt.OpenRecordsWith(fileHolding(t, content), bolt.RecordsOptions{Large: true})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = store.Close() }()
	err = store.View(t.Context(), func(r records.Reader) error {
		return r.Scan(records.Span{}, func(string, []byte) (bool, error) { return true, nil })
	})
	if !errors.Is(err, bolt.ErrDamaged) {
		t.Fatalf("reading every record = %v, want damage", err)
	}
}

func TestRecordsFaultFailsUpdatesOnly(t *testing.T) {
	full := errors.New("the disk is full")
	store, err := bolt.OpenRecordsWith(fileHolding(t, sampleFile(t)), bolt.RecordsOptions{Fault: func() error { return full }})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = store.Close() }()
	if err := store.Update(t.Context(), nil, func(tx records.Tx) error { return tx.Put("a", nil) }); !errors.Is(err, full) {
		t.Fatalf("the update = %v, want the fault", err)
	}
	expectSample(t, store)
}
