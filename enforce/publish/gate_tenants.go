package publish

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// Override is one tenant's override, as part of an edit.
type Override struct {
	Tenant string `json:"tenant"`
	tenant.Override
}

// Raise is the error of a tenant.Directory for an override that only a publication can make. Its
// Edit asks for that.
type Raise struct{ Edit Edit }

func (*Raise) Error() string { return "the override is above every plan, and must be published" }

// Guard is the tenant directory's tenant.Guard. It lets no raise through, whatever the evidence.
func (p *Publisher) Guard(c *records.Change, move tenant.Move) error {
	if len(move.Is.Overrides) == 0 && (move.Was.Plan == "" || move.Is.Plan != "" && !move.Is.Service) {
		return nil
	}
	live, err := p.liveIn(c)
	if err != nil || live.Policy == nil || live.Policy.Deployment.Approval == policyrecord.NoApproval {
		return err
	}
	state, err := loadEmergencies(c, live.Policy)
	if err != nil {
		return err
	}
	if raised, refusal := beyondPlans(change.Compare(state.settled, state.settled), move); len(raised) > 0 {
		return refusal
	}
	if raise := raiseIn(live, move, c.Time); raise != nil {
		return raise
	}
	if len(state.List) == 0 || len(move.Is.Overrides) == 0 {
		return nil
	}
	state.borrow(nil, []tenant.Move{move}, c.Time)
	return state.store(c)
}

func raiseIn(live Live, move tenant.Move, now time.Time) *Raise {
	classes := overridden(change.Compare(live.Policy, live.Policy), move, now)
	if len(classes) == 0 {
		return nil
	}
	raise := &Raise{Edit{Base: live.Number, Settings: live.Settings}}
	for _, class := range classes {
		o := *move.Is.Override(class)
		raise.Edit.Overrides, raise.Edit.Note = append(raise.Edit.Overrides, Override{move.Tenant, o}), o.Reason
	}
	return raise
}

// beyondPlans returns what a tenant gains over every plan by leaving its own or by becoming a service.
// Only a file can ask for that; refusal is the answer to anything else.
func beyondPlans(comparison *change.Comparison, move tenant.Move) (raised change.Raised, refusal error) {
	was, is := change.Terms{Plan: move.Was.Plan, Service: move.Was.Service}, change.Terms{Plan: move.Is.Plan, Service: move.Is.Service}
	raised, code := change.Raised{}, "service_raise"
	for _, class := range comparison.Unmetered(was, is) {
		raised.Add(class, "tenants."+move.Tenant+".kind")
	}
	for _, class := range comparison.Unplanned(was, is) {
		raised.Add(class, "tenants."+move.Tenant+".plan")
		code = "unplanned_raise"
	}
	return raised, records.Conflict(code, records.Args{"Tenant": move.Tenant})
}

// overridden lists the classes in which a move leaves an override that raises. The one that it
// replaces counts only if that would have lasted as long.
func overridden(comparison *change.Comparison, move tenant.Move, now time.Time) []string {
	was := change.Terms{Plan: move.Was.Plan, Overrides: map[string]policyrecord.Limits{}}
	is := change.Terms{Plan: move.Is.Plan, Overrides: map[string]policyrecord.Limits{}}
	for _, o := range move.Is.Overrides {
		if o.Active(now) {
			is.Overrides[o.Class] = o.Limits
		}
	}
	for _, o := range move.Was.Overrides {
		next := move.Is.Override(o.Class)
		if o.Expires.IsZero() || o.Active(now) && (next == nil || !next.Expires.IsZero() && !next.Expires.After(o.Expires)) {
			was.Overrides[o.Class] = o.Limits
		}
	}
	return comparison.Overridden(was, is)
}

// judgeTenants adds to what is raised the overrides that the change sets, and those that it loosens
// through what they inherit. It reports whether a change to a tenant is itself a raise.
func (p *publication) judgeTenants(comparison *change.Comparison) (asked bool, err error) {
	subject := &p.result.Verdict.Subject
	note := func(move tenant.Move, class string) {
		p.raised.Add(class, overridePath(move.Tenant, class))
		subject.Overrides = append(subject.Overrides,
			evidence.Override{Tenant: move.Tenant, Plan: move.Is.Plan, Class: class, Limits: move.Is.Override(class).Limits})
	}
	moved, fromSettled := map[string]bool{}, comparison
	if p.emergencies.settled != p.from {
		fromSettled = change.Compare(p.emergencies.settled, p.result.Policy)
	}
	for _, move := range p.moves {
		moved[move.Tenant] = true
		for _, class := range overridden(comparison, move, p.tx.Time) {
			note(move, class)
			asked = true
		}
		raised, refusal := beyondPlans(fromSettled, move)
		for class, paths := range raised {
			if p.urgency != nil { // Nothing could put the tenant back on a plan that may be gone.
				return false, refusal
			}
			p.raised.Add(class, paths...)
			asked = true
		}
	}
	var ids []string
	if p.result.Published() {
		ids, err = tenant.Overridden(p.tx)
	}
	for _, id := range slices.DeleteFunc(ids, func(id string) bool { return moved[id] }) {
		terms, err := tenant.TermsOf(p.tx, id)
		if err != nil {
			return false, err
		}
		move := tenant.Move{Tenant: id, Was: terms, Is: terms}
		p.standing = append(p.standing, move)
		for _, class := range overridden(comparison, move, p.tx.Time) {
			note(move, class)
		}
	}
	slices.SortFunc(subject.Overrides, byTenantAndClass)
	return asked, err
}

func (p *publication) setOverrides(overrides []Override) error {
	for _, o := range overrides {
		done, err := tenant.SetOverrideIn(p.tx, p.result.Policy, o.Tenant, o.Override)
		if err != nil {
			return err
		}
		p.edited(done)
	}
	return nil
}

// edited keeps one move for each tenant, from where it first stood to where it stands.
func (p *publication) edited(done tenant.Edited) {
	p.result.Tenants = append(p.result.Tenants, done.Steps...)
	for plan, tenants := range done.Joined {
		p.joined[plan] += tenants
	}
	earlier := len(p.moves)
	for _, move := range done.Moves {
		if at := slices.IndexFunc(p.moves[:earlier], func(m tenant.Move) bool { return m.Tenant == move.Tenant }); at >= 0 {
			p.moves[at].Is = move.Is
		} else {
			p.moves = append(p.moves, move)
		}
	}
}

// auditOverrides records the basis of overrides that make no version to hold it.
func (p *publication) auditOverrides() (err error) {
	if p.result.Published() {
		return nil
	}
	verdict := p.result.Verdict
	var people []string
	for _, given := range verdict.Approvals {
		people = append(people, given.Name)
	}
	for _, o := range verdict.Subject.Overrides {
		detail := map[string]string{"class": o.Class, "ground": string(verdict.Ground), "approved_by": strings.Join(people, ", ")}
		err = errors.Join(err, p.tx.Audit("override_raised", tenant.Subject(o.Tenant), detail))
	}
	return err
}
