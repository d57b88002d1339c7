package publish

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// emergencies are those in force, with the settled policy: the one that would be live had there
// been none. Every later edit is made to that too, as far as it is no unproven raise of it. So an
// undo loses no other edit, and no edit made under an emergency can make its raise last.
type emergencies struct {
	List    []Emergency           `json:"list"`
	Settled policyrecord.Settings `json:"settled"`

	// settled is the live policy while there is no emergency.
	settled *policyrecord.Policy
}

func loadEmergencies(r records.Reader, live *policyrecord.Policy) (*emergencies, error) {
	state, found, err := records.Get[emergencies](r, emergencyKey)
	if state.settled = live; found {
		if state.settled = rebuilt(state.Settled); state.settled == nil {
			err = records.Unreadable(emergencyKey, errors.New("its policy is invalid"))
		}
	}
	return &state, err
}

func (s *emergencies) store(c *records.Change) error {
	c.Announce(emergencyKey)
	if len(s.List) == 0 {
		return c.Delete(emergencyKey)
	}
	s.Settled = s.settled.Settings
	slices.SortStableFunc(s.List, func(a, b Emergency) int { return a.Expires.Compare(b.Expires) })
	return records.Put(c, emergencyKey, s)
}

func (s *emergencies) find(id uint64) (*Emergency, error) {
	if at := slices.IndexFunc(s.List, func(e Emergency) bool { return e.ID == id }); at >= 0 {
		return &s.List[at], nil
	}
	return nil, records.NotFound("emergency_not_found", records.Args{"Emergency": id})
}

// without returns the live policy with one emergency undone, or with all if the others need it.
func (s *emergencies) without(id uint64, live *policyrecord.Policy) *policyrecord.Policy {
	var others []string
	for _, e := range s.List {
		if e.ID != id {
			others = append(others, e.Paths...)
		}
	}
	if policy := rebuilt(overlaid(s.settled.Settings, live.Settings, others)); policy != nil {
		return policy
	}
	return s.settled
}

// overlaid is base with some paths as they are in top.
func overlaid(base, top policyrecord.Settings, paths []string) policyrecord.Settings {
	mixed := maps.Clone(base)
	for _, path := range paths {
		if value, stated := top[path]; stated {
			mixed[path] = value
		} else {
			delete(mixed, path)
		}
	}
	return mixed
}

// settle carries a change that has passed the gate over to the settled policy and the emergencies.
func (p *publication) settle() error {
	state, verdict := p.emergencies, p.result.Verdict
	if len(state.List) == 0 && verdict.Ground != evidence.Emergency {
		state.settled = p.result.Policy
		return nil
	}
	var proven change.Raised
	if verdict.Ground != evidence.Emergency {
		proven = p.raised
		state.repay(verdict.Subject.Overrides)
	}
	if verdict.Ground == evidence.Return {
		state.settled = p.result.Policy
	} else {
		p.take(unitsOf(change.Diff(p.from.Settings, p.result.Settings)), proven)
	}
	for _, plan := range p.result.Policy.PlanNames() {
		if state.settled.Plans[plan] == nil { // Tenants could be on it by the time that it had to go.
			return records.Conflict("emergency_plan", records.Args{"Plan": plan})
		}
	}
	declared, err := p.declare()
	if err != nil {
		return err
	}
	state.assign(p.result.Policy)
	unproven := slices.Clone(p.moves)
	if verdict.Ground != evidence.Emergency {
		for i, move := range unproven {
			unproven[i].Is.Overrides = slices.DeleteFunc(slices.Clone(move.Is.Overrides), func(o tenant.Override) bool {
				return slices.Contains(verdict.Paths, overridePath(move.Tenant, o.Class))
			})
		}
	}
	state.borrow(declared, unproven, p.tx.Time)
	return state.close(p.tx, p.keeps, "emergency_kept")
}

// declare adds the emergency that the attempt is, if it is one.
func (p *publication) declare() (_ *Emergency, err error) {
	state, verdict := p.emergencies, p.result.Verdict
	if verdict.Ground != evidence.Emergency {
		return nil, nil
	}
	if len(state.List) >= maxEmergencies {
		return nil, records.Conflict("too_many_emergencies", records.Args{"Max": maxEmergencies})
	}
	e := Emergency{Actor: p.tx.Actor, Reason: verdict.Reason, Declared: p.tx.Time, Expires: verdict.Expires}
	if e.ID, err = records.Next(p.tx, emergencyCountKey); err != nil {
		return nil, err
	}
	if p.result.Published() {
		e.Version = p.result.Number
	}
	for _, c := range p.result.Changes {
		e.Paths = append(e.Paths, c.Path)
	}
	state.List, p.result.Emergency = append(state.List, e), e.ID
	return &state.List[len(state.List)-1], e.audit(p.tx, "emergency_declared")
}

