package replica

import (
	"context"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	joinLock = "join"
	leadLock = "lead"
	// roundPatience gives up on a silent connection in time for another try within the lease. It is real time.
	roundPatience = 3 * time.Second

	// The records of replicas that have gone are kept for keepGone, and the latest maxGone at most.
	keepGone = time.Hour
	maxGone  = 20
)

func (r *Roster) tick(ctx context.Context) {
	bounded, cancel := context.WithTimeout(ctx, roundPatience)
	defer cancel()
	err := r.round(bounded)
	switch {
	case err != nil && !r.failing && ctx.Err() == nil:
		r.options.Log.Error("the shared records cannot be reached; paid work and changes are refused until they can", "cause", err)
	case err == nil && r.failing:
		r.options.Log.Info("the shared records can be reached again")
	}
	if r.failing = err != nil; r.failing {
		r.watch = watch{} // The others get their whole time to come back too.
	}
}

func (r *Roster) round(ctx context.Context) error {
	members, err := r.beat(ctx, false)
	if err != nil {
		return err
	}
	r.watch.observe(r.options.Clock.Now(), members)
	if err := r.watch.bury(ctx, r.options.Store, members); err != nil {
		return err
	}
	// A setup may have been unknown at the start, or a lost replica back beside one that joined meanwhile.
	other := slices.IndexFunc(members, r.differs)
	if other >= 0 && !r.parted {
		r.options.Log.Error("another replica counts in a different Redis, so limits are not shared: stop one of the two", "replica", members[other].Name)
	}
	r.parted = other >= 0
	if !slices.ContainsFunc(members, leads) {
		if members, err = r.beat(ctx, true); err != nil {
			return err
		}
	}
	if !r.Leads() {
		return nil
	}
	return r.prune(ctx, members)
}

func leads(m Member) bool { return m.Leads }

// beat stores this replica's record and reads all. It keeps the lead if the stored record still
// has it, and with claim takes it if nobody does.
func (r *Roster) beat(ctx context.Context, claim bool) (members []Member, err error) {
	r.mu.Lock()
	r.begun++
	reading := r.begun
	r.mu.Unlock()
	began, self := r.options.Clock.Now(), r.self()
	r.beats++
	self.Beat = r.beats
	locks := []string{self.key()}
	if claim {
		locks = append(locks, leadLock)
	}
	err = r.options.Store.Update(ctx, locks, func(tx records.Tx) (err error) {
		if members, err = readMembers(tx); err != nil {
			return err
		}
		leader := slices.IndexFunc(members, leads)
		self.Leads = leader < 0 && claim || leader >= 0 && members[leader].Run == self.Run
		return self.put(tx)
	})
	if err != nil {
		return nil, err
	}
	members = slices.Insert(slices.DeleteFunc(members, func(m Member) bool { return m.Run == self.Run }), 0, self)
	var live int64
	for _, m := range members {
		if m.State == Live {
			live++
		}
	}
	r.count.Store(live)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.members, r.finished, r.leaseEnds = slices.Clone(members), reading, time.Time{}
	if self.Leads {
		r.leaseEnds = began.Add(leaseFor)
	}
	return members, nil
}

// prune deletes at most one record, so that a round stays short.
func (r *Roster) prune(ctx context.Context, members []Member) error {
	gone := 0
	for _, m := range members {
		if m.State == Live {
			continue
		}
		if gone++; gone > maxGone || r.watch.silence[m.Run].lasted >= keepGone {
			return r.options.Store.Update(ctx, []string{m.key()}, func(tx records.Tx) error {
				if stored, _, err := records.Get[Member](tx, m.key()); err != nil || stored.State == Live {
					return err
				}
				return tx.Delete(m.key())
			})
		}
	}
	return nil
}
