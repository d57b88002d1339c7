package redis

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
)

// opKind is numbered as in lua/decide.lua.
type opKind uint8

const (
	// opWait does nothing, and tells its waiter that the ops before it are done.
	opWait opKind = iota
	opTake
	opHold
	opSetHeld
	opRefund
	opTune
	opCharge
	opAmend
	// opClear spares a counter that was written at or after its first number, unless that is zero.
	opClear
	opRaise
	// opReset begins a pending reset of its field's owner, and opEndReset ends the one of a moment.
	opReset
	opEndReset
)

// op is one step of a batch.
type op struct {
	kind opKind
	peek bool
	// again is set for a claim that is sent as one more of the claim before it.
	again bool
	field field
	// at is the caller's time, which counts only under Options.TestClock.
	at      int64
	claim   *limit.Claim
	waiter  *waiter
	rule    *limit.Rule
	numbers [4]int64
	value   string
}

// outlivesOutage says whether the op is sent again if it never ran. Slots and lost counters are
// written afresh on rejoining, and the callers of the rest are told of the failure.
func (o *op) outlivesOutage() bool { return opRefund <= o.kind && o.kind <= opAmend }

// size is how many fields the op may read.
func (o *op) size() int {
	if o.claim == nil {
		return 1
	}
	return 2 * len(o.claim.Checks)
}

// maxBatch keeps a batch to about a millisecond of Redis's time, and within Lua's stack.
const maxBatch = 512

// batch is the ops of one script call, and the room to encode them in, which is used again.
type batch struct {
	ops []op

	// steps is the ops, encoded. It names fields and rules by their places in these lists.
	steps      []byte
	fields     []field
	fieldIndex map[field]int64
	rules      []batchRule
	ruleIndex  map[limit.Rule]int64
	// checkRules has the index of each rate check's rule, in order.
	checkRules []int64
	// lastClaim is where in steps the last claim begins.
	lastClaim int

	program   []byte
	arguments []string
}

type batchRule struct {
	rule *limit.Rule
	text string
}

func newBatch() *batch {
	return &batch{fieldIndex: map[field]int64{}, ruleIndex: map[limit.Rule]int64{}}
}

func (b *batch) reset() {
	clear(b.ops)
	clear(b.fieldIndex)
	clear(b.ruleIndex)
	b.lastClaim = 0
	b.ops, b.steps, b.fields, b.rules, b.checkRules = b.ops[:0], b.steps[:0], b.fields[:0], b.rules[:0], b.checkRules[:0]
}

func (b *batch) field(f field) int64 {
	index, listed := b.fieldIndex[f]
	if !listed {
		b.fields = append(b.fields, f)
		index = int64(len(b.fields)) + 2 // after the state and the turn
		b.fieldIndex[f] = index
	}
	return index
}

// fewRules is how many of a batch's rules are first looked for by their address.
const fewRules = 8

func (b *batch) rule(rule *limit.Rule, texts map[limit.Rule]string) int64 {
	if rule == nil {
		return 0
	}
	for i := range b.rules[:min(len(b.rules), fewRules)] {
		if b.rules[i].rule == rule {
			return int64(i + 1)
		}
	}
	index, listed := b.ruleIndex[*rule]
	if !listed {
		text, known := texts[*rule]
		if !known {
			if len(texts) >= maxCachedRules {
				clear(texts)
			}
			text = encodeRule(rule)
			texts[*rule] = text
		}
		b.rules = append(b.rules, batchRule{rule, text})
		index = int64(len(b.rules))
		b.ruleIndex[*rule] = index
	}
	return index
}

func (b *batch) add(o *op, texts map[limit.Rule]string) {
	b.ops = append(b.ops, *o)
	switch o.kind {
	case opWait:
	case opTake:
		b.addClaim(&b.ops[len(b.ops)-1], texts)
	case opHold, opSetHeld:
		b.steps = appendNumbers(b.steps, int64(o.kind), b.field(o.field), o.numbers[0])
	case opRaise:
		b.steps = appendNumbers(b.steps, int64(o.kind), b.field(o.field), b.rule(o.rule, texts))
		b.steps = appendNumbers(appendText(b.steps, o.value), 0, 0, 0)
	default:
		b.steps = appendNumbers(b.steps, int64(o.kind), b.field(o.field), b.rule(o.rule, texts))
		b.steps = appendNumbers(b.steps, o.numbers[:]...)
	}
}

