package accept

import (
	"crypto/rand"
	"net/http"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/web/client"
)

// longestPause is the most that a retry waits for its rate. All of them together stay within the day
// for which an answer is kept.
const longestPause = 5 * time.Hour

// lostAnswer loses an answer in each class that keeps operations. It has few trials, since the client
// waits in real time before it asks again.
func (st *stage) lostAnswer() plot {
	p, subject := plot{most: 25, replicas: 2, nothing: "no_operations"}, st.sides[0]
	var broken []trial
	for _, class := range subject.classes {
		if !class.KeepsOperations() || class.Mode != policyrecord.Enforce {
			continue
		}
		var sender, worker *role
		for _, r := range subject.rolesIn(class, append(subject.realPlans(), "")) {
			if sender == nil && !r.anonymous() && r.room(false) > 0 {
				sender, worker = r, &role{side: subject, class: class, shape: workerShape(class), plan: r.plan, override: r.override}
			}
		}
		if sender == nil {
			st.remark(evidence.Remark{Class: class.Name, Code: "closed"})
			continue
		}
		if !sender.worker {
			p.trials = append(p.trials, trial{[]*role{sender}, loseCallersAnswer})
			broken = append(broken, trial{[]*role{sender}, loseUpstreamsAnswer})
		}
		if class.Field != nil {
			st.remark(evidence.Remark{Class: class.Name, Code: "no_worker"})
		} else if worker.room(false) > 0 {
			p.trials = append(p.trials, trial{[]*role{worker}, loseWorkersAnswer})
		}
	}
	// One broken connection comes last, since it could open a circuit against the trials after it.
	if last := min(len(p.trials), p.most-1); len(broken) > 0 {
		p.trials = append(p.trials[:last:last], append(broken[:1:1], p.trials[last:]...)...)
	}
	return p
}

// operation is one id through all its attempts.
type operation struct {
	*caller
	id         string
	executions int64
	// hurried is set once an attempt went out with no room in its rate, and so showed nothing.
	hurried bool
}

// newOperation begins a month, so that the operation's account stays in one period.
func newOperation(c *caller) *operation {
	month := meter{cycle: policyrecord.Monthly, zone: c.policy.Deployment.Zone}
	c.clock.set(month.windowEnd(c.now()))
	return &operation{caller: c, id: rand.Text()}
}

// pace waits on the clock for the caller's rates, which a retry spends too.
func (o *operation) pace() {
	rates := o.enforced.where(func(m *meter) bool { return m.measure == byRate })
	due := firstWhen(o.now(), func(at time.Time) bool { return rates.surely(at, false) > 0 })
	if due.Sub(o.now()) > longestPause {
		o.hurried = true
		return
	}
	o.clock.set(due)
	for _, m := range rates {
		m.charge(due, 1)
	}
}

// attempt is an application's own retry: the same request under the same id, with no client between.
func (o *operation) attempt(loseUpstream bool) answer {
	o.pace()
	f := newFlight(o.price)
	f.loseUpstream = loseUpstream
	got := o.await(o.launch(o.request(o.id), f), nil)
	o.executions += f.executions.Load()
	return got
}

// ask is a worker's attempt. It does the work if it is told to go.
func (o *operation) ask() {
	if o.class.Field != nil {
		return
	}
	if o.pace(); o.work(o.id, false).admitted {
		o.executions++
	}
}

// RoundTrip is the network beneath the client. It loses the first answer.
func (o *operation) RoundTrip(request *http.Request) (*http.Response, error) {
	f := newFlight(o.price)
	if !strings.HasPrefix(request.URL.Path, "/.falaj/") {
		o.pace()
		f.loseAnswer = o.turn.Load() == 0
	}
	defer func() { o.executions += f.executions.Load() }()
	return o.nextReplica().roundTrip(request, f)
}

func loseCallersAnswer(p *play, callers []*caller) {
	o, answered := newOperation(callers[0]), int64(0)
	response, err := (&client.Transport{Base: o, Deadline: p.patience()}).RoundTrip(o.request(o.id))
	if err == nil {
		if _ = response.Body.Close(); response.StatusCode == http.StatusOK {
			answered++
		}
	}
	o.ask()
	for range 2 {
		if o.attempt(false).status == http.StatusOK {
			answered++
		}
	}
	o.conclude("answer")
	if o.hurried {
		p.remark(o.remark("hurried", nil))
	} else {
		p.expect(o.remark("answered", nil), 3, 3, answered)
	}
}

// loseUpstreamsAnswer leaves the operation uncertain, with its hold.
func loseUpstreamsAnswer(_ *play, callers []*caller) {
	o := newOperation(callers[0])
	o.attempt(true)
	o.attempt(false)
	o.ask()
	o.attempt(false)
	o.conclude("upstream")
}

// loseWorkersAnswer has a worker's job run again before and after it is settled, and settled twice.
func loseWorkersAnswer(p *play, callers []*caller) {
	o := newOperation(callers[0])
	o.ask()
	o.ask()
	for range 2 {
		actor := records.Actor{Kind: records.ActorToken, Name: "the acceptance suite"}
		if _, err := o.nextReplica().Ledger.Settle(p.ctx, actor, o.tenant, o.id, o.price, ledger.Resolution{}); err != nil {
			o.strays.Add(1)
		}
		o.ask()
	}
	o.conclude("worker")
	p.reportStrays(nil, o.caller)
}

// conclude counts the executions, and what the ledger has for the tenant.
func (o *operation) conclude(lost string) {
	about := func(code string) evidence.Remark { return o.remark(code+"_"+lost, nil) }
	books := o.nextReplica().Ledger
	operations, err := books.Operations(o.ctx, ledger.Filter{Tenant: &o.tenant}, records.PageRequest{})
	o.must(err)
	o.expect(about("executions"), 1, 1, o.executions)
	o.expect(about("reservations"), 1, 1, int64(len(operations.Items)))
	if o.class.Spend != nil {
		standing, err := books.Standing(o.ctx, o.now(), o.tenant, 0, nil)
		o.must(err)
		o.expectIn(evidence.Micros, about("charge"), int64(o.price), int64(o.price), int64(standing.Held+standing.Spent))
	}
}
