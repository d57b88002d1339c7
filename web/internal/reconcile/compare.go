package reconcile

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// Options say how to read a statement, and what to compare it with. All may be empty.
type Options struct {
	// Name is the file's.
	Name string
	// From and To are as in Params. Each defaults to the day of the file's first or last date.
	From, To string
	// Classes defaults to those of the operations that the statement names.
	Classes []string
	// IDColumn and AmountColumn are titles, for a file whose own are not known.
	IDColumn, AmountColumn string
	// DateOrder is DayFirst or MonthFirst, for a file whose dates do not show it.
	DateOrder string
}

// margin is how far outside the range a line's operation is looked for: the provider's clock, zone
// and moment of charging are not ours.
const margin = 3 * 24 * time.Hour

// Compare reads a statement, sets it beside the ledger, and keeps the result. Its error may be a
// *FileError or a *rejections.ParamError.
func Compare(ctx context.Context, n *node.Node, actor records.Actor, data []byte, o Options) (Statement, error) {
	policy := n.Publisher.Live().Policy
	now := n.Clock.Now().In(policy.Deployment.Zone)
	within, err := Params{From: o.From, To: o.To}.Select(now)
	if err != nil {
		return Statement{}, err
	}
	if !slices.Contains([]string{"", DayFirst, MonthFirst}, o.DateOrder) {
		return Statement{}, records.Invalid("statement_order", nil)
	}
	f, err := readFile(data, o, policy.Deployment.Currency, now)
	if err != nil {
		return Statement{}, err
	}
	c := &comparison{unit: minorUnit(policy.Deployment.Currency), lists: map[Kind][]Difference{}, Statement: Statement{
		Name: brief(locales.Typed(o.Name)), Time: now.UTC(), By: actor, Currency: policy.Deployment.Currency, Columns: map[string]string{},
		Classes: slices.Compact(slices.Sorted(slices.Values(o.Classes))), Lines: int64(len(f.lines)), Negated: f.negated, Differences: map[Kind]Tally{},
	}}
	for role, at := range f.header.at {
		c.Columns[string(role)] = f.header.titles[at]
	}
	if err := cmp.Or(c.setRange(f, within.filter, now), checkClasses(ctx, n, c.Classes)); err != nil {
		return Statement{}, err
	}
	c.Gaps = n.Restores.Gaps(c.From, c.To)
	c.indexLines(f)
	if err := c.eachOperation(ctx, n.Ledger, margin, c.offer); err != nil {
		return Statement{}, err
	}
	c.match(f)
	if err := c.eachOperation(ctx, n.Ledger, 0, c.noteAbsence); err != nil {
		return Statement{}, err
	}
	if len(c.Classes) == 0 {
		c.Classes = PaidClasses(policy)
	}
	return keep(ctx, n.Records, c.Statement, c.lists)
}

// checkClasses allows a class that has left the policy, since its operations outlive it.
func checkClasses(ctx context.Context, n *node.Node, classes []string) error {
	for _, class := range classes {
		if slices.Contains(PaidClasses(n.Publisher.Live().Policy), class) {
			continue
		}
		some, err := n.Ledger.Operations(ctx, ledger.Filter{Class: class}, records.PageRequest{Limit: 1})
		if err != nil {
			return err
		}
		if class == "" || len(some.Items) == 0 || !some.Items[0].Paid {
			return records.Invalid("spending_no_class", records.Args{"Class": brief(class)})
		}
	}
	return nil
}

type comparison struct {
	Statement
	unit  policyrecord.Money
	lists map[Kind][]Difference
	// byID and byReference have a key for each id on the statement, and under it the operations it fits.
	byID, byReference map[key]*candidates
	// named has the operations that a line means, or may mean.
	named map[key]bool
	// usesOurIDs says that the statement would name an operation that has no reference.
	usesOurIDs bool
}

// key is an id with its tenant, if that is known.
type key struct{ tenant, id string }

func folded(tenant, id string) key { return key{strings.ToLower(tenant), strings.ToLower(id)} }

