package ledger

import (
	"cmp"
	"context"
	"crypto/cipher"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/leap"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	// DefaultTimeout is for Options that set none.
	DefaultTimeout = 2 * time.Second
	// maxWaiting bounds the changes that wait for a commit. A reservation beyond it is refused.
	maxWaiting = 16384
)

// ErrUnavailable is the only error of Reserve.
var ErrUnavailable = errors.New("the ledger's store is unavailable")

// Options are what a Ledger needs.
type Options struct {
	// Store is the ledger's own, and Audit the one that has the audit log.
	Store, Audit records.Store
	// Usage must keep its books in Store.
	Usage *usage.Books
	Clock clockwork.Clock
	Log   *slog.Logger
	// Timeout is how long Reserve and Conclude wait for their commit. It is real time, whatever
	// the Clock, since it measures a real store.
	Timeout time.Duration
	// Deployment gives the zone and currency in force.
	Deployment func() *policyrecord.Deployment
	// Run is this process's random id.
	Run string
	// Alive says whether another run may still conclude its operations. If it is nil, none may.
	Alive func(run string) bool
	// Leads says whether this process does the deployment's upkeep. If it is nil, it does.
	Leads func() bool
	// Paused, if set, says whether the store may lack operations that were sent. Meanwhile Reserve
	// answers those that it has, and grants none.
	Paused func() bool
	// OnReleased, if set, is told at most once of an operation that the gateway left open, and that
	// then ended without being Counted. It is told whatever the operation's Billing.
	OnReleased func(Operation)
	// MaxAnswersBytes caps the stored answers together. Zero means DefaultMaxAnswersBytes.
	MaxAnswersBytes int64
	// Leap, if set, keeps a clock that has leapt ahead from deleting operations and answers.
	Leap *leap.Watch
}

// Ledger keeps operations and budgets. It is safe for concurrent use.
type Ledger struct {
	options Options
	ids     cipher.Block
	group   *records.Group[*job]
	outage  outage
	rounds  rounds

	tasks *background.Tasks
}

// Open starts a ledger. Operations that a dead run left running are uncertain when it returns.
func Open(ctx context.Context, options Options) (*Ledger, error) {
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	options.MaxAnswersBytes = cmp.Or(options.MaxAnswersBytes, DefaultMaxAnswersBytes)
	ids, err := loadSecret(ctx, options.Store)
	if err != nil {
		return nil, fmt.Errorf("open the ledger: %w", err)
	}
	l := &Ledger{options: options, ids: ids, outage: outage{trouble: background.NewSignal()}, rounds: rounds{turn: background.NewTurn()}}
	l.group = records.NewGroup(options.Store, maxWaiting, l.apply)
	if err := l.recoverCrashed(ctx); err != nil {
		_ = l.group.Close(ctx) // The first failure is the one to report.
		return nil, fmt.Errorf("open the ledger: %w", err)
	}
	l.warn(ctx, "deliver the ledger's audit entries", l.deliverAudit(ctx))
	var progress sweep
	l.tasks = background.NewTasks(ctx)
	l.tasks.Every(options.Clock, upkeepEvery, func(ctx context.Context) {
		if _, down := l.Outage(); !down && (options.Leads == nil || options.Leads()) {
			l.upkeep(ctx, &progress)
		}
	})
	l.tasks.Go(l.mend)
	return l, nil
}

// Close writes what is still waiting, until ctx ends. It does not close the stores. An operation
// whose outcome could not be written is uncertain at the next start.
func (l *Ledger) Close(ctx context.Context) error {
	l.tasks.Stop()
	// What was queued may leave a release to be written, so the queue is drained before the retries.
	_ = l.do(ctx, &job{apply: func(*draft) error { return nil }})
	l.retry()
	err := l.group.Close(ctx)
	if lost := len(l.outage.takeUnwritten()); lost > 0 {
		err = errors.Join(err, fmt.Errorf("%w: the outcomes of %d operations were not written", ErrUnavailable, lost))
	}
	return err
}

// warn logs the failure of work that will be tried again.
func (l *Ledger) warn(ctx context.Context, work string, err error) {
	if err != nil && ctx.Err() == nil {
		l.options.Log.Warn("could not "+work, "cause", err)
	}
}
