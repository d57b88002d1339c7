package limit

import "github.com/falaj-gateway/falaj/policyrecord"

// Balance is what a counter has used, as of a moment. The zero value has used nothing.
type Balance struct {
	// At is the moment that the other fields describe.
	At   int64
	Used int64
	// Part depends on the algorithm:
	//   - buckets: progress towards refilling the next unit, in 1/PeriodMicros of a unit;
	//   - fixed window: when the window ends;
	//   - sliding window: when the newest use expires.
	Part int64
	// Marks are a sliding window's uses before the newest, oldest first. They are part of Used.
	Marks []Mark
	// Excess is use above a lowered limit. It is not part of Used and blocks nothing, but counts
	// again if the limit is raised in time, so that lowering and raising mints nothing.
	Excess Mark

	// sameMarks is set while Marks is the very slice that the table holds, which spares storing it.
	sameMarks bool
}

// Mark is a number of units that count until a moment.
type Mark struct {
	Until int64 `json:"until"`
	Units int64 `json:"units"`
}

func (b *Balance) marked() (units int64) {
	for _, mark := range b.Marks {
		units += mark.Units
	}
	return units
}

func (b *Balance) idle() bool { return b.Used == 0 && b.Excess.Units == 0 }

// advance moves the balance to a later moment; to an earlier one it does not move. It never
// writes to the array behind Marks, so it is safe on a copy.
func (b *Balance) advance(r *Rule, to int64) {
	if to <= b.At {
		return
	}
	for len(b.Marks) > 0 && b.Marks[0].Until <= to {
		b.Used, b.Marks, b.sameMarks = b.Used-b.Marks[0].Units, b.Marks[1:], false
	}
	if b.Excess.Until <= to {
		b.Excess = Mark{}
	}
	switch {
	case b.Used == 0:
	case r.isBucket():
		refilled, part := mulAddDiv(to-b.At, r.Units, b.Part, r.PeriodMicros)
		if b.Used, b.Part = b.Used-refilled, part; b.Used <= 0 {
			b.Used, b.Part = 0, 0
		}
	case b.Part <= to:
		b.Used, b.Part = 0, 0
	}
	b.At = to
}

// microsToFree is how long until that many of the used units are free again.
func (b *Balance) microsToFree(r *Rule, units int64) int64 {
	if units <= 0 || b.Used == 0 {
		return 0
	}
	if r.isBucket() { // (units×period − part) / rate, rounded up
		micros, _ := mulAddDiv(units-1, r.PeriodMicros, r.PeriodMicros-b.Part+r.Units-1, r.Units)
		return micros
	}
	for _, mark := range b.Marks {
		if units -= mark.Units; units <= 0 {
			return mark.Until - b.At
		}
	}
	return b.Part - b.At
}

// waitFor is how long until cost fits and leaves headroom; zero if it does now, as it always does in
// an unused counter. The cost must be at most the burst.
func (b *Balance) waitFor(r *Rule, cost, headroom int64) int64 {
	wait := b.microsToFree(r, b.Used+min(cost+headroom, r.Burst)-r.Burst)
	if r.Algorithm == LeakyBucket && b.Used > 0 {
		wait = max(wait, min(b.microsToFree(r, b.Used+headroom)-r.MaxWaitMicros, b.microsToFree(r, b.Used)))
	}
	return wait
}

// remaining is how many requests of one unit would be admitted now.
func (b *Balance) remaining(r *Rule) int64 {
	left := max(0, r.Burst-b.Used)
	if r.Algorithm == LeakyBucket && left > 0 {
		// A request is admitted while the queue ahead of it drains within the maximum wait.
		queue, _ := mulAddDiv(r.MaxWaitMicros, r.Units, b.Part, r.PeriodMicros)
		left = max(0, min(left, queue-b.Used+1))
	}
	return left
}

// microsToMore is how long until more than what remains would be admitted; zero if never.
func (b *Balance) microsToMore(r *Rule, remaining int64) int64 {
	if b.Used == 0 || r.Burst == 0 {
		return 0
	}
	more := remaining + 1
	wait := b.microsToFree(r, b.Used+more-r.Burst)
	if r.Algorithm == LeakyBucket { // The last of those requests must leave within the maximum wait.
		wait = max(wait, min(b.microsToFree(r, b.Used+more-1)-r.MaxWaitMicros, b.microsToFree(r, b.Used)))
	}
	return wait
}

