package bolt

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
)

// FuzzCounterChunk gives each chunk its checksum. It must be refused, or read the same once it is stored.
func FuzzCounterChunk(f *testing.F) {
	rule := &limit.Rule{Algorithm: limit.SlidingWindow, Units: 5, PeriodMicros: 1e6, Burst: 5, Zone: time.UTC}
	store := func(entries []limit.Entry) [][]byte { return slices.Collect(new(chunkEncoder).encode(entries)) }
	seed, err := unseal(store([]limit.Entry{{Rule: rule}, {Rule: rule, Balance: limit.Balance{Used: 1, Marks: []limit.Mark{{Until: 9, Units: 1}}}}})[0])
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	read := func(chunks ...[]byte) (entries []limit.Entry, err error) {
		for _, chunk := range chunks {
			err = errors.Join(err, guard(func() error {
				return decodeChunk(chunk, func(e *limit.Entry) { entries = append(entries, *e) })
			}))
		}
		return entries, err
	}
	f.Fuzz(func(t *testing.T, chunk []byte) {
		entries, err := read(seal(bytes.Clone(chunk), 0))
		if err != nil {
			return
		}
		once := store(entries)
		if again, err := read(once...); err != nil || !slices.EqualFunc(once, store(again), bytes.Equal) {
			t.Fatalf("%+v comes back as %+v, %v", entries, again, err)
		}
	})
}
