package policyrecord

// A proxy that asks the check endpoint sends no body, and never says how or when the request ended.
// The functions here name, by their paths, the settings that cannot be enforced that way.

// BeyondCheck returns the first of a class's own settings, slots apart, that needs more than a
// check shows; empty if none does. queryOnly is for a request whose parameters are all in its query.
func (p *Policy) BeyondCheck(class *Class, queryOnly bool) (path string) {
	b, field := &class.Bounds, class.Field
	for _, setting := range [...]struct {
		name  string
		inUse bool
	}{
		{"spend", class.Spend != nil}, {"idempotency", class.KeepsOperations()}, {"queue", class.Queue != nil},
		{"weigh", class.Weigh != nil}, {"bounds.body", b.BodyBytes != nil}, {"bounds.records", b.Records != nil},
		{"bounds.files", b.Files != nil}, {"bounds.file_size", b.FileBytes != nil}, {"bounds.graphql", b.GraphQL != nil},
		{"bounds.response", b.ResponseBytes != nil}, {"bounds.duration", b.Duration != nil},
		{"bounds.timeout", b.TimeoutStated},
		{"limits.field", field != nil && (field.In == "body" || field.In == "query" && !queryOnly)},
		{"bounds.page_size", b.PageSize != nil && !queryOnly},
	} {
		if setting.inUse {
			return "classes." + class.Name + "." + setting.name
		}
	}
	return ""
}

// SlotsPath is the setting that gives a limit its concurrency, for a tenant on a plan.
func (e *Effective) SlotsPath(plan string) string {
	tail := string(e.Scope) + ".concurrency"
	switch {
	case e.Level == LevelDeployment:
		return "deployment.limits." + tail
	case e.Level == LevelPlan:
		return "plans." + plan + ".limits." + tail
	case e.ConcurrencyFrom == LevelClassPlan:
		return "classes." + e.Class + ".plans." + plan + "." + tail
	case e.ConcurrencyFrom == LevelOverride:
		return "overrides." + e.Class + "." + tail
	}
	return "classes." + e.Class + ".limits." + tail
}

// QuotaBeyondCheck is the setting that keeps a check from enforcing a hard quota on a class: one
// that bills by an outcome. It is empty for any other class.
func (c *Class) QuotaBeyondCheck() (path string) {
	if c.CountsInQuota() && c.Billing != BillAttempted {
		return "classes." + c.Name + ".billing"
	}
	return ""
}

func (c caller) checkEndpoint() []Statement {
	if c.class.Background {
		return nil
	}
	path := c.policy.BeyondCheck(c.class, true)
	for i := range c.limits {
		if path == "" && c.limits[i].HasConcurrency {
			path = c.limits[i].SlotsPath(c.plan.Name)
		}
	}
	if quota := c.quota(); path == "" && quota != nil && !quota.Soft {
		path = c.class.QuotaBeyondCheck()
	}
	if path != "" {
		return []Statement{say("unfit", Args{"Setting": path})}
	}
	statements := []Statement{say("fit", nil)}
	if path = c.policy.BeyondCheck(c.class, false); path != "" {
		statements[0] = say("reads_only", Args{"Setting": path})
	}
	if c.class.Billing != BillNone && c.class.Billing != BillAttempted {
		statements = append(statements, say("unbilled", nil))
	}
	return statements
}
