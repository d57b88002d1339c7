package enforce

import "github.com/falaj-gateway/falaj/policyrecord"

type standInKey struct {
	name  string
	class *class
	bound policyrecord.Bound
	most  int64
	// budget is the level of the budget that the limit stands for, if it does.
	budget policyrecord.Level
}

// standIn returns a limit with no counter, by which history can name a cause that is not a limit.
func (v *Version) standIn(key standInKey) *Limit {
	found, _ := v.standIns.LoadOrCompute(key, func() (*Limit, bool) {
		made := &Limit{Name: key.name, Bound: key.bound}
		if made.Level = policyrecord.LevelDeployment; key.name == IdentityThrottled {
			made.Scope = policyrecord.ScopeIP
		}
		if key.class != nil {
			made.Level, made.Class, made.Burst = policyrecord.LevelClass, key.class.Name, key.most
			made.Observed = key.class.Mode == policyrecord.Observe
		}
		if key.budget != "" {
			if made.Level, made.Scope, made.Burst = key.budget, policyrecord.ScopeDeployment, key.most; key.budget == policyrecord.LevelPlan {
				made.Scope = policyrecord.ScopeTenant
			}
		}
		return made, false
	})
	return found
}
