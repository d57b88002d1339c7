package reconcile

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Kind is a way in which a statement and the ledger differ. It names the message "spending.kind.<kind>".
type Kind string

// The kinds.
const (
	// Unknown is charged, and is no operation of ours.
	Unknown Kind = "unknown"
	// NotCharged was settled at a cost, and is not on the statement.
	NotCharged Kind = "not_charged"
	// OtherAmount has ended, at another cost than the statement's.
	OtherAmount Kind = "other_amount"
	// OpenCharged is uncertain or pending, and the statement gives its cost.
	OpenCharged Kind = "open_charged"
	// OpenAbsent is uncertain, and is not on a statement that could have named it.
	OpenAbsent Kind = "open_absent"
	// Ambiguous is a line that fits several operations.
	Ambiguous Kind = "ambiguous"
	// Untraceable has no reference, and the statement does not use our ids.
	Untraceable Kind = "untraceable"
	// Undecided is on the statement with no amount or as a net credit, or is still running.
	Undecided Kind = "undecided"
)

// Kinds lists them in the order in which they are shown.
func Kinds() []Kind {
	return []Kind{Unknown, NotCharged, OtherAmount, OpenCharged, OpenAbsent, Ambiguous, Untraceable, Undecided}
}

// Applicable reports whether Apply can act on differences of the kind.
func (k Kind) Applicable() bool { return k == OtherAmount || k == OpenCharged || k == OpenAbsent }

// Difference is one operation, or one id of the statement, on which the two do not agree.
type Difference struct {
	// Row is the first of the statement's Lines for it; both are zero if it has none.
	Row   int `json:"row,omitempty"`
	Lines int `json:"lines,omitempty"`
	// Theirs is the sum of those lines.
	Theirs    policyrecord.Money `json:"theirs,omitempty"`
	Tenant    string             `json:"tenant,omitempty"`
	ID        string             `json:"id,omitempty"`
	Reference string             `json:"reference,omitempty"`
	// The rest is the operation's at the time, and empty if there is no one operation.
	Class string       `json:"class,omitempty"`
	State ledger.State `json:"state,omitempty"`
	// Ours is the cost, or what an open operation holds.
	Ours       policyrecord.Money `json:"ours,omitempty"`
	ReservedAt time.Time          `json:"reserved_at,omitzero"`
}

// Tally sums up differences of one kind.
type Tally struct {
	Count  int64              `json:"count"`
	Ours   policyrecord.Money `json:"ours"`
	Theirs policyrecord.Money `json:"theirs"`
	// Listed is how many of them are kept, which is at most MaxLines.
	Listed int64 `json:"listed"`
	// Applied counts those that Apply has brought in line, and Skipped those that had changed before
	// it came to them.
	Applied int64 `json:"applied,omitempty"`
	Skipped int64 `json:"skipped,omitempty"`
}

// Remaining is how many of them Apply has yet to come to.
func (t Tally) Remaining() int64 { return t.Listed - t.Applied - t.Skipped }

func (t *Tally) add(ours, theirs policyrecord.Money) {
	t.Count, t.Ours, t.Theirs = t.Count+1, min(t.Ours+ours, policyrecord.MaxMoney), t.Theirs+theirs
}

// Statement is the summary of one comparison, as it is stored.
type Statement struct {
	Number   uint64        `json:"number"`
	Name     string        `json:"name"`
	Time     time.Time     `json:"time"`
	By       records.Actor `json:"by"`
	Currency string        `json:"currency"`
	// From and To bound, with To left out, when the operations that should be on it were reserved.
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
	Classes []string  `json:"classes"`
	// Columns has the titles that were read, by what each was read as.
	Columns map[string]string `json:"columns"`
	// Lines counts the file's, and Outside those left out for being dated outside the range.
	Lines   int64 `json:"lines"`
	Outside int64 `json:"outside,omitempty"`
	// Negated says that the file writes charges as negative amounts.
	Negated bool `json:"negated,omitempty"`
	// Theirs is what the compared lines charge, and Ours what the compared operations were settled at.
	Theirs policyrecord.Money `json:"theirs"`
	Ours   policyrecord.Money `json:"ours"`
	// Matched counts the operations that it names, and Agreed those whose cost it confirms.
	Matched     int64          `json:"matched"`
	Agreed      Tally          `json:"agreed"`
	Differences map[Kind]Tally `json:"differences"`
	// Gaps are the times in the range whose operations a restore has lost.
	Gaps []restore.Gap `json:"gaps,omitempty"`
	// Detailed is false once the lists of differences have made way for later statements'.
	Detailed bool `json:"detailed"`
}

// Differing counts the differences of every kind.
func (s Statement) Differing() (count int64) {
	for _, tally := range s.Differences {
		count += tally.Count
	}
	return count
}

// Unresolved counts the differences that Apply has not brought in line.
func (s Statement) Unresolved() int64 {
	count := s.Differing()
	for _, tally := range s.Differences {
		count -= tally.Applied
	}
	return count
}
