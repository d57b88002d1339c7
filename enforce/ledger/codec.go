package ledger

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// format is the first byte of every record.
const format = 1

var errMalformed = errors.New("it is cut short, or from a newer release")

func newRecord(capacity int) []byte { return append(make([]byte, 0, capacity), format) }

func appendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

// appendTime writes zero for the zero time.
func appendTime(b []byte, t time.Time) []byte {
	if t.IsZero() {
		return append(b, 0)
	}
	return binary.AppendVarint(b, t.UnixNano())
}

// decoder reads a record's fields in order. After a fault it gives zeros, and err tells of it.
// Bytes beyond the last field are ignored.
type decoder struct {
	key   string
	value []byte
	// copied is value again, so that all the texts share one allocation.
	copied string
	at     int
	failed bool
}

func decode(key string, value []byte) decoder {
	return decoder{key: key, value: value, at: min(1, len(value)), failed: len(value) == 0 || value[0] != format}
}

func (d *decoder) err() error {
	if d.failed {
		return records.Unreadable(d.key, errMalformed)
	}
	return nil
}

func (d *decoder) unsigned() uint64 {
	n, size := binary.Uvarint(d.value[d.at:])
	if d.failed = d.failed || size <= 0; d.failed {
		return 0
	}
	d.at += size
	return n
}

func (d *decoder) signed() int64 {
	n := d.unsigned()
	return int64(n>>1) ^ -int64(n&1)
}

// count reads how many bytes or items follow.
func (d *decoder) count() int {
	n := d.unsigned()
	if d.failed = d.failed || n > uint64(len(d.value)-d.at); d.failed {
		return 0
	}
	return int(n)
}

func (d *decoder) fill(into []byte) {
	copied := copy(into, d.value[d.at:])
	d.at, d.failed = d.at+copied, d.failed || copied < len(into)
}

func (d *decoder) text() string {
	if d.copied == "" {
		d.copied = string(d.value)
	}
	size := d.count()
	d.at += size
	return d.copied[d.at-size : d.at]
}

func (d *decoder) money() policyrecord.Money { return policyrecord.Money(d.signed()) }

func (d *decoder) time() time.Time {
	if nanos := d.signed(); nanos != 0 {
		return time.Unix(0, nanos).UTC()
	}
	return time.Time{}
}

// maxSum is where a reported sum saturates: above every budget, and two still fit a Money.
const maxSum = 4 * policyrecord.MaxMoney

// sum adds money exactly, in 128 bits. A stored sum that saturated would come out too low once a
// part of it was released.
type sum struct{ high, low uint64 }

func (s *sum) add(amount policyrecord.Money) { s.addSum(sum{uint64(amount >> 63), uint64(amount)}) }

func (s *sum) addSum(other sum) {
	var carry uint64
	s.low, carry = bits.Add64(s.low, other.low, 0)
	s.high += other.high + carry
}

func (s sum) money() policyrecord.Money {
	if s.high != 0 || s.low > uint64(maxSum) {
		return maxSum
	}
	return policyrecord.Money(s.low)
}

func appendSum(b []byte, s sum) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(b, s.high), s.low)
}

func (d *decoder) sum() sum { return sum{d.unsigned(), d.unsigned()} }
