package enforce

import (
	"slices"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/route"
)

// MethodMatters says whether a method override could put a POST to this path in another route.
func (v *Version) MethodMatters(escapedPath string) bool { return v.routes.MethodMatters(escapedPath) }

// Target is what a request asks for, and with what kind of proof.
type Target struct {
	// Methods are those that the request may mean, overrides first. Path is escaped, as sent.
	Methods []string
	Path    string
	// Hosts are the names that the upstream may take the request to be for, in lower case with no
	// port. They matter only if the version is ByHost.
	Hosts []string
	// Credential is empty for a caller who proved no tenant.
	Credential policyrecord.Credential
}

// Classify returns the classes that a request may mean, written over into, the likeliest first.
// An ordinary request has one. An error is a *route.Error, and the caller's fault.
func (v *Version) Classify(target Target, into []Match) ([]Match, error) {
	var buffer [route.MaxMatches]*route.Entry[Match]
	where := route.Where{Credential: string(target.Credential)}
	into = into[:0]
	for i := range max(1, len(target.Hosts)) {
		if len(target.Hosts) > 0 {
			where.Host = target.Hosts[i]
		}
		entries, err := v.routes.Match(where, target.Methods, target.Path, buffer[:0])
		if err != nil {
			return into[:0], err
		}
		into = v.addClasses(into, entries)
	}
	return into, nil
}

// addClasses keeps one match for each class: its heaviest.
func (v *Version) addClasses(into []Match, entries []*route.Entry[Match]) []Match {
	for _, entry := range entries {
		match := v.unrouted
		if entry != nil {
			match = entry.Value
		}
		if i := slices.IndexFunc(into, func(m Match) bool { return m.class == match.class }); i < 0 {
			into = append(into, match)
		} else if match.Weight > into[i].Weight {
			into[i] = match
		}
	}
	return into
}

// Unverified says whether a caller who proved no tenant is refused in those classes, or would be.
func (v *Version) Unverified(matches []Match) (reason, observed Reason) {
	if v.Policy.Identity.PassUnverified {
		return Admitted, Admitted
	}
	return v.unlessOpen(matches, Unauthenticated)
}

// unlessOpen gives refusal for classes that need to know their caller, as an observed one where
// both the class and the deployment only observe.
func (v *Version) unlessOpen(matches []Match, refusal Reason) (reason, observed Reason) {
	for _, match := range matches {
		switch {
		case match.class.Public:
		case match.class.Mode == policyrecord.Observe && v.Policy.Deployment.Mode == policyrecord.Observe:
			observed = refusal
		default:
			return refusal, Admitted
		}
	}
	return Admitted, observed
}

// Suspends says whether a tenant's suspension refuses a request in those classes.
func Suspends(matches []Match) bool {
	return slices.ContainsFunc(matches, func(m Match) bool { return !m.class.IsExempt(policyrecord.ExemptSuspension) })
}
