package restore

import (
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	// listKey holds every Record, the earliest first.
	listKey = "restores"
	// maxRecords bounds the list. The earliest go.
	maxRecords = 1000

	// Subject is that of backups and restores in the audit log.
	Subject = "backup"
)

// Part is something that a restore can keep of the data that it replaces. Its values are stored.
type Part string

// The parts.
const (
	// Ledger is paid operations, idempotency keys, budgets and usage.
	Ledger Part = "ledger"
	// Deliveries is the queue of webhooks and mail.
	Deliveries Part = "deliveries"
	// Revocations is the ends of keys, tokens, users, passwords and sessions, and tenants' suspensions.
	Revocations Part = "revocations"
)

// Parts lists them in the order in which they are shown.
func Parts() []Part { return []Part{Ledger, Revocations, Deliveries} }

// Gap is the time from a backup to its restore.
type Gap struct {
	From time.Time `json:"from" doc:"When the backup was taken."`
	To   time.Time `json:"to" doc:"When it was restored."`
}

// Record is one restore. What happened in its Gap is missing, except for what was Kept.
type Record struct {
	ID string `json:"id"`
	Gap
	File string `json:"file"`
	Kept []Part `json:"kept,omitempty"`
	// Moved is the operator's word that nothing was served after the backup, so that nothing is missing.
	Moved bool `json:"moved,omitempty"`

	Acknowledged   time.Time     `json:"acknowledged,omitzero"`
	AcknowledgedBy records.Actor `json:"acknowledged_by,omitzero"`
}

// New describes a restore that has kept nothing yet.
func New(file string, taken, now time.Time) Record {
	if now.Before(taken) { // The two clocks are those of two machines.
		now = taken
	}
	return Record{ID: "rst_" + strings.ToLower(rand.Text()[:12]), Gap: Gap{taken.UTC(), now.UTC()}, File: file}
}

// Lacks reports whether what happened to a part in the gap is missing.
func (r Record) Lacks(part Part) bool { return !r.Moved && !slices.Contains(r.Kept, part) }

// MessageKey is the key under which the catalogue says what became of a part.
func (r Record) MessageKey(part Part) string {
	if r.Lacks(part) {
		return "restore.lost." + string(part)
	}
	return "restore.kept." + string(part)
}

// Waits reports whether an admin has yet to acknowledge it.
func (r Record) Waits() bool { return !r.Moved && r.Acknowledged.IsZero() }

// Pauses reports whether it keeps new operations from being sent: the ledger can tell neither a
// retry of one that it has lost from a first attempt, nor what is left of a budget.
func (r Record) Pauses() bool { return r.Waits() && r.Lacks(Ledger) }

// List returns the restores that a store knows of, the earliest first.
func List(r records.Reader) ([]Record, error) {
	list, _, err := records.Get[[]Record](r, listKey)
	return list, err
}

// Add stores restores. Each replaces the one with its id.
func Add(tx records.Tx, added ...Record) error {
	list, err := List(tx)
	if err != nil {
		return err
	}
	for _, each := range added {
		list = append(slices.DeleteFunc(list, func(r Record) bool { return r.ID == each.ID }), each)
	}
	slices.SortStableFunc(list, func(a, b Record) int { return a.To.Compare(b.To) })
	return records.Put(tx, listKey, list[max(0, len(list)-maxRecords):])
}
