package alert

import (
	"context"
	"math/bits"
	"slices"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// tenantsPerRead keeps each transaction short.
const tenantsPerRead = 500

// signs say why a tenant is worth a look.
type signs uint8

const (
	nearQuota signs = 1 << iota
	atQuota
	hasSpent
)

// folded has the tenants whose usage has grown since the last evaluation.
type folded struct {
	mu      sync.Mutex
	tenants map[string]signs
}

func (f *folded) add(tenants map[string]signs) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.tenants == nil {
		f.tenants = map[string]signs{}
	}
	for id, s := range tenants {
		f.tenants[id] |= s
	}
}

func (f *folded) take() (tenants map[string]signs) {
	f.mu.Lock()
	defer f.mu.Unlock()
	tenants, f.tenants = f.tenants, nil
	return tenants
}

func (w *Watcher) noteFolded(periods []usage.Period) {
	noted, percent := map[string]signs{}, w.Setting(Quota).Threshold
	for i := range periods {
		p := &periods[i]
		used := p.QuotaUnits
		if p.Quota != nil && p.Quota.Per == policyrecord.Daily && len(p.Days) > 0 {
			used = p.Days[len(p.Days)-1].QuotaUnits
		}
		switch {
		case p.Quota == nil:
		case reaches(used, p.Quota.Units, 100):
			noted[p.Tenant] |= atQuota
		case reaches(used, p.Quota.Units, percent):
			noted[p.Tenant] |= nearQuota
		}
		if slices.ContainsFunc(p.Lines, func(l usage.Line) bool { return l.Spent > 0 }) {
			noted[p.Tenant] |= hasSpent
		}
	}
	w.folded.add(noted)
}

// reaches is false for a limit of zero, which someone meant. It cannot overflow.
func reaches(part, whole, percent int64) bool {
	partHigh, partLow := bits.Mul64(uint64(max(part, 0)), 100)
	wholeHigh, wholeLow := bits.Mul64(uint64(whole), uint64(percent))
	return whole > 0 && (partHigh > wholeHigh || partHigh == wholeHigh && partLow >= wholeLow)
}

func (a *Alert) periodEnded(now time.Time) bool {
	return (a.Rule == Quota || a.Rule == Budget) && !now.Before(a.Until)
}

// meter gathers the readings of one rule. An alert stays for its period, whatever is released,
// unless its limit changes.
type meter struct {
	*evaluation
	rule    Rule
	percent int64
	found   []Alert
	lifted  map[string]bool
}

func (e *evaluation) meter(rule Rule) *meter {
	return &meter{evaluation: e, rule: rule, percent: e.Setting(rule).Threshold, lifted: map[string]bool{}}
}

// read takes a Whole of zero for no limit. What is refusing is used up, even if a little is left.
func (m *meter) read(subject string, facts Facts, refusing bool) {
	facts.Until = facts.Until.UTC()
	a, old := Alert{Rule: m.rule, Subject: subject, Facts: facts}, m.firing(m.rule, subject)
	changed := old != nil && a.restates(old)
	if !reaches(a.Part, a.Whole, m.percent) {
		m.lifted[subject] = changed
		return
	}
	a.Exhausted = a.Part >= a.Whole || refusing && !changed
	m.found = append(m.found, a)
}

func (m *meter) conclude() {
	m.verdicts[m.rule] = verdict{found: m.found, holds: func(a *Alert) bool { return !m.lifted[a.Subject] }}
}

const tenantSubject = "tenant/"

// due returns the tenants that may have news: those that are wanted and not yet told that all is
// used, and those whose limit is no longer that of their alert.
func (m *meter) due(wanted map[string]bool, limitOf func(*tenant.Tenant) int64) (tenants []*tenant.Tenant) {
	for id := range wanted {
		of, old := m.options.Tenants.Tenant(id), m.firing(m.rule, tenantSubject+id)
		if of != nil && limitOf(of) > 0 && (old == nil || !old.Exhausted || old.periodEnded(m.now)) {
			tenants = append(tenants, of)
		} else {
			delete(wanted, id)
		}
	}
	for _, a := range m.known.firing {
		if a.Rule != m.rule || wanted[a.Tenant] {
			continue
		}
		if of := m.options.Tenants.Tenant(a.Tenant); of != nil && limitOf(of) != a.Whole {
			tenants = append(tenants, of)
		}
	}
	return tenants
}

