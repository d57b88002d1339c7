package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/store/bolt"
	"github.com/falaj-gateway/falaj/store/redis"
)

// openCounters keeps each counter where its place says: with no Redis for a place, in the nearest
// store that there is.
func (s *Stores) openCounters(ctx context.Context) (err error) {
	if err := s.openLocalCounters(); err != nil {
		return err
	}
	var deployment limit.Counters = s.local
	if s.options.Redis != "" {
		if err := s.openRedis(ctx); err != nil {
			return err
		}
		deployment = s.Redis
	}
	global := deployment
	if s.options.GlobalRedis != "" {
		if s.GlobalRedis, err = s.dialRedis(ctx, "--global-redis", s.options.GlobalRedis, cmp.Or(s.options.GlobalNamespace, globalNamespace), s.vet(globalSetup)); err != nil {
			return err
		}
		global = s.GlobalRedis
	}
	s.Counters = limit.Placed(s.local, deployment, global)
	return nil
}

func (s *Stores) openLocalCounters() (err error) {
	o := &s.options
	s.local, err = bolt.OpenCounters(s.file(countersName), bolt.CounterOptions{
		Clock: o.Clock, Log: o.Log, Timeout: o.Timeout, Fault: o.counterFault(), OnOutage: o.OnOutage, Format: s.format(),
	})
	if err != nil {
		return err
	}
	s.local.SkipSync(o.Scratch)
	s.balances, s.closers = s.local, append(s.closers, s.local.Close)
	return nil
}

func (s *Stores) openRedis(ctx context.Context) (err error) {
	if s.Redis, err = s.dialRedis(ctx, "--redis", s.options.Redis, s.options.Namespace, s.vet(redisSetup)); err == nil {
		s.balances = s.Redis
	}
	return err
}

func (s *Stores) dialRedis(ctx context.Context, flag, url, namespace string, vet redis.Vet) (*redis.Counters, error) {
	o := &s.options
	counters, err := redis.Open(ctx, redis.Options{
		URL: url, Namespace: namespace, Clock: o.Clock, Log: o.Log, Timeout: o.Timeout, TestClock: o.TestClock,
		Replica: o.Name, Replicas: s.countReplicas, OnOutage: o.OnOutage, Vet: vet, Fault: o.counterFault(),
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	s.closers = append(s.closers, counters.Close)
	return counters, nil
}

// countReplicas may be called while the stores are still opening.
func (s *Stores) countReplicas() int {
	if roster := s.joined.Load(); roster != nil {
		return roster.Count()
	}
	return 1
}

// dumpCounters lets a backup go on without a Redis that is down, since the rest matters more. A
// failure to write shows when the section is flushed.
func (s *Stores) dumpCounters(ctx context.Context, to io.Writer) (whole bool) {
	if s.balances == nil {
		return false
	}
	err := limit.WriteBalances(ctx, s.options.Clock.Now(), to, s.balances)
	if err != nil && !errors.Is(err, context.Canceled) {
		s.options.Log.Warn("a backup lacks some counters", "cause", err)
	}
	return err == nil
}

// keepCounters raises these counters to those of a store that is about to be replaced.
func (s *Stores) keepCounters(ctx context.Context, from limit.Balances) error {
	now := s.options.Clock.Now()
	return from.Dump(ctx, now, func(entry *limit.Entry) error {
		s.local.Raise(now, entry) // Closing stores it.
		return nil
	})
}
