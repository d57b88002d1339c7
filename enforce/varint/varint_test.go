package varint

import (
	"errors"
	"math"
	"testing"
)

func TestARecordIsReadWholeOrFails(t *testing.T) {
	record := AppendText(AppendUnsigned(Append(nil, math.MinInt64, -1, math.MaxInt64), math.MaxUint64), "فلج")
	for length := range len(record) + 1 {
		r := Reader{Rest: record[:length]}
		got := [...]any{r.Signed(), r.Signed(), r.Signed(), r.Unsigned(), string(r.Take(int64(r.Unsigned())))}
		want := [...]any{int64(math.MinInt64), int64(-1), int64(math.MaxInt64), uint64(math.MaxUint64), "فلج"}
		if whole := length == len(record); r.More() || whole != (got == want) || whole == errors.Is(r.Err, ErrCutShort) {
			t.Errorf("%d of %d bytes read as %v, with %v", length, len(record), got, r.Err)
		}
	}
}
