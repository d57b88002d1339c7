package delivery

import (
	"context"
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/leap"
	"github.com/falaj-gateway/falaj/enforce/records"
)

// Bounds are what a queue holds at most.
type Bounds struct {
	PayloadBytes int64
	// Held and HeldBytes bound one destination's waiting and failed deliveries together.
	Held, HeldBytes int64
	// Destinations bounds a tenant's, and OwnDestinations the deployment's own.
	Destinations, OwnDestinations int64
	// A delivery that has ended is forgotten after its time, or sooner if it is delivered and not
	// among the newest KeptDelivered.
	KeepFailed, KeepDelivered time.Duration
	KeptDelivered             int64
	// InFlight bounds the attempts to each kind of destination: prompt, slow and not yet tried.
	InFlight int
}

// DefaultBounds are the product's.
func DefaultBounds() Bounds {
	return Bounds{
		PayloadBytes: 256 << 10, Held: 1_000_000, HeldBytes: 2 << 30, Destinations: 100, OwnDestinations: 100_000,
		KeepFailed: 30 * 24 * time.Hour, KeepDelivered: 3 * 24 * time.Hour, KeptDelivered: 2_000_000, InFlight: 512,
	}
}

// Options is what a Queue needs. All but Leads are required.
type Options struct {
	// Feed holds the destinations, and Store the deliveries.
	Feed  *records.Feed
	Store records.Store
	Clock clockwork.Clock
	Log   *slog.Logger
	// Send makes one attempt, and returns soon after its context ends.
	Send      func(context.Context, Attempt) Outcome
	HasTenant func(id string) bool
	// Leads is nil if no other instance shares the store. Otherwise this one sends only while it is true.
	Leads  func() bool
	Bounds Bounds
	// Leap, if set, keeps a clock that has leapt ahead from deleting deliveries.
	Leap *leap.Watch
}

// maxWaitingChanges is several seconds of the most that a store commits.
const maxWaitingChanges = 50_000

// Queue is safe for concurrent use.
type Queue struct {
	options Options
	group   *records.Group[job]
	known   known
	// woken tells the dispatcher that this instance has stored something for it.
	woken background.Signal
	tasks *background.Tasks
}

// Open loads the destinations and starts sending. It does not read the backlog.
func Open(ctx context.Context, options Options) (*Queue, error) {
	q := &Queue{options: options, woken: background.NewSignal()}
	if err := options.Feed.Follow(ctx, q.follow); err != nil {
		return nil, err
	}
	q.group = records.NewGroup(options.Store, maxWaitingChanges, keepBooks)
	q.tasks = background.NewTasks(ctx)
	q.tasks.Go(q.sendWhileLeading)
	return q, nil
}

// Close gives the attempts in flight a moment to end. The rest are made again by whoever leads next.
func (q *Queue) Close(ctx context.Context) error {
	q.tasks.Stop()
	return q.group.Close(ctx)
}

// Bounds returns what the queue was opened with.
func (q *Queue) Bounds() Bounds { return q.options.Bounds }

func (q *Queue) now() time.Time { return q.options.Clock.Now().UTC() }

// audited changes the records that hold the destinations.
func (q *Queue) audited(ctx context.Context, actor records.Actor, change func(*records.Change) error) error {
	return q.options.Feed.Update(ctx, actor, q.now(), change)
}

func system() records.Actor { return records.Actor{Kind: records.ActorSystem} }
