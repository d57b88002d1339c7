package replica

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const memberPrefix = "replica/"

// State says whether a replica runs. Its values are stored.
type State string

// The states.
const (
	Live State = "live"
	// Left follows a clean stop.
	Left State = "left"
	// Lost follows a silence. A lost replica that is heard again is live.
	Lost State = "lost"
)

// Report is what a replica says of itself at each beat.
type Report struct {
	PolicyVersion uint64 `json:"policy_version,omitempty"`
	// CountersDownSince is zero unless it cannot reach the counter store.
	CountersDownSince time.Time `json:"counters_down_since,omitzero"`
	LedgerDown        bool      `json:"ledger_down,omitempty"`
	Draining          bool      `json:"draining,omitempty"`
}

// Setup names what all replicas must share, such as their Redis. It holds no secret. An empty value
// is one that is not known yet.
type Setup map[string]string

// Agrees says whether both have the same keys, and no two known values differ.
func (s Setup) Agrees(other Setup) bool {
	return maps.EqualFunc(s, other, func(a, b string) bool { return a == b || a == "" || b == "" })
}

// Member is one run of one replica. Its times are by its own clock, and only for people to read.
type Member struct {
	Run     string    `json:"run"`
	Name    string    `json:"name"`
	Version string    `json:"version"`
	Started time.Time `json:"started"`
	Heard   time.Time `json:"heard"`
	Report

	State State  `json:"state"`
	Leads bool   `json:"leads,omitempty"`
	Beat  uint64 `json:"beat"`
	Setup Setup  `json:"setup,omitempty"`
	// Self is set by List, on the replica that answers.
	Self bool `json:"-"`
}

// key is also the lock of every update that writes the member.
func (m *Member) key() string { return memberPrefix + m.Run }

func (m *Member) put(tx records.Tx) error { return records.Put(tx, m.key(), m) }

// readMembers reads the live replicas by name, and then the others, latest first.
func readMembers(r records.Reader) (members []Member, err error) {
	err = records.Each(r, records.Span{Prefix: memberPrefix}, func(_ string, m Member) error {
		members = append(members, m)
		return nil
	})
	slices.SortFunc(members, func(a, b Member) int {
		switch {
		case a.State == Live && b.State == Live:
			return cmp.Or(cmp.Compare(a.Name, b.Name), a.Started.Compare(b.Started))
		case a.State == Live:
			return -1
		case b.State == Live:
			return 1
		}
		return b.Heard.Compare(a.Heard)
	})
	return members, err
}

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
