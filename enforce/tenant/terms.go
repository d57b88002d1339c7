package tenant

import (
	"maps"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Terms are what sets one tenant's limits.
type Terms struct {
	// Plan is the one that the tenant waits for, if it does.
	Plan      string
	Service   bool
	Overrides []Override
}

// Override returns the override in a class, expired or not, or nil.
func (t Terms) Override(class string) *Override {
	if at := slices.IndexFunc(t.Overrides, func(o Override) bool { return o.Class == class }); at >= 0 {
		return &t.Overrides[at]
	}
	return nil
}

// Move is what one transaction does to a tenant's terms.
type Move struct {
	Tenant  string
	Was, Is Terms
}

// A Guard may refuse a Move, within its transaction.
type Guard func(*records.Change, Move) error

// GuardWith puts a guard on every change that a person makes to a tenant through the directory.
// Call it before the first.
func (d *Directory) GuardWith(guard Guard) { d.guard = guard }

func (r *record) terms() Terms { return Terms{r.askedPlan(), r.Service, slices.Clone(r.overrides)} }

func (e *edit) move() (_ Move, moved bool) {
	is := e.terms()
	return Move{e.ID, e.opened, is}, is.Plan != e.opened.Plan || is.Service != e.opened.Service || !slices.EqualFunc(is.Overrides, e.opened.Overrides, Override.Equal)
}

// Equal reports whether two overrides say the same.
func (o Override) Equal(other Override) bool {
	return o.Class == other.Class && o.Reason == other.Reason && o.Expires.Equal(other.Expires) &&
		maps.EqualFunc(o.Limits, other.Limits, policyrecord.Limit.Equal)
}

func (d *Directory) saveGuarded(e *edit) error {
	if move, moved := e.move(); moved && d.guard != nil {
		if err := d.guard(e.change, move); err != nil {
			return err
		}
	}
	return e.save()
}

// Edited is what a transaction has done to tenants. No guard has seen it: its caller judges it.
type Edited struct {
	Steps []Step
	Moves []Move
	// Joined is how many more tenants each plan has, with "" for none. It is negative for fewer.
	Joined map[string]int64
}

func (done *Edited) add(e *edit) {
	done.Steps = append(done.Steps, e.done...)
	if move, moved := e.move(); moved {
		done.Moves = append(done.Moves, move)
	}
	if done.Joined == nil {
		done.Joined = map[string]int64{}
	}
	if !e.isNew {
		done.Joined[e.storedPlan]--
	}
	done.Joined[e.Plan]++
}

// TermsOf reads a tenant's terms.
func TermsOf(r records.Reader, id string) (Terms, error) {
	stored, err := getRecord(r, id)
	if err != nil {
		return Terms{}, err
	}
	return stored.terms(), nil
}

// Overridden lists the ids of the tenants that have overrides, and fetches their records.
func Overridden(r records.Reader) (ids []string, err error) {
	err = r.Scan(records.Span{Prefix: overriddenPrefix}, func(key string, _ []byte) (bool, error) {
		ids = append(ids, strings.TrimPrefix(key, overriddenPrefix))
		return true, nil
	})
	if err != nil {
		return nil, err
	}
	return ids, records.PrefetchUnder(r, tenantPrefix, ids)
}

// SetOverrideIn is SetOverride within a transaction that leaves policy live.
func SetOverrideIn(c *records.Change, policy *policyrecord.Policy, id string, o Override) (done Edited, err error) {
	e, err := openStored(c, id)
	if err == nil {
		o, err = o.clean(c.Time)
	}
	if err != nil {
		return done, err
	}
	if problems := e.checkOverride(policy, o); problems != nil {
		return done, problems
	}
	e.setOverride(o)
	done.add(e)
	return done, e.save()
}

// UndoOverrideIn puts back the override that a tenant had in a class, or none if that is nil. A file
// that stated the present one counts as never having done so.
func UndoOverrideIn(c *records.Change, id, class string, earlier *Override) (done Edited, err error) {
	e, err := openStored(c, id)
	if err != nil {
		return done, err
	}
	if present := e.opened.Override(class); present != nil {
		if err := forgetInFile(c, id, *present, earlier); err != nil {
			return done, err
		}
	}
	if earlier == nil {
		e.removeOverride(class, "override_removed")
	} else {
		e.setOverride(*earlier)
	}
	done.add(e)
	return done, e.save()
}

func forgetInFile(c *records.Change, id string, present Override, earlier *Override) error {
	file, _, err := records.Get[fileState](c, filePrefix+id)
	if err != nil || file.Applied == nil || !maps.EqualFunc(file.Applied.Overrides[present.Class], present.Limits, policyrecord.Limit.Equal) {
		return err
	}
	if slices.Equal(file.AtStart, entryDigest(file.Applied)) {
		file.AtStart = nil
	}
	if delete(file.Applied.Overrides, present.Class); earlier != nil {
		file.Applied.Overrides[present.Class] = earlier.Limits
	}
	return records.Put(c, filePrefix+id, file)
}

func openStored(c *records.Change, id string) (*edit, error) {
	stored, err := getRecord(c, id)
	if err != nil {
		return nil, err
	}
	return openEdit(c, stored)
}

// EachTerms visits some tenants, with the plan that each is on until any pending change.
func EachTerms(r records.Reader, ids []string, visit func(id, plan string, terms Terms)) error {
	for _, id := range ids {
		stored, err := getRecord(r, id)
		if err != nil {
			return err
		}
		visit(id, stored.Plan, stored.terms())
	}
	return nil
}
