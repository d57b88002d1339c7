package bolt

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
)

func TestReadingAFileDoesNotLeaveItResident(t *testing.T) {
	const values, valueBytes = 4 * mappedRoomBytes / (64 << 10), 64 << 10
	store, err := OpenRecords(filepath.Join(t.TempDir(), "records.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	store.SkipSync(true)
	want := bytes.Repeat([]byte("x"), valueBytes)
	err = store.Update(t.Context(), nil, func(tx records.Tx) (err error) {
		for i := 0; i < values && err == nil; i++ {
			err = tx.Put(fmt.Sprint(i), want)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	before, most, read := mappedBytes(), int64(0), 0
	err = store.View(t.Context(), func(r records.Reader) error {
		return r.Scan(records.Span{}, func(_ string, value []byte) (bool, error) {
			most, read = max(most, mappedBytes()), read+1
			return bytes.Equal(value, want), nil
		})
	})
	if err != nil || read != values || most-before > 2*mappedRoomBytes {
		t.Errorf("read %d values of %d, mapping %d MB more; error %v", read, values, (most-before)>>20, err)
	}
}
