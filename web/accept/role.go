package accept

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/policyrecord/route"
)

// side is the policy of one deployment, and the ways that were found into its classes.
type side struct {
	index     int
	policy    *policyrecord.Policy
	overrides []evidence.Override
	// limitsToReach is targets, found once.
	limitsToReach func() []target
	routes        route.Table[*policyrecord.Route]
	// classes has those in focus first, and focused counts them.
	classes []*policyrecord.Class
	focused int
	// shapes has a tenant's lightest and heaviest request in each class, and open an anonymous caller's.
	shapes, open map[*policyrecord.Class][]*shape
}

func newSide(index int, subject evidence.Subject, focus []string) (*side, error) {
	policy, problems := policyrecord.Build(subject.Settings)
	if problems == nil {
		problems = policy.Unkept()
	}
	if problems != nil {
		return nil, problems
	}
	s := &side{
		index: index, policy: policy, overrides: subject.Overrides,
		shapes: map[*policyrecord.Class][]*shape{}, open: map[*policyrecord.Class][]*shape{},
	}
	s.limitsToReach = sync.OnceValue(s.targets)
	names := slices.Clone(focus)
	for _, o := range subject.Overrides {
		names = append(names, o.Class)
	}
	for i, name := range append(names, policy.ClassNames()...) {
		if class := policy.Classes[name]; class != nil && !slices.Contains(s.classes, class) {
			s.classes = append(s.classes, class)
		}
		if i < len(names) {
			s.focused = len(s.classes)
		}
	}
	for _, class := range s.classes {
		for i := range class.Routes {
			stated := &class.Routes[i]
			pattern, err := route.Parse(stated.Match)
			if err != nil {
				return nil, err
			}
			s.routes.Add(pattern, route.Where{Host: stated.Host, Credential: string(stated.Credential)}, stated)
		}
	}
	for _, class := range s.classes {
		if s.shapes[class] = s.shapesOf(class, s.credentials()); !policy.NeedsCredential(class) {
			s.open[class] = s.shapesOf(class, []policyrecord.Credential{""})
		}
		if class.Background && class.Field == nil {
			s.shapes[class] = []*shape{workerShape(class)}
		}
	}
	return s, nil
}

// credentials lists the kinds that the stand-ins can give a tenant.
func (s *side) credentials() []policyrecord.Credential {
	kinds, identity := []policyrecord.Credential{policyrecord.CredentialKey}, s.policy.Identity
	if identity.JWT != nil && canIssue(identity.JWT) {
		kinds = append(kinds, policyrecord.CredentialJWT)
	}
	if identity.Lookup != nil && len(identity.Lookup.Cookies) > 0 {
		kinds = append(kinds, policyrecord.CredentialCookie)
	}
	return kinds
}

func (s *side) countsGlobally() bool {
	return len(s.policy.CountsGlobally()) > 0 || slices.ContainsFunc(s.overrides, func(o evidence.Override) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(o.Limits)), func(l policyrecord.Limit) bool { return l.Counted == policyrecord.Global })
	})
}

// role is a kind of caller in a class, with the request that it sends.
type role struct {
	*side
	class *policyrecord.Class
	*shape
	plan string
	// override is nil for a tenant that has none.
	override *evidence.Override
}

func (r *role) anonymous() bool { return r.credential == "" }

// rolesIn returns the callers of a class: one with no credential, the overrides, and a tenant on each
// of the given plans, where "" is none. Each sends its heaviest request.
func (s *side) rolesIn(class *policyrecord.Class, plans []string) (roles []*role) {
	if shapes := s.shapes[class]; shapes != nil {
		heaviest := shapes[len(shapes)-1]
		for i := range s.overrides {
			if o := &s.overrides[i]; o.Class == class.Name {
				roles = append(roles, &role{side: s, class: class, shape: heaviest, plan: o.Plan, override: o})
			}
		}
		for _, plan := range plans {
			roles = append(roles, &role{side: s, class: class, shape: heaviest, plan: plan})
		}
	}
	if shapes := s.open[class]; shapes != nil {
		roles = append(roles, &role{side: s, class: class, shape: shapes[len(shapes)-1]})
	}
	return roles
}

// ownPlans lists no plan, and then the plans for which a class has limits of its own.
func ownPlans(class *policyrecord.Class) []string {
	return append([]string{""}, slices.Sorted(maps.Keys(class.Plans))...)
}

// realPlans lists the plans, or no plan if the policy has none.
func (s *side) realPlans() []string {
	if plans := s.policy.PlanNames(); len(plans) > 0 {
		return plans
	}
	return []string{""}
}

