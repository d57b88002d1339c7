package publish

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Where things are in the store.
const (
	liveKey       = "count/policy"    // the number of the live version
	versionPrefix = "policy-version/" // + number
	fileKey       = "policy-file"     // what files last said
	draftCountKey = "count/draft"
	draftPrefix   = "policy-draft/" // + id

	heldFilePrefix    = "policy-held-file/"  // + "own" or "applied": the file that a draft came from
	liveUntilPrefix   = "policy-live-until/" // + digest of settings
	runPrefix         = "suite-run/"         // + digest of a subject
	runsKey           = "suite-runs"         // those digests, the oldest first
	unversionedKey    = "policy-unversioned"
	emergencyKey      = "policy-emergencies"
	emergencyCountKey = "count/emergency"
)

// Subject is the subject of versions and drafts in the audit log.
const Subject = "policy"

// Live is the version in force. It is shared, and must not be changed: edit a Clone of its Settings.
type Live struct {
	Version
	Policy *policyrecord.Policy
}

// Publisher keeps the live policy in memory, and changes it in the store. It is safe for
// concurrent use.
type Publisher struct {
	feed  *records.Feed
	clock clockwork.Clock
	setup policyrecord.Setup
	live  atomic.Pointer[Live]
	built builder

	pending atomic.Pointer[Pending]
	census  func() capacity.Census

	mu    sync.Mutex
	hooks []func(*Live)
}

// Open loads the live policy and follows the feed. Open it before the tenant directory, so that a
// new plan is in force before its tenants are.
func Open(ctx context.Context, feed *records.Feed, clock clockwork.Clock) (*Publisher, error) {
	return OpenOn(ctx, feed, clock, policyrecord.Setup{})
}

// OpenOn is Open for a server that can keep more promises than one binary alone. A stored policy
// loads whatever the setup, so that it can be mended: its Unkept says what the setup lacks.
func OpenOn(ctx context.Context, feed *records.Feed, clock clockwork.Clock, setup policyrecord.Setup) (*Publisher, error) {
	p := &Publisher{feed: feed, clock: clock, setup: setup, census: func() capacity.Census { return capacity.Census{} }}
	if err := feed.Follow(ctx, p.follow); err != nil {
		return nil, err
	}
	return p, feed.Follow(ctx, p.followPending)
}

// Live returns the version in force, or nil before the first. It takes no lock.
func (p *Publisher) Live() *Live { return p.live.Load() }

// OnChange adds a hook that is given each new live version before the call that published it
// returns. Versions that follow each other closely may be seen as one. Hooks run one at a time, and
// must not change tenants or the policy.
func (p *Publisher) OnChange(hook func(*Live)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hooks = append(p.hooks, hook)
}

// PolicyIn returns the live policy as a transaction sees it, or nil. It is a tenant.PolicyReader.
func (p *Publisher) PolicyIn(r records.Reader) (*policyrecord.Policy, error) {
	live, err := p.liveIn(r)
	return live.Policy, err
}

// liveIn returns version 0, with no settings and no policy, before the first.
func (p *Publisher) liveIn(r records.Reader) (Live, error) {
	number, _, err := records.Get[uint64](r, liveKey)
	if err != nil || number == 0 {
		return Live{}, err
	}
	if live := p.Live(); live != nil && live.Number == number {
		return *live, nil
	}
	return p.loadLive(r, number)
}

func (p *Publisher) loadLive(r records.Reader, number uint64) (Live, error) {
	version, err := getVersion(r, number)
	if err != nil {
		return Live{}, err
	}
	policy, problems := p.built.policy(version.Settings)
	if problems != nil {
		return Live{}, fmt.Errorf("this release cannot run the stored policy version %d (%s): "+
			"start the release that published it", number, problems.Error())
	}
	return Live{Version: version, Policy: policy.On(p.setup)}, nil
}

// builder remembers the policy that it built last, since one change is saved, reviewed, published
// and then read back, all with the same settings.
type builder struct {
	last atomic.Pointer[policyrecord.Policy]
}

func (b *builder) policy(settings policyrecord.Settings) (*policyrecord.Policy, policyrecord.Problems) {
	if last := b.last.Load(); last != nil && maps.EqualFunc(last.Settings, settings, policyrecord.Value.Equal) {
		return last, nil
	}
	policy, problems := policyrecord.Build(settings)
	if problems == nil {
		b.last.Store(policy)
	}
	return policy, problems
}

// toRun validates settings that are about to run, against the setup too.
func (b *builder) toRun(settings policyrecord.Settings, setup policyrecord.Setup) (*policyrecord.Policy, policyrecord.Problems) {
	policy, problems := b.policy(settings)
	if problems != nil {
		return nil, problems
	}
	policy = policy.On(setup)
	return policy, policy.Unkept()
}

// follow is the publisher's records.Follower.
func (p *Publisher) follow(r records.Reader, changed records.Changed) (func(), error) {
	if !changed.All && !slices.Contains(changed.Keys, liveKey) {
		return nil, nil
	}
	number, _, err := records.Get[uint64](r, liveKey)
	if err != nil || number == 0 {
		return nil, err
	}
	live, err := p.loadLive(r, number)
	if old := p.Live(); err != nil || old != nil && old.Number == number && old.Time.Equal(live.Time) {
		return nil, err
	}
	return func() {
		p.live.Store(&live)
		p.mu.Lock()
		hooks := slices.Clone(p.hooks)
		p.mu.Unlock()
		for _, hook := range hooks {
			hook(&live)
		}
	}, nil
}
