package redis

import (
	"context"
	"errors"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
)

// A Vet says why a Redis must not be counted in. It is given what Identity and Bind would give.
type Vet func(identity string, bind func(mark string) (existing string, err error)) error

var errUnvetted = errors.New("it is not yet known to be this deployment's")

// doubtIfUnseen keeps the store down until it is vetted, if the start could not see which Redis it is.
func (c *Counters) doubtIfUnseen() {
	c.mirror.Lock()
	defer c.mirror.Unlock()
	c.doubted.Store(c.options.Vet != nil && c.identity == "")
}

// vet follows a join. A lane that may not stay leaves again, and forgets that it ever joined, so
// that the replicas of another deployment neither wait for it nor take its return for a loss.
func (l *lane) vet() error {
	if !l.doubted.Load() {
		return nil
	}
	refusal := errUnvetted
	if l == l.lanes[0] {
		refusal = l.options.Vet(l.identity, func(mark string) (string, error) {
			asked := &binding{mark: mark}
			err := l.lease(actionRenew, stageJoined, asked)
			return asked.existing, err
		})
	}
	if refusal == nil {
		l.doubted.Store(false)
		return nil
	}
	_ = l.lease(actionLeave, stageJoined, &binding{}) // Otherwise its lease runs out.
	l.mirror.Lock()
	defer l.mirror.Unlock()
	if l.epoch = 0; l == l.lanes[0] {
		l.identity = ""
	}
	return refusal
}

// Identity names this data set. It is the same for all who share it, and outlives a flush as long as
// one of them runs. Its only error is limit.ErrUnavailable, until Redis has first been reached.
func (c *Counters) Identity(context.Context) (string, error) {
	c.mirror.Lock()
	defer c.mirror.Unlock()
	if c.identity == "" || c.doubted.Load() {
		return "", limit.ErrUnavailable
	}
	return c.identity, nil
}

type binding struct {
	mark, existing string
	done           chan struct{}
}

// Bind marks this replica as keeping one set of records, and returns the mark, unless a running
// replica has another: it then returns that. A mark ends with its replica's lease.
func (c *Counters) Bind(ctx context.Context, mark string) (existing string, err error) {
	asked := &binding{mark: mark, done: make(chan struct{})}
	if c.lockedLaneOf(0).up() {
		select {
		case c.bindings <- asked:
			<-asked.done
		case <-ctx.Done():
		case <-time.After(c.patience):
		}
	}
	if asked.existing == "" {
		return "", limit.ErrUnavailable
	}
	return asked.existing, nil
}