type candidates struct {
	all []*charge
	// disputed is set once they are all in named.
	disputed bool
}

// charge is an operation, with what the statement's lines for it add up to.
type charge struct {
	Difference
	running, priced bool
}

func (c *comparison) setRange(f *file, given ledger.Filter, now time.Time) error {
	var first, last time.Time
	for _, l := range f.lines {
		if !l.date.IsZero() && (first.IsZero() || l.date.Before(first)) {
			first = l.date
		}
		if l.date.After(last) {
			last = l.date
		}
	}
	if last.IsZero() && given.From.IsZero() {
		return records.Invalid("statement_no_range", nil)
	}
	start, _ := limit.Day(first, now.Location())
	_, end := limit.Day(cmp.Or(last, now), now.Location())
	if c.From, c.To = cmp.Or(given.From, start).UTC(), cmp.Or(given.To, end).UTC(); !c.To.After(c.From) {
		return records.Invalid("statement_outside", nil)
	}
	return nil
}

func (c *comparison) inRange(at time.Time) bool { return !at.Before(c.From) && at.Before(c.To) }

func (c *comparison) indexLines(f *file) {
	c.usesOurIDs = slices.Contains(ourTitles, letters(c.Columns[string(columnOperation)]))
	c.byID, c.byReference, c.named = make(map[key]*candidates, len(f.lines)), make(map[key]*candidates, len(f.lines)), make(map[key]bool, len(f.lines))
	for _, l := range f.lines {
		// Providers call our id a reference too, so a line with one id is tried as both.
		c.byReference[folded("", cmp.Or(l.reference, l.operation))] = nil
		c.byID[folded(l.tenant, cmp.Or(l.operation, l.reference))] = nil
	}
}

