package limit

import (
	"context"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"
)

type tableBalances struct{ *Table }

func (b tableBalances) Load(_ context.Context, now time.Time, entries []Entry) error {
	for i := range entries {
		b.Raise(now, &entries[i])
	}
	return nil
}

// FuzzBalances holds that counters which a restore accepts can be aged, backed up and restored again.
func FuzzBalances(f *testing.F) {
	for algorithm := TokenBucket; algorithm <= LeakyBucket; algorithm++ {
		f.Add(`{"owner":"1","item":"2","limit":"3","algorithm":` + strconv.Itoa(int(algorithm)) + `,"units":5,"period":86400000000,"burst":5,"zone":"UTC",` +
			`"month_day":0,"at":1799999999000000,"used":3,"part":0,"marks":[{"Until":1800000001000000,"Units":3}],"excess":{"Until":1800000002000000,"Units":1}}`)
	}
	now, sizes := time.Unix(1_800_000_000, 0), PoolSizes{100, 100, 100}
	f.Fuzz(func(t *testing.T, dump string) {
		first := tableBalances{NewTable(sizes)}
		if ReadBalances(t.Context(), now, strings.NewReader(dump), first) != nil {
			return
		}
		var again strings.Builder
		if err := WriteBalances(t.Context(), now, &again, first); err != nil {
			t.Fatal(err)
		}
		if err := ReadBalances(t.Context(), now, strings.NewReader(again.String()), tableBalances{NewTable(sizes)}); err != nil {
			t.Fatalf("%s is backed up as %s: %v", dump, &again, err)
		}
		if err := WriteBalances(t.Context(), now.Add(time.Hour), io.Discard, first); err != nil {
			t.Fatal(err)
		}
	})
}
