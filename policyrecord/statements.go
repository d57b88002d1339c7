package policyrecord

import "slices"

// Each method here states one topic of a record. Keys are relative to the topic, and a topic with
// nothing to say gets the key "none".

func say(key string, args Args) Statement { return Statement{Key: key, Args: args} }

// about starts a statement on one limit.
func about(e Effective, key string, args Args) Statement {
	args["Subject"] = Subject{e.Level, e.Scope}
	return say(key, args)
}

func (c caller) has(such func(Effective) bool) bool { return slices.ContainsFunc(c.limits, such) }

// rated lists the limits with a rate that admits something.
func (c caller) rated() []Effective {
	return slices.DeleteFunc(slices.Clone(c.limits), func(e Effective) bool { return e.Rate.Units == 0 })
}

func (c caller) mode() []Statement {
	statements := []Statement{say(string(c.class.Mode), nil)}
	if c.class.Mode != c.policy.Deployment.Mode && c.has(func(e Effective) bool { return e.Level != LevelClass }) {
		statements = append(statements, say("wider_"+string(c.policy.Deployment.Mode), nil))
	}
	return statements
}

func (c caller) algorithms() (statements []Statement) {
	for _, e := range c.rated() {
		args := Args{}
		switch e.Algorithm {
		case FixedWindow:
			args["Zone"] = c.policy.Deployment.Zone.String()
		case LeakyBucket:
			args["MaxWait"] = e.MaxWait
		case TokenBucket, SlidingWindow:
		}
		statements = append(statements, about(e, string(e.Algorithm), args))
	}
	return statements
}

func (c caller) bursts() (statements []Statement) {
	keys := map[Algorithm]string{TokenBucket: "bucket", LeakyBucket: "queue", FixedWindow: "window", SlidingWindow: "window"}
	for _, e := range c.rated() {
		statements = append(statements, about(e, keys[e.Algorithm], Args{"Burst": e.Burst}))
	}
	return statements
}

func (c caller) rates() (statements []Statement) {
	for _, e := range c.limits {
		switch {
		case e.HasRate && e.Rate.Units == 0:
			statements = append(statements, about(e, "zero", Args{}))
		case e.HasRate:
			statements = append(statements, about(e, "sustained", Args{"Rate": e.Rate}))
		}
	}
	return statements
}

func (c caller) concurrency() (statements []Statement) {
	for _, e := range c.limits {
		if e.HasConcurrency {
			statements = append(statements, about(e, "slots", Args{"Slots": e.Concurrency}))
		}
	}
	switch {
	case statements == nil:
		return nil
	case c.class.Background:
		return append(statements, say("leased", nil))
	}
	return append(statements, say("held", nil))
}

func (c caller) counters() (statements []Statement) {
	if len(c.rated()) > 0 {
		statements = append(statements, say("stored", nil), say("expiry", nil))
	}
	if c.has(func(e Effective) bool { return e.HasConcurrency }) {
		statements = append(statements, say("slots", nil))
	}
	for _, e := range c.limits {
		if e.Counted != PerDeployment {
			statements = append(statements, about(e, string(e.Counted), Args{}))
		}
	}
	return statements
}

func (c caller) outage() []Statement {
	outage := c.class.Outage
	var statements []Statement
	switch {
	case c.class.Mode == Observe:
		statements = []Statement{say("observed", nil)}
	case c.class.Spend != nil:
		statements = []Statement{say("paid", nil)}
	case outage.Action == Reject:
		statements = []Statement{say("reject", nil)}
	default:
		statements = []Statement{say("fallback", Args{"For": outage.For}), say("own_rate", nil)}
		if ceiling, capped := c.class.Ceiling(c.limits); capped {
			statements[1] = say("ceiling", Args{"Ceiling": ceiling})
		}
		if ceiling, _ := c.class.Ceiling(nil); c.class.Public {
			statements = append(statements, say("public", Args{"Ceiling": ceiling}))
		}
	}
	if outage.Reason != "" {
		statements = append(statements, say("reason", Args{"Reason": outage.Reason}))
	}
	return statements
}

// response is a refusal, and whether the class can give it.
type response struct {
	code     string
	possible bool
}

// responses lists only the refusals that the class can really give.
func (c caller) responses() (statements []Statement) {
	own := func(e Effective) bool { return !e.Observed && e.Scope != ScopeDeployment }
	shared := c.has(func(e Effective) bool { return !e.Observed && e.Scope == ScopeDeployment })
	enforced, bounds, routed := c.class.Mode == Enforce, &c.class.Bounds, !c.class.Background
	for _, response := range slices.Concat([]response{
		{"rate_limited", c.has(func(e Effective) bool { return own(e) && e.HasRate })},
		{"concurrency_limited", c.has(func(e Effective) bool { return own(e) && e.HasConcurrency })},
		{"capacity_exhausted", shared},
		{"no_room", c.has(own)},
		{"admission_unavailable", enforced},
		{"identity_down", routed && c.policy.Identity.HasSource() && c.policy.wantsIdentity(c.class)},
		{"unauthenticated", routed && c.policy.NeedsCredential(c.class)},
		{"forbidden", !c.class.IsExempt(ExemptSuspension)},
		{"mismatch", routed && c.class.IsExempt(ExemptSuspension)},
		{"bad_request", routed && c.enforcing},
		{"body_too_large", routed && enforced && bounds.BodyBytes != nil},
		{"bounds_exceeded", enforced && slices.ContainsFunc(c.boundsOfRequest(), func(s Statement) bool { return s.Key != "body" })},
		{"response_too_large", routed && enforced && bounds.ResponseBytes != nil},
		{"upstream", routed},
		{"lowered", enforced && c.class.Adaptive != nil && c.class.Adaptive.Min < AsStated},
		{"upstream_unavailable", routed && c.policy.Breaks(c.class)},
	}, c.spendResponses()) {
		if response.possible {
			statements = append(statements, say(response.code, nil))
		}
	}
	return statements
}

func (c caller) retry() []Statement {
	return []Statement{say("contract", Args{"Count": c.class.Retry.Attempts, "Deadline": c.class.Retry.Deadline})}
}

func (c caller) owner() []Statement {
	if c.class.Owner == "" {
		return nil
	}
	return []Statement{say("named", Args{"Owner": c.class.Owner})}
}

func (c caller) approximations() (statements []Statement) {
	for _, e := range c.rated() {
		switch {
		case e.Algorithm == FixedWindow:
			statements = append(statements, about(e, "boundary", Args{"Most": 2 * e.Rate.Units}))
		case e.Algorithm == SlidingWindow && e.Rate.Units > SlidingSteps:
			statements = append(statements, about(e, "steps", Args{"Steps": int64(SlidingSteps)}))
		}
	}
	for _, e := range c.limits {
		if e.Counted == PerInstance {
			statements = append(statements, about(e, "instance", Args{}))
		}
	}
	if c.quotaRefuses() {
		statements = append(statements, say("crash_quota", nil))
	}
	if len(c.rated()) > 0 {
		statements = append(statements, say("crash", nil))
		if c.class.Mode == Observe {
			statements = append(statements, say("crash_observed", nil))
		} else if c.class.Outage.Action == Fallback {
			statements = append(statements, say("crash_in_outage", nil))
		}
	}
	return statements
}
