package redis

import (
	"encoding/binary"
	"math"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
)

// field names a counter in its hash: its pool, or slotsKind, then its owner and its item.
type field [17]byte

const slotsKind = 0xff

func fieldOf(kind limit.Pool, key limit.Key) (f field) {
	f[0] = byte(kind)
	binary.LittleEndian.PutUint64(f[1:], key.Owner)
	binary.LittleEndian.PutUint64(f[9:], key.Item)
	return f
}

func (f *field) key() limit.Key {
	return limit.Key{Owner: binary.LittleEndian.Uint64(f[1:]), Item: binary.LittleEndian.Uint64(f[9:])}
}

// parseField returns false for the fields that are not counters, whose names are text.
func parseField(name string) (f field, isCounter bool) {
	copy(f[:], name)
	return f, len(name) == len(f) && (f[0] == slotsKind || f[0] <= byte(limit.Values))
}

// A counter's value is laid out as lua/balance.lua packs it, little-endian, with doubles for its
// numbers: At, Used and Part; its rule, after a byte for the length; and, unless they are all
// empty, the excess, the hold on its rule, the sum of its marks, and the marks.
const (
	balanceBytes = 3 * 8
	extrasBytes  = 5 * 8
	markBytes    = 8 + 4
	// ruleBytes is a rule without the name of its zone.
	ruleBytes = 1 + 1 + 4 + 8 + 4 + 8 + 8 + 1
	// holderBytes is one session and its count, in a field of slots.
	holderBytes = 2 * 8
)

func appendDoubles(to []byte, numbers ...int64) []byte {
	for _, number := range numbers {
		to = binary.LittleEndian.AppendUint64(to, math.Float64bits(float64(number)))
	}
	return to
}

func doubleAt(value string, at int) int64 {
	return int64(math.Float64frombits(binary.LittleEndian.Uint64([]byte(value[at : at+8]))))
}

func unitsAt(value string, at int) int64 {
	return int64(binary.LittleEndian.Uint32([]byte(value[at : at+4])))
}

func encodeRule(rule *limit.Rule) string {
	text := append(make([]byte, 0, 2*ruleBytes), byte(rule.Algorithm), byte(flag(rule.Quota)))
	text = appendDoubles(binary.LittleEndian.AppendUint32(text, uint32(rule.Units)), rule.PeriodMicros)
	text = appendDoubles(binary.LittleEndian.AppendUint32(text, uint32(rule.Burst)), rule.MaxWaitMicros)
	text = append(binary.LittleEndian.AppendUint64(text, rule.Limit), rule.MonthDay)
	if rule.Zone != nil {
		text = append(text, rule.Zone.String()...)
	}
	return string(text)
}

func encodeValue(entry *limit.Entry) string {
	balance, rule := &entry.Balance, encodeRule(entry.Rule)
	value := append(append(appendDoubles(make([]byte, 0, 128), balance.At, balance.Used, balance.Part), byte(len(rule))), rule...)
	if len(balance.Marks) == 0 && balance.Excess.Units == 0 {
		return string(value)
	}
	var marks []byte
	var marked int64
	for _, mark := range balance.Marks {
		marks, marked = binary.LittleEndian.AppendUint32(appendDoubles(marks, mark.Until), uint32(mark.Units)), marked+mark.Units
	}
	return string(append(appendDoubles(value, balance.Excess.Until, balance.Excess.Units, 0, 0, marked), marks...))
}

// decoder reads values. It is not safe for concurrent use.
type decoder struct {
	rules map[string]*limit.Rule
}

// maxCachedRules is far more than a policy states. At it, a cache of rules starts afresh.
const maxCachedRules = 10_000

func (d *decoder) rule(text string) *limit.Rule {
	if rule := d.rules[text]; rule != nil {
		return rule
	}
	if d.rules == nil || len(d.rules) >= maxCachedRules {
		d.rules = map[string]*limit.Rule{}
	}
	text = strings.Clone(text)
	name := text[ruleBytes:]
	zone, err := limit.LoadZone(name)
	if err != nil {
		zone = time.FixedZone(name, 0) // A kept rule opens no window, so only the name matters.
	}
	rule := &limit.Rule{
		Algorithm: limit.Algorithm(text[0]), Quota: text[1] == 1, Units: unitsAt(text, 2), PeriodMicros: doubleAt(text, 6),
		Burst: unitsAt(text, 14), MaxWaitMicros: doubleAt(text, 18), Limit: binary.LittleEndian.Uint64([]byte(text[26:34])),
		MonthDay: text[34], Zone: zone,
	}
	d.rules[text] = rule
	return rule
}

// decodeBalance reads a value into a balance, whose array of marks it reuses, and returns its rule's text.
func decodeBalance(value string, balance *limit.Balance) (rule string, err error) {
	if len(value) <= balanceBytes {
		return "", errGarbled
	}
	end := balanceBytes + 1 + int(value[balanceBytes])
	if extras := len(value) - end; value[balanceBytes] < ruleBytes || extras != 0 && (extras < extrasBytes || (extras-extrasBytes)%markBytes != 0) {
		return "", errGarbled
	}
	*balance = limit.Balance{At: doubleAt(value, 0), Used: doubleAt(value, 8), Part: doubleAt(value, 16), Marks: balance.Marks[:0]}
	if len(value) > end {
		balance.Excess = limit.Mark{Until: doubleAt(value, end), Units: doubleAt(value, end+8)}
		for at := end + extrasBytes; at < len(value); at += markBytes {
			balance.Marks = append(balance.Marks, limit.Mark{Until: doubleAt(value, at), Units: unitsAt(value, at+8)})
		}
	}
	return value[balanceBytes+1 : end], nil
}

func (d *decoder) entry(f field, value string, entry *limit.Entry) error {
	rule, err := decodeBalance(value, &entry.Balance)
	if err != nil {
		return err
	}
	if entry.Key, entry.Pool, entry.Rule = f.key(), limit.Pool(f[0]), d.rule(rule); !entry.Valid() {
		return errGarbled
	}
	return nil
}
