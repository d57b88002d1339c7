package limit

import (
	"context"
	"sync"
	"time"
)

// Decider is the part of Counters that requests use.
type Decider interface {
	Take(ctx context.Context, now time.Time, claim *Claim) error
	Release(claim *Claim)
	Refund(now time.Time, claim *Claim)
	Peek(ctx context.Context, now time.Time, claim *Claim) error
	Outage() (since time.Time, down bool)
}

// maxParts is the most stores that one claim may meet.
const maxParts = 3

// Split decides claims whose checks lie in several stores, asking each store once. It is all or
// nothing in the end but not at every instant: until a refusal by a later store is refunded, the
// earlier ones may refuse a request that would have fitted. It never admits one that would not.
type Split struct {
	// Parts has up to three stores. The first decides a claim with no checks.
	Parts []Decider
	// PartOf returns the index of a check's store.
	PartOf func(*Check) int
}

// whole returns the store that has all of a claim's checks, or nil.
func (s *Split) whole(claim *Claim) Decider {
	part := 0
	for i := range claim.Checks {
		if of := s.PartOf(&claim.Checks[i]); i == 0 {
			part = of
		} else if of != part {
			return nil
		}
	}
	return s.Parts[part]
}

// pieces is a claim cut up by store.
type pieces struct {
	claims [maxParts]Claim
	// order has the stores that the claim meets, in the order to ask them.
	order []int
	// undone is room for the checks of a piece that must be returned.
	undone Claim
}

var piecesPool = sync.Pool{New: func() any { return new(pieces) }}

// cut asks first a store that is down, and last one with a counter that all callers share, so that
// the claims most likely to fail take least on their way.
func (s *Split) cut(claim *Claim) *pieces {
	p := piecesPool.Get().(*pieces)
	const down, own, shared = 0, 1, 2
	ranks := [maxParts]int{own, own, own}
	for i := range s.Parts {
		checks := p.claims[i].Checks[:0]
		p.claims[i] = *claim
		p.claims[i].Checks = checks
	}
	for i := range claim.Checks {
		part := s.PartOf(&claim.Checks[i])
		if p.claims[part].Checks = append(p.claims[part].Checks, claim.Checks[i]); claim.Checks[i].Shared {
			ranks[part] = shared
		}
	}
	for i, part := range s.Parts {
		if _, isDown := part.Outage(); isDown {
			ranks[i] = down
		}
	}
	p.order = p.order[:0]
	for rank := range shared + 1 {
		for i := range s.Parts {
			if ranks[i] == rank && len(p.claims[i].Checks) > 0 {
				p.order = append(p.order, i)
			}
		}
	}
	return p
}

// join copies the pieces' checks back into the claim.
func (s *Split) join(p *pieces, claim *Claim) {
	var next [maxParts]int
	for i := range claim.Checks {
		part := s.PartOf(&claim.Checks[i])
		claim.Checks[i] = p.claims[part].Checks[next[part]]
		next[part]++
	}
	piecesPool.Put(p)
}

// Take is that of Counters.
func (s *Split) Take(ctx context.Context, now time.Time, claim *Claim) (err error) {
	if whole := s.whole(claim); whole != nil {
		return whole.Take(ctx, now, claim)
	}
	p := s.cut(claim)
	defer s.join(p, claim)
	claim.Granted, claim.Full, claim.Delay = true, false, 0
	observedOver, taken := claim.WouldRefuse, 0
	for _, part := range p.order {
		piece := &p.claims[part]
		if !claim.Granted { // The rest are only read, without waiting, for the caller's longest wait.
			piece.Local = true
			_ = s.Parts[part].Peek(ctx, now, piece) // A Local claim gets no error.
			continue
		}
		piece.WouldRefuse = observedOver
		if err = s.Parts[part].Take(ctx, now, piece); err != nil {
			claim.Granted = false
			break
		}
		if claim.Granted, claim.Full = piece.Granted, piece.Full; piece.Granted {
			taken++
		}
		for i := range piece.Checks {
			observedOver = observedOver || piece.Checks[i].Observed && piece.Checks[i].Over()
		}
	}
	for _, part := range p.order[:taken] {
		piece := &p.claims[part]
		if !claim.Granted || observedOver && !piece.WouldRefuse {
			p.undo(now, s.Parts[part], piece, claim.Granted)
		}
		if claim.Granted && (!observedOver || !claim.Rehearsal) {
			claim.Delay = max(claim.Delay, piece.Delay)
		}
	}
	return err
}

// undo returns what a piece took: all of it, or if the claim stands, what it would not have taken
// had it known that an observed check was over.
func (p *pieces) undo(now time.Time, store Decider, piece *Claim, stands bool) {
	p.undone = Claim{Owner: piece.Owner, Pool: piece.Pool, Checks: append(p.undone.Checks[:0], piece.Checks...)}
	for i := range piece.Checks {
		check, undone := &piece.Checks[i], &p.undone.Checks[i]
		spends, holds := piece.takes(check, true)
		check.spent, check.holds = check.spent && spends && stands, check.holds && holds && stands
		if undone.holds = undone.holds && !check.holds; undone.holds {
			check.Busy--
		}
		if undone.spent = undone.spent && !check.spent; undone.spent {
			before := check.balance
			before.Used = max(0, before.Used-check.Cost)
			if check.Remaining = before.remaining(check.Rule); before.Used == 0 {
				check.Reset = 0
			}
		}
	}
	store.Refund(now, &p.undone)
	store.Release(&p.undone)
}

// Peek is that of Counters.
func (s *Split) Peek(ctx context.Context, now time.Time, claim *Claim) error {
	if whole := s.whole(claim); whole != nil {
		return whole.Peek(ctx, now, claim)
	}
	p := s.cut(claim)
	defer s.join(p, claim)
	claim.Granted, claim.Full, claim.Delay = true, false, 0
	for _, part := range p.order {
		piece := &p.claims[part]
		if err := s.Parts[part].Peek(ctx, now, piece); err != nil {
			return err
		}
		claim.Granted, claim.Full = claim.Granted && piece.Granted, claim.Full || piece.Full
	}
	return nil
}

// Release is that of Counters.
func (s *Split) Release(claim *Claim) {
	s.eachPiece(claim, func(store Decider, piece *Claim) { store.Release(piece) })
}

// Refund is that of Counters.
func (s *Split) Refund(now time.Time, claim *Claim) {
	s.eachPiece(claim, func(store Decider, piece *Claim) { store.Refund(now, piece) })
}

func (s *Split) eachPiece(claim *Claim, visit func(Decider, *Claim)) {
	if whole := s.whole(claim); whole != nil {
		visit(whole, claim)
		return
	}
	p := s.cut(claim)
	for _, part := range p.order {
		visit(s.Parts[part], &p.claims[part])
	}
	s.join(p, claim)
}

// Outage is the longest among the stores.
func (s *Split) Outage() (since time.Time, down bool) {
	for _, part := range s.Parts {
		if its, isDown := part.Outage(); isDown && (!down || its.Before(since)) {
			since, down = its, true
		}
	}
	return since, down
}
