package history

import "time"

// Range is the time from From up to, but not including, To. In a query a zero From means the start
// of retention and a zero To means now, and both are widened to whole minutes.
type Range struct {
	From, To time.Time
}

// Margin is how far Around looks on either side.
const Margin = 10 * time.Minute

// Around returns the range in which to look when someone names a moment, such as "14:05".
func Around(moment time.Time) Range {
	minute := moment.Truncate(time.Minute)
	return Range{From: minute.Add(-Margin), To: minute.Add(Margin + time.Minute)}
}

// Minutes is a set of minutes of one UTC hour: bit 0 is the first.
type Minutes uint64

// MinutesOf returns those minutes of the hour that lie in a range of whole minutes.
func (r Range) MinutesOf(hour time.Time) Minutes {
	below := func(t time.Time) Minutes {
		return 1<<min(max((t.Unix()-hour.Unix())/60, 0), 60) - 1
	}
	return below(r.To) &^ below(r.From)
}

func (r Range) empty() bool { return !r.From.Before(r.To) }

func (r Range) widened(unit time.Duration) Range {
	return Range{From: r.From.Truncate(unit).UTC(), To: r.To.Add(unit - 1).Truncate(unit).UTC()}
}

// including returns the least range that holds both. The zero Range holds nothing.
func (r Range) including(other Range) Range {
	switch {
	case r.From.IsZero():
		return other
	case other.From.IsZero():
		return r
	}
	return Range{From: earlier(r.From, other.From), To: later(r.To, other.To)}
}

func minuteAt(t time.Time) Range {
	from := t.Truncate(time.Minute).UTC()
	return Range{From: from, To: from.Add(time.Minute)}
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
