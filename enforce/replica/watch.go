package replica

import (
	"context"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	beatEvery = time.Second
	// leaseFor runs from the start of a leader's last confirmed beat. lostAfter runs from when
	// another saw that beat, which is later, and is longer by more than clocks differ in pace.
	leaseFor  = 6 * time.Second
	lostAfter = 9 * time.Second
	// settlingBeats is how long a replica is heard before another is refused because of it.
	settlingBeats = 3
)

// A watch times the silence of members.
type watch struct {
	looked  time.Time
	silence map[string]silence
}

type silence struct {
	beat   uint64
	lasted time.Duration
}

// observe takes members that were read just before now. A long gap counts as a short one, since
// whatever held up this replica may have held up the others.
func (w *watch) observe(now time.Time, members []Member) {
	passed := min(max(now.Sub(w.looked), 0), 2*beatEvery)
	next := make(map[string]silence, len(members))
	for _, m := range members {
		s, known := w.silence[m.Run]
		if s.lasted += passed; !known || s.beat != m.Beat {
			s = silence{beat: m.Beat}
		}
		next[m.Run] = s
	}
	w.looked, w.silence = now, next
}

// bury declares lost the live members that have been silent for long, in the store and in members.
func (w *watch) bury(ctx context.Context, store records.Store, members []Member) error {
	for i, m := range members {
		if m.State != Live || w.silence[m.Run].lasted < lostAfter {
			continue
		}
		var buried bool
		err := store.Update(ctx, []string{m.key()}, func(tx records.Tx) error {
			stored, found, err := records.Get[Member](tx, m.key())
			if buried = found && stored.Beat == m.Beat; !buried {
				return err
			}
			stored.State, stored.Leads = Lost, false
			return stored.put(tx)
		})
		if err != nil {
			return err
		}
		if buried {
			members[i].State, members[i].Leads = Lost, false
		}
	}
	return nil
}

// awaitRunning returns a replica that matches and runs, or nil if there is none. It waits until one
// has matched for some beats, since setups can differ for a moment after a flush of Redis; or until
// all that match are lost, which takes up to ten seconds after a crash.
func awaitRunning(ctx context.Context, store records.Store, clock clockwork.Clock, matches func(Member) bool) (*Member, error) {
	var w watch
	firstBeat := map[string]uint64{}
	for {
		members, err := records.Read(ctx, store, readMembers)
		if err != nil {
			return nil, err
		}
		members = slices.DeleteFunc(members, func(m Member) bool { return m.State != Live || !matches(m) })
		if len(members) == 0 {
			return nil, nil
		}
		for _, m := range members {
			if first, known := firstBeat[m.Run]; !known {
				firstBeat[m.Run] = m.Beat
			} else if m.Beat >= first+settlingBeats {
				return &m, nil
			}
		}
		w.observe(clock.Now(), members)
		if err := w.bury(ctx, store, members); err != nil {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-clock.After(beatEvery / 4):
		}
	}
}
