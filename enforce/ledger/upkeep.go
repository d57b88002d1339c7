package ledger

import (
	"context"
	"time"

	"github.com/falaj-gateway/falaj/enforce/background"
)

const (
	upkeepEvery = 10 * time.Second
	// pruneTurn is the real time that pruning may take before the rest of the upkeep has its turn.
	pruneTurn = upkeepEvery / 2
	// deadlineGrace is how long after its Deadline a live run's operation is given up.
	deadlineGrace = time.Minute
	// OperationLife is how long an operation is kept after its end. A provider's monthly
	// statement comes weeks after the month.
	OperationLife = 100 * 24 * time.Hour
	// One commit of the upkeep changes upkeepStep operations, or drops upkeepStepBytes of answers.
	upkeepStep      = 128
	upkeepStepBytes = 4 << 20
	// sweepEvery is the time between searches for expired operations. Each passes again over
	// the old ones that ended late.
	sweepEvery = 10 * time.Minute
)

// sweep is how far the search for expired operations has come.
type sweep struct {
	began time.Time
	after uint64
	ended bool
}

func (l *Ledger) upkeep(ctx context.Context, progress *sweep) {
	l.warn(ctx, "look for crashed operations", l.recoverCrashed(ctx))
	l.warn(ctx, "deliver the ledger's audit entries", l.deliverAudit(ctx))
	l.warn(ctx, "drop old answers", paced(ctx, func() (bool, error) { return l.expireAnswers(ctx) }))
	if now := l.options.Clock.Now(); progress.began.IsZero() || progress.ended && now.Sub(progress.began).Abs() >= sweepEvery {
		*progress = sweep{began: now}
	}
	if !progress.ended {
		l.warn(ctx, "prune old operations", paced(ctx, func() (bool, error) { return l.prune(ctx, progress) }))
	}
}

// paced repeats step for a turn, and rests after each for as long as it took.
func paced(ctx context.Context, step func() (more bool, err error)) error {
	for turn := time.Now(); time.Since(turn) < pruneTurn; {
		began := time.Now()
		if more, err := step(); err != nil || !more {
			return err
		}
		if err := background.Sleep(ctx, time.Since(began)); err != nil {
			return err
		}
	}
	return nil
}

// revisit changes, in one commit, those of the operations that are still there.
func (l *Ledger) revisit(ctx context.Context, numbers []uint64, change func(*draft, *entry) error) error {
	if len(numbers) == 0 {
		return nil
	}
	return l.do(ctx, &job{numbers: numbers, apply: func(d *draft) error {
		for _, number := range numbers {
			e, err := d.entry(number)
			if err == nil && e != nil {
				err = change(d, e)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}})
}

// recoverCrashed makes uncertain the running operations that no one is going to conclude.
func (l *Ledger) recoverCrashed(ctx context.Context) error {
	now := l.options.Clock.Now()
	running := search{Filter: Filter{State: Reserved}, only: stageRunning, oldestFirst: true}
	return l.each(ctx, running, upkeepStep, func(_ *head, found []*entry) (bool, error) {
		var crashed []uint64
		for _, e := range found {
			alive := e.Cause == WithWorker || e.run == l.options.Run || l.options.Alive != nil && l.options.Alive(e.run)
			if overdue := !e.deadline.IsZero() && now.After(e.deadline.Add(deadlineGrace)); !alive || overdue {
				crashed = append(crashed, e.number)
			}
		}
		return true, l.revisit(ctx, crashed, func(d *draft, e *entry) error {
			if e.stage() != stageRunning {
				return nil
			}
			if e.Cause == WithWorker {
				return d.alter(e, now, func() { e.State, e.Cause = Uncertain, Unreported })
			}
			return d.alter(e, now, func() { e.State, e.Cause, e.abandoned = Uncertain, Crashed, true })
		})
	})
}

func (l *Ledger) expireAnswers(ctx context.Context) (bool, error) {
	cutoff, more := l.options.Clock.Now().Add(-AnswerLife), false
	aged := cutoff.Add(-l.options.Leap.Doubt())
	err := l.do(ctx, &job{apply: func(d *draft) (err error) {
		enough := d.head.answerBytes - upkeepStepBytes
		more, err = d.dropAnswers(func(storedAt time.Time) bool {
			// One from the far future was stored by a wrong clock, and would keep all behind it.
			return d.head.answerBytes > enough && (!storedAt.After(aged) || storedAt.After(cutoff.Add(2*AnswerLife)))
		})
		more = more || d.head.answerBytes <= enough
		return err
	}})
	return err == nil && more, err
}

// prune takes the next step of a sweep, which ends where all operations are too young.
func (l *Ledger) prune(ctx context.Context, progress *sweep) (more bool, err error) {
	now := l.options.Clock.Now()
	cutoff := now.Add(-OperationLife - l.options.Leap.Doubt())
	found, err := read(ctx, l, func(s *sheet) ([]*entry, error) {
		return s.next(&search{oldestFirst: true, after: progress.after}, upkeepStep)
	})
	if err != nil {
		return false, err
	}
	var expired []uint64
	young := 0
	for _, e := range found {
		if !e.Open() && e.EndedAt.Before(cutoff) {
			expired = append(expired, e.number)
		} else if e.ReservedAt.After(cutoff) && !e.ReservedAt.After(now) {
			young++
		}
	}
	err = l.revisit(ctx, expired, func(d *draft, e *entry) error {
		d.head.prunedDay = max(d.head.prunedDay, e.dayEnd)
		return d.remove(e)
	})
	if err != nil {
		return false, err
	}
	if progress.ended = young == len(found); !progress.ended {
		progress.after = found[len(found)-1].number
	}
	return !progress.ended, nil
}
