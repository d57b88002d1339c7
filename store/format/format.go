// Package format numbers the layouts of stored data, and holds the steps from each to the next. One
// number covers the files of a data folder, a PostgreSQL schema and a backup.
//
// Invariants:
//   - Steps go forward only. One that has been released never changes.
//   - A step is written once, and runs on either engine and on a backup that is being restored.
//   - An engine stores a step's writes and the new number in one transaction, or neither.
package format

import (
	"fmt"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store/blocks"
)

// Released returns the steps of this release. To change the format, append one, and add a fixture.
func Released() Steps { return nil }

// Step takes data from one format to the next. It leaves alone whatever it has no function for.
type Step struct {
	// Records is by the name of the store: "records", "ledger" or "deliveries". A function sees only
	// its own store, and may run again if its transaction is not committed.
	Records map[string]func(records.Tx) error
	History blocks.Rewrite
}

// Steps lead from format 1, each to the next.
type Steps []Step

// Newest is the format that the steps end at.
func (s Steps) Newest() int { return len(s) + 1 }

// ApplyToRecords takes the store of that name from a format to the newest.
func (s Steps) ApplyToRecords(tx records.Tx, name string, from int) error {
	for i, step := range s[from-1:] {
		if change := step.Records[name]; change != nil {
			if err := change(tx); err != nil {
				return fmt.Errorf("taking the %s to format %d: %w", name, from+i+1, err)
			}
		}
	}
	return nil
}

// HistoryFrom takes an entry of history from a format to the newest. It is nil if no step changes any.
func (s Steps) HistoryFrom(from int) (all blocks.Rewrite) {
	for i, step := range s[from-1:] {
		if step.History == nil {
			continue
		}
		earlier := all
		all = func(shelf blocks.Shelf, key, value []byte) (_ []byte, err error) {
			if earlier != nil {
				if value, err = earlier(shelf, key, value); err != nil {
					return nil, err
				}
			}
			if value, err = step.History(shelf, key, value); err != nil {
				return nil, fmt.Errorf("taking the history to format %d: %w", from+i+1, err)
			}
			return value, nil
		}
	}
	return all
}
