package policyrecord

import "slices"

// These methods state the topics of a record that are about a request itself: who may make it, and
// what it may hold.

func (c caller) metered() []Statement {
	statements := c.credentials()
	if slices.ContainsFunc(c.class.Routes, func(r Route) bool { return r.Host != "" || r.Credential != "" }) {
		statements = append(statements, say("narrowed", nil))
	}
	for _, e := range c.limits {
		if e.Scope == ScopeField {
			statements = append(statements, c.field()...)
		} else {
			statements = append(statements, say(string(e.Level)+"_"+string(e.Scope), nil))
		}
	}
	if len(c.limits) == 0 {
		statements = append(statements, say("nobody", nil))
	}
	for _, exemption := range c.class.Exempt {
		statements = append(statements, say("exempt_"+string(exemption), nil))
	}
	return statements
}

func (c caller) credentials() []Statement {
	identity := &c.policy.Identity
	statements := []Statement{say("credential", nil)}
	switch {
	case c.class.Background:
		return []Statement{say("workers", nil)}
	case c.class.Public:
		statements[0].Key = "public"
	case identity.PassUnverified:
		statements[0].Key = "pass"
	case !c.policy.NeedsCredential(c.class):
		statements[0].Key = "unverified"
	case identity.HasSource():
		statements[0].Key = "any_credential"
	}
	if identity.JWT != nil {
		statements = append(statements, say("jwt", Args{"Issuer": identity.JWT.Issuer, "Claim": identity.JWT.TenantClaim}))
	}
	if identity.Lookup != nil {
		statements = append(statements, say("lookup", Args{"Cache": identity.Lookup.Cache}))
	}
	if identity.Gives(CredentialCookie) {
		statements = append(statements, say("cookies", Args{"Cookies": identity.Lookup.Cookies}))
	}
	return statements
}

func (c caller) field() []Statement {
	source := c.class.Field
	statements := []Statement{say("field_tenant", Args{"From": source.String()}), say("field_missing", nil)}
	if c.class.Public {
		statements[0].Key = "field_public"
	}
	if source.Region != "" {
		statements = append(statements, say("field_region", Args{"Region": source.Region}))
	}
	return statements
}

// boundsOfRequest states the bounds that are checked before the upstream has the request.
func (c caller) boundsOfRequest() (statements []Statement) {
	b := &c.class.Bounds
	if b.BodyBytes != nil {
		statements = append(statements, say("body", Args{"Size": Size(*b.BodyBytes)}))
	}
	if b.Records != nil && b.Records.Path == "" {
		statements = append(statements, say("records", Args{"Max": b.Records.Max}))
	} else if b.Records != nil {
		statements = append(statements, say("records_at", Args{"Max": b.Records.Max, "Path": b.Records.Path}))
	}
	if b.Files != nil {
		statements = append(statements, say("files", Args{"Max": *b.Files}))
	}
	if b.FileBytes != nil {
		statements = append(statements, say("file_size", Args{"Size": Size(*b.FileBytes)}))
	}
	if b.PageSize != nil {
		statements = append(statements, say("page_size", Args{"Param": b.PageSize.Param, "Max": b.PageSize.Max}))
	}
	if b.GraphQL != nil {
		statements = append(statements, say("graphql", Args{"Depth": b.GraphQL.Depth, "Complexity": b.GraphQL.Complexity}))
	}
	return statements
}

func (c caller) bounds() []Statement {
	b := &c.class.Bounds
	statements := c.boundsOfRequest()
	if c.class.Background {
		return statements
	}
	if b.ResponseBytes != nil {
		statements = append(statements, say("response", Args{"Size": Size(*b.ResponseBytes)}))
	}
	if b.Duration != nil {
		statements = append(statements, say("duration", Args{"Duration": *b.Duration}))
	}
	if statements != nil && c.class.Mode == Observe {
		statements = append(statements, say("observed", nil))
	}
	return append(statements, say("timeout", Args{"Timeout": b.Timeout}))
}

func (c caller) unit() []Statement {
	statements := []Statement{say("requests", nil)}
	if c.class.Background {
		statements[0].Key = "workers"
	}
	for _, route := range c.class.Routes {
		if route.Weight > 1 {
			statements[0].Key = "weights"
			statements = append(statements, say("route", Args{"Route": route.Selector(), "Weight": route.Weight}))
		}
	}
	if weigh := c.class.Weigh; weigh != nil {
		statements[0].Key = "weights"
		key := "by_" + string(weigh.By)
		if weigh.Per > 1 {
			key += "_per"
		}
		statements = append(statements, say(key, Args{"Per": weigh.Per}), say("heaviest", Args{"Weight": c.class.Heaviest()}))
	}
	return append(statements, say("refusal", nil))
}

func (c caller) testKeys() []Statement {
	if c.class.Background {
		return nil
	}
	if c.class.Spend != nil {
		return []Statement{say("refused", nil)}
	}
	limits := c.policy.ForTestKeys(c.class)
	statements := []Statement{say("rate", Args{"Rate": limits[0].Rate}), say("apart", nil)}
	for _, e := range limits[1:] {
		statements = append(statements, say(string(e.Scope), nil))
	}
	return statements
}
