package store

import (
	"errors"
	"fmt"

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
