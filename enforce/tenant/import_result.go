package tenant

import (
	"slices"
	"strings"
)

const (
	// samplesPerKind is how many tenants a result shows of those created, changed and downgraded.
	samplesPerKind = 8
	// maxSampleSteps is how many changes it shows of each.
	maxSampleSteps = 5
)

// ImportResult says what an import did, or would do. Created, Changed and Unchanged count tenants.
type ImportResult struct {
	Rows                        int
	Created, Changed, Unchanged int
	KeysAdded                   int
	// Downgrades counts the changed tenants whose new plan waits for the end of a period, and
	// Cancelled those whose waiting plan the file calls off.
	Downgrades, Cancelled int
	// IgnoredColumns has the titles of the columns that were not read.
	IgnoredColumns []string
	// Sample has the first few tenants of each kind of change, in the order of their rows.
	Sample []ImportChange
}

// Changes reports whether anything is written.
func (r ImportResult) Changes() bool { return r.Created+r.Changed > 0 }

// ImportChange is a tenant as an import leaves it.
type ImportChange struct {
	// Row is the tenant's first.
	Row           int
	ID, Name      string
	Created       bool
	Plan, OldPlan string
	Pending       *PlanChange
	KeysAdded     int
	// Steps has the first few changes to an existing tenant, other than new keys.
	Steps []Step
}

// count adds a finished edit to the result. change has what the edit itself does not say.
func (r *ImportResult) count(e *edit, change ImportChange) {
	did := func(action string) bool {
		return slices.ContainsFunc(e.done, func(s Step) bool { return s.Action == action })
	}
	r.KeysAdded += change.KeysAdded
	var ofItsKind int
	switch {
	case len(e.done) == 0:
		r.Unchanged++
		return
	case e.isNew:
		r.Created++
		ofItsKind = r.Created
	case did("plan_change_scheduled"):
		r.Changed, r.Downgrades = r.Changed+1, r.Downgrades+1
		ofItsKind = r.Downgrades
	case did("plan_change_cancelled"):
		r.Changed, r.Cancelled = r.Changed+1, r.Cancelled+1
		ofItsKind = r.Cancelled
	default:
		r.Changed++
		ofItsKind = r.Changed - r.Downgrades - r.Cancelled
	}
	if ofItsKind > samplesPerKind {
		return
	}
	change.ID, change.Name, change.Created, change.Plan, change.Pending = e.ID, e.Name, e.isNew, e.Plan, e.pending
	for _, step := range e.done {
		if !e.isNew && !strings.HasSuffix(step.Action, "key_imported") && len(change.Steps) < maxSampleSteps {
			change.Steps = append(change.Steps, step)
		}
	}
	r.Sample = append(r.Sample, change)
}
