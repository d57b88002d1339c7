package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Wording writes a message in the language that the routes' notes should be in.
type Wording func(key string, args policyrecord.Args) string

// Proposal is a policy with a document's operations added.
type Proposal struct {
	Policy *policyrecord.Policy
	// Classes are those that gained routes; none if the policy routed everything already.
	Classes []Proposed
	// Added counts the new routes, and Routed those that the policy had no need of.
	Added, Routed int
	// Cautions are for whoever publishes the proposal. Remarks are about its operations.
	Cautions, Remarks policyrecord.Problems

	settings policyrecord.Settings
}

// Proposed is a class that gains routes.
type Proposed struct {
	Name   string
	Routes int
	// New is false for a class that the policy had, in observe mode and with the same bounds.
	New bool

	group group
}

// group is what the operations of one class have in common.
type group struct {
	public bool
	kind   kind
	bounds bounds
}

// maxVariants bounds the classes of one kind that differ only in their bounds. Operations with the
// rarest bounds beyond it get none.
const maxVariants = 8

// starts has each kind's name, and limits to begin with: a tenant's, or in a public class an address's.
var starts = [...]struct{ name, rate, publicRate, concurrency string }{
	reads:   {"reads", "600/min", "120/min", ""},
	lists:   {"lists", "120/min", "60/min", ""},
	writes:  {"writes", "120/min", "20/min", ""},
	batches: {"batches", "20/min", "10/min", "2"},
	uploads: {"uploads", "30/min", "10/min", "4"},
}

// Propose adds to a policy the operations that it does not route yet.
func (d *Document) Propose(policy *policyrecord.Policy, word Wording) (*Proposal, policyrecord.Problems) {
	p := &Proposal{settings: policy.Settings.Clone(), Remarks: slices.Clone(d.Remarks)}
	coverage := CoverageOf(policy)
	groups := map[group][]operation{}
	for _, o := range d.routes {
		if coverage.Routes(o.pattern) {
			p.Routed++
		} else if old, loses := coverage.displaced(o.pattern); loses {
			p.remark(o, "overlaps", args{"Route": old.pattern.String(), "Class": old.class})
		} else {
			g := group{o.public, o.kind, o.bounds}
			groups[g] = append(groups[g], o)
			p.Added++
		}
	}
	p.foldRare(groups)
	for _, g := range slices.SortedFunc(maps.Keys(groups), compareGroups) {
		if problems := p.addClass(policy, g, groups[g], word); problems != nil {
			return nil, problems
		}
	}
	if len(p.settings.YAML()) > policyrecord.MaxFileBytes {
		return nil, tooMany()
	}
	p.caution(policy)
	var problems policyrecord.Problems
	if p.Policy, problems = policyrecord.Build(p.settings); problems != nil {
		return nil, problems
	}
	return p, nil
}

func (p *Proposal) remark(o operation, code string, args args) {
	remark := problem(code, args)
	remark.Path = o.pattern.String()
	p.Remarks = append(p.Remarks, remark)
}

func (g group) name() string {
	name := starts[g.kind].name
	if g.public {
		name = "public-" + name
	}
	b := g.bounds
	if size := cmp.Or(b.body, b.fileSize); size > 0 {
		return name + "-" + policyrecord.FormatSize(size)
	}
	if most := cmp.Or(b.records, b.pageSize, b.files); most > 0 {
		return name + "-" + strconv.FormatInt(most, 10)
	}
	return name
}

func compareGroups(a, b group) int {
	order := func(g group) []int64 {
		rank := int64(g.kind)
		if g.public {
			rank += int64(len(starts))
		}
		return []int64{rank, g.bounds.records, g.bounds.pageSize, g.bounds.body, g.bounds.fileSize, g.bounds.files}
	}
	return cmp.Or(slices.Compare(order(a), order(b)),
		cmp.Compare(a.bounds.pageParam, b.bounds.pageParam), cmp.Compare(a.bounds.recordsPath, b.bounds.recordsPath))
}

