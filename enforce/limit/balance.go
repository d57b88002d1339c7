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
	// Marks are a sliding window's uses before the newest, oldest first, counted in Used. For a
	// bucket they are use above a lowered burst, not counted in Used.
	Marks []Mark
}

// Mark is a number of units that count until a moment.
type Mark struct {
	Until, Units int64
}

func (b *Balance) marked() (units int64) {
	for _, mark := range b.Marks {
		units += mark.Units
	}
	return units
}

func (b *Balance) idle() bool { return b.Used == 0 && len(b.Marks) == 0 }

// advance moves the balance to a later moment; to an earlier one it does not move. It never
// writes to the array behind Marks, so it is safe on a copy.
func (b *Balance) advance(r *Rule, to int64) {
	if to <= b.At {
		return
	}
	for len(b.Marks) > 0 && b.Marks[0].Until <= to {
		if r.Algorithm == SlidingWindow {
			b.Used -= b.Marks[0].Units
		}
		b.Marks = b.Marks[1:]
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

// waitFor is how long until cost fits; zero if it fits now. The cost must be at most the burst.
func (b *Balance) waitFor(r *Rule, cost int64) int64 {
	wait := b.microsToFree(r, b.Used+cost-r.Burst)
	if r.Algorithm == LeakyBucket {
		wait = max(wait, b.microsToFree(r, b.Used)-r.MaxWaitMicros)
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

// microsToMore is how long until remaining grows; zero if it never will.
func (b *Balance) microsToMore(r *Rule) int64 {
	if b.Used == 0 || r.Burst == 0 {
		return 0
	}
	more := b.remaining(r) + 1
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
			b.Part = r.windowEnd(b.At)
		}
	case SlidingWindow:
		until := b.At + r.PeriodMicros
		if b.Used > 0 && !sameStep(r, b.Part, until) {
			b.Marks = append(b.Marks, Mark{Until: b.Part, Units: b.Used - b.marked()})
		}
		b.Part = until
	}
	b.Used += units
}

// sameStep says whether a sliding window remembers two uses as one, at the later of the two.
// That bounds its memory, and errs only towards refusing.
func sameStep(r *Rule, earlier, later int64) bool {
	step := r.PeriodMicros / policyrecord.SlidingSteps
	return earlier == later || r.Units > policyrecord.SlidingSteps && earlier/step == later/step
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

// convert restates the balance under another rule, keeping what was used.
func (b *Balance) convert(from, to *Rule) {
	old := *b
	*b = Balance{At: old.At}
	if from.Algorithm == SlidingWindow && to.Algorithm == SlidingWindow && old.Used > 0 {
		shift := to.PeriodMicros - from.PeriodMicros
		b.Used, b.Part, b.At = old.Used, old.Part+shift, old.At-1
		for _, mark := range old.Marks {
			b.Marks = append(b.Marks, Mark{Until: mark.Until + shift, Units: mark.Units})
		}
		b.advance(to, old.At)
		return
	}
	var oldExcess int64
	if from.isBucket() {
		oldExcess = old.marked()
	}
	used := min(old.Used+oldExcess, policyrecord.MaxUnits)
	if !to.isBucket() {
		b.spend(to, used)
		return
	}
	b.Used = min(used, to.Burst)
	if from.isBucket() && b.Used > 0 {
		b.Part, _ = mulAddDiv(old.Part, to.PeriodMicros, 0, from.PeriodMicros)
	}
	// Use above the burst does not block the bucket, but counts again if the burst is raised
	// within a period, so that lowering and raising mints nothing.
	if excess := used - b.Used; excess > oldExcess {
		b.Marks = []Mark{{Until: old.At + from.PeriodMicros, Units: excess}}
	} else if excess > 0 {
		b.Marks = []Mark{{Until: old.Marks[0].Until, Units: excess}}
	}
}
