package bolt

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"iter"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/varint"
)

// Every value in the counters file ends in a CRC-32, because bbolt checks only its meta pages.
//
// A chunk stands alone. It is a run of records, each opened by a varint: zero defines the chunk's
// next rule, and n is a counter kept under its nth rule.

// chunkBytes keeps values small, since bbolt rewrites a value's neighbours along with it.
const chunkBytes = 16 << 10

var errChecksum = errors.New("a stored value fails its checksum")

// seal appends the checksum of the value that begins at from.
func seal(buffer []byte, from int) []byte {
	return binary.BigEndian.AppendUint32(buffer, crc32.ChecksumIEEE(buffer[from:]))
}

func unseal(value []byte) ([]byte, error) {
	end := len(value) - crc32.Size
	if end < 0 || binary.BigEndian.Uint32(value[end:]) != crc32.ChecksumIEEE(value[:end]) {
		return nil, errChecksum
	}
	return value[:end], nil
}

func encodeFixed(value any) []byte {
	encoded, _ := binary.Append(nil, binary.BigEndian, value) // It fails only for types of no fixed size.
	return seal(encoded, 0)
}

func encodeHeader(header limit.Header) []byte    { return encodeFixed(header) }
func encodeCrashes(crashes []limit.Crash) []byte { return encodeFixed(crashes) }

func decodeHeader(value []byte) (header limit.Header, err error) {
	if value, err = unseal(value); err == nil {
		_, err = binary.Decode(value, binary.BigEndian, &header)
	}
	return header, err
}

func decodeCrashes(value []byte) (crashes []limit.Crash, err error) {
	if value, err = unseal(value); err == nil {
		crashes = make([]limit.Crash, len(value)/binary.Size(limit.Crash{}))
		_, err = binary.Decode(value, binary.BigEndian, crashes)
	}
	return crashes, err
}

type chunkEncoder struct {
	buffer []byte
	rules  map[*limit.Rule]int64
}

// encode yields the entries as chunks, which stay valid until it is called again.
func (e *chunkEncoder) encode(entries []limit.Entry) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		e.buffer = e.buffer[:0]
		for len(entries) > 0 {
			from := len(e.buffer)
			e.rules = map[*limit.Rule]int64{}
			for ; len(entries) > 0 && len(e.buffer)-from < chunkBytes; entries = entries[1:] {
				e.appendEntry(&entries[0])
			}
			if e.buffer = seal(e.buffer, from); !yield(e.buffer[from:]) {
				return
			}
		}
	}
}

func (e *chunkEncoder) appendEntry(entry *limit.Entry) {
	rule, balance := entry.Rule, &entry.Balance
	number, defined := e.rules[rule]
	if !defined {
		number = int64(len(e.rules) + 1)
		e.rules[rule] = number
		var quota int64
		if rule.Quota {
			quota = 1
		}
		var zone string
		if rule.Zone != nil {
			zone = rule.Zone.String()
		}
		e.buffer = varint.Append(e.buffer, 0, int64(rule.Limit), int64(rule.Algorithm), rule.Units,
			rule.PeriodMicros, rule.Burst, rule.MaxWaitMicros, int64(rule.MonthDay), quota, int64(len(zone)))
		e.buffer = append(e.buffer, zone...)
	}
	e.buffer = binary.AppendVarint(e.buffer, number)
	e.buffer = binary.BigEndian.AppendUint64(e.buffer, entry.Key.Owner)
	e.buffer = binary.BigEndian.AppendUint64(e.buffer, entry.Key.Item)
	e.buffer = varint.Append(e.buffer, int64(entry.Pool), balance.At, balance.Used, balance.Part,
		balance.Excess.Until, balance.Excess.Units, int64(len(balance.Marks)))
	for _, mark := range balance.Marks {
		e.buffer = varint.Append(e.buffer, mark.Until-balance.At, mark.Units)
	}
}

// decodeChunk trusts the numbers in a chunk that passes its checksum. It runs under guard, so that
// one made to pass it is still reported as damage.
func decodeChunk(chunk []byte, restore func(*limit.Entry)) error {
	body, err := unseal(chunk)
	r := &varint.Reader{Rest: body, Err: err}
	var rules []*limit.Rule
	var entry limit.Entry
	for r.More() {
		number := r.Signed()
		if number == 0 {
			rules = append(rules, readRule(r))
			continue
		}
		var key [16]byte
		copy(key[:], r.Take(int64(len(key))))
		entry = limit.Entry{
			Rule: rules[number-1],
			Key:  limit.Key{Owner: binary.BigEndian.Uint64(key[:]), Item: binary.BigEndian.Uint64(key[8:])},
			Pool: limit.Pool(r.Signed()),
		}
		balance := &entry.Balance
		balance.At, balance.Used, balance.Part = r.Signed(), r.Signed(), r.Signed()
		balance.Excess = limit.Mark{Until: r.Signed(), Units: r.Signed()}
		for left := r.Signed(); left > 0 && r.Err == nil; left-- {
			balance.Marks = append(balance.Marks, limit.Mark{Until: balance.At + r.Signed(), Units: r.Signed()})
		}
		if r.Err == nil {
			restore(&entry)
		}
	}
	return r.Err
}

func readRule(r *varint.Reader) *limit.Rule {
	rule := &limit.Rule{
		Limit: uint64(r.Signed()), Algorithm: limit.Algorithm(r.Signed()), Units: r.Signed(),
		PeriodMicros: r.Signed(), Burst: r.Signed(), MaxWaitMicros: r.Signed(),
		MonthDay: uint8(r.Signed()), Quota: r.Signed() != 0,
	}
	zone, err := limit.LoadZone(string(r.Take(r.Signed())))
	r.Fail(err)
	rule.Zone = zone
	return rule
}