// unitsOf keeps together the settings of a class or plan that comes or goes.
func unitsOf(changes []change.Change) (units [][]string) {
	whole := map[string]int{}
	for _, c := range changes {
		if entry, _ := policyrecord.EntryOf(c.Path); entry == c.Path {
			whole[entry], units = len(units), append(units, nil)
		}
	}
	for _, c := range changes {
		needs := policyrecord.Needs(c.Path)
		if at := slices.IndexFunc(needs, func(entry string) bool { _, is := whole[entry]; return is }); at >= 0 {
			units[whole[needs[at]]] = append(units[whole[needs[at]]], c.Path)
		} else {
			units = append(units, []string{c.Path})
		}
	}
	return units
}

// take makes to the settled policy as much of an edit as leaves it valid, and raises nothing in it
// but the classes that were proven. It halves what does not fit.
func (p *publication) take(units [][]string, proven change.Raised) {
	if len(units) == 0 {
		return
	}
	state, from := p.emergencies, p.from.Settings
	merged, _ := change.Merge(from, overlaid(from, p.result.Settings, slices.Concat(units...)), state.settled.Settings)
	if next := rebuilt(merged); next != nil {
		comparison := change.Compare(state.settled, next)
		classes := slices.Collect(maps.Keys(comparison.Raises()))
		for _, move := range slices.Concat(p.standing, p.moves) {
			move.Was = move.Is
			classes = append(classes, overridden(comparison, move, p.tx.Time)...)
		}
		if !slices.ContainsFunc(classes, func(class string) bool { return proven[class] == nil }) {
			state.settled = next
			return
		}
	}
	if half := len(units) / 2; half > 0 {
		p.take(units[:half], proven)
		p.take(units[half:], proven)
	}
}

// assign gives each setting in which live differs from the settled policy to one emergency: the
// last that changed it, or else the first to expire.
func (s *emergencies) assign(live *policyrecord.Policy) {
	owners := map[string]*Emergency{}
	var first *Emergency
	for i := range s.List { // One that is being declared is last.
		e := &s.List[i]
		for _, path := range e.Paths {
			owners[path] = e
		}
		if first == nil && len(e.Paths) > 0 {
			first = e
		}
		e.Paths = nil
	}
	for _, c := range change.Diff(s.settled.Settings, live.Settings) {
		owner := cmp.Or(owners[c.Path], first, &s.List[0])
		owner.Paths = append(owner.Paths, c.Path)
	}
}

// borrow notes the overrides that the settled policy would not allow, so that they end with an
// emergency: newest or, if that is nil, the first to expire.
func (s *emergencies) borrow(newest *Emergency, moves []tenant.Move, now time.Time) {
	comparison, owner := change.Compare(s.settled, s.settled), cmp.Or(newest, &s.List[0])
	for _, move := range moves {
		for _, class := range overridden(comparison, move, now) {
			borrowed := Borrowed{move.Tenant, class, move.Was.Override(class)}
			if earlier, found := s.remove(move.Tenant, class); found {
				borrowed = earlier
			}
			owner.Overrides = append(owner.Overrides, borrowed)
		}
	}
}

func (s *emergencies) remove(id, class string) (removed Borrowed, found bool) {
	for i := range s.List {
		e := &s.List[i]
		if at := slices.IndexFunc(e.Overrides, func(o Borrowed) bool { return o.Tenant == id && o.Class == class }); at >= 0 {
			removed = e.Overrides[at]
			e.Overrides = slices.Delete(e.Overrides, at, at+1)
			return removed, true
		}
	}
	return removed, false
}

// repay lets overrides that have passed the gate outlast every emergency.
func (s *emergencies) repay(overrides []evidence.Override) {
	for _, o := range overrides {
		s.remove(o.Tenant, o.Class)
	}
}

// stillRaises reports whether a borrowed override has yet to be lowered to what is settled.
func (s *emergencies) stillRaises(c *records.Change, o Borrowed) (bool, error) {
	move, err := o.move(c)
	return slices.Contains(overridden(change.Compare(s.settled, s.settled), move, c.Time), o.Class), err
}

// close stores the emergencies but for those with nothing left to undo. The end of the one with
// that id is audited as action.
func (s *emergencies) close(c *records.Change, id uint64, action string) (err error) {
	var open []Emergency
	for _, e := range s.List {
		e.Overrides = slices.DeleteFunc(e.Overrides, func(o Borrowed) bool {
			raises, unread := s.stillRaises(c, o)
			err = errors.Join(err, unread)
			return !raises
		})
		switch {
		case len(e.Undoes()) > 0:
			open = append(open, e)
		case e.ID == id:
			err = errors.Join(err, e.end(c, action))
		default:
			err = errors.Join(err, e.end(c, "emergency_ended"))
		}
	}
	s.List = open
	return errors.Join(err, s.store(c))
}
