package ledger

import (
	"bytes"
	"reflect"
	"testing"
	"time"
)

// FuzzRecords reads a value as every kind of record. What reads must read again once it is stored.
func FuzzRecords(f *testing.F) {
	e := &entry{}
	e.State, e.Tenant, e.Holder, e.Estimate, e.ReservedAt = Settled, "acme", "worker", 250_000, time.Unix(1_800_000_000, 0)
	f.Add(e.encode())
	f.Add((&account{days: []day{{end: 1, currency: "SAR"}}, recentKeys: make([]recentKey, 1), recentBlocks: []uint64{3}}).encode())
	f.Add((&head{operations: 9, pending: tally{named: []holding{{currency: "SAR"}}}}).encode())
	f.Add(new(block).encode())
	f.Add(encodeAnswer(e.ReservedAt, &Answer{Status: 200, Header: map[string][]string{"A": {"b", "c"}}, Body: []byte("ok")}))
	const key = "a key long enough for a number"
	f.Fuzz(func(t *testing.T, value []byte) {
		for kind, restore := range map[string]func([]byte) ([]byte, error){
			"entry":   func(v []byte) ([]byte, error) { return encoded(decodeEntry(key, v)) },
			"account": func(v []byte) ([]byte, error) { return encoded(decodeAccount(key, v)) },
			"head":    func(v []byte) ([]byte, error) { h, err := decodeHead(v); return encoded(&h, err) },
			"block":   func(v []byte) ([]byte, error) { b := new(block); return encoded(b, b.decode(key, v)) },
		} {
			if once, err := restore(value); err == nil {
				if twice, err := restore(once); err != nil || !bytes.Equal(once, twice) {
					t.Fatalf("%s: %x is stored as %x, and then as %x, %v", kind, value, once, twice, err)
				}
			}
		}
		if answer, err := decodeAnswer(key, value); err == nil {
			if again, err := decodeAnswer(key, encodeAnswer(time.Time{}, answer)); err != nil || !reflect.DeepEqual(again, answer) {
				t.Fatalf("%+v comes back as %+v, %v", answer, again, err)
			}
		}
	})
}

func encoded[T interface{ encode() []byte }](record T, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return record.encode(), nil
}
