package capacity

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

const (
	// Window is how long a load must last to be a peak. Windows follow the clock, so that replicas
	// add up the same one.
	Window = time.Minute
	// lateness is how long after its end a window waits for every replica's part.
	lateness = 30 * time.Second

	peakLock = "capacity-peak"
	day      = 24 * time.Hour
)

// peaks is what has been seen of one class.
type peaks struct {
	Terms terms `json:"terms"`
	// Open has the windows that replicas may still add to, by their start in Unix seconds.
	Open map[int64]pressure.Work `json:"open,omitempty"`
	// Days has the best of each day, in order, so that a peak gives way to the next best as it expires.
	Days []peak `json:"days,omitempty"`
}

// peak is the most Units served in a window, the one that began At, and the most requests in
// progress on average over one.
type peak struct {
	At    time.Time `json:"at"`
	Units int64     `json:"units"`
	Slots int64     `json:"slots"`
}

func (p peak) or(other peak) peak {
	if other.Units >= p.Units {
		p.At, p.Units = other.At, other.Units
	}
	p.Slots = max(p.Slots, other.Slots)
	return p
}

// settle judges the windows that are complete, and forgets the days that have expired.
func (p *peaks) settle(now time.Time) {
	for _, second := range slices.Sorted(maps.Keys(p.Open)) {
		start, work := time.Unix(second, 0).UTC(), p.Open[second]
		if now.Before(start.Add(Window + lateness)) {
			break
		}
		if delete(p.Open, second); !evidence.Holds(work.Requests, work.Failed, work.Slow) {
			continue
		}
		seen, last := peak{start, work.Units, int64(work.Busy / Window)}, len(p.Days)-1
		if last >= 0 && !start.Truncate(day).After(p.Days[last].At) {
			p.Days[last] = p.Days[last].or(seen)
		} else {
			p.Days = append(p.Days, seen)
		}
	}
	p.Days = slices.DeleteFunc(p.Days, func(d peak) bool { return !now.Before(d.At.Add(Lifetime)) })
}

func (p *peaks) highest(class string, now time.Time) (evidence.Capacity, bool) {
	p.settle(now)
	var best peak
	for _, d := range p.Days {
		best = best.or(d)
	}
	seen := evidence.Capacity{Class: class, Source: evidence.Observed, At: best.At, ObjectiveMillis: p.Terms.Objective.Milliseconds()}
	if seen.Supports.Rate = (&policyrecord.Rate{Units: best.Units, Period: Window}); best.Units > policyrecord.MaxUnits {
		seen.Supports.Rate = &policyrecord.Rate{Units: min(best.Units/int64(Window/time.Second), policyrecord.MaxUnits), Period: time.Second}
	}
	if best.Slots > 0 {
		seen.Supports.Concurrency = &best.Slots
	}
	return seen, best.Units > 0
}

// observe adds one replica's work, by class, to the window that began at start.
func observe(ctx context.Context, store records.Store, policy *policyrecord.Policy, now, start time.Time, done map[string]pressure.Work) error {
	return store.Update(ctx, []string{peakLock}, func(tx records.Tx) error {
		if err := records.PrefetchUnder(tx, peakPrefix, slices.Collect(maps.Keys(done))); err != nil {
			return err
		}
		for name, work := range done {
			class := policy.Classes[name]
			if class == nil || class.Objective.P95 == 0 {
				continue
			}
			seen, _, err := records.Get[peaks](tx, peakPrefix+name)
			if err != nil {
				return err
			}
			if !seen.Terms.holdFor(class, class) {
				seen = peaks{}
			}
			if seen.Terms = termsOf(class); seen.Open == nil {
				seen.Open = map[int64]pressure.Work{}
			}
			seen.Open[start.Unix()] = seen.Open[start.Unix()].Plus(work)
			seen.settle(now)
			if err := records.Put(tx, peakPrefix+name, seen); err != nil {
				return err
			}
		}
		return nil
	})
}
