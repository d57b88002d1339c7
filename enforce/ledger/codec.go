package ledger

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/varint"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// format is the first byte of every record.
const format = 1

var errMalformed = errors.New("it is cut short, or from a newer release")

func newRecord(capacity int) []byte { return append(make([]byte, 0, capacity), format) }

// appendTime writes zero for the zero time.
func appendTime(b []byte, t time.Time) []byte {
	if t.IsZero() {
		return append(b, 0)
	}
	return binary.AppendVarint(b, t.UnixNano())
}

// decoder reads a record's fields in order. Bytes beyond the last field are ignored.
type decoder struct {
	varint.Reader
	key   string
	value []byte
	// copied is value again, so that all the texts share one allocation.
	copied string
}

func decode(key string, value []byte) decoder {
	d := decoder{Reader: varint.Reader{Rest: value}, key: key, value: value}
	if first := d.Take(1); len(first) == 0 || first[0] != format {
		d.Fail(errMalformed)
	}
	return d
}

func (d *decoder) err() error {
	if d.Err != nil {
		return records.Unreadable(d.key, errMalformed)
	}
	return nil
}

// count reads how many bytes or items follow.
func (d *decoder) count() int {
	n := d.Unsigned()
	if n > uint64(len(d.Rest)) {
		d.Fail(errMalformed)
		return 0
	}
	return int(n)
}

func (d *decoder) fill(into []byte) { copy(into, d.Take(int64(len(into)))) }

func (d *decoder) text() string {
	if d.copied == "" {
		d.copied = string(d.value)
	}
	size := len(d.Take(int64(d.count())))
	end := len(d.value) - len(d.Rest)
	return d.copied[end-size : end]
}

func (d *decoder) money() policyrecord.Money { return policyrecord.Money(d.Signed()) }

func (d *decoder) time() time.Time {
	if nanos := d.Signed(); nanos != 0 {
		return time.Unix(0, nanos).UTC()
	}
	return time.Time{}
}
