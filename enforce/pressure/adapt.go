package pressure

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	statePrefix  = "adaptive/state/"
	healthPrefix = "adaptive/health/"

	// sharesPerInterval is how often a replica that does not lead hands in what it has seen.
	sharesPerInterval = 6
	// roundTimeout gives up on a silent store. It is real time.
	roundTimeout = 10 * time.Second
)

// AdapterOptions is what an Adapter needs. All are required.
type AdapterOptions struct {
	Feed   *records.Feed
	Gauges *Gauges
	Clock  clockwork.Clock
	Log    *slog.Logger
	Leads  func() bool
	// Poll reads a signal from its URL. It must end by itself, and with its context.
	Poll func(context.Context, policyrecord.Signal) (float64, Fault)
}

// Adapter steps the multipliers of the classes that adapt, and keeps the gauges current. Every
// replica adds what it has seen to one record for each class. The leader judges and clears that
// record in the transaction that stores the step, so nothing counts twice and no step is repeated.
type Adapter struct {
	options AdapterOptions
	policy  atomic.Pointer[policyrecord.Policy]
	changed background.Signal
	tasks   *background.Tasks

	// polls belongs to run.
	polls map[string]*signalPoll

	// round is held for a Round, and guards the rest.
	round    sync.Mutex
	shared   map[string]time.Time
	tidied   time.Time
	failures background.Failures
}

// OpenAdapter loads the stored multipliers and starts to adapt. It must be closed.
func OpenAdapter(ctx context.Context, policy *policyrecord.Policy, options AdapterOptions) (*Adapter, error) {
	a := &Adapter{options: options, changed: background.NewSignal(), shared: map[string]time.Time{}, polls: map[string]*signalPoll{}}
	a.policy.Store(policy)
	if err := options.Feed.Follow(ctx, a.follow); err != nil {
		return nil, err
	}
	a.tasks = background.NewTasks(ctx)
	a.tasks.Go(a.run)
	return a, nil
}

// Configure makes a policy the one to adapt under.
func (a *Adapter) Configure(policy *policyrecord.Policy) {
	a.policy.Store(policy)
	a.changed.Raise()
}

// Close stops the adapter. The stored multipliers last until they expire.
func (a *Adapter) Close() { a.tasks.Stop() }

func (a *Adapter) follow(r records.Reader, changed records.Changed) (apply func(), err error) {
	if !changed.All && !slices.ContainsFunc(changed.Keys, func(key string) bool { return strings.HasPrefix(key, statePrefix) }) {
		return nil, nil
	}
	states := map[string]State{}
	err = records.Each(r, records.Span{Prefix: statePrefix}, func(key string, state State) error {
		states[key[len(statePrefix):]] = state
		return nil
	})
	return func() {
		now := a.options.Clock.Now()
		for class, state := range states {
			a.options.Gauges.Of(class).hold(now, state)
		}
	}, err
}

// run keeps no timer under a policy that gives it nothing to do.
func (a *Adapter) run(ctx context.Context) {
	for ctx.Err() == nil {
		var due <-chan time.Time
		stopTimer := func() bool { return false }
		if tick, needed := tickFor(a.policy.Load()); needed {
			timer := a.options.Clock.NewTimer(tick)
			due, stopTimer = timer.Chan(), timer.Stop
		}
		select {
		case <-ctx.Done():
		case <-a.changed:
		case <-due:
			a.pollSignals()
			a.Round(ctx)
		}
		stopTimer()
	}
}

func tickFor(policy *policyrecord.Policy) (tick time.Duration, needed bool) {
	tick, needed = time.Second, len(policy.Deployment.Signals) > 0
	for _, class := range policy.Classes {
		if class.Adaptive != nil {
			tick, needed = min(tick, class.Adaptive.Interval/sharesPerInterval), true
		}
	}
	return tick, needed
}

// isDue is also true once the clock has stepped back by more than an interval.
func isDue(last, now time.Time, interval time.Duration) bool { return now.Sub(last).Abs() >= interval }

