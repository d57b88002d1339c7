package gateway

import (
	"slices"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/identity"
)

// identify finds who is calling: by a key that Falaj holds, or else by a token or the lookup.
func (x *exchange) identify(live *enforce.Version) {
	g, r, asked := x.gateway, x.request, &x.asked
	askedFor := first(r.Header, tenantHeader)
	keys, whole := identity.Keys(r.Header, x.extensions, x.keys[:0])
	asked.Malformed = asked.Malformed || !whole
	defer clear(x.keys[:])
	asked.Caller, asked.Mismatch = g.gate.Identify(x.arrived, keys, askedFor)
	keyed := asked.Caller.Tenant
	if keyed != nil {
		asked.Credential, askedFor = policyrecord.CredentialKey, keyed.ID
	}
	// A service may call on a customer's behalf, with the customer's credential beside its key.
	vouched := x.vouched()
	if vouched == nil && !live.Policy.Identity.HasSource() || asked.Mismatch || keyed != nil && keyed.Service {
		return
	}

	if vouched == nil && identity.SplitAuthorization(r.Header, x.service != nil) {
		asked.Mismatch = true
		return
	}

	// Beside a key, any other credential must agree with it, since the upstream may go by that one.
	var outcome identity.Outcome
	if vouched != nil {
		x.proof, outcome = *vouched, x.judgeVouched(vouched, askedFor)
	} else if keyed == nil {
		x.proof, outcome = g.verifier.Verify(r.Context(), x.arrived, r, asked.Address, askedFor)
	} else if rest := identity.Beside(r, x.heldAmong(keys)); rest != nil {
		x.proof, outcome = g.verifier.VerifyBeside(r.Context(), x.arrived, rest, asked.Address, askedFor)
	} else {
		return
	}
	if vouched == nil { // A source may have been waited for.
		x.arrived = g.clock.Now()
	}
	switch proof := &x.proof; {
	case outcome == identity.Unverified:
	case outcome == identity.Mismatch:
		asked.Mismatch = true
	case outcome != identity.Verified:
		asked.Caller, asked.Credential = tenant.Caller{}, ""
		asked.IdentityDown, asked.IdentityWait = outcome == identity.Down, proof.Wait
	case keyed == nil:
		x.accept(proof, live.Policy.Identity.DefaultPlan)
	case asked.Caller.Test && proof.Credential != policyrecord.CredentialCookie:
		asked.Mismatch = true // A test key beside a real credential would lift the tenant's limits.
	case asked.Caller.User == "":
		asked.Caller.User, asked.Caller.UserHash = proof.User, proof.UserHash
	}
}

// heldAmong returns the keys that Falaj holds, of candidates among which there is one.
func (x *exchange) heldAmong(keys []string) []string {
	if len(keys) == 1 {
		return keys
	}
	return slices.DeleteFunc(keys, func(key string) bool {
		_, held := x.gateway.tenants.Resolve(key, x.arrived)
		return !held
	})
}

// holder tells apart a tenant's callers who name no user, for their stored answers. The keys that
// Falaj holds for a tenant are one caller, so that a retry may come with another of them.
func (x *exchange) holder() string {
	r, caller := x.request, &x.asked.Caller
	switch {
	case caller.Tenant == nil || caller.User != "" || x.asked.Work != nil:
		return ""
	case caller.Key == "":
		return identity.Holder(r.Header, x.proof.HasSession() || x.vouched() != nil)
	}
	keys, _ := identity.Keys(r.Header, x.extensions, x.keys[:0])
	defer clear(x.keys[:])
	if r = identity.Beside(r, x.heldAmong(keys)); r == nil {
		return ""
	}
	return identity.Holder(r.Header, x.proof.HasSession())
}

// refreshCaller notices a revocation, a suspension or a new plan that came while a body was read.
func (x *exchange) refreshCaller() {
	g, caller := x.gateway, &x.asked.Caller
	if caller.Key != "" {
		keys, _ := identity.Keys(x.request.Header, x.extensions, x.keys[:0])
		defer clear(x.keys[:])
		if now, _ := g.gate.Identify(x.arrived, keys, ""); now.Key != caller.Key {
			*caller, x.asked.Credential = tenant.Caller{}, ""
		}
	}
	if caller.Tenant != nil {
		caller.Tenant = g.tenants.ByHash(caller.Tenant.Hash)
	}
}

func (x *exchange) accept(proof *identity.Proof, defaultPlan string) {
	tenants, asked := x.gateway.tenants, &x.asked
	seen := tenant.Seen{ID: proof.Tenant, Hash: proof.TenantHash, Name: proof.Name, Plan: proof.Plan}
	switch of := tenants.Admit(x.request.Context(), seen, defaultPlan); {
	case of != nil:
		asked.Caller, asked.Credential = tenant.Caller{Tenant: of, User: proof.User, UserHash: proof.UserHash}, proof.Credential
	case tenants.Tenant(seen.ID) != nil: // a service, which only a key proves
		asked.Mismatch = true
	default: // Too many new tenants at once is no fault of this caller's.
		asked.IdentityDown = true
	}
}
