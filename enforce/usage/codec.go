package usage

import (
	"cmp"
	"errors"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/varint"
)

// The keys. A space follows a tenant's id because it sorts below every character of one.
const (
	// journalPrefix holds the values that were appended, and those that sorting made of them.
	journalPrefix  = "usage/journal/"
	appendedPrefix = journalPrefix + "appended/"
	sortedPrefix   = journalPrefix + "sorted/"
	// runPrefix + run is the number of the last batch of counts that the run has stored.
	runPrefix = "usage/run/"
	// spansPrefix + tenant is the bounds of the tenant's periods.
	spansPrefix = "usage/spans/"
	// rowPrefix + "month/tenant start" is a period's row.
	rowPrefix = "usage/period/"
	// adjustmentPrefix + "month/tenant booked …" and bookedPrefix + "booked month/tenant …" both
	// hold an adjustment.
	adjustmentPrefix = "usage/adjustment/"
	bookedPrefix     = "usage/booked/"
	// closingKey is also the lock of every update that takes from the journal.
	closingKey = "usage/closing"
)

// format opens every value. The rest is signed varints, and strings that follow their length.
// Moments are microseconds since the Unix epoch.
const format = 1

type encoder []byte

func newEncoder() encoder { return append(make(encoder, 0, 96), format) }

func (e encoder) numbers(numbers ...int64) encoder { return varint.Append(e, numbers...) }

func (e encoder) texts(texts ...string) encoder {
	for _, text := range texts {
		e = append(e.numbers(int64(len(text))), text...)
	}
	return e
}

func (e encoder) part(part encoder) encoder { return append(e.numbers(int64(len(part))), part...) }

func flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

var errFormat = errors.New("its format is that of a later release")

// decoder reads what an encoder wrote.
type decoder struct{ varint.Reader }

func newDecoder(fields []byte) decoder { return decoder{varint.Reader{Rest: fields}} }

// decode reads the value under key. It does not call read if there is none.
func decode(key string, value []byte, read func(*decoder)) error {
	if len(value) == 0 {
		return nil
	}
	d := newDecoder(value[1:])
	if value[0] != format {
		d.Fail(errFormat)
	}
	if read(&d); d.Err != nil {
		return records.Unreadable(key, d.Err)
	}
	return nil
}

func get(r records.Reader, key string, read func(*decoder)) error {
	value, err := r.Get(key)
	if err != nil {
		return err
	}
	return decode(key, value, read)
}

func (d *decoder) bytes() []byte { return d.Take(d.Signed()) }

func (d *decoder) text() string { return string(d.bytes()) }

func (d *decoder) zone() *time.Location {
	zone, err := limit.LoadZone(d.text())
	d.Fail(err)
	return cmp.Or(zone, time.UTC)
}
