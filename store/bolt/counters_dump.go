package bolt

import (
	"context"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
)

// Load implements limit.Balances, whose Dump is the table's.
func (c *Counters) Load(_ context.Context, now time.Time, entries []limit.Entry) error {
	for i := range entries {
		c.Raise(now, &entries[i])
	}
	if !c.committer.await() {
		return limit.ErrUnavailable
	}
	return nil
}
