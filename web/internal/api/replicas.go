package api

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce/replica"
	"github.com/falaj-gateway/falaj/store/redis"
)

func (a *api) replicaCalls() {
	answer(a, operation("GET /replicas", support, "list-replicas", "The replicas, and the stores that they share"), a.listReplicas)
}

type replicasView struct {
	Replicas    []replicaView `json:"replicas" nullable:"false" doc:"The live ones by name, then up to 20 that went in the last hour. A single binary lists itself."`
	Redis       *redisView    `json:"redis,omitempty" doc:"The stores are as the replica that answers sees them."`
	Postgres    *postgresView `json:"postgres,omitempty"`
	GlobalRedis *redisView    `json:"global_redis,omitempty"`
}

type replicaView struct {
	Name              string    `json:"name"`
	Run               string    `json:"run" doc:"Unique to one start of one process."`
	Health            string    `json:"health" enum:"healthy,draining,counters_down,ledger_down,lost,left"`
	Leads             bool      `json:"leads" doc:"It does the work that runs once for the deployment."`
	Self              bool      `json:"self" doc:"It gave this answer."`
	Version           string    `json:"version" doc:"The binary's."`
	PolicyVersion     uint64    `json:"policy_version" doc:"Zero while it starts."`
	Started           time.Time `json:"started"`
	Heard             time.Time `json:"heard" doc:"Its last heartbeat, by its own clock."`
	CountersDownSince time.Time `json:"counters_down_since,omitzero"`
}

type postgresView struct {
	Address string `json:"address"`
	Up      bool   `json:"up" doc:"While it is down, the replicas are as last read."`
}

type redisView struct {
	Address         string    `json:"address"`
	Up              bool      `json:"up"`
	DownSince       time.Time `json:"down_since,omitzero"`
	Cause           string    `json:"cause,omitempty"`
	Topology        string    `json:"topology,omitempty" enum:"single,sentinel,cluster"`
	TLS             bool      `json:"tls"`
	Server          string    `json:"server,omitempty" enum:"Redis,Valkey"`
	Version         string    `json:"version,omitempty"`
	EvictionPolicy  string    `json:"eviction_policy,omitempty"`
	Evicts          bool      `json:"evicts" doc:"That policy could drop counters: set maxmemory-policy to noeviction."`
	SharedBy        int       `json:"shared_by" doc:"How many processes an outage would divide each limit among."`
	RoundTripMicros int64     `json:"round_trip_us" doc:"Of the latest call."`
	LastRecovery    time.Time `json:"last_recovery,omitzero"`
	LastLoss        time.Time `json:"last_loss,omitzero" doc:"When it was last found to have lost data, which was then written back."`
}

func (a *api) listReplicas(c *call, _ *struct{}) (replicasView, error) {
	status := a.Stores.Status(c)
	view := replicasView{Replicas: each(status.Replicas, viewReplica), Redis: viewRedis(status.Redis), GlobalRedis: viewRedis(status.GlobalRedis)}
	if status.Postgres != "" {
		view.Postgres = &postgresView{Address: status.Postgres, Up: !status.PostgresDown}
	}
	return view, nil
}

func viewReplica(m replica.Member) replicaView {
	return replicaView{
		Name: m.Name, Run: m.Run, Health: string(m.Health()), Leads: m.Leads, Self: m.Self, Version: m.Version,
		PolicyVersion: m.PolicyVersion, Started: m.Started, Heard: m.Heard, CountersDownSince: m.CountersDownSince,
	}
}

func viewRedis(s *redis.Status) *redisView {
	if s == nil {
		return nil
	}
	return &redisView{
		Address: s.Address, Up: s.DownSince.IsZero(), DownSince: s.DownSince.UTC(), Cause: s.Cause, Topology: string(s.Topology), TLS: s.TLS,
		Server: s.Server, Version: s.Version, EvictionPolicy: s.EvictionPolicy, Evicts: s.Evicts, SharedBy: s.Replicas,
		RoundTripMicros: s.RoundTrip.Microseconds(), LastRecovery: s.LastRecovery.UTC(), LastLoss: s.LastLoss.UTC(),
	}
}