func (b *batch) addClaim(o *op, texts map[limit.Rule]string) {
	claim, parts, plain := o.claim, int64(0), !o.peek && !o.claim.WouldRefuse
	for i := range claim.Checks {
		check := &claim.Checks[i]
		parts += flag(check.Rule != nil) + flag(check.HasSlots)
		plain = plain && !check.Observed && (check.Rule == nil || check.Cost > 0)
	}
	// How many times the claim is made takes two bytes, so that it can be raised in place.
	const timesAt, headBytes = 2, 4
	begins, checkRules := len(b.steps), len(b.checkRules)
	b.steps = append(b.steps, byte(opTake), 0xcd, 0, 1)
	b.steps = appendNumbers(b.steps, flag(claim.Rehearsal)|flag(claim.WouldRefuse)<<1|flag(o.peek)<<2, parts)
	for i := range claim.Checks {
		check := &claim.Checks[i]
		key, pool := claim.Counter(check)
		if check.Rule != nil {
			rule := b.rule(check.Rule, texts)
			b.checkRules = append(b.checkRules, rule)
			b.steps = appendNumbers(b.steps, b.field(fieldOf(pool, key)), rule, check.Cost, check.Headroom<<1|flag(check.Observed))
		}
		if check.HasSlots {
			b.steps = appendNumbers(b.steps, b.field(fieldOf(slotsKind, key)), 0, check.Slots, flag(check.Observed))
		}
	}
	if before := len(b.ops) - 2; plain && before >= 0 && b.ops[before].kind == opTake && len(b.ops[before].claim.Checks) == len(claim.Checks) &&
		bytes.Equal(b.steps[b.lastClaim+headBytes:begins], b.steps[begins+headBytes:]) {
		times := b.steps[b.lastClaim+timesAt:]
		binary.BigEndian.PutUint16(times, binary.BigEndian.Uint16(times)+1)
		o.again, b.steps, b.checkRules = true, b.steps[:begins], b.checkRules[:checkRules]
		return
	}
	b.lastClaim = begins
}

// A batch is encoded for the moment that it is expected to run at. The windows that it describes
// are right from windowsBefore that to windowsAfter, and Redis does not run it at any other.
const (
	windowsBefore = time.Minute
	windowsAfter  = time.Hour
	microsPerDay  = 24 * int64(time.Hour/time.Microsecond)
)

// encode returns the script's arguments. floor is a moment that Redis must not count before.
func (b *batch) encode(l *lane, deadline, expected, floor int64) []string {
	earliest := expected - windowsBefore.Microseconds()
	b.program = appendNumbers(b.program[:0], l.session, l.turns, l.epoch, l.id, deadline,
		earliest, expected+windowsAfter.Microseconds(), floor, flag(l.options.TestClock), int64(len(b.rules)))
	b.program = appendNumbers(b.program, l.poolSizes[:]...)
	for _, each := range b.rules {
		if b.program = appendText(b.program, each.text); each.rule.Algorithm == limit.FixedWindow {
			b.program = appendWindows(b.program, each.rule, earliest)
		}
	}
	b.program = append(b.program, b.steps...)
	b.arguments = append(b.arguments[:0], view(b.program), "state", l.turnField)
	for i := range b.fields {
		b.arguments = append(b.arguments, view(b.fields[i][:]))
	}
	return b.arguments
}

// appendWindows describes a rule's windows from a moment on, for window_end in lua/balance.lua.
func appendWindows(to []byte, rule *limit.Rule, from int64) []byte {
	if rule.PeriodMicros%microsPerDay == 0 {
		edge := rule.WindowEnd(from)
		return appendNumbers(to, 1, edge, 0, rule.WindowEnd(edge))
	}
	moment := time.UnixMicro(from).In(rule.Zone)
	_, edge := moment.ZoneBounds()
	if edge.IsZero() {
		edge = moment
	}
	_, before := moment.Zone()
	_, after := edge.Zone()
	second := time.Second.Microseconds()
	return appendNumbers(to, 0, edge.UnixMicro(), int64(before)*second, int64(after)*second)
}

// settle applies Redis's answer to the ops' claims and to the mirror, whose lock is held. A claim
// that nobody waits for any more is given back.
func (l *lane) settle(b *batch, a *answer, at, clock int64) error {
	checkRules, grants := b.checkRules, int64(0)
	for i := range b.ops {
		switch o := &b.ops[i]; o.kind {
		case opWait, opHold, opSetHeld:
		case opTake:
			if !o.again {
				checkRules = l.readFound(b, o.claim, a, checkRules)
				grants = a.number()
			}
			if a.err != nil {
				return a.err
			}
			if l.mirror.Settle(at, clock, o.claim, l.found, grants > 0); !o.peek {
				o.claim.Granted = grants > 0
			}
			grants--
			if o.waiter == nil {
				l.refundLocked(at, o.claim)
				l.releaseLocked(o.claim)
			}
		default:
			if value, _ := a.text(); value != "" && l.decoder.entry(o.field, value, &l.entry) == nil {
				l.mirror.See(&l.entry)
			}
		}
	}
	return a.err
}

// readFound fills l.found for a claim, and returns the rules of the checks after it.
func (l *lane) readFound(b *batch, claim *limit.Claim, a *answer, checkRules []int64) []int64 {
	l.found = slices.Grow(l.found[:0], len(claim.Checks))[:len(claim.Checks)]
	for i := range claim.Checks {
		check, found := &claim.Checks[i], &l.found[i]
		found.Rule, found.Busy, found.Full = nil, 0, false
		if check.Rule != nil {
			var value string
			if value, found.Full = a.text(); value != "" {
				switch rule, err := decodeBalance(value, &found.Balance); {
				case err != nil:
					a.err = err
				case rule == b.rules[checkRules[0]-1].text:
					found.Rule = check.Rule
				default:
					found.Rule = l.decoder.rule(rule)
				}
			}
			checkRules = checkRules[1:]
		}
		if check.HasSlots {
			found.Busy = a.number()
		}
	}
	return checkRules
}
