package replica

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/records"
)

// maxStrangers bounds the unknown runs that Alive remembers. Beyond it, it starts afresh.
const maxStrangers = 10_000

// Options describes this replica. Alone needs no Store and no Log.
type Options struct {
	Store records.Store
	Clock clockwork.Clock
	Log   *slog.Logger
	// Run is unique to this start of this process. Name is for people, and may repeat.
	Run, Name, Version string
	// Setup, which Join needs, and Report, if set, are called at each beat and by List, on any goroutine.
	Setup  func() Setup
	Report func() Report
}

// SetupError refuses a replica whose setup differs from that of a running one.
type SetupError struct{ Other Member }

func (e *SetupError) Error() string {
	return fmt.Sprintf("the running replica %s has another setup", e.Other.Name)
}

// Roster is what this replica knows of all.
type Roster struct {
	options Options
	started time.Time
	count   atomic.Int64
	tasks   *background.Tasks

	// Only the goroutine that beats uses these.
	beats           uint64
	watch           watch
	failing, parted bool

	mu        sync.Mutex
	members   []Member
	leaseEnds time.Time
	// begun and finished number the latest reading of the members to start, and to succeed.
	begun, finished uint64
	// strangers has the value of begun when Alive was first asked of a run that it did not know.
	strangers map[string]uint64
}

// Alone returns the roster of a single binary, which always leads.
func Alone(options Options) *Roster {
	options.Store = nil
	return newRoster(options)
}

func newRoster(options Options) *Roster {
	r := &Roster{options: options, started: options.Clock.Now().UTC(), strangers: map[string]uint64{}}
	r.count.Store(1)
	return r
}

// Join stores this replica's record and beats until Leave. If a replica with another setup runs,
// the error is a *SetupError.
func Join(ctx context.Context, options Options) (*Roster, error) {
	r := newRoster(options)
	for err := r.enter(ctx); err != nil; err = r.enter(ctx) {
		if !errors.Is(err, errDiffers) {
			return nil, err
		}
		other, err := awaitRunning(ctx, options.Store, options.Clock, r.differs)
		if err != nil {
			return nil, err
		}
		if other != nil {
			return nil, &SetupError{*other}
		}
	}
	if err := r.round(ctx); err != nil {
		return nil, err
	}
	r.tasks = background.NewTasks(ctx)
	r.tasks.Every(options.Clock, beatEvery, r.tick)
	return r, nil
}

var errDiffers = errors.New("a replica with another setup may be running")

func (r *Roster) differs(m Member) bool {
	return m.State == Live && !m.Setup.Agrees(r.options.Setup())
}

func (r *Roster) enter(ctx context.Context) error {
	self := r.self()
	return r.options.Store.Update(ctx, []string{joinLock, self.key()}, func(tx records.Tx) error {
		members, err := readMembers(tx)
		switch {
		case err != nil:
			return err
		case slices.ContainsFunc(members, r.differs):
			return errDiffers
		}
		return self.put(tx)
	})
}

func (r *Roster) self() Member {
	o := &r.options
	m := Member{Run: o.Run, Name: o.Name, Version: o.Version, Started: r.started, Heard: o.Clock.Now().UTC(), State: Live, Self: true}
	if o.Setup != nil {
		m.Setup = o.Setup()
	}
	if o.Report != nil {
		m.Report = o.Report()
	}
	return m
}

// Count is the number of live replicas, this one included.
func (r *Roster) Count() int { return int(r.count.Load()) }

// Leads says whether this replica is to do the work that runs once for a deployment.
func (r *Roster) Leads() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.options.Store == nil || r.options.Clock.Now().Before(r.leaseEnds)
}

// Alive says whether a run may still be going on. A run that it has not heard of counts as alive
// until the members have been read again, about a second later.
func (r *Roster) Alive(run string) bool {
	if run == r.options.Run || r.options.Store == nil {
		return run == r.options.Run
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.members, func(m Member) bool { return m.Run == run }); i >= 0 {
		return r.members[i].State == Live
	}
	asked, known := r.strangers[run]
	if !known {
		if len(r.strangers) >= maxStrangers {
			clear(r.strangers)
		}
		r.strangers[run] = r.begun
	}
	return !known || r.finished <= asked
}

// List reads the members, in the order of readMembers. If the store fails, it returns those last read
// beside the error.
func (r *Roster) List(ctx context.Context) ([]Member, error) {
	self := r.self()
	if self.Leads = r.Leads(); r.options.Store == nil {
		return []Member{self}, nil
	}
	members, err := records.Read(ctx, r.options.Store, readMembers)
	if err != nil {
		r.mu.Lock()
		members = slices.Clone(r.members)
		r.mu.Unlock()
	}
	if i := slices.IndexFunc(members, func(m Member) bool { return m.Run == self.Run && m.State != Left }); i >= 0 {
		members[i] = self
	}
	return members, err
}

// Leave stops the beat and gives up the lead, which another takes at its next beat. If it fails,
// this replica is found lost instead.
func (r *Roster) Leave(ctx context.Context) error {
	if r.options.Store == nil {
		return nil
	}
	r.tasks.Stop()
	r.mu.Lock()
	r.leaseEnds = time.Time{}
	r.mu.Unlock()
	self := r.self()
	self.State, self.Beat = Left, r.beats+1
	return r.options.Store.Update(ctx, []string{self.key()}, self.put)
}

// Name is what people call this replica.
func (r *Roster) Name() string { return r.options.Name }

// Others lists the other live replicas, from memory, as of the last beat.
func (r *Roster) Others() (others []Member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range r.members {
		if m.State == Live && m.Run != r.options.Run {
			others = append(others, m)
		}
	}
	return others
}
