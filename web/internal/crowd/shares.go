package crowd

import (
	"net/netip"
	"sync"
	"sync/atomic"
)

// Holder is a tenant, or an address that has none.
type Holder struct {
	Tenant  string
	Network netip.Addr
}

// Network takes an IPv6 /64 for one address, since one machine commonly has it all.
func Network(address netip.Addr) netip.Addr {
	if address = address.Unmap(); address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return address
}

// Shares gives out a number of places. The first quarter goes to anyone, unrecorded, and the next
// half to anyone. Of the last quarter, a holder gets one only while it has under an eighth as many
// as are free. A nil Shares has no bound.
type Shares struct {
	most  int64
	taken atomic.Int64

	mu   sync.Mutex
	held map[Holder]int64
}

// NewShares returns nil for zero places.
func NewShares(most int) *Shares {
	if most == 0 {
		return nil
	}
	return &Shares{most: int64(most), held: map[Holder]int64{}}
}

// Place is a place that is held. The zero value is none.
type Place struct {
	of       *Shares
	holder   Holder
	recorded bool
}

// Take asks who the holder is only if that matters.
func (s *Shares) Take(who func() Holder) (place Place, ok bool) {
	if s == nil {
		return Place{}, true
	}
	before := s.taken.Add(1) - 1
	if before < s.most/4 {
		return Place{of: s}, true
	}
	holder, free := who(), s.most-before
	s.mu.Lock()
	defer s.mu.Unlock()
	if free <= s.most/4 && 8*s.held[holder] >= free || free <= 0 {
		s.taken.Add(-1)
		return Place{}, false
	}
	s.held[holder]++
	return Place{s, holder, true}, true
}

// Taken counts the places that are held.
func (s *Shares) Taken() int {
	if s == nil {
		return 0
	}
	return int(s.taken.Load())
}

// Leave frees the place. It is called once.
func (p *Place) Leave() {
	s := p.of
	if s == nil {
		return
	}
	if p.recorded {
		s.mu.Lock()
		if s.held[p.holder]--; s.held[p.holder] == 0 {
			delete(s.held, p.holder)
		}
		s.mu.Unlock()
	}
	s.taken.Add(-1)
}
