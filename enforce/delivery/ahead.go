package delivery

import (
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	maxReaders   = 8
	lanesPerRead = 16
)

// ahead is the reading of one lane's next deliveries.
type ahead struct {
	lane *lane
	// flying are those in flight when the read began. No other takes off before it ends.
	flying []string
	// unseen says that the lane has no attempt to go by, and wants the stored standing.
	unseen bool

	standing Standing
	due      []entry
	readAt   time.Time
	err      error
}

func (d *dispatcher) startReads(now time.Time) {
	for d.readers < maxReaders && len(d.toRead) > 0 {
		reads := make([]ahead, min(len(d.toRead), lanesPerRead))
		for i, l := range d.toRead[:len(reads)] {
			l.readAt, reads[i] = time.Time{}, ahead{lane: l, unseen: l.started.IsZero()}
			for _, f := range l.flights {
				reads[i].flying = append(reads[i].flying, f.id)
			}
		}
		d.toRead, d.readers = d.toRead[len(reads):], d.readers+1
		d.help(func() func(time.Time) {
			err := d.options.Store.View(d.ctx, func(r records.Reader) error { return readAhead(r, reads, now) })
			return func(now time.Time) {
				d.readers--
				for i := range reads {
					d.finishRead(&reads[i], err, now)
				}
			}
		})
	}
}

// readAhead keeps each lane's error apart, so that one damaged record holds up one destination.
func readAhead(r records.Reader, reads []ahead, now time.Time) error {
	var keys []string
	for _, read := range reads {
		if read.unseen {
			keys = append(keys, standingPrefix+read.lane.id)
		}
	}
	if err := records.Prefetch(r, keys); err != nil {
		return err
	}
	for i := range reads {
		reads[i].err = reads[i].read(r, now)
	}
	return nil
}

func (a *ahead) read(r records.Reader, now time.Time) (err error) {
	if a.unseen {
		if a.standing, _, err = records.Get[Standing](r, standingPrefix+a.lane.id); err != nil {
			return err
		}
	}
	return scanEntries(r, listOf(a.lane.id, Waiting), func(e entry) bool {
		switch {
		case slices.Contains(a.flying, e.id):
		case e.at.After(now) || len(a.due) == laneInFlight:
			a.readAt = e.at
		default:
			a.due = append(a.due, e)
		}
		return a.readAt.IsZero()
	})
}

func (d *dispatcher) finishRead(a *ahead, err error, now time.Time) {
	l := a.lane
	if err == nil {
		err = a.err
	}
	if err != nil {
		l.readAt, l.restUntil = now, later(l.restUntil, d.storeFailed(err, now))
	} else {
		l.due, l.readAt = a.due, sooner(l.readAt, a.readAt)
	}
	if err == nil && a.unseen {
		l.last, l.started, l.restUntil = a.standing.Last, a.standing.Last.At, a.standing.PausedUntil
	}
	l.busy = false
	d.consider(l, now)
}
