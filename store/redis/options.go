package redis

import (
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"
)

// DefaultTimeout is the most that a dead or silent Redis costs a request.
const DefaultTimeout = 100 * time.Millisecond

// Options configures Open.
type Options struct {
	// URL is redis:// or rediss://, for a single server, a cluster or Sentinel.
	URL string
	// Namespace keeps apart the deployments that use one Redis. Those with the same share counters.
	Namespace string
	Clock     clockwork.Clock
	Log       *slog.Logger
	// Timeout is real time, whatever the Clock. Zero means DefaultTimeout.
	Timeout time.Duration
	// Replica names this process to whoever inspects Redis.
	Replica string
	// Replicas, if set, says how many processes share the counters. An outage is divided by that
	// or by the number that Redis last knew of, whichever is larger.
	Replicas func() int
	// OnOutage, if set, is told when the store goes down and when it is back.
	OnOutage func(at time.Time, down bool)
	// Vet, if set, is asked about a Redis that could not be reached at the start, once it answers.
	// Until it has no objection, the outage goes on and no counter is read or written.
	Vet Vet
	// Fault, if set, runs before each script call, and may fail it, to rehearse an outage.
	Fault func() error
	// TestClock counts by the times that callers pass, instead of by Redis's clock.
	TestClock bool
}

// Topology is how Redis is deployed.
type Topology string

// The topologies.
const (
	Single   Topology = "single"
	Sentinel Topology = "sentinel"
	Cluster  Topology = "cluster"
)

// Status describes the store, and holds no secret. What Redis has not yet told is zero.
type Status struct {
	Topology Topology
	// Address is the first host and port of the URL.
	Address string
	TLS     bool
	// Server is "Redis" or "Valkey".
	Server, Version string
	// EvictionPolicy is maxmemory-policy. Evicts is set if it could drop counters.
	EvictionPolicy string
	Evicts         bool
	// Replicas is how many processes an outage would be divided among.
	Replicas int
	// RoundTrip is that of the latest call.
	RoundTrip time.Duration
	// DownSince and Cause are set during an outage.
	DownSince time.Time
	Cause     string
	// LastRecovery is when the latest outage ended, and LastLoss when Redis was last found to have
	// lost data.
	LastRecovery, LastLoss time.Time
}
