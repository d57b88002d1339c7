package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store/postgres"
	"github.com/falaj-gateway/falaj/store/redis"
)

// RehearsalPrefix begins every namespace that Discard will remove.
const RehearsalPrefix = "accept-"

func (o *Options) counterFault() func() error {
	if o.CounterFault != nil {
		return o.CounterFault
	}
	return o.Fault
}

// Settle waits until Redis has done what this node did not wait for, such as freeing a slot, or is
// known to be down.
func (s *Stores) Settle(now time.Time) {
	for _, counters := range []*redis.Counters{s.Redis, s.GlobalRedis} {
		if counters != nil {
			counters.Settle(now)
		}
	}
}

// Discard removes a rehearsal's namespace from a Redis and a PostgreSQL, either of which may be
// empty. Every node in it must have closed.
func Discard(ctx context.Context, redisURL, postgresURL, namespace string) (err error) {
	if !strings.HasPrefix(namespace, RehearsalPrefix) {
		return fmt.Errorf("the namespace %q is not a rehearsal's", namespace)
	}
	if redisURL != "" {
		err = redis.Discard(ctx, redisURL, namespace)
	}
	if postgresURL != "" {
		err = errors.Join(err, postgres.Discard(ctx, postgresURL, namespace))
	}
	if err != nil {
		return fmt.Errorf("the scratch namespace %s could not be removed: %w", namespace, err)
	}
	return nil
}

// faulty runs Options.Fault before each commit to a store that has no hook of its own.
type faulty struct {
	records.Store
	fault func() error
}

func (f faulty) Update(ctx context.Context, locks []string, change func(records.Tx) error) error {
	return f.Store.Update(ctx, locks, func(tx records.Tx) error {
		if err := change(tx); err != nil {
			return err
		}
		return f.fault()
	})
}
