package limits

import (
	"slices"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
)

// callers has an allowance for each kind of reader in a class.
func (o *outline) callers(class *policyrecord.Class) []allowance {
	all := o.byPlan(class, policyrecord.LevelClass)
	if class.Public {
		all = append(all, o.anonymous(class))
	}
	return all
}

func (o *outline) writeClass(class *policyrecord.Class) {
	all := o.callers(class)
	if anchor := "class-" + class.Name; class.Name == policyrecord.DefaultClass {
		o.add(heading{3, anchor, o.say("class.default", locales.Args{"Name": literal(class.Name)})})
	} else {
		o.add(heading{3, anchor, code(class.Name)})
	}
	if len(class.Routes) > 0 {
		o.add(o.routes(class))
	}
	var rules list
	if slices.ContainsFunc(all, allowance.isLimited) {
		o.add(o.allowances(all, class.Field))
	} else {
		rules = append(rules, o.say("class.unlimited", nil))
	}
	if class.Public {
		rules = append(rules, o.say("class.public", nil))
	}
	if class.IsExempt(policyrecord.ExemptPlan) {
		rules = append(rules, o.say("class.exempt", nil))
	}
	if class.Queue != nil && class.Mode == policyrecord.Enforce {
		rules = append(rules, o.say("class.queue", locales.Args{"Wait": phrase.DurationAfter(o.printer, class.Queue.Wait)}))
	}
	if class.Priority == policyrecord.PriorityLow {
		rules = append(rules, o.say("class.low_priority", nil))
	}
	if w := class.Weigh; w != nil && w.Per == 1 {
		rules = append(rules, o.say("weigh.all_"+string(w.By), nil))
	} else if w != nil {
		rules = append(rules, o.say("weigh."+string(w.By), locales.Args{"Per": o.printer.Number(w.Per)}))
	}
	rules = slices.Concat(rules, o.adaptation(class), o.charges(class), o.bounds(EnforcedBounds(class)))
	o.add(append(rules, o.say("class.retry", locales.Args{
		"Attempts": o.printer.Number(class.Retry.Attempts), "Deadline": phrase.DurationAfter(o.printer, class.Retry.Deadline),
	})))
	if class.Spend != nil && class.Spend.Models != nil {
		o.writeModels(class.Spend)
	}
}

func adapts(class *policyrecord.Class) bool {
	return class.Adaptive != nil && class.Mode == policyrecord.Enforce
}

// adaptation gives the range of a class's limits, and nothing of what moves them.
func (o *outline) adaptation(class *policyrecord.Class) (said []line) {
	if !adapts(class) {
		return nil
	}
	add := func(key string, bound policyrecord.Multiplier) {
		if bound != policyrecord.AsStated {
			said = append(said, o.say(key, locales.Args{"Share": phrase.Share(o.printer, bound.Float())}))
		}
	}
	add("class.lowered", class.Adaptive.Min)
	add("class.raised", class.Adaptive.Max)
	return said
}

func (o *outline) routes(class *policyrecord.Class) table {
	t := table{head: o.sayEach("column", "operation", "weight")}
	for _, route := range class.Routes {
		key := "route.plain"
		switch {
		case route.Host != "" && route.Credential != "":
			key = "route.host_credential"
		case route.Host != "":
			key = "route.host"
		case route.Credential != "":
			key = "route.credential"
		}
		args := locales.Args{"Match": literal(route.Match), "Host": literal(route.Host)}
		if route.Credential != "" {
			args["Credential"] = o.printer.Text("limits.credential."+string(route.Credential), nil)
		}
		t.rows = append(t.rows, []line{o.say(key, args), words(o.printer.Number(route.Weight))})
	}
	return t
}

func (o *outline) bounds(b policyrecord.Bounds) (said []line) {
	p := o.printer
	add := func(key, most, name string) {
		said = append(said, o.say("bound."+key, locales.Args{"Max": most, "Name": literal(name)}))
	}
	if b.BodyBytes != nil {
		add("body", phrase.Size(p, *b.BodyBytes), "")
	}
	if r := b.Records; r != nil && r.Path != "" {
		add("records_in", p.Number(r.Max), r.Path)
	} else if r != nil {
		add("records", p.Number(r.Max), "")
	}
	if b.Files != nil {
		add("files", p.Number(*b.Files), "")
	}
	if b.FileBytes != nil {
		add("file_size", phrase.Size(p, *b.FileBytes), "")
	}
	if b.PageSize != nil {
		add("page_size", p.Number(b.PageSize.Max), b.PageSize.Param)
	}
	if b.GraphQL != nil {
		add("depth", p.Number(b.GraphQL.Depth), "")
		add("complexity", p.Number(b.GraphQL.Complexity), "")
	}
	if b.ResponseBytes != nil {
		add("response", phrase.Size(p, *b.ResponseBytes), "")
	}
	if b.Duration != nil {
		add("duration", phrase.DurationAfter(p, *b.Duration), "")
	}
	add("timeout", phrase.DurationAfter(p, b.Timeout), "")
	return said
}

// EnforcedBounds returns the bounds that a class holds its callers to. One that only observes
// still has its timeout.
func EnforcedBounds(class *policyrecord.Class) policyrecord.Bounds {
	if class.Mode == policyrecord.Observe {
		return policyrecord.Bounds{Timeout: class.Bounds.Timeout}
	}
	bounds := class.Bounds
	if bounds.Duration != nil {
		bounds.Timeout = min(bounds.Timeout, *bounds.Duration)
	}
	return bounds
}
