package policyrecord

import (
	"net/url"
	"slices"
	"time"
)

// Breaker says when requests stop being sent to an upstream.
type Breaker struct {
	// The circuit opens once Errors of at least Requests requests have failed within Window.
	Errors   Share
	Requests int64
	Window   time.Duration
	// Pause is how long it stays open before a request is let through on trial.
	Pause time.Duration
}

func breakerFields(section string) []Field {
	second, hour := int64(time.Second), int64(time.Hour)
	return slices.Concat(
		fieldsIn(section, Field{Path: "breaker", Type: TypeBool, Allowed: []string{"true", "false"}, Default: "false", Key: "breaker", Loosens: LaterChoice}),
		feature(section+".breaker",
			Field{Path: "errors", Type: TypeShare, Min: 5, Max: 100, Default: "50%", Key: "breaker_errors", Loosens: Higher},
			Field{Path: "requests", Type: TypeCount, Min: 1, Max: 1_000_000, Default: "20", Key: "breaker_requests", Loosens: Higher},
			Field{Path: "window", Type: TypeDuration, Default: "30s", Min: second, Max: hour, Key: "breaker_window", Loosens: AnyChange},
			Field{Path: "pause", Type: TypeDuration, Default: "10s", Min: second, Max: hour, Key: "breaker_pause", Loosens: AnyChange}))
}

func upstreamFields() []Field {
	return slices.Concat(fieldsIn("classes.*", Field{Path: "upstream", Type: TypeURL, Key: "class_upstream", Loosens: Never}), breakerFields("classes.*"))
}

func assembleBreaker(s Settings, section string) *Breaker {
	if !s.IsOn(section) {
		return nil
	}
	text := func(field string) string { return s.InForce(section + "." + field).Text }
	b := &Breaker{Errors: Share(NumberIn(text("errors")) / 100), Requests: int64(NumberIn(text("requests")))}
	b.Window, _ = ParseDuration(text("window"))
	b.Pause, _ = ParseDuration(text("pause"))
	return b
}

// assembleUpstreams gives each class its upstream, and the first breaker stated for that address.
func (p *Policy) assembleUpstreams() {
	s := p.Settings
	breakers := map[string]*Breaker{s["deployment.upstream"].Text: assembleBreaker(s, "deployment.breaker")}
	for _, name := range p.ClassNames() {
		if own := s["classes."+name+".upstream"].Text; own != "" && breakers[own] == nil {
			breakers[own] = assembleBreaker(s, "classes."+name+".breaker")
		}
	}
	for name, class := range p.Classes {
		address := s.InForce("classes." + name + ".upstream").Text
		class.Upstream, _ = url.Parse(address)
		class.Breaker = breakers[address]
	}
}

func (p *Policy) validateUpstreams(found *findings) {
	switchedOn := func(section string) bool {
		if !p.Settings.IsOn(section) {
			p.refuseStated(found, "needs_breaker", section+".errors", section+".requests", section+".window", section+".pause")
		}
		return p.Settings.IsOn(section)
	}
	switchedOn("deployment.breaker")
	for _, name := range p.ClassNames() {
		switch entry := "classes." + name; {
		case !switchedOn(entry+".breaker") || !found.intact(entry+".upstream") || !found.intact(entry+".breaker"):
		case p.Settings[entry+".upstream"].IsZero():
			found.report(entry+".breaker", problem("needs_upstream", nil))
		case *assembleBreaker(p.Settings, entry+".breaker") != *p.Classes[name].Breaker:
			found.report(entry+".breaker", problem("breakers_differ", nil))
		}
	}
}

// Breaks reports whether an open circuit refuses the class's requests. Where the class and the
// deployment both only observe, it is recorded and refuses nothing.
func (p *Policy) Breaks(class *Class) bool {
	return class.Breaker != nil && (class.Mode == Enforce || p.Deployment.Mode == Enforce)
}

func (c caller) upstream() []Statement {
	if c.class.Background {
		return nil
	}
	statements := []Statement{say("shared", nil)}
	if own := c.policy.Settings["classes."+c.class.Name+".upstream"].Text; own != "" {
		statements[0] = say("own", Args{"URL": own})
	}
	if b := c.class.Breaker; b != nil {
		return append(statements,
			say("breaker", Args{"Share": b.Errors.String(), "Requests": b.Requests, "Window": b.Window, "Pause": b.Pause}), say("replicas", nil))
	}
	return append(statements, say("no_breaker", nil))
}
