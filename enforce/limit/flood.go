package limit

import "time"

// A counter is flooded once it has refused shortestFlood claims. Each further refusal lets its
// balance be trusted for longer, up to MaxTrust.
const (
	shortestFlood = 10
	longestFlood  = 60

	// MaxTrust is the longest that a flood is refused without asking the store.
	MaxTrust = 500 * time.Millisecond
)

// Refuses decides a claim and returns true if it is part of a flood that the store is known to
// refuse: by a rate that was seen lately, or by slots that this replica holds itself.
func (m *Mirror) Refuses(at int64, claim *Claim) bool {
	for i := range claim.Checks {
		check := &claim.Checks[i]
		if check.Observed {
			continue
		}
		key, _ := claim.Counter(check)
		if m.rateRefuses(key, check, at) || check.HasSlots && m.slotsRefuse(key, check) {
			m.Recall(at, claim)
			return true
		}
	}
	return false
}

func (m *Mirror) rateRefuses(key Key, check *Check, at int64) bool {
	counter := m.find(key)
	if check.Rule == nil || counter == nil || counter.ahead <= shortestFlood ||
		at-counter.at >= MaxTrust.Microseconds()*int64(counter.ahead-shortestFlood)/(longestFlood-shortestFlood) {
		return false
	}
	m.recall(key, check, at)
	if check.weigh(1); check.OverRate {
		counter.ahead = min(counter.ahead+1, longestFlood)
	}
	return check.OverRate
}

func (m *Mirror) slotsRefuse(key Key, check *Check) bool {
	held := m.held[key]
	return held.refusals > shortestFlood && held.slots >= check.Slots
}

// distrust sends a counter's next claim to the store, which is about to get units back.
func (m *Mirror) distrust(key Key) {
	if counter := m.find(key); counter != nil {
		counter.ahead = 0
	}
}
