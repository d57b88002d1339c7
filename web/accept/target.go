package accept

import (
	"fmt"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// target is a limit, and a role through which to reach it.
type target struct {
	*role
	limit *meter
	// around is the room that the role's other limits leave.
	around int64
}

// reachable says whether any request can get as far as the limit.
func (t target) reachable() bool {
	return t.around > 0 && (t.limit.Observed || t.class.Mode == policyrecord.Enforce)
}

// targets returns each distinct limit of the policy once: those of the classes in focus, those across
// classes, and then the first of every class before the second of any.
func (s *side) targets() []target {
	var ordered []target
	own := make([][]target, len(s.classes))
	for i, class := range s.classes {
		own[i] = s.targetsIn(class)
	}
	for _, targets := range own[:s.focused] {
		ordered = append(ordered, targets...)
	}
	ordered = append(ordered, s.targetsAcross()...)
	for round, more := 0, true; more; round++ {
		more = false
		for _, targets := range own[s.focused:] {
			if round < len(targets) {
				ordered, more = append(ordered, targets[round]), true
			}
		}
	}
	return ordered
}

func (r *role) targets() (targets []target) {
	ms := r.meters()
	enforced := ms.where(isEnforced)
	for _, m := range ms {
		targets = append(targets, target{r, m, enforced.around(m, time.Time{})})
	}
	return targets
}

// numbers is equal for two meters that the policy states alike.
func (m *meter) numbers() string {
	if m.measure == bySlots {
		return fmt.Sprint(m.name(), m.size, m.Counted, m.Observed)
	}
	return fmt.Sprint(m.name(), m.size, m.Counted, m.Observed, m.Rate, m.Algorithm, m.MaxWait, m.cycle)
}

// choice keeps, for each limit, the role that leaves it most room.
type choice struct {
	targets []target
	places  map[string]int
}

func (c *choice) offer(key string, t target) {
	at, known := c.places[key]
	if !known {
		c.places[key], c.targets = len(c.targets), append(c.targets, t)
	} else if was := c.targets[at]; t.reachable() && (!was.reachable() || was.around < min(t.around, ampleRoom)) {
		c.targets[at] = t
	}
}

func (s *side) targetsIn(class *policyrecord.Class) []target {
	c, roles := choice{places: map[string]int{}}, s.rolesIn(class, ownPlans(class))
	if last := len(roles) - 1; last > 0 && roles[last].anonymous() { // A public class is for them above all.
		roles = slices.Concat(roles[last:], roles[:last])
	}
	for _, r := range roles {
		for _, t := range r.targets() {
			if t.limit.Level == policyrecord.LevelClass {
				c.offer(t.limit.numbers(), t)
			}
		}
	}
	// One rate is also reached with the lightest request, to show that weights differ as stated.
	at := slices.IndexFunc(c.targets, func(t target) bool { return t.limit.measure == byRate && !t.limit.Observed && !t.anonymous() })
	if shapes := s.shapes[class]; at >= 0 && len(shapes) > 1 {
		light := *c.targets[at].role
		light.shape = shapes[0]
		for _, t := range light.targets() {
			if t.limit.name() == c.targets[at].limit.name() {
				c.targets = append(c.targets, t)
			}
		}
	}
	return c.targets
}

func (s *side) targetsAcross() []target {
	c, plans := choice{places: map[string]int{}}, append([]string{""}, s.policy.PlanNames()...)
	for _, class := range s.classes {
		for _, r := range s.rolesIn(class, plans) {
			for _, t := range r.targets() {
				switch {
				case r.override != nil, r.worker && t.limit.measure == bySlots: // A lease is for a class's own slots.
				case t.limit.Level == policyrecord.LevelPlan:
					c.offer(r.plan+" "+t.limit.name(), t)
				case t.limit.Level == policyrecord.LevelDeployment:
					c.offer(t.limit.name(), t)
				}
			}
		}
	}
	return c.targets
}
