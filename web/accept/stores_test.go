package accept

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/store/servertest"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

const sharedPolicy = smallPolicy + `
  partners:
    routes: [GET /partners]
    limits: {tenant: {rate: 4/min, counted: global}}
  local:
    routes: [GET /local]
    limits: {tenant: {rate: 3/min, counted: instance}}
`

func onServers(t *testing.T) (Options, *servertest.Redis) {
	redis := servertest.StartRedis(t)
	return Options{Redis: redis.URL, Postgres: servertest.PostgresURL(t)}, redis
}

func TestReplicasPassInAScratchNamespaceThatIsRemoved(t *testing.T) {
	t.Parallel()
	options, redis := onServers(t)
	redis.Do("HSET", "falaj:v1:global", "live", "counter")
	r := run(t, sharedPolicy, options).holds()
	r.verdicts(allPassed)
	r.shows(evidence.Burst, "reads burst +9", "local burst +6")
	r.shows(evidence.Deployments, "partners coordinated +0", "reads independent +9")
	for i, replicas := range []int{2, 2, 2, 1, 2, 1} {
		if s := r.Scenarios[i]; s.Store != "redis" || s.Replicas != replicas {
			t.Errorf("%s ran on %d of %s", s.Name, s.Replicas, s.Store)
		}
	}
	if keys, fields := redis.Do("DBSIZE"), redis.Do("HLEN", "falaj:v1:global"); keys != "1" || fields != "1" {
		t.Errorf("Redis has %q keys, and %q fields in the real deployments' hash", keys, fields)
	}
	servertest.RunSQL(t, options.Postgres, `DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM pg_namespace WHERE nspname LIKE 'falaj%'); END $$`)
}

func TestReplicasThatCountApartGoRed(t *testing.T) {
	t.Parallel()
	options, _ := onServers(t)
	options.sabotage = enforcing("classes.reads.limits.tenant.counted", "instance")
	options.sabotage.only = evidence.Burst
	run(t, smallPolicy, options).breaks("burst")
}

func TestDeploymentsThatShareNothingGoRed(t *testing.T) {
	t.Parallel()
	apart := sabotage{only: evidence.Deployments, options: func(o *node.Options) { o.GlobalNamespace = rand.Text() }}
	run(t, sharedPolicy, Options{GlobalRedis: servertest.StartRedis(t).URL, sabotage: apart}).breaks("coordinated")
}

func TestAPeerIsHeldToItsOwnPolicyAndToWhatIsGlobal(t *testing.T) {
	t.Parallel()
	beside := func(old, replacement string) result {
		peer := subjectOf(t, strings.Replace(sharedPolicy, old, replacement, 1))
		return run(t, sharedPolicy, Options{Peer: peer.Settings, sabotage: sabotage{only: evidence.Deployments}})
	}
	beside("9/h", "11/h").holds().shows(evidence.Deployments, "reads first_deployment +9", "reads independent +11")
	beside("  local:", "  other:").holds().remarks(evidence.Deployments, "local", "not_at_peer")
	beside("4/min", "5/min").breaks("disagree")
	beside(", counted: global", "").breaks("disagree")
}

// The ceiling once charged a request its route's weight alone, however many records it held.
func TestAFallbacksCeilingChargesWhatARequestWeighs(t *testing.T) {
	t.Parallel()
	run(t, `
classes:
  imports: {routes: [POST /imports], bounds: {records: {max: 4}}, weigh: {by: records, per: 2}, outage: {ceiling: 10/min}}
`, Options{sabotage: sabotage{only: evidence.Outage}}).holds().shows(evidence.Outage, "imports fallback_late +5")
}
