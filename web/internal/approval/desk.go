// Package approval runs the acceptance suite for a node, and stores each run where the gate of
// enforce/publish reads it.
//
// Invariants:
//   - One run goes on at a time, on scratch files, for a bounded time. A bounded number wait.
//   - Only a run that this package made, to its end, is stored.
//   - Closing the node ends the run, and waits for it.
//   - Nothing here decides what may go live: it only asks the gate again.
package approval

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/web/accept"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

const (
	// maxJobs bounds the runs that go on or wait; one more is refused.
	maxJobs = 8
	// runTimeout is real time.
	runTimeout = 10 * time.Minute
)

// Desk is safe for concurrent use.
type Desk struct {
	node *node.Node
	// open ends with Close.
	open    context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu sync.Mutex
	// jobs has the one that is running first, and broken the latest that could not finish.
	jobs, broken []*job
}

type job struct {
	digest  string
	subject evidence.Subject
	focus   []string
	actor   records.Actor
	done    chan struct{}
	// scenarios and err are guarded by the desk.
	scenarios map[evidence.ScenarioName]*evidence.Scenario
	err       error
}

// Of returns a node's desk.
func Of(n *node.Node) *Desk {
	return node.Part(n, func(n *node.Node) *Desk {
		d := &Desk{node: n}
		d.open, d.stop = context.WithCancel(context.Background())
		return d
	})
}

// Close is the node's to call.
func (d *Desk) Close() {
	d.mu.Lock()
	d.stop()
	d.mu.Unlock()
	d.running.Wait()
}

// Start runs the suite on a subject, or joins the run that has begun. The channel closes when the
// run is stored, or could not finish. Where a scenario cannot take every class, those in focus come first.
func (d *Desk) Start(actor records.Actor, subject evidence.Subject, focus ...string) (done <-chan struct{}, err error) {
	digest := subject.Digest()
	d.mu.Lock()
	defer d.mu.Unlock()
	if at := indexOf(d.jobs, digest); at >= 0 {
		return d.jobs[at].done, nil
	}
	if len(d.jobs) >= maxJobs || d.open.Err() != nil {
		return nil, records.Conflict("suite_busy", nil)
	}
	j := &job{digest: digest, subject: subject, focus: focus, actor: actor, done: make(chan struct{}), scenarios: map[evidence.ScenarioName]*evidence.Scenario{}}
	var ahead *job
	if len(d.jobs) > 0 {
		ahead = d.jobs[len(d.jobs)-1]
	}
	d.jobs, d.broken = append(d.jobs, j), slices.DeleteFunc(d.broken, func(old *job) bool { return old.digest == digest })
	d.running.Go(func() {
		if ahead != nil {
			<-ahead.done
		}
		d.finish(j, d.run(j))
	})
	return j.done, nil
}

func indexOf(jobs []*job, digest string) int {
	return slices.IndexFunc(jobs, func(j *job) bool { return j.digest == digest })
}

func (d *Desk) run(j *job) error {
	ctx, cancel := context.WithTimeout(d.open, runTimeout)
	defer cancel()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	run, err := accept.Run(ctx, j.subject, accept.Options{Version: d.node.Version, Focus: j.focus, Progress: func(p accept.Progress) {
		d.mu.Lock()
		defer d.mu.Unlock()
		j.scenarios[p.Scenario] = p.Result
	}})
	if err != nil {
		return err
	}
	return d.node.Publisher.StoreRun(ctx, j.actor, run)
}

func (d *Desk) finish(j *job, err error) {
	if err != nil && d.open.Err() == nil {
		d.node.Log.Error("the acceptance suite could not run", "cause", err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.jobs, j.err = d.jobs[1:], err; err != nil {
		d.broken = append(d.broken[max(0, len(d.broken)+1-maxJobs):], j)
	}
	close(j.done)
}

// State is how far a run has come. It is stable, and names the message "approval.run.<state>".
type State string

// The states. Idle is before a run and after it.
const (
	Idle    State = "idle"
	Waiting State = "waiting"
	Running State = "running"
	Broken  State = "broken"
)

// Progress is of a run on this replica that is not stored.
type Progress struct {
	State State
	// Steps has every scenario while it is Running.
	Steps []Step
	// Cause is why a Broken run could not finish.
	Cause string
}

// Step is one scenario of a run. Its State is Waiting, Running or, once it has ended, its verdict.
type Step struct {
	Scenario evidence.ScenarioName
	State    string
}

func (j *job) steps() (steps []Step) {
	for _, name := range evidence.ScenarioNames() {
		step := Step{name, string(Waiting)}
		if result, started := j.scenarios[name]; result != nil {
			step.State = string(result.Verdict)
		} else if started {
			step.State = string(Running)
		}
		steps = append(steps, step)
	}
	return steps
}

// Busy reports whether a run is waiting or going on.
func (p Progress) Busy() bool { return p.State == Waiting || p.State == Running }

// Progress reports on the subject with that digest.
func (d *Desk) Progress(digest string) Progress {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch at, broken := indexOf(d.jobs, digest), indexOf(d.broken, digest); {
	case at == 0:
		return Progress{State: Running, Steps: d.jobs[0].steps()}
	case at > 0:
		return Progress{State: Waiting}
	case broken >= 0:
		return Progress{State: Broken, Cause: d.broken[broken].err.Error()}
	}
	return Progress{State: Idle}
}

// Suite returns the progress on a subject, and then its latest stored run, or nil. In that order,
// a run that ends meanwhile is seen as one or the other.
func (d *Desk) Suite(ctx context.Context, subject evidence.Subject) (Progress, *evidence.Run, error) {
	digest := subject.Digest()
	progress := d.Progress(digest)
	run, err := d.node.Publisher.RunOn(ctx, digest)
	return progress, run, err
}

// Live is the live policy as a subject.
func (d *Desk) Live() evidence.Subject {
	return evidence.Subject{Settings: d.node.Publisher.Live().Settings}
}
