replicas.title: Replicas
replicas.lead: The processes that serve this deployment. They share one allowance for each tenant, and any of them serves this console.
replicas.single: This deployment is a single binary, which keeps everything in its own data folder.
replicas.move.title: Run more than one
replicas.move.lead: Replicas keep your API reachable when a machine fails. They need a Redis and a PostgreSQL. The policy stays as it is, and keys and sign-ins go on working.
replicas.move.backup: First stop this server, and back up its data folder.
replicas.move.restore: Then put the two servers' URLs in these variables, and restore the backup into them.
replicas.move.serve: Last, start as many replicas as you like, behind your load balancer.
replicas.healthy: Healthy replicas
replicas.of: "{{.Healthy}} of {{.Live}}"
replicas.name: Replica
replicas.health: Health
replicas.policy: Policy version
replicas.binary: Falaj version
replicas.started: Started
replicas.leads: Leader
replicas.leads_help: The leader does the work that runs once, such as sending webhooks. If it stops, another takes over by itself.
replicas.self: Served this page
replicas.behind: Catching up
replicas.heard: "Last heard {{.When}}"
replicas.health.healthy: Healthy
replicas.health.draining: Draining
replicas.health.counters_down: Cannot reach its counters
replicas.health.ledger_down: Cannot reach the ledger
replicas.health.lost: Lost
replicas.health.left: Stopped
replicas.up: Connected
replicas.down: Unavailable
replicas.address: Address
replicas.server: Server
replicas.round_trip: Round trip
replicas.millis: "{{.Millis}} ms"
replicas.last_loss: Last lost its data
replicas.topology.single: Single server
replicas.topology.sentinel: Sentinel
replicas.topology.cluster: Cluster
replicas.redis: Redis
replicas.redis_lead: Holds the counters and the concurrency slots.
replicas.global_redis: Global Redis
replicas.global_redis_lead: Holds the limits that are counted across deployments.
replicas.redis_down: "Unavailable since {{.Since}}. The cause: {{.Cause}}"
replicas.evicts: "Its eviction policy is {{.Policy}}, which can drop counters when its memory is full. Set {{.Setting}}."
replicas.postgres: PostgreSQL
replicas.postgres_lead: Holds the policy, tenants, money and history.
replicas.postgres_down: It does not answer, so paid requests and changes are refused. Other requests go on. The replicas above are as last seen.
replicas.banner.redis: "Redis has been unavailable since {{.Since}}. Each class is following its outage policy; recovery needs no restart."
replicas.banner.global_redis: "The global Redis has been unavailable since {{.Since}}. Requests that meet a global limit are following their class's outage policy."
replicas.banner.others: "These replicas cannot reach their counters, and there each class is following its outage policy: {{.Names}}."
replicas.banner.link: See the replicas
