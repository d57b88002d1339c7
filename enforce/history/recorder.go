package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/leap"
)

// The defaults of Options.
const (
	DefaultRetention = 30 * 24 * time.Hour
	DefaultMaxBytes  = 1 << 30
)

// Options configure a Recorder. Store, Clock, Secret and Log are required.
type Options struct {
	// Store stays the caller's to close, after the Recorder.
	Store Store
	Clock clockwork.Clock
	// Secret seals request ids: at least 16 random bytes, the same after a restart.
	Secret []byte
	Log    *slog.Logger
	// Retention is how long history is kept; zero means DefaultRetention.
	Retention time.Duration
	// MaxBytes bounds the space in use, at the cost of the oldest hours; zero means DefaultMaxBytes.
	MaxBytes int64
	// Leap, if set, keeps a clock that has leapt ahead from deleting history.
	Leap *leap.Watch

	// The rest is for a replica, which shares its store. A single binary leaves it unset.

	// Run tells this life of the process from every other, and Replica names it on the timeline.
	Run, Replica string
	// Alive reports whether a run is known to be under way. It is required with Run.
	Alive func(run string) bool
	// Leads reports whether this replica should roll up and prune; nil means always.
	Leads func() bool
}

// Recorder records requests and answers questions about them. It is safe for concurrent use.
type Recorder struct {
	store     Store
	clock     clockwork.Clock
	log       *slog.Logger
	sealer    sealer
	retention time.Duration
	leap      *leap.Watch
	maxBytes  int64
	// number is the run's. alive is nil unless the store is shared.
	number uint64
	alive  func(run string) bool
	leads  func() bool

	shards        [shardCount]shard
	episodeSerial atomic.Uint32
	unrouted      [unroutedShards]unroutedShard
	routed        *routeTable
	trial         atomic.Pointer[enforce.Trial]

	// mu guards backlog and writing. It is taken before a shard's lock, and never held while the
	// store is used.
	mu      sync.Mutex
	backlog backlog
	// writing is the batch that the store has not confirmed. It is retried unchanged.
	writing *Batch
	// confirmed is the number of the last batch that left memory. It changes under mu.
	confirmed atomic.Uint64

	// writer is held while the store is changed, and guards the five fields after it.
	writer sync.Mutex
	mark   Mark
	// fullDue is when the background next writes everything, not only what is new.
	fullDue time.Time
	// failure is the Unwritable event that is still growing, if its id is not zero.
	failure Event
	// summaries has each topic as it was last sent, and summarised is when they were last made.
	summaries  map[string]string
	summarised time.Time

	// tidyFailures belongs to the background.
	tidyFailures background.Failures
	wake         background.Signal
	stop         context.CancelFunc
	stopped      chan struct{}
}

// New marks the start in the store, with a gap for any run that did not stop cleanly, and
// begins to write in the background until Close.
func New(ctx context.Context, options Options) (*Recorder, error) {
	switch {
	case options.Store == nil || options.Clock == nil || options.Log == nil:
		return nil, errors.New("history needs a store, a clock and a log")
	case len(options.Secret) < 16:
		return nil, errors.New("history needs a secret of at least 16 bytes")
	case options.Retention < 0 || options.MaxBytes < 0:
		return nil, errors.New("history's retention and size cannot be negative")
	case (options.Run == "") != (options.Alive == nil):
		return nil, errors.New("a replica's history needs both its run and a way to tell which runs are alive")
	}
	sealer, err := newSealer(options.Secret)
	if err != nil {
		return nil, fmt.Errorf("deriving the key of request ids: %w", err)
	}
	r := &Recorder{
		store: options.Store, clock: options.Clock, log: options.Log, sealer: sealer, leap: options.Leap,
		retention: cmp.Or(options.Retention, DefaultRetention), maxBytes: cmp.Or(options.MaxBytes, DefaultMaxBytes),
		wake: background.NewSignal(), stopped: make(chan struct{}), routed: newRouteTable(),
		alive: options.Alive, leads: options.Leads, summaries: map[string]string{},
		mark: Mark{Name: options.Run, Replica: options.Replica, Running: true},
	}
	// Serial numbers start at random, lest a clock that was set back repeat the ids of an earlier run in this seat.
	r.episodeSerial.Store(rand.Uint32())
	for i := range r.shards {
		r.shards[i].streams, r.shards[i].serial = map[uint64]*stream{}, rand.Uint32()
	}
	if err := r.markStart(ctx); err != nil {
		return nil, fmt.Errorf("starting history: %w", err)
	}
	ctx, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	go r.run(ctx)
	return r, nil
}

// Close writes what is left and marks a clean stop. If it fails, another run marks a gap.
// Whatever is recorded after Close is not kept.
func (r *Recorder) Close(ctx context.Context) error {
	r.stop()
	select {
	case <-r.stopped:
	case <-ctx.Done():
		return fmt.Errorf("waiting for history's last write: %w", ctx.Err())
	}
	r.writer.Lock()
	defer r.writer.Unlock()
	if r.mark.Running {
		r.mark.Running = false
		r.Note(r.clock.Now(), Stopped)
	}
	return r.flushLocked(ctx, drainSpenders)
}
