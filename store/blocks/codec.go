package blocks

import (
	"encoding/binary"
	"encoding/json"
	"math/bits"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/varint"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// An episode is a run of varints and texts. A later release may only append to it.

// The flags of an episode and of a check.
const (
	episodeFallback = 1 << iota
	checkOverRate
	checkOverSlots
)

// storedLimit is kept as JSON, once, among the names. Renaming a field of it, or of
// policyrecord.Effective, would blank that field in old history.
type storedLimit struct {
	policyrecord.Effective
	Name    string
	Ceiling bool
	Bound   policyrecord.Bound `json:",omitempty"`

	Multiplier policyrecord.Multiplier `json:",omitempty"`
	Quota      bool                    `json:",omitempty"`
}

type episodeEncoder struct {
	use func(text string, at epochMinute) uint32
	// limits spares a batch from describing the same limit again and again.
	limits map[*enforce.Limit]string
}

func flagIf(set bool, flag int64) int64 {
	if set {
		return flag
	}
	return 0
}

func (c *episodeEncoder) encode(e *history.Episode) []byte {
	b := make([]byte, 0, 192)
	opened := e.ID.Opened()
	appendNames := func(texts ...string) {
		for _, text := range texts {
			b = binary.AppendUvarint(b, uint64(c.use(text, epochMinuteOf(opened))))
		}
	}
	appendNames(string(e.Kind), string(e.Code), e.Tenant, e.Class, e.Route, string(e.Scope), e.Limit)
	b = binary.AppendUvarint(b, e.Version)
	b = varint.Append(b, flagIf(e.Fallback, episodeFallback), e.First.Sub(opened).Milliseconds(),
		e.Last.Sub(opened).Milliseconds(), int64(e.Wait), int64(len(e.Checks)))
	for _, check := range e.Checks {
		appendNames(c.describe(check.Limit))
		flags := flagIf(check.OverRate, checkOverRate) | flagIf(check.OverSlots, checkOverSlots)
		b = varint.Append(b, flags, check.Remaining, check.Busy, int64(check.Wait), int64(check.Reset))
	}

	// Sets of minutes are counted from the episode's first, which keeps them short.
	appendMinutes := func(minutes history.Minutes) { b = binary.AppendUvarint(b, uint64(minutes>>e.First.UTC().Minute())) }
	appendMinutes(e.Minutes())
	for _, count := range e.PerMinute {
		if count > 0 {
			b = binary.AppendUvarint(b, uint64(count))
		}
	}
	for _, top := range [...]history.Top{e.Keys, e.Users, e.Addresses} {
		appendMinutes(top.Dropped)
		b = binary.AppendUvarint(b, uint64(len(top.Tallies)))
		for _, tally := range top.Tallies {
			b = binary.AppendVarint(varint.AppendText(b, tally.Name), tally.Count)
			appendMinutes(tally.Minutes)
		}
	}
	return b
}

func (c *episodeEncoder) describe(limit *enforce.Limit) string {
	text, known := c.limits[limit]
	if !known {
		encoded, _ := json.Marshal(storedLimit{limit.Effective, limit.Name, limit.Ceiling, limit.Bound, limit.Multiplier, limit.Quota}) // Plain values cannot fail.
		text = string(encoded)
		c.limits[limit] = text
	}
	return text
}

// decoder reads a value that the engine has checked. Unlike a varint.Reader it carries no errors,
// which the loops that sum a month would pay for.
type decoder struct {
	data []byte
	at   int
}

func (r *decoder) unsigned() (number uint64) {
	for shift := uint(0); ; shift += 7 {
		b := r.data[r.at]
		r.at++
		if number |= uint64(b&0x7f) << (shift & 63); b < 0x80 {
			return number
		}
	}
}

func (r *decoder) signed() int64 {
	number := r.unsigned()
	return int64(number>>1) ^ -int64(number&1)
}

// fitting checks a count of items or bytes before memory is taken for them: an engine reports a panic as
// damage, but nothing recovers from running out of memory.
func (r *decoder) fitting(count uint64) uint64 {
	if count > uint64(len(r.data)-r.at) {
		panic("a value counts more items than it has bytes")
	}
	return count
}

func (r *decoder) text() string {
	length := int(r.fitting(r.unsigned()))
	r.at += length
	return string(r.data[r.at-length : r.at])
}

func (t *transaction) decodeEpisode(id history.EpisodeID, value []byte) *history.Episode {
	r := decoder{data: value}
	name := func() string { return t.texts.at(uint32(r.unsigned())) }
	moment := func() time.Time { return id.Opened().Add(time.Duration(r.signed()) * time.Millisecond) }
	e := &history.Episode{ID: id}
	e.Kind, e.Code, e.Tenant, e.Class = history.Kind(name()), enforce.Reason(name()), name(), name()
	e.Route, e.Scope, e.Limit = name(), policyrecord.Scope(name()), name()
	e.Version, e.Fallback = r.unsigned(), r.signed()&episodeFallback != 0
	e.First, e.Last, e.Wait = moment(), moment(), time.Duration(r.signed())
	if checks := r.signed(); checks > 0 {
		e.Checks = make([]enforce.Check, r.fitting(uint64(checks)))
	}
	for i := range e.Checks {
		limit, flags := t.limit(name()), r.signed()
		e.Checks[i] = enforce.Check{
			Limit: limit, OverRate: flags&checkOverRate != 0, OverSlots: flags&checkOverSlots != 0,
			Remaining: r.signed(), Busy: r.signed(), Wait: time.Duration(r.signed()), Reset: time.Duration(r.signed()),
		}
	}

	firstMinute := e.First.Minute()
	minutes := func() history.Minutes { return history.Minutes(r.unsigned()) << firstMinute }
	for rest := uint64(minutes()); rest != 0; rest &= rest - 1 {
		count := r.unsigned()
		e.PerMinute[bits.TrailingZeros64(rest)] = uint32(count)
		e.Count += int64(count)
	}
	for _, top := range [...]*history.Top{&e.Keys, &e.Users, &e.Addresses} {
		top.Dropped = minutes()
		if tallies := r.unsigned(); tallies > 0 {
			top.Tallies = make([]history.Tally, r.fitting(tallies))
		}
		for i := range top.Tallies {
			top.Tallies[i] = history.Tally{Name: r.text(), Count: r.signed(), Minutes: minutes()}
		}
	}
	return e
}

func (n *dictionary) limit(text string) *enforce.Limit {
	if limit, ok := n.limits.Load(text); ok {
		return limit.(*enforce.Limit)
	}
	// A limit with no rate holds one that does not parse, which would end the decoding.
	var stored struct {
		storedLimit
		Rate json.RawMessage
	}
	_ = json.Unmarshal([]byte(text), &stored) // It is as describe wrote it.
	if stored.HasRate {
		_ = json.Unmarshal(stored.Rate, &stored.Effective.Rate)
	}
	limit := &enforce.Limit{Effective: stored.Effective, Name: stored.Name, Ceiling: stored.Ceiling, Bound: stored.Bound, Multiplier: stored.Multiplier, Quota: stored.Quota}
	n.limits.Store(text, limit)
	return limit
}
