package accept

import (
	"net/http"
	"slices"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// rotation exhausts each allowance that is a caller's own, and asks again in every other guise.
func (st *stage) rotation() plot {
	p := plot{most: 150, replicas: 2, nothing: "no_own_limits"}
	for _, t := range st.sides[0].limitsToReach() {
		m := t.limit
		if t.reachable() && !t.worker && !m.Observed && isSpendable(m) && m.Scope != policyrecord.ScopeDeployment && m.size > 0 && m.cost > 0 {
			p.trials = append(p.trials, trial{[]*role{t.role}, func(_ *play, callers []*caller) {
				callers[0].disguise(callers[0].all.named(m.name()))
			}})
		}
	}
	return p
}

func (c *caller) disguise(m *meter) {
	c.report(c.remark("used_up", m), c.exhaust(m))
	again := func(code string, guises []http.Header) {
		var t tally
		for _, c.proof = range guises {
			t = t.plus(c.several(1))
		}
		about := c.remark(code, m)
		about.Args["Number"] = number(int64(len(guises)))
		c.report(about, t)
	}
	var languages []http.Header
	for _, language := range []string{"ar", "en-GB,ar;q=0.5"} {
		languages = append(languages, c.proof.Clone())
		languages[len(languages)-1].Set("Accept-Language", language)
	}
	again("language", languages)
	switch {
	case c.anonymous():
	case m.Scope == policyrecord.ScopeKey:
		c.stage.remark(c.remark("per_key", m))
	default:
		again("credentials", c.otherCredentials(m))
	}
	c.reportStrays(m, c)
}

// otherCredentials returns new proofs of the tenant, of every kind that leads to the same route.
func (c *caller) otherCredentials(m *meter) (guises []http.Header) {
	for _, kind := range c.credentials() {
		switch {
		case !c.leads(c.shape, kind):
		case kind == policyrecord.CredentialKey:
			guises = append(guises, c.newKeys(m.Scope != policyrecord.ScopeUser)...)
		case kind == policyrecord.CredentialJWT, kind != c.credential:
			guises = append(guises, c.proofBy(kind))
		}
	}
	if c.policy.Identity.Lookup != nil && c.leads(c.shape, policyrecord.CredentialKey) {
		guises = append(guises, bearer(lookupPrefix+c.tenant))
	}
	return guises
}

// newKeys rotates the tenant's key and issues another, and waits until every replica knows both.
func (c *caller) newKeys(anotherUser bool) []http.Header {
	tenants, actor := c.replicas[0].Tenants, records.Actor{Kind: records.ActorSystem, Name: "the acceptance suite"}
	first, err := tenants.KeyIDOf(c.ctx, keyOf(c.tenant))
	c.must(err)
	_, rotated, err := tenants.RotateKey(c.ctx, actor, c.tenant, first, 0)
	c.must(err)
	spec := tenant.KeySpec{Name: "second", User: c.tenant}
	if anotherUser {
		spec.User = "another"
	}
	_, issued, err := tenants.IssueKey(c.ctx, actor, c.tenant, spec)
	c.must(err)
	c.eventually(func() bool { // If it never does, the key's 401 is a finding.
		return !slices.ContainsFunc(c.replicas, func(r *replica) bool {
			_, known := r.Tenants.Resolve(issued, c.now())
			return !known
		})
	})
	return []http.Header{bearer(rotated), {"X-Api-Key": {issued}}}
}
