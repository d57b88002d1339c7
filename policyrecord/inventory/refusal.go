package inventory

import (
	"slices"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Point is a moment in a request at which it can be refused.
type Point string

// The points, in the order in which a request reaches them.
const (
	AtHeaders  Point = "headers"
	AtBody     Point = "body"
	AtUpstream Point = "upstream"
	Never      Point = "never"
)

// Exception names the requests that are refused at another point than their class's.
type Exception string

// The exceptions.
const (
	// Sooner is a caller who lacks a credential or is over a rate, and whose body is never read.
	Sooner Exception = "sooner"
	// Chunked is a body of undeclared length, which is known to be too large only as it is read.
	Chunked Exception = "chunked"
	// Shared is a request that fails what no class's mode waives: its credential, or a limit across classes.
	Shared Exception = "shared"
)

// Refusal is the earliest point by which a class can have judged a request.
type Refusal struct {
	Point Point
	// Exception is empty if there is none.
	Exception Exception
}

// RefusalOf says when a class of a policy refuses.
func RefusalOf(policy *policyrecord.Policy, class *policyrecord.Class) Refusal {
	b := class.Bounds
	fromHeaders := policy.NeedsCredential(class) || hasEnforcedLimit(policy, class)
	readsBody := b.Records != nil || b.Files != nil || b.FileBytes != nil || b.GraphQL != nil || class.Field != nil && class.Field.In == "body"
	switch {
	case class.Mode == policyrecord.Observe && fromHeaders:
		return Refusal{Never, Shared}
	case class.Mode == policyrecord.Observe:
		return Refusal{Point: Never}
	case readsBody && fromHeaders:
		return Refusal{AtBody, Sooner}
	case readsBody:
		return Refusal{Point: AtBody}
	case b.BodyBytes != nil:
		return Refusal{AtHeaders, Chunked}
	case fromHeaders || b.PageSize != nil || class.Field != nil:
		return Refusal{Point: AtHeaders}
	}
	return Refusal{Point: AtUpstream}
}

// hasEnforcedLimit leaves out a field's limit, which may need the body.
func hasEnforcedLimit(policy *policyrecord.Policy, class *policyrecord.Class) bool {
	return slices.ContainsFunc(append(policy.PlanNames(), ""), func(plan string) bool {
		return slices.ContainsFunc(policy.Applying(class, plan, nil), func(limit policyrecord.Effective) bool {
			return !limit.Observed && limit.Scope != policyrecord.ScopeField
		})
	})
}