// limits returns those that the record gives the role.
func (r *role) limits() []policyrecord.Effective {
	var override policyrecord.Limits
	if r.override != nil {
		override = r.override.Limits
	}
	return slices.DeleteFunc(r.policy.Applying(r.class, r.plan, override), func(e policyrecord.Effective) bool {
		switch {
		case r.anonymous():
			return slices.Contains(policyrecord.CallerScopes(), e.Scope)
		case e.Scope == policyrecord.ScopeKey:
			return r.worker || r.credential != policyrecord.CredentialKey
		}
		return e.Scope == policyrecord.ScopeIP && e.Level == policyrecord.LevelDeployment
	})
}

// meters returns an unused meter for all that can refuse the role while the store is up.
func (r *role) meters() (ms meters) {
	for _, e := range r.limits() {
		if e.HasRate {
			ms = append(ms, r.meter(e, byRate, e.Burst, r.weight))
		}
		if e.HasConcurrency {
			ms = append(ms, r.meter(e, bySlots, e.Concurrency, 1))
		}
	}
	plan := cmp.Or(r.policy.Plans[r.plan], &policyrecord.Plan{})
	ofPlan := policyrecord.Effective{Level: policyrecord.LevelPlan, Scope: policyrecord.ScopeTenant}
	if q := plan.Quota; q != nil && !q.Soft && r.class.Billing != policyrecord.BillNone && !r.class.IsExempt(policyrecord.ExemptPlan) {
		quota := r.meter(ofPlan, byQuota, q.Units, 1)
		quota.cycle, quota.Observed = q.Per, r.policy.Deployment.Mode == policyrecord.Observe
		ms = append(ms, quota)
	}
	budget := func(of policyrecord.Effective, stated *policyrecord.Budget) {
		if stated != nil {
			ms = append(ms, r.meter(of, byBudget, int64(stated.Amount), int64(r.price)))
			ms[len(ms)-1].cycle = stated.Per
		}
	}
	if spend := r.class.Spend; spend != nil {
		budget(ofPlan, plan.Budget)
		budget(policyrecord.Effective{Level: policyrecord.LevelClass, Class: r.class.Name, Scope: policyrecord.ScopeDeployment}, spend.Budget)
		budget(policyrecord.Effective{Level: policyrecord.LevelDeployment, Scope: policyrecord.ScopeDeployment}, r.policy.Deployment.Budget)
	}
	return ms
}

func (r *role) meter(e policyrecord.Effective, by measure, size, cost int64) *meter {
	shared := r.anonymous() || e.Scope == policyrecord.ScopeDeployment || e.Scope == policyrecord.ScopeField && r.class.Public
	return &meter{Effective: e, measure: by, size: size, cost: cost, zone: r.policy.Deployment.Zone, shared: shared, account: &account{}}
}

// ceiling returns the meter that a fallback adds; nil if the role's own rate is its cap.
func (r *role) ceiling() *meter {
	rate, capped := r.class.Ceiling(r.limits())
	if !capped || r.class.Mode != policyrecord.Enforce || r.class.Outage.Action != policyrecord.Fallback {
		return nil
	}
	e := policyrecord.Effective{Level: policyrecord.LevelClass, Class: r.class.Name, HasRate: true, Rate: rate, Algorithm: policyrecord.SlidingWindow}
	return r.meter(e, byCeiling, rate.Units, min(r.weight, max(1, rate.Units)))
}

// room is how many requests the role could send at once to an unused deployment.
func (r *role) room(held bool) int64 { return r.meters().where(isEnforced).surely(time.Time{}, held) }

// remark is about the role, and about a limit unless that is nil.
func (r *role) remark(code string, of *meter) evidence.Remark {
	args := map[string]string{"Caller": "no_plan"}
	switch {
	case r.anonymous():
		args["Caller"] = "anonymous"
	case r.override != nil:
		args["Caller"], args["Name"] = "override", r.override.Tenant
	case r.plan != "":
		args["Caller"], args["Name"] = "plan", r.plan
	}
	if r.weight > 1 {
		args["Weight"] = number(r.weight)
	}
	if of != nil {
		maps.Copy(args, of.args())
	}
	return evidence.Remark{Class: r.class.Name, Code: code, Args: args}
}

// args name a limit and its size.
func (m *meter) args() map[string]string {
	args := map[string]string{"Limit": string(m.Level) + "." + string(m.Scope), "Measure": string(m.measure)}
	switch m.measure {
	case byRate, byCeiling:
		args["Rate"] = m.Rate.String()
		if m.isBucket() && m.size != m.Rate.Units {
			args["Size"] = number(m.size)
		}
	case bySlots:
		args["Size"] = number(m.size)
	default:
		args["Size"], args["Per"] = number(m.size), string(m.cycle)
	}
	return args
}
