package store

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/replica"
	"github.com/falaj-gateway/falaj/store/redis"
)

var errStarting = errors.New("this replica is still starting")

// vet puts a Redis that was down at the start to the checks that would have refused the start.
// While it fails them, its outage goes on. The role is the Redis's key in a setup.
func (s *Stores) vet(role string) redis.Vet {
	if s.options.Postgres == "" {
		return nil
	}
	var logged string
	refuse := func(cause error) error {
		if cause.Error() != logged {
			logged = cause.Error()
			s.options.Log.Error("the Redis that has answered is not this deployment's, so the outage goes on", "cause", cause)
		}
		return cause
	}
	return func(identity string, bind func(string) (string, error)) error {
		mark, roster := s.mark.Load(), s.joined.Load()
		if mark == nil || roster == nil {
			return errStarting
		}
		for _, other := range roster.Others() {
			if known := other.Setup[role]; known != "" && known != identity {
				return refuse(s.explainSetup(replica.Setup{role: identity}, other))
			}
		}
		if role != redisSetup {
			return nil
		}
		bound, err := bind(*mark)
		if err == nil && bound != *mark {
			return refuse(errOtherRecords)
		}
		if err != nil {
			return fmt.Errorf("marking it as this deployment's: %w", err)
		}
		return nil
	}
}

var errOtherRecords = errors.New("a running replica counts in this --redis, but keeps its records in another PostgreSQL: " +
	"give the same --postgres as it has, or a --namespace to keep two deployments apart")

// bindRedis keeps a Redis to one set of records. Their mark is in no backup, so a copy has another.
func (s *Stores) bindRedis(ctx context.Context) error {
	secret, err := records.Secret(ctx, s.postgres.Records(replicasName), "mark")
	if err != nil {
		return err
	}
	mark := hex.EncodeToString(secret[:8])
	s.mark.Store(&mark)
	bound, err := s.Redis.Bind(ctx, mark)
	switch {
	case err != nil:
		return fmt.Errorf("%w: check that the Redis at %s runs, and --redis", err, s.Redis.Status().Address)
	case bound != mark:
		return errOtherRecords
	}
	return nil
}

// bindLater covers a Redis that answered at the start, and so is not vetted, but failed before it was marked.
func (s *Stores) bindLater() {
	tasks := background.NewTasks(context.Background())
	tasks.Go(func(ctx context.Context) {
		for refused := false; background.Sleep(ctx, time.Second) == nil; {
			err := s.bindRedis(ctx)
			if err == nil {
				return
			}
			if errors.Is(err, errOtherRecords) && !refused {
				refused = true
				s.options.Log.Error("two deployments spend the same counters: stop one of them", "cause", err)
			}
		}
	})
	s.closers = append(s.closers, func() error {
		tasks.Stop()
		return nil
	})
}
