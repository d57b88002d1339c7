package bolt

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"iter"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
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

func appendVarints(buffer []byte, numbers ...int64) []byte {
	for _, number := range numbers {
		buffer = binary.AppendVarint(buffer, number)
	}
	return buffer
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
		e.buffer = appendVarints(e.buffer, 0, int64(rule.Limit), int64(rule.Algorithm), rule.Units,
			rule.PeriodMicros, rule.Burst, rule.MaxWaitMicros, int64(rule.MonthDay), quota, int64(len(zone)))
		e.buffer = append(e.buffer, zone...)
	}
	e.buffer = binary.AppendVarint(e.buffer, number)
	e.buffer = binary.BigEndian.AppendUint64(e.buffer, entry.Key.Owner)
	e.buffer = binary.BigEndian.AppendUint64(e.buffer, entry.Key.Item)
	e.buffer = appendVarints(e.buffer, int64(entry.Pool), balance.At, balance.Used, balance.Part,
		balance.Excess.Until, balance.Excess.Units, int64(len(balance.Marks)))
	for _, mark := range balance.Marks {
		e.buffer = appendVarints(e.buffer, mark.Until-balance.At, mark.Units)
	}
}

// chunkDecoder trusts a chunk that passes its checksum. It runs under guard, so that one made to
// pass it is still reported as damage.
type chunkDecoder struct {
	rest  []byte
	zones map[string]*time.Location
}

func (d *chunkDecoder) decode(chunk []byte, restore func(*limit.Entry)) (err error) {
	if d.rest, err = unseal(chunk); err != nil {
		return err
	}
	var rules []*limit.Rule
	var entry limit.Entry
	for len(d.rest) > 0 {
		number := d.varint()
		if number == 0 {
			rule, err := d.rule()
			if err != nil {
				return err
			}
			rules = append(rules, rule)
			continue
		}
		entry = limit.Entry{
			Rule: rules[number-1],
			Key:  limit.Key{Owner: binary.BigEndian.Uint64(d.take(8)), Item: binary.BigEndian.Uint64(d.take(8))},
			Pool: limit.Pool(d.varint()),
		}
		balance := &entry.Balance
		balance.At, balance.Used, balance.Part = d.varint(), d.varint(), d.varint()
		balance.Excess = limit.Mark{Until: d.varint(), Units: d.varint()}
		for range d.varint() {
			balance.Marks = append(balance.Marks, limit.Mark{Until: balance.At + d.varint(), Units: d.varint()})
		}
		restore(&entry)
	}
	return nil
}

func (d *chunkDecoder) rule() (rule *limit.Rule, err error) {
	rule = &limit.Rule{
		Limit: uint64(d.varint()), Algorithm: limit.Algorithm(d.varint()), Units: d.varint(),
		PeriodMicros: d.varint(), Burst: d.varint(), MaxWaitMicros: d.varint(),
		MonthDay: uint8(d.varint()), Quota: d.varint() != 0,
	}
	name := string(d.take(int(d.varint())))
	if rule.Zone = d.zones[name]; name == "" || rule.Zone != nil {
		return rule, nil
	}
	if d.zones == nil {
		d.zones = map[string]*time.Location{}
	}
	rule.Zone, err = time.LoadLocation(name)
	d.zones[name] = rule.Zone
	return rule, err
}

func (d *chunkDecoder) take(length int) []byte {
	taken := d.rest[:length]
	d.rest = d.rest[length:]
	return taken
}

func (d *chunkDecoder) varint() int64 {
	number, length := binary.Varint(d.rest)
	d.take(max(length, 1))
	return number
}
