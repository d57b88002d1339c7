package page

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/views/ui"
)

// PolicyRecord names what one form edits: "classes.reads", "plans.pro", PolicyIdentity, or the
// deployment if empty.
type PolicyRecord string

// PolicyIdentity is the record of how callers are verified.
const PolicyIdentity PolicyRecord = "identity"

// PolicyRecordOf returns the record that a setting lies in.
func PolicyRecordOf(path string) PolicyRecord {
	if strings.HasPrefix(path, string(PolicyIdentity)+".") {
		return PolicyIdentity
	}
	entry, _ := policyrecord.EntryOf(path)
	return PolicyRecord(entry)
}

// Kind is "classes", "plans", "identity" or "deployment".
func (r PolicyRecord) Kind() string {
	kind, _, _ := strings.Cut(string(r), ".")
	return cmp.Or(kind, "deployment")
}

// Standing reports whether the record is one that every policy has, and that has no name.
func (r PolicyRecord) Standing() bool { return r == "" || r == PolicyIdentity }

func (r PolicyRecord) name() string {
	_, name, _ := strings.Cut(string(r), ".")
	return name
}

func (r PolicyRecord) path() string {
	return strings.TrimSuffix("/policy/"+r.Kind()+"/"+r.name(), "/")
}

// URL is the page that shows the record. A plan is all there on the list.
func (r PolicyRecord) URL() string {
	if r.Kind() == "plans" {
		return "/policy"
	}
	return r.path()
}

func (r PolicyRecord) editURL(draft uint64) string {
	return r.path() + "/edit" + policyDraftQuery(draft)
}

func (r PolicyRecord) title() templ.Component {
	return ui.Sentence("editor.record."+r.Kind(), locales.Args{"Name": ui.ID(r.name())})
}

func policyClass(name string) PolicyRecord { return PolicyRecord("classes." + name) }

func policyDraftQuery(draft uint64) string {
	if draft == 0 {
		return ""
	}
	return "?draft=" + policyNumber(draft)
}

// PolicyDraftURL is a draft's first page.
func PolicyDraftURL(id uint64) string { return "/policy/drafts/" + policyNumber(id) }

func policyVersionURL(number uint64) string { return "/policy/versions/" + policyNumber(number) }

// policyNumber writes the number of a version or a draft, which is a name and is never grouped.
func policyNumber(n uint64) string { return strconv.FormatUint(n, 10) }

func policyNumbered(ctx context.Context, key string, n uint64) string {
	return ui.Printer(ctx).Text(key, locales.Args{"Number": n})
}

// PolicyLimit is the section that states one limit, such as "classes.reads.plans.pro.tenant".
type PolicyLimit string

// PolicyLimitOf returns the limit that a field is part of; empty if it is part of none.
func PolicyLimitOf(field policyrecord.Field) PolicyLimit {
	if field.Scope == "" {
		return ""
	}
	return PolicyLimit(strings.TrimSuffix(field.Path, "."+field.Name()))
}

// Fields lists the limit's settings.
func (l PolicyLimit) Fields() []policyrecord.Field { return policyrecord.FieldsUnder(string(l)) }

func (l PolicyLimit) scope() policyrecord.Scope {
	return policyrecord.Scope(l[strings.LastIndexByte(string(l), '.')+1:])
}

func (l PolicyLimit) level() policyrecord.Level {
	switch PolicyRecordOf(string(l)).Kind() {
	case "classes":
		return policyrecord.LevelClass
	case "plans":
		return policyrecord.LevelPlan
	}
	return policyrecord.LevelDeployment
}

// plan names the plan for which a class changes its own limit, if this is such an entry.
func (l PolicyLimit) plan() string {
	if needs := policyrecord.Needs(string(l)); len(needs) == 2 {
		return PolicyRecord(needs[1]).name()
	}
	return ""
}

func (l PolicyLimit) subject(p *locales.Printer) string {
	subject := phrase.Subject(p, l.level(), l.scope())
	if plan := l.plan(); plan != "" {
		return p.Text("editor.limit.on_plan", locales.Args{"Subject": subject, "Plan": locales.Isolate(plan)})
	}
	return subject
}

