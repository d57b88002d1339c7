package policyrecord

import (
	"maps"
	"slices"
)

// Setup is what a running server can keep of a policy's promises. The zero value is one binary
// with nothing beside it.
type Setup struct {
	// GlobalCounters is set where counters are shared with other deployments.
	GlobalCounters bool
	// NeedsUpstream is set for a server that can do nothing with a request but forward it.
	NeedsUpstream bool
	// Getenv reads the secrets that a policy names. With none, they are not looked for.
	Getenv func(name string) string
}

// On returns the policy as a server with that setup runs it: Unkept and CheckOverride then refuse
// what the setup cannot keep. Until then a policy is judged as if every setup were at hand.
func (p *Policy) On(setup Setup) *Policy {
	placed := *p
	placed.setup = &setup
	return &placed
}

// Unkept lists the promises that the policy's setup cannot keep.
func (p *Policy) Unkept() (problems Problems) {
	if p.setup != nil && p.setup.NeedsUpstream && p.Settings["deployment.upstream"].IsZero() {
		problems = problem("required", nil).at("deployment.upstream")
	}
	for _, path := range p.CountsGlobally() {
		field, _ := FieldAt(path)
		problems = append(problems, p.checkCounted(field.Scope, Global).at(path)...)
	}
	return append(problems, p.unsetSecrets()...)
}

// CountsGlobally lists the settings that ask for one allowance across deployments.
func (p *Policy) CountsGlobally() (paths []string) {
	for path, value := range p.Settings {
		if value.Text != string(Global) {
			continue
		}
		if field, _ := FieldAt(path); field.Scope != "" && field.Name() == "counted" {
			paths = append(paths, path)
		}
	}
	slices.SortFunc(paths, ComparePaths)
	return paths
}

func (p *Policy) unkeptIn(override Limits) (problems Problems) {
	for _, scope := range slices.Sorted(maps.Keys(override)) {
		problems = append(problems, p.checkCounted(scope, override[scope].Counted).at(string(scope)+".counted")...)
	}
	return problems
}

func (p *Policy) checkCounted(scope Scope, counted Counted) *Problem {
	// Each deployment gives a key an id of its own, and hashes a field's values with its own secret.
	if counted == Global && (scope == ScopeKey || scope == ScopeField) {
		return problem("never_global", nil)
	}
	if counted == Global && p.setup != nil && !p.setup.GlobalCounters {
		return problem("needs_global_redis", nil)
	}
	return nil
}
