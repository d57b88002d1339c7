package ledger

import "context"

// Upkeep does at once what the background does by the clock.
func (l *Ledger) Upkeep(ctx context.Context) { l.upkeep(ctx, &sweep{}) }

// Owed counts the outcomes that wait for the store.
func (l *Ledger) Owed() int {
	l.outage.mu.Lock()
	defer l.outage.mu.Unlock()
	return len(l.outage.unwritten)
}
