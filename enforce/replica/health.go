package replica

// Health is the one thing most worth knowing of a member. It names the message "replicas.health.<health>".
type Health string

// The healths of a live member. One that has gone has its State instead.
const (
	Healthy      Health = "healthy"
	Draining     Health = "draining"
	CountersDown Health = "counters_down"
	LedgerDown   Health = "ledger_down"
)

// Health sums up the member's state and its last report.
func (m *Member) Health() Health {
	switch {
	case m.State != Live:
		return Health(m.State)
	case !m.CountersDownSince.IsZero():
		return CountersDown
	case m.LedgerDown:
		return LedgerDown
	case m.Draining:
		return Draining
	}
	return Healthy
}

// Others lists the other live replicas, from memory, as of the last beat.
func (r *Roster) Others() (others []Member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range r.members {
		if m.State == Live && m.Run != r.options.Run {
			others = append(others, m)
		}
	}
	return others
}
