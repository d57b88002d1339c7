package accept

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

const (
	// longestRun bounds a run, and defaultPatience the wait for one answer. Both are real time, and
	// far beyond what a busy machine needs.
	longestRun      = 10 * time.Minute
	defaultPatience = 45 * time.Second
)

// Options configures a run. All are optional.
type Options struct {
	// Version is the binary's.
	Version string
	// Progress is called as each scenario starts and ends, one call at a time.
	Progress func(Progress)
	// Peer is the policy of the second deployment. Without it, that is a twin of the first.
	Peer policyrecord.Settings
	// Redis, Postgres and GlobalRedis are the URLs of servers to run on, in a scratch namespace. The
	// first two go together, and the first also serves for the third.
	Redis, Postgres, GlobalRedis string
	// Focus names the classes to take first, where a policy has more than a scenario exercises. Those
	// of the subject's overrides always are.
	Focus []string

	sabotage sabotage
}

// sabotage lets a test break the gateway, to see the suite notice.
type sabotage struct {
	options  func(*node.Options)
	handler  func(*node.Node, http.Handler) http.Handler
	patience time.Duration
	// only, if set, is the one scenario to run.
	only evidence.ScenarioName
}

// Progress is news of one scenario. Several may be running at once.
type Progress struct {
	Scenario evidence.ScenarioName
	// Result is nil when the scenario has only started.
	Result *evidence.Scenario
}

// suite is what the scenarios of one run share. They change none of it.
type suite struct {
	Options
	// sides has the subject, and then its peer.
	sides [2]*side
	// telling keeps calls of Progress apart.
	telling sync.Mutex
}

// Run runs the scenarios against a subject. An error means that it could not: a scenario that
// fails is a result.
func Run(ctx context.Context, subject evidence.Subject, options Options) (evidence.Run, error) {
	began := time.Now()
	s, err := newSuite(subject, options)
	if err != nil {
		return evidence.Run{}, err
	}
	ctx, stop := context.WithTimeoutCause(ctx, longestRun, fmt.Errorf("the acceptance suite did not finish in %v", longestRun))
	defer stop()
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)

	names := evidence.ScenarioNames()
	if only := options.sabotage.only; only != "" {
		names = []evidence.ScenarioName{only}
	}
	results, leftovers := make([]evidence.Scenario, len(names)), make([]error, len(names))
	var running sync.WaitGroup
	for i, name := range names {
		running.Go(func() { results[i], leftovers[i] = s.run(ctx, abort, name) })
		if s.Postgres != "" { // Together they would need more connections than a server allows by default.
			running.Wait()
		}
	}
	running.Wait()
	if err := errors.Join(append([]error{context.Cause(ctx)}, leftovers...)...); err != nil {
		return evidence.Run{}, err
	}
	return evidence.Run{
		Subject: subject.Digest(), Binary: options.Version, Started: began.UTC(), TookMillis: time.Since(began).Milliseconds(), Scenarios: results,
	}, nil
}

func newSuite(subject evidence.Subject, options Options) (_ *suite, err error) {
	if (options.Redis == "") != (options.Postgres == "") {
		return nil, errors.New("replicas need both --redis and --postgres: give the other too, or neither to run on a single binary's files")
	}
	s := &suite{Options: options}
	if s.sides[0], err = newSide(0, subject, options.Focus); err != nil {
		return nil, err
	}
	for _, o := range subject.Overrides {
		if problems := s.sides[0].policy.CheckOverride(o.Class, o.Plan, o.Limits); problems != nil {
			return nil, fmt.Errorf("the override of %s in %s: %w", o.Tenant, o.Class, problems)
		}
	}
	if options.Peer != nil {
		subject = evidence.Subject{Settings: options.Peer}
	}
	if s.sides[1], err = newSide(1, subject, nil); err != nil {
		return nil, fmt.Errorf("the peer's policy: %w", err)
	}
	if s.GlobalRedis = ""; s.sides[0].countsGlobally() || s.sides[1].countsGlobally() {
		s.GlobalRedis = cmp.Or(options.GlobalRedis, options.Redis)
	}
	return s, nil
}

// run aborts the whole run if the scenario cannot be played. Its error says what it left behind.
func (s *suite) run(ctx context.Context, abort context.CancelCauseFunc, name evidence.ScenarioName) (_ evidence.Scenario, leftover error) {
	if ctx.Err() != nil {
		return evidence.Scenario{}, nil
	}
	s.tell(Progress{Scenario: name})
	began := time.Now()
	st := &stage{suite: s, ctx: ctx, abort: abort, clock: newClock(began), result: evidence.Scenario{Name: name}}
	leftover = st.perform(map[evidence.ScenarioName]func() plot{
		evidence.Burst: st.burst, evidence.Isolation: st.isolation, evidence.Rotation: st.rotation,
		evidence.Outage: st.outage, evidence.LostAnswer: st.lostAnswer, evidence.Deployments: st.twoDeployments,
	}[name]())
	st.result.TookMillis = time.Since(began).Milliseconds()
	if ctx.Err() == nil {
		s.tell(Progress{Scenario: name, Result: &st.result})
	}
	return st.result, leftover
}

func (s *suite) tell(news Progress) {
	if s.Progress != nil {
		s.telling.Lock()
		defer s.telling.Unlock()
		s.Progress(news)
	}
}
