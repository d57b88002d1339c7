package delivery

import (
	"container/list"
	"context"
	"time"
)

// flight is an attempt, from its start until its outcome is committed.
type flight struct {
	entry
	to      *Destination
	started time.Time
	cancel  context.CancelCauseFunc
	// place is in its pool's uncut, and nil once the attempt has been cut short.
	place *list.Element
}

// pool is a number of slots, for which tenants take turns, and each tenant's lanes in their order.
type pool struct {
	free int
	// uncut are its flights, oldest first, but for the number that have been cut short.
	uncut list.List
	cut   int

	turns   []string
	waiting map[string][]*lane
	inLine  int
}

func newPool(slots int) *pool { return &pool{free: slots, waiting: map[string][]*lane{}} }

func (p *pool) join(tenant string, l *lane) {
	if p.waiting[tenant] == nil {
		p.turns = append(p.turns, tenant)
	}
	p.waiting[tenant] = append(p.waiting[tenant], l)
	p.inLine++
}

// next takes the lane whose turn it is from the line, or returns nil if there is none, or no slot.
func (p *pool) next() *lane {
	if p.free == 0 || p.inLine == 0 {
		return nil
	}
	tenant := p.turns[0]
	lanes := p.waiting[tenant]
	p.turns, p.inLine = p.turns[1:], p.inLine-1
	if len(lanes) == 1 {
		delete(p.waiting, tenant)
	} else {
		p.turns, p.waiting[tenant] = append(p.turns, tenant), lanes[1:]
	}
	return lanes[0]
}

func (p *pool) occupy(f *flight) { p.free, f.place = p.free-1, p.uncut.PushBack(f) }

func (p *pool) release(f *flight) {
	if p.free++; f.place == nil {
		p.cut--
	} else {
		p.uncut.Remove(f.place)
	}
}

// makeRoom cuts short as many of the attempts that have outlasted patience as lanes are in line.
// It returns when it could cut another, or zero if there is no need.
func (p *pool) makeRoom(now time.Time) time.Time {
	for p.cut < p.inLine && p.uncut.Len() > 0 {
		oldest := p.uncut.Front().Value.(*flight)
		if overdue := oldest.started.Add(patience); now.Before(overdue) {
			return overdue
		}
		p.uncut.Remove(oldest.place)
		oldest.place, p.cut = nil, p.cut+1
		oldest.cancel(errCutShort)
	}
	return time.Time{}
}
