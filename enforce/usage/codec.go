package usage

import (
	"encoding/binary"
	"errors"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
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

func (e encoder) numbers(numbers ...int64) encoder {
	for _, number := range numbers {
		e = binary.AppendVarint(e, number)
	}
	return e
}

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

var (
	errCutShort = errors.New("it ends too soon")
	errFormat   = errors.New("its format is that of a later release")
)

// decoder yields zeros once it has failed, so that only its end needs a check.
type decoder struct {
	rest []byte
	err  error
}

// decode reads the value under key. It does not call read if there is none.
func decode(key string, value []byte, read func(*decoder)) error {
	if len(value) == 0 {
		return nil
	}
	d := decoder{rest: value[1:]}
	if value[0] != format {
		d.fail(errFormat)
	}
	if read(&d); d.err != nil {
		return records.Unreadable(key, d.err)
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

func (d *decoder) fail(err error) {
	if err != nil && d.err == nil {
		d.rest, d.err = nil, err
	}
}

func (d *decoder) more() bool { return len(d.rest) > 0 }

func (d *decoder) number() int64 {
	number, length := binary.Varint(d.rest)
	if length <= 0 {
		d.fail(errCutShort)
		return 0
	}
	d.rest = d.rest[length:]
	return number
}

func (d *decoder) bytes() (taken []byte) {
	length := d.number()
	if length < 0 || length > int64(len(d.rest)) {
		d.fail(errCutShort)
		return nil
	}
	taken, d.rest = d.rest[:length], d.rest[length:]
	return taken
}

func (d *decoder) text() string { return string(d.bytes()) }

// zones keeps the zones that stored values name, since loading one reads a file.
type zones struct{ loaded sync.Map }

func (z *zones) read(d *decoder) *time.Location {
	name := d.text()
	if zone, known := z.loaded.Load(name); known {
		return zone.(*time.Location)
	}
	zone, err := time.LoadLocation(name)
	if d.fail(err); err != nil {
		return time.UTC
	}
	z.loaded.Store(name, zone)
	return zone
}