// spend uses units at the balance's moment, whether or not they fit.
func (b *Balance) spend(r *Rule, units int64) {
	if units <= 0 {
		return
	}
	switch r.Algorithm {
	case FixedWindow:
		if b.Used == 0 {
			b.Part = r.WindowEnd(b.At)
		}
		if r.Quota { // Nothing else bounds one that is only observed.
			units = min(units, policyrecord.MaxUnits-b.Used)
		}
	case SlidingWindow:
		until := b.At + r.PeriodMicros
		if b.Used > 0 && !sameStep(r, b.Part, until) {
			b.Marks, b.sameMarks = append(b.Marks, Mark{Until: b.Part, Units: b.Used - b.marked()}), false
		}
		b.Part = until
	}
	b.Used += units
}

// sameStep says whether a sliding window remembers two uses as one, at the later of the two.
// That bounds its memory, and errs only towards refusing.
func sameStep(r *Rule, earlier, later int64) bool {
	step := r.PeriodMicros / policyrecord.SlidingSteps
	return earlier == later || r.Units > policyrecord.SlidingSteps && later-earlier <= later%step
}

// refund undoes a spend of cost that left the balance at receipt. Units that would have been
// free again by now are not returned a second time.
func (b *Balance) refund(r *Rule, cost int64, receipt Balance) {
	if r.Algorithm == SlidingWindow {
		b.unmark(receipt.Part, cost)
		return
	}
	receipt.advance(r, b.At)
	b.Used = max(0, b.Used-min(cost, receipt.Used))
	// A bucket that would have stood full without this spend could not have refilled meanwhile.
	if b.Used == 0 || r.isBucket() && 0 < receipt.Used && receipt.Used <= cost {
		b.Part = 0
	}
}

// unmark removes units from the sliding window's use that was to expire at until.
func (b *Balance) unmark(until, units int64) {
	if until <= b.At {
		return
	}
	for i := range b.Marks {
		if mark := &b.Marks[i]; mark.Until >= until {
			units = min(units, mark.Units)
			mark.Units -= units
			b.Used -= units
			return
		}
	}
	if b.Used -= min(units, b.Used-b.marked()); b.Used == 0 {
		b.Part, b.Marks = 0, nil
	}
}

// convert restates the balance under another rule, keeping what was used. What the new rule has
// no place for becomes Excess, for as long as the old rule would have counted it.
func (b *Balance) convert(from, to *Rule) {
	old := *b
	*b = Balance{At: old.At}
	total := min(old.Used+old.Excess.Units, policyrecord.MaxUnits)
	if to.Quota { // Use above a lowered quota stays in Used, so that a returned unit frees nothing.
		b.spend(to, total)
		return
	}
	carried := total
	if from.Algorithm == SlidingWindow && to.Algorithm == SlidingWindow {
		shifted := old.shifted(to, to.PeriodMicros-from.PeriodMicros)
		if carried = shifted.Used + old.Excess.Units; shifted.Used <= to.Burst || to.PeriodMicros >= from.PeriodMicros {
			*b, carried = shifted, old.Excess.Units // Each use keeps its own moment.
		}
	}
	b.spend(to, min(carried, to.Burst-b.Used))
	if from.isBucket() && to.isBucket() && b.Used > 0 {
		b.Part, _ = mulAddDiv(old.Part, to.PeriodMicros, 0, from.PeriodMicros)
	}
	if b.Used >= total {
		return
	}
	b.Excess = Mark{Until: old.Excess.Until, Units: total - b.Used}
	if b.Excess.Units > old.Excess.Units {
		until := old.Part
		if from.isBucket() {
			until = old.At + from.PeriodMicros
		}
		b.Excess.Until = max(b.Excess.Until, until)
	}
}

// shifted returns a sliding window's uses, each expiring later by shift, which may be negative.
func (b *Balance) shifted(r *Rule, shift int64) Balance {
	if b.Used == 0 {
		return Balance{At: b.At}
	}
	moved := Balance{At: b.At - 1, Used: b.Used, Part: b.Part + shift}
	for _, mark := range b.Marks {
		moved.Marks = append(moved.Marks, Mark{Until: mark.Until + shift, Units: mark.Units})
	}
	moved.advance(r, b.At)
	return moved
}
