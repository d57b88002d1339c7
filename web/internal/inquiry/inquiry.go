// Package inquiry asks a class's status URL what became of the operations that were left open.
//
// Invariants:
//   - Only a 200 that says so, in the documented form, settles or releases. Anything else leaves the hold.
//   - A caller's key stays data: it cannot choose the host or the resource that is asked.
//   - Nothing runs for a class without a status URL, and only the leader asks.
package inquiry

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	// Every is how often a class's open operations are looked over, and the first wait before one is
	// asked about again. Each further wait is twice as long, up to longestWait.
	Every       = 30 * time.Second
	longestWait = time.Hour
	// PendingAge is how long the application has to settle a pending operation before it is asked.
	PendingAge = 15 * time.Minute
	// atOnce bounds a class's questions in flight.
	atOnce = 4
	// maxFollowed bounds the operations of a class that are asked about. Later ones wait for a place.
	maxFollowed = 100_000
)

// Options are what an Asker needs.
type Options struct {
	Ledger *ledger.Ledger
	Clock  clockwork.Clock
	Log    *slog.Logger
	Leads  func() bool
}

// Asker follows the status URLs of the live policy. It is safe for concurrent use.
type Asker struct {
	options Options
	client  *http.Client
	// ending waits for the tasks of earlier policies.
	ending sync.WaitGroup

	mu     sync.Mutex
	urls   map[string]string
	tasks  *background.Tasks
	closed bool
}

// New returns an Asker that is idle until it is configured.
func New(options Options) *Asker {
	return &Asker{options: options, tasks: background.NewTasks(context.Background()), client: &http.Client{
		Transport: &http.Transport{MaxIdleConnsPerHost: atOnce, IdleConnTimeout: Every, MaxResponseHeaderBytes: maxAnswerBytes},
		Timeout:   timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Configure follows a policy's status URLs. If any has changed, the waits start afresh.
func (a *Asker) Configure(policy *policyrecord.Policy) {
	urls := map[string]string{}
	for name, class := range policy.Classes {
		if class.Spend != nil && class.Spend.StatusURL != "" {
			urls[name] = class.Spend.StatusURL
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed || maps.Equal(urls, a.urls) {
		return
	}
	a.tasks.Cancel() // A round may be waiting to audit, behind the publication that calls this.
	a.ending.Go(a.tasks.Stop)
	a.urls, a.tasks = urls, background.NewTasks(context.Background())
	for name, url := range urls {
		c := &class{Asker: a, name: name, url: url}
		a.tasks.Every(a.options.Clock, Every, c.follow)
	}
}

// Close ends the questions in flight.
func (a *Asker) Close() {
	a.mu.Lock()
	a.closed = true
	a.mu.Unlock()
	a.tasks.Stop()
	a.ending.Wait()
	a.client.CloseIdleConnections()
}

// class is one class's questions, so that a slow URL holds up no other.
type class struct {
	*Asker
	name, url string
	waits     map[[2]string]wait
}

type wait struct {
	until  time.Time
	length time.Duration
}

func (c *class) follow(ctx context.Context) {
	if err := c.round(ctx); err != nil && ctx.Err() == nil {
		c.options.Log.Warn("the status URL left operations open; they keep their holds, and are asked about again", "class", c.name, "cause", err)
	}
}

var errEnough = errors.New("enough for this round")

// round asks about each operation that is due, oldest first, and returns the first thing that went wrong.
func (c *class) round(ctx context.Context) error {
	if !c.options.Leads() {
		return nil
	}
	now, waits := c.options.Clock.Now(), map[[2]string]wait{}
	var asking sync.WaitGroup
	places, failed := make(chan struct{}, atOnce), make(chan error, 1)
	note := func(err error) {
		if err != nil && !errors.Is(err, errEnough) {
			select {
			case failed <- err:
			default:
			}
		}
	}
	visit := func(o ledger.Operation) error {
		if o.State == ledger.Reserved && (o.Cause != ledger.Pending || now.Sub(o.ReservedAt) < PendingAge) {
			return nil
		}
		if len(waits) == maxFollowed || !c.options.Leads() {
			return errEnough
		}
		name := [2]string{o.Tenant, o.ID}
		w := c.waits[name]
		if !now.Before(w.until) {
			w.length = min(max(Every, 2*w.length), longestWait)
			// Rounds begin a little late, and by varying amounts.
			w.until = now.Add(w.length - Every/2)
			places <- struct{}{}
			asking.Go(func() {
				note(c.resolve(ctx, o))
				<-places
			})
		}
		waits[name] = w
		return ctx.Err()
	}
	for _, state := range []ledger.State{ledger.Uncertain, ledger.Reserved} {
		note(c.options.Ledger.EachOperation(ctx, ledger.Filter{State: state, Class: c.name}, visit))
	}
	asking.Wait()
	c.waits = waits
	close(failed)
	return <-failed
}

func (c *class) resolve(ctx context.Context, o ledger.Operation) error {
	state, cost, err := c.ask(ctx, o)
	actor, why := records.Actor{Kind: records.ActorSystem}, ledger.Resolution{Cause: ledger.ByStatusURL}
	switch state {
	case ledger.Settled:
		_, err = c.options.Ledger.Settle(ctx, actor, o.Tenant, o.ID, cost, why)
	case ledger.Released:
		_, err = c.options.Ledger.Release(ctx, actor, o.Tenant, o.ID, why)
	}
	if errors.Is(err, records.ErrConflict) { // Someone else has ended it meanwhile.
		return nil
	}
	return err
}
