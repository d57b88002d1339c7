package usage

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/leap"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Grace is how long after its end a period still takes entries, for work that was under way.
const Grace = 10 * time.Minute

const (
	flushEvery = time.Second
	// sortEvery keeps the journal short, since every read goes through all of it.
	sortEvery = 5 * time.Second
	// sortsPerFold makes a busy tenant's row cost one write a minute.
	sortsPerFold = 12
)

// Options configures Open. Store, Clock, Log and Policy are required.
type Options struct {
	Store records.Store
	Clock clockwork.Clock
	Log   *slog.Logger
	// Policy returns the live policy: cheaply, and the same pointer until it changes. It is not
	// called before the first entry or read.
	Policy func() *policyrecord.Policy
	// Run names this process in the keys that it writes.
	Run string
	// Leads says whether this process does the background folding; nil means that it does.
	Leads func() bool
	// Leap, if set, keeps a clock that has leapt ahead from closing periods in the background.
	Leap *leap.Watch
}

// Books holds the usage of a deployment. It is safe for concurrent use.
type Books struct {
	options Options
	// run is unique even if Options.Run is not, and written counts the journal keys made from it.
	run     string
	written atomic.Uint64
	// closedThrough is closing.through as last read.
	closedThrough atomic.Int64
	onFolded      atomic.Pointer[func([]Period)]

	tally tally
	// sealing keeps counts from moving between the tally and sealed while a read looks at both.
	sealing sync.RWMutex
	sealed  batch
	// flushing and folding are each held by one caller, whose wait can be given up.
	flushing, folding background.Turn
	// sortsInVain is set if the last sort had many entries, and merged few. folding guards it.
	sortsInVain bool

	tasks *background.Tasks
}

// Open starts keeping the books in a store.
func Open(ctx context.Context, options Options) (*Books, error) {
	b := &Books{options: options, run: options.Run + "-" + rand.Text()[:13], flushing: background.NewTurn(), folding: background.NewTurn()}
	if _, err := b.readClosing(ctx); err != nil {
		return nil, err
	}
	b.tasks = background.NewTasks(ctx)
	b.repeat(flushEvery, "counted usage cannot be stored, and is kept in memory until it can", b.flush)
	sorts := 0
	b.repeat(sortEvery, "the usage journal cannot be folded; nothing is lost, but no period closes until it can", func(ctx context.Context) error {
		closing, err := b.readClosing(ctx)
		if err != nil || options.Leads != nil && !options.Leads() {
			return err
		}
		if sorts++; sorts%sortsPerFold == 0 || closing.due(b.believedNow()) > 0 {
			return b.fold(ctx, b.believedNow)
		}
		return b.shorten(ctx)
	})
	return b, nil
}

// repeat runs work in the background, and logs the first of each run of failures.
func (b *Books) repeat(every time.Duration, failure string, work func(context.Context) error) {
	var failures background.Failures
	b.tasks.Every(b.options.Clock, every, func(ctx context.Context) {
		if err := work(ctx); failures.Begin(ctx, err) {
			b.options.Log.Error(failure, "cause", err)
		}
	})
}

// OnFolded sets the hook that is given the new totals of open periods, about once a minute for
// those that changed, in the process that folded them. It must be quick, and must not call Fold or
// an export. After a crash or an unconfirmed commit, a total may go unreported until it next changes.
func (b *Books) OnFolded(hook func(changed []Period)) { b.onFolded.Store(&hook) }

// Fold does now what the background would do within a minute: it stores this process's counts,
// folds the journal, and closes the periods whose grace has passed. Reads do not need it.
// Someone has asked for it, so it takes the clock at its word.
func (b *Books) Fold(ctx context.Context) error {
	if err := b.flush(ctx); err != nil {
		return err
	}
	return b.fold(ctx, b.options.Clock.Now)
}

func (b *Books) believedNow() time.Time { return b.options.Clock.Now().Add(-b.options.Leap.Doubt()) }

// Close stores what has been counted. It does not close the store.
func (b *Books) Close(ctx context.Context) error {
	b.tasks.Stop()
	if err := b.flush(ctx); err != nil {
		return fmt.Errorf("the last counted usage could not be stored, and will be missing from invoices: %w", err)
	}
	if b.sealed.number == 0 {
		return nil
	}
	return b.options.Store.Update(ctx, []string{b.runKey()}, func(tx records.Tx) error { return tx.Delete(b.runKey()) })
}
