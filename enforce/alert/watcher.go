package alert

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/replica"
	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
)

const (
	// tickEvery is how often memory is looked at. The stores are read once a minute.
	tickEvery = 5 * time.Second
	// historyLag lets the other replicas store the end of a minute before it is judged.
	historyLag = 3 * time.Second
	// roundTimeout is real time.
	roundTimeout = time.Minute
)

// Options is what a Watcher reads and sends through. All are required.
type Options struct {
	Feed      *records.Feed
	Clock     clockwork.Clock
	Log       *slog.Logger
	Gate      *enforce.Gate
	Tenants   *tenant.Directory
	History   *history.Recorder
	Usage     *usage.Books
	Ledger    *ledger.Ledger
	Replicas  *replica.Roster
	Restores  *restore.Log
	Queue     *delivery.Queue
	Publisher *publish.Publisher
	// Word and WordPlan give a message its subject, content type and payload.
	Word     func(Notice, delivery.Channel) delivery.Message
	WordPlan func(tenant.PlanNotice) delivery.Message
}

// Watcher is safe for concurrent use.
type Watcher struct {
	options    Options
	settings   atomic.Pointer[settings]
	statements atomic.Pointer[Statements]
	outages    outages
	folded     folded

	settingsChanged, mayHaveMail atomic.Bool

	// working is held for a round, and guards the two fields after it.
	working sync.Mutex
	known   known
	// calmSince has, by id, the firing alerts whose cause has gone.
	calmSince map[string]time.Time

	tasks *background.Tasks
}

// Open starts watching.
func Open(ctx context.Context, options Options) (*Watcher, error) {
	w := &Watcher{options: options}
	if err := options.Feed.Follow(ctx, w.follow); err != nil {
		return nil, err
	}
	options.Usage.OnFolded(w.noteFolded)
	w.tasks = background.NewTasks(ctx)
	// This one touches no store, so that one that hangs cannot keep it from telling of that.
	w.tasks.Every(options.Clock, tickEvery, func(ctx context.Context) {
		w.observeOutages()
		w.tellDirectly(ctx)
	})
	var judged time.Time
	var known *publish.Pending
	var failures background.Failures
	w.tasks.Every(options.Clock, tickEvery, func(ctx context.Context) {
		// A short emergency could be over before the next minute.
		minute, pending := w.now().Add(-historyLag).Truncate(time.Minute), options.Publisher.Pending()
		err := w.round(ctx, w.settingsChanged.Swap(false) || pending != known || !minute.Equal(judged))
		if failures.Begin(ctx, err) {
			options.Log.Warn("some alerts could not be evaluated or queued, and will be tried again", "cause", err)
		}
		judged, known = minute, pending
	})
	return w, nil
}

// Close stops watching. What was found and not yet queued is stored, or will be found again.
func (w *Watcher) Close() { w.tasks.Stop() }

func (w *Watcher) now() time.Time { return w.options.Clock.Now().UTC() }

// Evaluate does now what the background does once a minute.
func (w *Watcher) Evaluate(ctx context.Context) error { return w.round(ctx, true) }

func (w *Watcher) round(ctx context.Context, judges bool) error {
	w.working.Lock()
	defer w.working.Unlock()
	ctx, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	w.observeOutages()
	err := w.storeOutages(ctx)
	if !w.options.Replicas.Leads() {
		w.known, w.calmSince = known{}, nil
		return err
	}
	if judges {
		err = errors.Join(err, w.judge(ctx), w.queueNotices(ctx))
	}
	if w.mayHaveMail.Swap(false) || judges {
		err = errors.Join(err, w.queuePlanNotices(ctx))
	}
	return err
}

// verdict is what one rule makes of the present.
type verdict struct {
	// found are above the rule's threshold.
	found []Alert
	// holds says whether a firing alert that is not among them still has cause. Nil is never.
	holds func(*Alert) bool
}

// evaluation is one look at the deployment.
type evaluation struct {
	*Watcher
	now      time.Time
	verdicts map[Rule]verdict
}

func (w *Watcher) judge(ctx context.Context) error {
	if err := w.options.Feed.Store().View(ctx, w.known.catchUp); err != nil {
		return err
	}
	e := &evaluation{Watcher: w, now: w.now(), verdicts: map[Rule]verdict{}}
	folded := w.folded.take()
	recent, unread := e.readTraffic(ctx)
	if unread == nil {
		e.judgeTenants(recent)
		unread = errors.Join(e.judgeRoutes(ctx, recent), e.judgeAddresses(ctx, recent))
	}
	unjudged := errors.Join(e.judgeQuotas(ctx, folded, recent), e.judgeBudgets(ctx, folded, recent))
	unread = errors.Join(unread, e.judgeReplicas(ctx), e.judgeUncertain(ctx), e.judgeStatements(ctx))
	e.judgeCircuits()
	e.judgeRestores()
	e.judgePending()
	over, news := e.changes()
	if unjudged = errors.Join(unjudged, w.commit(ctx, over, news)); unjudged != nil {
		w.folded.add(folded)
	}
	return errors.Join(unread, unjudged)
}

// changes compares the verdicts with the alerts that are firing.
func (e *evaluation) changes() (over []*Alert, news []Alert) {
	found, settings := map[string]bool{}, *e.settings.Load()
	for rule, v := range e.verdicts {
		if settings[rule].Off {
			continue
		}
		for _, a := range v.found {
			a.Rule = rule
			old := e.known.firing[a.key()]
			if old != nil && old.periodEnded(e.now) {
				old = nil
			} else {
				found[a.key()] = true
			}
			if old == nil || a.worsens(old) || a.restates(old) {
				news = append(news, a)
			}
		}
	}
	calmSince := map[string]time.Time{}
	for key, a := range e.known.firing {
		v, judged := e.verdicts[a.Rule]
		since, wasCalm := e.calmSince[a.ID]
		if !wasCalm {
			since = e.now
		}
		switch {
		case settings[a.Rule].Off || a.periodEnded(e.now):
			over = append(over, a)
		case !judged || found[key] || v.holds != nil && v.holds(a):
		case e.now.Sub(since) >= a.Rule.Terms().calm-tickEvery: // Evaluations are a minute apart, give or take a tick.
			over, calmSince[a.ID] = append(over, a), since
		default:
			calmSince[a.ID] = since
		}
	}
	e.calmSince = calmSince
	return over, news
}

func (e *evaluation) firing(rule Rule, subject string) *Alert {
	return e.known.firing[rule.prefix()+subject]
}

func (e *evaluation) ofTenant(id string) Facts {
	facts := Facts{Tenant: id}
	if of := e.options.Tenants.Tenant(id); of != nil {
		facts.Name = of.Name
	}
	return facts
}