func (p *Proposal) foldRare(groups map[group][]operation) {
	variants := map[group]int{}
	for _, g := range slices.SortedFunc(maps.Keys(groups), func(a, b group) int {
		return cmp.Or(len(groups[b])-len(groups[a]), compareGroups(a, b))
	}) {
		unbounded := group{public: g.public, kind: g.kind}
		if g == unbounded {
			continue
		}
		if variants[unbounded]++; variants[unbounded] > maxVariants {
			for _, o := range groups[g] {
				p.remark(o, "rare_bounds", nil)
			}
			groups[unbounded] = append(groups[unbounded], groups[g]...)
			delete(groups, g)
		}
	}
}

// settings has what every class of the group says, by its path within the class.
func (g group) settings() map[string]string {
	number := func(n int64) string {
		if n == 0 {
			return ""
		}
		return strconv.FormatInt(n, 10)
	}
	b := g.bounds
	stated := map[string]string{
		"bounds.page_size.param": b.pageParam, "bounds.page_size.max": number(b.pageSize),
		"bounds.records.path": b.recordsPath, "bounds.records.max": number(b.records),
		"bounds.files": number(b.files), "bounds.file_size": number(b.fileSize), "bounds.body": number(b.body),
		"mode": string(policyrecord.Observe),
	}
	if start := starts[g.kind]; g.public {
		stated["public"], stated["limits.ip.rate"] = "true", start.publicRate
	} else {
		stated["limits.tenant.rate"], stated["limits.tenant.concurrency"] = start.rate, start.concurrency
	}
	return stated
}

func (p *Proposal) addClass(policy *policyrecord.Policy, g group, operations []operation, word Wording) (problems policyrecord.Problems) {
	class := Proposed{Name: g.name(), Routes: len(operations), group: g}
	for n := 2; ; n++ {
		entry, fresh := "classes."+class.Name, policyrecord.Settings{}
		for path, text := range g.settings() {
			problems = append(problems, fresh.Set(entry+"."+path, text)...)
		}
		if _, taken := p.settings[entry]; !taken {
			class.New = true
			maps.Copy(p.settings, fresh)
			break
		}
		if old := policy.Classes[class.Name]; old != nil && old.Mode == policyrecord.Observe && old.Public == g.public &&
			old.Field == nil && boundsOf(policy.Settings, entry).Equal(boundsOf(fresh, entry)) {
			break
		}
		class.Name = g.name() + "-" + strconv.Itoa(n)
	}
	path := "classes." + class.Name + ".routes"
	routes := slices.Clone(p.settings[path].List)
	for _, o := range operations {
		routes = append(routes, policyrecord.Route{Match: o.pattern.String(), Note: o.note(word)}.String())
	}
	p.Classes = append(p.Classes, class)
	return append(problems, p.settings.Set(path, strings.Join(routes, "\n"))...)
}

func boundsOf(settings policyrecord.Settings, entry string) policyrecord.Settings {
	stated := maps.Clone(settings)
	maps.DeleteFunc(stated, func(path string, _ policyrecord.Value) bool { return !strings.HasPrefix(path, entry+".bounds.") })
	return stated
}

func (w work) note(word Wording) string {
	sentences := make([]string, len(w.signs))
	for i, s := range w.signs {
		sentences[i] = word("inventory.work."+s.code, args{"Most": s.most})
	}
	return strings.Join(sentences, " ")
}

// caution names what the added operations are held to today, for lack of a route, and would not be.
func (p *Proposal) caution(policy *policyrecord.Policy) {
	unrouted := policy.Classes[policyrecord.DefaultClass]
	if p.Added > 0 && unrouted.Mode == policyrecord.Enforce && (len(unrouted.Limits)+len(unrouted.Plans) > 0 || unrouted.Inspects()) {
		p.Cautions = append(p.Cautions, problem("leaves_default", nil))
	}
	if policy.NeedsCredential(unrouted) && slices.ContainsFunc(p.Classes, func(c Proposed) bool { return c.group.public }) {
		p.Cautions = append(p.Cautions, problem("opens", nil))
	}
}