func (e *evaluation) judgeQuotas(ctx context.Context, folded map[string]signs, t *traffic) error {
	if e.Setting(Quota).Off {
		return nil
	}
	m, policy, wanted := e.meter(Quota), e.options.Gate.Live().Policy, map[string]bool{}
	limitOf := func(of *tenant.Tenant) int64 {
		if plan := policy.Plans[of.Plan]; plan != nil && plan.Quota != nil && !of.Service {
			return plan.Quota.Units
		}
		return 0
	}
	for id, s := range folded {
		if s&(nearQuota|atQuota) == 0 {
			continue
		}
		if old := e.firing(Quota, tenantSubject+id); s&atQuota != 0 || old == nil || old.periodEnded(e.now) {
			wanted[id] = true
		}
	}
	for id, of := range t.tenants {
		if of.overQuota != 0 {
			wanted[id] = true
		}
	}
	for some := range slices.Chunk(m.due(wanted, limitOf), tenantsPerRead) {
		standings, err := e.options.Usage.Standings(ctx, e.now, some)
		if err != nil {
			return err
		}
		for i, of := range some {
			facts := Facts{Tenant: of.ID, Name: of.Name, Part: standings[i].Used, Whole: limitOf(of), Until: standings[i].ResetsAt}
			m.read(tenantSubject+of.ID, facts, t.tenants[of.ID] != nil && t.tenants[of.ID].overQuota&lastMinute != 0)
		}
	}
	m.conclude()
	return nil
}

func (m *meter) readBudget(subject string, facts Facts, s ledger.Standing, refusing bool) {
	facts.Part, facts.Until = int64(s.Held+s.Spent), s.ResetsAt
	if facts.Currency = m.options.Gate.Live().Policy.Deployment.Currency; s.Budget != nil {
		facts.Whole = int64(s.Budget.Amount)
	}
	m.read(subject, facts, refusing)
}

func (e *evaluation) judgeBudgets(ctx context.Context, folded map[string]signs, t *traffic) error {
	if e.Setting(Budget).Off {
		return nil
	}
	m, policy, wanted := e.meter(Budget), e.options.Gate.Live().Policy, map[string]bool{}
	budgetOf := func(of *tenant.Tenant) *policyrecord.Budget {
		if plan := policy.Plans[of.Plan]; plan != nil {
			return plan.Budget
		}
		return nil
	}
	limitOf := func(of *tenant.Tenant) int64 {
		if budget := budgetOf(of); budget != nil {
			return int64(budget.Amount)
		}
		return 0
	}
	for id, s := range folded {
		if s&hasSpent != 0 {
			wanted[id] = true
		}
	}
	for id, of := range t.tenants {
		if of.overBudget != 0 {
			wanted[id] = true
		}
	}
	for some := range slices.Chunk(m.due(wanted, limitOf), tenantsPerRead) {
		standings, err := e.options.Ledger.Standings(ctx, e.now, some, budgetOf)
		if err != nil {
			return err
		}
		for i, of := range some {
			refusing := t.tenants[of.ID] != nil && t.tenants[of.ID].overBudget&lastMinute != 0
			m.readBudget(tenantSubject+of.ID, Facts{Tenant: of.ID, Name: of.Name}, standings[i], refusing)
		}
	}
	if err := m.readSharedBudgets(ctx, policy); err != nil {
		return err
	}
	m.conclude()
	return nil
}

// readSharedBudgets takes one for used up once it cannot pay for the cheapest request under it.
func (m *meter) readSharedBudgets(ctx context.Context, policy *policyrecord.Policy) error {
	for _, a := range m.known.firing {
		if a.Rule == Budget && a.Tenant == "" { // until it is read again, since its budget may be gone
			m.lifted[a.Subject] = true
		}
	}
	var reserves []policyrecord.Money
	for name, class := range policy.Classes {
		if class.Spend == nil {
			continue
		}
		if reserves = append(reserves, class.Spend.Reserve); class.Spend.Budget == nil {
			continue
		}
		s, err := m.options.Ledger.ClassStanding(ctx, m.now, name, class.Spend.Budget)
		if err != nil {
			return err
		}
		m.readBudget("class/"+name, Facts{Class: name}, s, s.Remaining() < class.Spend.Reserve)
	}
	if policy.Deployment.Budget == nil || reserves == nil {
		return nil
	}
	s, err := m.options.Ledger.DeploymentStanding(ctx, m.now, policy.Deployment.Budget)
	if err == nil {
		m.readBudget("deployment", Facts{}, s, s.Remaining() < slices.Min(reserves))
	}
	return err
}
