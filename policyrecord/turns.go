package policyrecord

import (
	"slices"
	"time"
)

// Priority says which classes are shed first when a limit that all callers share runs short.
type Priority string

// The priorities.
const (
	PriorityLow    Priority = "low"
	PriorityNormal Priority = "normal"
	PriorityHigh   Priority = "high"
)

// Queue lets a class's requests wait for a concurrency slot.
type Queue struct {
	Wait time.Duration
	// Length is the most requests that wait at one replica.
	Length int64
}

// PerTenant is the most places that one tenant may have.
func (q *Queue) PerTenant() int64 { return q.Length / 2 }

func turnFields() []Field {
	return slices.Concat(
		fieldsIn("classes.*",
			Field{Path: "background", Type: TypeBool, Allowed: []string{"false", "true"}, Default: "false", Key: "background", Loosens: LaterChoice},
			Field{Path: "priority", Type: TypeChoice, Allowed: []string{string(PriorityLow), string(PriorityNormal), string(PriorityHigh)},
				Default: string(PriorityNormal), Key: "priority", Loosens: Never}),
		feature("classes.*.queue",
			durationField("wait", "queue_wait", 2*time.Second, time.Minute, Never),
			Field{Path: "length", Type: TypeCount, Unit: UnitRequests, Min: 2, Max: 10_000, Default: "100", Key: "queue_length", Loosens: Never}))
}

// backgroundDefault is the default that a class for workers has in place of the field's own.
func (s Settings) backgroundDefault(field Field) (text string, has bool) {
	switch class := field.Section(); {
	case s[class+".background"].Text != "true":
	case field.Key == "field.priority":
		return string(PriorityLow), true
	case field.Key == "field.billing" && !s.IsOn(class+".spend"):
		return string(BillNone), true
	}
	return "", false
}

func (c *Class) assembleTurns(text func(field string) string) {
	c.Background, c.Priority = text("background") == "true", Priority(text("priority"))
	if wait := text("queue.wait"); wait != "" {
		c.Queue = &Queue{}
		c.Queue.Wait, _ = ParseDuration(wait)
		c.Queue.Length, _ = parseCount(text("queue.length"), 0, MaxUnits)
	}
}

func (p *Policy) validateTurns(found *findings, class *Class) {
	entry := "classes." + class.Name
	if class.Queue == nil && found.lines[entry+".queue"] != 0 && found.intact(entry+".queue") {
		found.report(entry+".queue.wait", problem("required", nil))
	}
	if !class.Background {
		return
	}
	if class.Name == DefaultClass || class.Routes != nil || class.Public || class.Field != nil || class.Weigh != nil {
		found.report(entry+".background", problem("background_takes_no_requests", nil))
	}
}

// warnOfQueues does not refuse a queue with no slots, since a tenant's override may add some.
func (p *Policy) warnOfQueues(found *findings) {
	plans := append([]string{""}, p.PlanNames()...)
	for _, name := range p.ClassNames() {
		class := p.Classes[name]
		if class.Queue != nil && !slices.ContainsFunc(plans, func(plan string) bool {
			return slices.ContainsFunc(p.Applying(class, plan, nil), func(e Effective) bool { return e.HasConcurrency })
		}) {
			found.report("classes."+name+".queue", problem("queue_unused", nil))
		}
	}
}

func (c caller) shortage() (statements []Statement) {
	if c.has(func(e Effective) bool { return !e.Observed && e.Scope == ScopeDeployment }) {
		statements = append(statements, say(string(c.class.Priority), nil), say("share", nil))
	}
	if queue := c.class.Queue; queue != nil && c.class.Mode == Enforce {
		statements = append(statements, say("queue", Args{"Wait": queue.Wait, "Length": queue.Length, "Each": queue.PerTenant()}))
	}
	return statements
}