// Round does what is due: it hands in what this replica has seen and, if that leads, judges the
// classes whose interval is over. The adapter calls it by itself, about every second. What a
// failed round had seen is lost, since it would be old by the next.
func (a *Adapter) Round(ctx context.Context) {
	a.round.Lock()
	defer a.round.Unlock()
	policy, now, leads := a.policy.Load(), a.options.Clock.Now().UTC(), a.options.Leads()
	seen := map[string]Health{}
	for name, class := range policy.Classes {
		if class.Adaptive == nil {
			continue
		}
		gauge, interval := a.options.Gauges.Of(name), class.Adaptive.Interval
		switch held := gauge.state.Load(); {
		case leads && (held == nil || isDue(held.At, now, interval)):
			seen[name] = gauge.drain()
		case !leads && isDue(a.shared[name], now, interval/sharesPerInterval):
			if health := gauge.drain(); health.Cohorts != nil || health.Demand > 0 {
				seen[name], a.shared[name] = health, now
			}
		}
	}
	if len(seen) == 0 {
		return
	}
	tidies := leads && isDue(a.tidied, now, tidyEvery)
	bounded, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	err := a.options.Feed.Update(bounded, records.Actor{Kind: records.ActorSystem}, now, func(c *records.Change) error {
		for _, name := range slices.Sorted(maps.Keys(seen)) {
			if err := handIn(c, policy, policy.Classes[name], seen[name], leads); err != nil {
				return err
			}
		}
		if tidies {
			return forgetUnused(c, policy)
		}
		return nil
	})
	if tidies && err == nil {
		a.tidied = now
	}
	if a.failures.Begin(ctx, err) {
		a.options.Log.Warn("the upstream's health cannot be stored; adaptive limits return to what is stated unless it can be soon", "cause", err)
	}
}

// handIn adds to a class's stored health. With leads, it judges that if the interval is over.
func handIn(c *records.Change, policy *policyrecord.Policy, class *policyrecord.Class, seen Health, leads bool) error {
	health, _, err := records.Get[Health](c, healthPrefix+class.Name)
	if err != nil {
		return err
	}
	health.add(seen)
	was, found, err := records.Get[storedState](c, statePrefix+class.Name)
	switch {
	case err != nil:
		return err
	case !leads || found && !isDue(was.At, c.Time, class.Adaptive.Interval):
		return records.Put(c, healthPrefix+class.Name, health)
	}
	readings, err := readSignals(c, policy, c.Time)
	if err != nil {
		return err
	}
	evidence := Evidence{Health: health, Signals: map[string]float64{}}
	for _, reading := range readings {
		if reading.Fresh {
			evidence.Signals[reading.Name] = reading.Value
		}
	}
	if !found || !c.Time.Before(was.Expires) {
		// It stood at 1 meanwhile, and what was seen is of no known time.
		if err := was.moveTo(c, class.Name, lapsed(was.State), found); err != nil {
			return err
		}
		evidence.Health = Health{}
	}
	if err := was.moveTo(c, class.Name, was.Next(c.Time, class, evidence), true); err != nil {
		return err
	}
	c.Announce(statePrefix + class.Name)
	if err := c.Delete(healthPrefix + class.Name); err != nil {
		return err
	}
	return records.Put(c, statePrefix+class.Name, was)
}

// lapsed is what becomes of a state that nobody renews.
func lapsed(was State) State {
	return State{Multiplier: policyrecord.AsStated, At: was.Expires, Reasons: []Reason{{Cause: CauseSilent}}}
}

// Standing is how one class's limits stand.
type Standing struct {
	Class      string
	Multiplier policyrecord.Multiplier
	// Judged is when Reasons were found; zero if the class has never been judged.
	Judged  time.Time
	Reasons []Reason
}

// Standing answers from memory. It is false for a class that does not adapt.
func (a *Adapter) Standing(now time.Time, className string) (Standing, bool) {
	class := a.policy.Load().Classes[className]
	if class == nil || class.Adaptive == nil {
		return Standing{}, false
	}
	gauge := a.options.Gauges.Of(className)
	standing := Standing{Class: className, Multiplier: gauge.Multiplier(now, class.Adaptive)}
	if held := gauge.state.Load(); held != nil {
		if standing.Judged, standing.Reasons = held.At, held.Reasons; !now.Before(held.Expires) {
			standing.Reasons = lapsed(held.State).Reasons
		}
	}
	return standing, true
}

// Standings has every class that adapts, by name.
func (a *Adapter) Standings(now time.Time) (standings []Standing) {
	for _, name := range a.policy.Load().ClassNames() {
		if standing, adapts := a.Standing(now, name); adapts {
			standings = append(standings, standing)
		}
	}
	return standings
}
