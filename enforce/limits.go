package enforce

import "github.com/falaj-gateway/falaj/policyrecord"

// Limit is an effective limit, prepared for the request path. It is never changed once built.
type Limit struct {
	policyrecord.Effective
	// Name tells a request's limits apart, in headers and in history: "reads" for a class's
	// tenant limit, otherwise such as "reads.user", "plan.tenant" or "reads.fallback".
	Name string
	// Ceiling marks the cap that applies only during a fallback.
	Ceiling bool
}
