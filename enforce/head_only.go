package enforce

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

const unenforceablePrefix = "unenforceable."

// Unenforceable returns the path of the setting that the limit stands for, if it is the cause of a
// NotEnforceable refusal; otherwise it is empty.
func (l *Limit) Unenforceable() (path string) {
	if path, found := strings.CutPrefix(l.Name, unenforceablePrefix); found && l.Scope == "" && l.Class == "" {
		return path
	}
	return ""
}

// judgeHeadOnly refuses a request that meets an enforced setting for which its head is not enough.
func judgeHeadOnly(now time.Time, request *Request, matches []Match, ticket *Ticket, d *Decision) {
	for _, match := range matches {
		if path := beyondCheck(now, request, match.class, ticket, false); path != "" {
			d.Reason = NotEnforceable
			d.attribute(match)
			ticket.blame(Check{Limit: request.Version.standIn(standInKey{name: unenforceablePrefix + path})}, d)
			return
		}
		if beyondCheck(now, request, match.class, ticket, true) != "" {
			d.Observed = NotEnforceable
		}
	}
}

// beyondCheck looks among the settings that are enforced, or else among those that are observed.
func beyondCheck(now time.Time, request *Request, c *class, ticket *Ticket, observed bool) (path string) {
	version, caller := request.Version, &request.Caller
	if (c.Mode == policyrecord.Observe) == observed {
		queryOnly := !request.UnseenBody &&
			!slices.ContainsFunc(request.Methods, func(method string) bool { return method != "GET" && method != "HEAD" })
		path = version.Policy.BeyondCheck(c.Class, queryOnly)
	}
	plan, set := "", version.callersSet(c, caller, now)
	if caller.Tenant != nil {
		plan = caller.Tenant.Plan
	}
	for _, limits := range [...][]*Limit{set.own, set.outer} {
		for _, met := range limits {
			if _, applies := met.subject(request); path == "" && applies && met.HasConcurrency && met.Observed == observed {
				path = met.SlotsPath(plan)
			}
		}
	}
	if quota := version.quotaOf(caller.Tenant); quota != nil && quota.Observed == observed && ticket.inQuota && ticket.Billing != policyrecord.BillAttempted {
		return cmp.Or(path, c.QuotaBeyondCheck())
	}
	return path
}