// under works the limit out from settings, which need not be valid, with what it inherits. It is
// nil if they leave it unlimited.
func (l PolicyLimit) under(settings policyrecord.Settings) (*policyrecord.Effective, policyrecord.Problems) {
	var limit policyrecord.Limit
	for _, field := range l.Fields() {
		if field.Feature { // It says what is metered, not how much.
			continue
		}
		if problems := limit.Set(field.Name(), settings.InForce(field.Path).Text); problems != nil {
			return nil, problems
		}
	}
	alone := &policyrecord.Class{Limits: policyrecord.Limits{l.scope(): limit}}
	applying := new(policyrecord.Policy).Applying(alone, "", nil)
	if len(applying) == 0 {
		return nil, nil
	}
	applying[0].Level = l.level()
	return &applying[0], nil
}

// amount says how much the limit allows under valid settings, for a place that says whose it is.
func (l PolicyLimit) amount(p *locales.Printer, settings policyrecord.Settings) string {
	limit, _ := l.under(settings)
	switch {
	case limit == nil:
		return p.Text("editor.limit.none", nil)
	case limit.Counted != policyrecord.PerDeployment:
		return phrase.Effective(p, *limit)
	}
	return phrase.Amount(p, *limit)
}

// policyLine is one limit of a class, for everyone or for the tenants of a plan.
type policyLine struct {
	plan  string
	limit policyrecord.Effective
	// from is set for a field limit.
	from string
}

// policyClassLines lists a class's own limits, and then those that it changes for a plan.
func policyClassLines(policy *policyrecord.Policy, class *policyrecord.Class) (lines []policyLine) {
	for _, plan := range append([]string{""}, slices.Sorted(maps.Keys(class.Plans))...) {
		for _, limit := range policy.Applying(class, plan, nil) {
			if _, changed := class.Plans[plan][limit.Scope]; limit.Level == policyrecord.LevelClass && (plan == "" || changed) {
				line := policyLine{plan: plan, limit: limit}
				if limit.Scope == policyrecord.ScopeField {
					line.from = class.Field.String()
				}
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// policyLinesAcross lists the limits that a plan, or with none the deployment, sets across classes.
func policyLinesAcross(policy *policyrecord.Policy, plan string) (lines []policyLine) {
	for _, limit := range policy.Applying(&policyrecord.Class{}, plan, nil) {
		if (limit.Level == policyrecord.LevelPlan) == (plan != "") {
			lines = append(lines, policyLine{limit: limit})
		}
	}
	return lines
}

// sentence leaves the mode out, which pages show beside it.
func (l policyLine) sentence(ctx context.Context) string {
	l.limit.Observed = false
	return phrase.Effective(ui.Printer(ctx), l.limit)
}

// policyEssentials are the topics of a record that are shown first, in this order.
var policyEssentials = []string{
	"record.mode", "record.metered", "record.rate", "record.burst", "record.concurrency", "record.bounds",
	"record.outage", "record.owner",
}

func policyTopics(ctx context.Context, record policyrecord.Record) (essential, rest []phrase.Topic) {
	for _, topic := range phrase.Record(ui.Printer(ctx), record) {
		if slices.Contains(policyEssentials, topic.Key) {
			essential = append(essential, topic)
		} else {
			rest = append(rest, topic)
		}
	}
	slices.SortFunc(essential, func(a, b phrase.Topic) int {
		return slices.Index(policyEssentials, a.Key) - slices.Index(policyEssentials, b.Key)
	})
	return essential, rest
}

// PolicyFields lists every setting of a record, with a class's entries for the given plans.
func PolicyFields(record PolicyRecord, plans []string) []policyrecord.Field {
	if record == "" {
		return policyrecord.FieldsUnder("deployment")
	}
	fields := policyrecord.FieldsUnder(string(record))
	for _, plan := range plans {
		fields = append(fields, policyrecord.FieldsUnder(string(record)+".plans."+plan)...)
	}
	return fields
}

// policyIsCode reports whether a field's values run left to right whatever the language.
func policyIsCode(field policyrecord.Field) bool {
	return field.Type.IsList() || slices.Contains([]policyrecord.Type{
		policyrecord.TypeURL, policyrecord.TypeZone, policyrecord.TypeCurrency, policyrecord.TypeEndpoint, policyrecord.TypeRegion,
		policyrecord.TypeSource, policyrecord.TypeBodyPath, policyrecord.TypeParameter, policyrecord.TypeStatusURL,
	}, field.Type) || field.Section() == "identity.jwt"
}
