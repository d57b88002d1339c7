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
}

// Recorder records requests and answers questions about them. It is safe for concurrent use.
type Recorder struct {
	store     Store
	clock     clockwork.Clock
	log       *slog.Logger
	sealer    sealer
	retention time.Duration
	maxBytes  int64

	shards        [shardCount]shard
	episodeSerial atomic.Uint32
	unrouted      [unroutedShards]unroutedShard
	routed        *routeTable

	// mu guards backlog and writing. It is taken before a shard's lock, and never held across a write.
	mu      sync.Mutex
	backlog backlog
	// writing is the batch that the store has not confirmed. It is retried unchanged.
	writing *Batch

	// writer is held while the store is changed, and guards the three fields after it.
	writer sync.Mutex
	mark   Mark
	// fullDue is when the background next writes everything, not only what is new.
	fullDue time.Time
	// failure is the Unwritable event that is still growing, if its id is not zero.
	failure Event

	tidyFailed atomic.Bool
	wake       chan struct{}
	stop       context.CancelFunc
	stopped    chan struct{}
}

// lateAllowance starts a crash's gap early, because a request that failed late in the last moment
// is dated by its arrival.
const lateAllowance = time.Minute

// New marks the start in the store, with a gap if the last run did not stop cleanly, and begins
// to write in the background until Close.
func New(ctx context.Context, options Options) (*Recorder, error) {
	switch {
	case options.Store == nil || options.Clock == nil || options.Log == nil:
		return nil, errors.New("history needs a store, a clock and a log")
	case len(options.Secret) < 16:
		return nil, errors.New("history needs a secret of at least 16 bytes")
	case options.Retention < 0 || options.MaxBytes < 0:
		return nil, errors.New("history's retention and size cannot be negative")
	}
	sealer, err := newSealer(options.Secret)
	if err != nil {
		return nil, fmt.Errorf("deriving the key of request ids: %w", err)
	}
	r := &Recorder{
		store: options.Store, clock: options.Clock, log: options.Log, sealer: sealer,
		retention: cmp.Or(options.Retention, DefaultRetention), maxBytes: cmp.Or(options.MaxBytes, DefaultMaxBytes),
		wake: make(chan struct{}, 1), stopped: make(chan struct{}), routed: newRouteTable(options.Clock.Now()),
	}
	// Serial numbers start at random, so that a run does not repeat what a crashed one gave out.
	r.episodeSerial.Store(rand.Uint32N(1 << (serialBits - 1)))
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

func (r *Recorder) markStart(ctx context.Context) error {
	state, err := r.state(ctx)
	if err != nil {
		return err
	}
	now := r.clock.Now()
	// A batch numbers far fewer than 1<<24 events, so this run's ids are above all earlier ones.
	r.backlog = newBacklog(state.Mark.Batch << 24)
	if state.Mark.Running {
		r.backlog.note(Crashed, minuteAt(state.Mark.Complete.Add(-lateAllowance)).
			including(Range{From: now, To: later(now, state.Mark.Complete)}))
	}
	r.backlog.note(Started, Range{From: now, To: now})
	r.mark = Mark{Batch: state.Mark.Batch, Running: true}
	return r.Flush(ctx)
}

func (r *Recorder) state(ctx context.Context) (state State, err error) {
	err = r.store.View(ctx, func(reader Reader) error {
		state, err = reader.State()
		return err
	})
	return state, err
}

// Close writes what is left and marks a clean stop. If it fails, the next start marks a gap.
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
