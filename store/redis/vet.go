package redis

import "errors"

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
