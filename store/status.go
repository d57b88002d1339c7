package store

import (
	"context"
	"time"

	"github.com/falaj-gateway/falaj/enforce/replica"
	"github.com/falaj-gateway/falaj/store/redis"
)

// statusPatience is how long PostgreSQL may be silent before a Status says that it is down.
const statusPatience = 3 * time.Second

// Status is the deployment as this node sees it. It holds no secret.
type Status struct {
	// Replicas are as last read if PostgreSQL is down. A single binary lists itself.
	Replicas []replica.Member
	// Postgres is empty for a single binary.
	Postgres     string
	PostgresDown bool
	// Redis and GlobalRedis are nil unless set up.
	Redis, GlobalRedis *redis.Status
}

// Status asks PostgreSQL for the replicas, and answers the rest from memory.
func (s *Stores) Status(ctx context.Context) (status Status) {
	ctx, cancel := context.WithTimeout(ctx, statusPatience)
	defer cancel()
	members, err := s.Replicas.List(ctx)
	if status.Replicas = members; s.Shared() {
		status.Postgres, status.PostgresDown, status.Redis = s.postgres.Address(), err != nil, new(s.Redis.Status())
	}
	if s.GlobalRedis != nil {
		status.GlobalRedis = new(s.GlobalRedis.Status())
	}
	return status
}
