// Package accept is the acceptance suite.
package accept

import (
	"context"
	"errors"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// Options configures a run. All are optional.
type Options struct {
	// Version is the binary's.
	Version string
	// Progress is called as each scenario starts and ends, one call at a time.
	Progress func(Progress)
	// Peer is the policy of the second deployment. Without it, that is a twin of the first.
	Peer policyrecord.Settings
	// Redis, Postgres and GlobalRedis are the URLs of servers to run on, in a scratch namespace.
	Redis, Postgres, GlobalRedis string
}

// Progress is news of one scenario. Several may be running at once.
type Progress struct {
	Scenario evidence.ScenarioName
	// Result is nil when the scenario has only started.
	Result *evidence.Scenario
}

// Run runs the scenarios against a subject. An error means that it could not: a scenario that
// fails is a result.
func Run(context.Context, evidence.Subject, Options) (evidence.Run, error) {
	return evidence.Run{}, errors.New("the acceptance suite has no scenarios yet")
}
