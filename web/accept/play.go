package accept

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// play is one trial under way.
type play struct {
	*stage
	// ctx ends with the trial, or as soon as a request has gone unanswered.
	ctx      context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup
	accounts map[string]*account
	// shared has the meters that must rest before the next trial.
	shared   meters
	findings []evidence.Finding
	// unanswered counts the requests that the gateway neither passed on nor refused.
	unanswered atomic.Int64
	// unfit is set once a request was refused for what it holds, which is the suite's fault.
	unfit atomic.Pointer[evidence.Remark]
}

// play plays a trial, and says whether the gateway is fit for another.
func (st *stage) play(index int, t trial) (going bool) {
	p := &play{stage: st, accounts: map[string]*account{}}
	p.ctx, p.stop = context.WithCancel(st.ctx)
	callers := make([]*caller, len(t.roles))
	for i, id := range tenantsOf(index, t) {
		callers[i] = p.newCaller(t.roles[i], id, st.replicas[t.roles[i].index])
	}
	t.play(p, callers)
	for _, c := range callers {
		c.release()
	}
	p.stop()
	p.running.Wait()
	if p.unanswered.Load() > 0 {
		p.findings = nil
		p.expect(t.roles[0].remark("unanswered", nil), 0, 0, p.unanswered.Load())
	} else if why := p.unfit.Load(); why != nil {
		p.findings = nil
		st.remark(*why)
	}
	st.result.Findings = append(st.result.Findings, p.findings...)
	p.rest(p.shared)
	return p.unanswered.Load() == 0
}

// rest moves the clock on until some meters are as new.
func (p *play) rest(ms meters) {
	now := p.clock.Now()
	for _, m := range ms {
		p.clock.set(m.restedBy(now))
	}
	p.clock.set(p.clock.Now().Add(pause).Truncate(time.Second))
}

// bind gives a meter the account that it has in common with other callers' meters, if any.
func (p *play) bind(m *meter, c *caller) {
	owner, place := c.tenant, fmt.Sprint("deployment ", c.index)
	if m.shared {
		owner, p.shared = "", append(p.shared, m)
	}
	if m.Counted == policyrecord.PerInstance {
		place = c.replicas[0].address
	} else if m.Counted == policyrecord.Global && p.GlobalRedis != "" {
		place = "everywhere"
	}
	key := fmt.Sprint([]string{m.name(), m.Class, owner, place})
	if p.accounts[key] == nil {
		p.accounts[key] = m.account
	}
	m.account = p.accounts[key]
}

func (p *play) expect(about evidence.Remark, least, most, observed int64) {
	p.expectIn(evidence.Count, about, least, most, observed)
}

func (p *play) expectIn(unit evidence.Unit, about evidence.Remark, least, most, observed int64) {
	p.findings = append(p.findings, evidence.Finding{Remark: about, Unit: unit, Least: least, Most: most, Observed: observed})
}

// tally is what some requests came to, beside what the record allows.
type tally struct {
	// preloaded is how many requests' worth were spent before them, in one step.
	preloaded             int64
	least, most, admitted int64
}

func (t tally) plus(other tally) tally {
	return tally{t.preloaded + other.preloaded, t.least + other.least, t.most + other.most, t.admitted + other.admitted}
}

// report makes a finding of a tally.
func (p *play) report(about evidence.Remark, t tally) {
	if t.preloaded > 0 {
		about.Args["Preloaded"] = number(t.preloaded)
		p.say("preloaded")
	}
	p.expect(about, t.least, t.most, t.admitted)
}

// reportStrays makes a finding of the answers that were not the record's.
func (p *play) reportStrays(of *meter, callers ...*caller) {
	var strays int64
	for _, c := range callers {
		strays += c.strays.Swap(0)
	}
	p.expect(callers[0].remark("strays", of), 0, 0, strays)
}