// eachOperation visits the paid operations of the classes, or of all if there are none yet.
func (c *comparison) eachOperation(ctx context.Context, l *ledger.Ledger, margin time.Duration, visit func(ledger.Operation)) error {
	classes := c.Classes
	if len(classes) == 0 {
		classes = []string{""}
	}
	for _, class := range classes {
		err := l.EachOperation(ctx, ledger.Filter{Class: class, From: c.From.Add(-margin), To: c.To.Add(margin)}, func(o ledger.Operation) error {
			if o.Paid && o.Currency == c.Currency {
				visit(o)
			}
			return ctx.Err()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func differenceOf(o ledger.Operation) Difference {
	d := Difference{Tenant: o.Tenant, ID: o.ID, Reference: o.Reference, Class: o.Class, State: o.State, Ours: o.Cost, ReservedAt: o.ReservedAt.UTC()}
	if o.Open() {
		d.Ours = o.Estimate
	}
	return d
}

// offer files an operation under each of the statement's ids that fits it.
func (c *comparison) offer(o ledger.Operation) {
	var offered *charge
	file := func(index map[key]*candidates, k key) {
		if found, wanted := index[k]; wanted && k.id != "" {
			if offered == nil {
				offered = &charge{Difference: differenceOf(o), running: o.Cause == ""}
			}
			found = cmp.Or(found, &candidates{})
			found.all, index[k] = append(found.all, offered), found
		}
	}
	file(c.byReference, folded("", o.Reference))
	file(c.byID, folded("", o.ID))
	file(c.byID, folded(cmp.Or(o.Tenant, policyrecord.NoTenant), o.ID))
}

// fewCandidates is as many as are told apart by their letter case.
const fewCandidates = 16

// find returns the one operation that a line means, or says that it fits several.
func (c *comparison) find(l line) (meant *charge, ambiguous bool) {
	reference, id := cmp.Or(l.reference, l.operation), cmp.Or(l.operation, l.reference)
	byReference, byID := c.byReference[folded("", reference)], c.byID[folded(l.tenant, id)]
	if meant = byReference.one(func(o *charge) bool { return o.Reference == reference }); meant != nil {
		c.usesOurIDs = c.usesOurIDs || meant.ID == l.operation
		return meant, false
	}
	if meant = byID.one(func(o *charge) bool { return o.ID == id && (l.tenant == "" || l.tenant == o.Tenant) }); meant != nil {
		c.usesOurIDs = true
		return meant, false
	}
	for _, several := range []*candidates{byReference, byID} {
		if several != nil && !several.disputed {
			several.disputed = true
			for _, o := range several.all {
				c.named[key{o.Tenant, o.ID}] = true
			}
		}
	}
	return nil, byReference != nil || byID != nil
}

// one returns the only candidate, or the only one that is spelled exactly so.
func (c *candidates) one(exact func(*charge) bool) *charge {
	if c == nil || len(c.all) > fewCandidates {
		return nil
	}
	if len(c.all) == 1 {
		return c.all[0]
	}
	if at := slices.IndexFunc(c.all, exact); at >= 0 && !slices.ContainsFunc(c.all[at+1:], exact) {
		return c.all[at]
	}
	return nil
}

// match adds each line to its operation, or to the other lines of its id, and judges the sums.
func (c *comparison) match(f *file) {
	var charges []*charge
	strangers, kinds, classes := map[[3]string]*charge{}, map[*charge]Kind{}, map[string]bool{}
	for _, l := range f.lines {
		to, ambiguous := c.find(l)
		if to == nil && !l.date.IsZero() && !c.inRange(l.date) {
			c.Outside++
			continue
		}
		if name := [3]string{l.tenant, l.operation, l.reference}; to == nil {
			if to = strangers[name]; to == nil || l.operation+l.reference == "" {
				to = &charge{Difference: Difference{Tenant: Tenant(l.tenant), ID: l.operation, Reference: l.reference}}
				if strangers[name], kinds[to] = to, Unknown; ambiguous {
					kinds[to] = Ambiguous
				}
			}
		}
		if to.Lines++; to.Lines == 1 {
			to.Row, charges = l.row, append(charges, to)
		}
		to.Theirs, to.priced = to.Theirs+l.amount, to.priced || l.written != nil
	}
	for _, o := range charges {
		kind := kinds[o]
		if kind == "" {
			c.Matched++
			c.named[key{o.Tenant, o.ID}], classes[o.Class], kind = true, true, c.judge(o)
		}
		if kind != Unknown || o.Theirs != 0 {
			c.note(kind, o.Difference)
		}
	}
	if len(c.Classes) == 0 {
		c.Classes = slices.Sorted(maps.Keys(classes))
	}
}

// judge returns no kind for an operation on which the two agree.
func (c *comparison) judge(o *charge) Kind {
	switch {
	case o.running || !o.priced || o.Theirs < 0:
		return Undecided
	case o.State == ledger.Uncertain || o.State == ledger.Reserved:
		return OpenCharged
	case o.Theirs == o.Ours, o.Theirs%c.unit == 0 && max(o.Theirs-o.Ours, o.Ours-o.Theirs) < c.unit:
		return ""
	}
	return OtherAmount
}

func (c *comparison) noteAbsence(o ledger.Operation) {
	switch {
	case c.named[key{o.Tenant, o.ID}], o.State != ledger.Uncertain && (o.State != ledger.Settled || o.Cost == 0):
	case o.Reference == "" && !c.usesOurIDs:
		c.note(Untraceable, differenceOf(o))
	case o.State == ledger.Uncertain:
		c.note(OpenAbsent, differenceOf(o))
	default:
		c.note(NotCharged, differenceOf(o))
	}
}

func (c *comparison) note(kind Kind, d Difference) {
	if c.Theirs += d.Theirs; d.State == ledger.Settled {
		c.Ours = min(c.Ours+d.Ours, policyrecord.MaxMoney)
	}
	if kind == "" {
		c.Agreed.add(d.Ours, d.Theirs)
		return
	}
	tally := c.Differences[kind]
	if tally.add(d.Ours, d.Theirs); tally.Listed < MaxLines {
		tally.Listed, c.lists[kind] = tally.Listed+1, append(c.lists[kind], d)
	}
	c.Differences[kind] = tally
}
