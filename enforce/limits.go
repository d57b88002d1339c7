package enforce

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Limit is an effective limit, prepared for the request path. It is never changed once built.
type Limit struct {
	policyrecord.Effective
	// Name tells a request's limits apart, in headers and in history: "reads" for a class's
	// tenant limit, otherwise such as "reads.user", "plan.tenant" or "reads.fallback".
	Name string
	// Ceiling marks the cap that applies only during a fallback.
	Ceiling bool
	// Quota marks a plan's hard quota, of Burst units. A monthly one gives its Rate a period of 31 days.
	Quota bool
	// Bound is set for a limit that stands for a broken bound, whose maximum is then Burst.
	Bound policyrecord.Bound
	// Multiplier is zero unless load has raised or lowered the numbers from those of stated.
	Multiplier policyrecord.Multiplier
	stated     *Limit

	// id is the hash of Name, and part of the key of every stored counter. It names no plan, so a
	// tenant's use follows it from one plan to the next.
	id   uint64
	rule *limit.Rule
	// shared is set if all callers have the same counters.
	shared bool
	place  limit.Place
}

// The names of the checks that stand for the identity source, which have no numbers.
const (
	// IdentityDown is the cause when the source gave no answer.
	IdentityDown = "unverified.source"
	// IdentityThrottled is the cause when an address sent it too many unknown credentials.
	IdentityThrottled = "unverified.lookups"
)

// TooManyFailures names the limit on an address's failed credentials.
const TooManyFailures = "unverified.ip"

func newLimit(name string, effective policyrecord.Effective, zone *time.Location) *Limit {
	id := tenant.Hash(name)
	return &Limit{Effective: effective, Name: name, id: id, rule: limit.NewRule(id, effective, zone),
		shared: effective.Scope == policyrecord.ScopeDeployment, place: placeOf(effective.Counted)}
}

func placeOf(counted policyrecord.Counted) limit.Place {
	switch counted {
	case policyrecord.PerInstance:
		return limit.InInstance
	case policyrecord.Global:
		return limit.InGlobal
	}
	return limit.InDeployment
}

func limitName(effective policyrecord.Effective) string {
	switch {
	case effective.Level != policyrecord.LevelClass:
		return string(effective.Level) + "." + string(effective.Scope)
	case effective.Scope == policyrecord.ScopeTenant:
		return effective.Class
	}
	return effective.Class + "." + string(effective.Scope)
}

// Own says whether the limit is the caller's own, as opposed to the deployment's capacity.
func (l *Limit) Own() bool {
	return l.Scope != policyrecord.ScopeDeployment && !l.Ceiling && !l.Lowered()
}

// subject is what tells a caller's counter under this limit from the owner's others; false if
// the limit does not apply to the caller.
func (l *Limit) subject(request *Request) (hash uint64, applies bool) {
	switch l.Scope {
	case policyrecord.ScopeUser:
		return request.Caller.UserHash, request.Caller.User != ""
	case policyrecord.ScopeKey:
		return request.Caller.KeyHash, request.Caller.Key != ""
	case policyrecord.ScopeIP:
		// People behind one address are not one customer: the owner is the tenant, if there is one.
		return network(request.Address), true
	case policyrecord.ScopeField:
		finding := request.finding(l.Class)
		return finding.Field, finding.Class != "" && !request.Foresee // The value may be in the body.
	}
	return 0, true
}

// network numbers an IPv4 address, or the /64 of an IPv6 one, since its holder has all of that.
// The result is never zero.
func network(address netip.Addr) uint64 {
	bytes := address.As16()
	if address.Is4() {
		return 1<<32 | uint64(binary.BigEndian.Uint32(bytes[12:]))
	}
	return max(1, binary.BigEndian.Uint64(bytes[:8]))
}

// limitSet is all that one kind of caller meets in one class.
type limitSet struct {
	// own are the class's limits, and outer those of the plan and the deployment.
	own, outer []*Limit
	// ceiling is nil if the caller's own rate caps a fallback.
	ceiling *Limit
	// adapted is own under the latest multiplier other than 1.
	adapted atomic.Pointer[adaptedLimits]
}

// newLimitSet prepares the limits that apply to a verified caller, or to one with no tenant.
func newLimitSet(policy *policyrecord.Policy, class *policyrecord.Class, applying []policyrecord.Effective, verified bool) *limitSet {
	set, zone := &limitSet{}, policy.Deployment.Zone
	var met []policyrecord.Effective
	for _, effective := range applying {
		byAddress := effective.Scope == policyrecord.ScopeIP
		if verified && byAddress && effective.Level == policyrecord.LevelDeployment ||
			!verified && slices.Contains(policyrecord.CallerScopes(), effective.Scope) {
			continue
		}
		met = append(met, effective)
		prepared := newLimit(limitName(effective), effective, zone)
		// Where anyone may call, a value has one allowance. Elsewhere one tenant cannot use up another's.
		prepared.shared = prepared.shared || effective.Scope == policyrecord.ScopeField && (class.Public || !verified)
		if effective.Level == policyrecord.LevelClass {
			set.own = append(set.own, prepared)
		} else {
			set.outer = append(set.outer, prepared)
		}
	}
	if rate, capped := class.Ceiling(met); capped && class.Mode == policyrecord.Enforce {
		ceiling := policyrecord.Effective{
			Level: policyrecord.LevelClass, Class: class.Name, Scope: policyrecord.ScopeTenant,
			Counted: policyrecord.PerDeployment, RateFrom: policyrecord.LevelClass, BurstFrom: policyrecord.LevelClass,
			HasRate: true, Rate: rate, Burst: rate.Units, Algorithm: policyrecord.SlidingWindow,
		}
		if !verified {
			ceiling.Scope = policyrecord.ScopeIP
		}
		set.ceiling = newLimit(class.Name+".fallback", ceiling, zone)
		set.ceiling.Ceiling = true
	}
	return set
}

func (s *limitSet) rule(id uint64) *limit.Rule {
	for _, limits := range [...][]*Limit{s.own, s.outer, {s.ceiling}} {
		for _, candidate := range limits {
			if candidate != nil && candidate.id == id {
				return candidate.rule
			}
		}
	}
	return nil
}
