package tenant

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// ImportSubject is the subject under which the audit log has each import as a whole.
const ImportSubject = "import"

// Import creates and changes the tenants of a file, and adds their keys, in one transaction. It
// takes nothing away: what a file does not mention stays. If any row has a problem, the error is
// an *ImportError and nothing is stored.
func (d *Directory) Import(ctx context.Context, actor records.Actor, file *ImportFile) (ImportResult, error) {
	return d.runImport(ctx, d.feed, actor, file, true)
}

// PreviewImport says what Import would do now. It holds up no other change.
func (d *Directory) PreviewImport(ctx context.Context, file *ImportFile) (ImportResult, error) {
	return d.runImport(ctx, records.NewFeed(rehearsal{d.feed.Store()}), records.Actor{}, file, false)
}

// rehearsal runs updates on a snapshot and drops their writes. That suits an import, which opens
// each tenant once and finds a key that it repeats by itself.
type rehearsal struct{ records.Store }

func (r rehearsal) Update(ctx context.Context, _ []string, change func(records.Tx) error) error {
	return r.View(ctx, func(reader records.Reader) error { return change(droppedWrites{reader}) })
}

type droppedWrites struct{ records.Reader }

func (w droppedWrites) Prefetch(keys []string) error { return records.Prefetch(w.Reader, keys) }

func (droppedWrites) Put(string, []byte) error { return nil }
func (droppedWrites) Delete(string) error      { return nil }

func (d *Directory) runImport(ctx context.Context, feed *records.Feed, actor records.Actor, file *ImportFile, saves bool) (ImportResult, error) {
	// Tenants that only memory knows yet must be changed rather than created.
	if err := d.storeNotes(ctx); err != nil {
		return ImportResult{}, err
	}
	var run *importer
	err := feed.Update(ctx, actor, d.clock.Now(), func(c *records.Change) error {
		policy, err := d.policy(c)
		if err != nil {
			return err
		}
		run = newImporter(c, policy, file, saves)
		run.guard = d.guard
		return run.importAll(ctx, file.rows)
	})
	if err != nil {
		return ImportResult{}, err
	}
	slices.SortFunc(run.result.Sample, func(a, b ImportChange) int { return cmp.Compare(a.Row, b.Row) })
	return run.result, nil
}

// importer is one attempt at a file, within its transaction.
type importer struct {
	change *records.Change
	policy *policyrecord.Policy
	saves  bool
	guard  Guard
	// plans has the policy's name for each way in which the file has written a plan.
	plans map[string]string
	// keys has the first row that gave each key.
	keys     map[Digest]*importRow
	problems ImportError
	result   ImportResult
}

func newImporter(c *records.Change, policy *policyrecord.Policy, file *ImportFile, saves bool) *importer {
	run := &importer{
		change: c, policy: policy, saves: saves, plans: map[string]string{"": ""}, keys: make(map[Digest]*importRow, len(file.rows)),
		problems: ImportError{Problems: slices.Clone(file.problems.Problems), Total: file.problems.Total},
		result:   ImportResult{Rows: len(file.rows), IgnoredColumns: file.ignored},
	}
	for i := range file.rows {
		if row := &file.rows[i]; row.keyColumn != "" && run.keys[row.digest] == nil {
			run.keys[row.digest] = row
		}
	}
	return run
}

func (run *importer) importAll(ctx context.Context, rows []importRow) error {
	keys := make([]string, 0, 2*len(rows))
	for i := range rows {
		if keys = append(keys, tenantPrefix+rows[i].id); rows[i].keyColumn != "" {
			keys = append(keys, rows[i].digest.storeKey())
		}
	}
	if err := run.change.Prefetch(keys); err != nil {
		return err
	}
	for _, rows := range byTenant(rows) {
		if err := cmp.Or(ctx.Err(), run.importTenant(rows)); err != nil {
			return err
		}
	}
	r := &run.result
	switch {
	case run.problems.Total > 0:
		return &run.problems
	case !r.Changes():
		return nil
	}
	return run.change.Audit("tenants_imported", ImportSubject, detail{
		"tenants_created": strconv.Itoa(r.Created), "tenants_changed": strconv.Itoa(r.Changed),
		"keys_added": strconv.Itoa(r.KeysAdded), "downgrades_scheduled": strconv.Itoa(r.Downgrades),
	})
}

// byTenant returns the rows of each tenant, with both in the order of the file.
func byTenant(rows []importRow) (tenants [][]*importRow) {
	index := make(map[string]int, len(rows))
	for i := range rows {
		at, seen := index[rows[i].id]
		if !seen {
			at, index[rows[i].id] = len(tenants), len(tenants)
			tenants = append(tenants, nil)
		}
		tenants[at] = append(tenants[at], &rows[i])
	}
	return tenants
}

// importTenant notes what is wrong with a tenant's rows, and returns only a failure of the store.
func (run *importer) importTenant(rows []*importRow) error {
	e, err := beginEdit(run.change, rows[0].id)
	if err != nil {
		return err
	}
	oldPlan := e.Plan
	if err := run.importProfile(e, rows); err != nil {
		return err
	}
	keys := len(e.keys)
	if err := run.importKeys(e, rows); err != nil || run.problems.Total > 0 {
		return err
	}
	run.result.count(e, ImportChange{Row: rows[0].number, OldPlan: oldPlan, KeysAdded: len(e.keys) - keys})
	if !run.saves {
		return nil
	}
	if e.isNew { // An entry for each of its keys as well would double the log, and say nothing that the keys do not.
		facts := e.done[0].Detail
		facts["keys_added"], e.done = strconv.Itoa(len(e.keys)), nil
		e.did("tenant_imported", facts)
	}
	return e.save()
}

// agreed returns what rows say in a column, with the first row that says it: nil and the first of
// all rows if they leave it empty. It notes each row that says otherwise.
func agreed[T comparable](run *importer, rows []*importRow, column importColumn, cell func(*importRow) T) (stated *T, number int) {
	var empty T
	number = rows[0].number
	for _, row := range rows {
		switch value := cell(row); {
		case value == empty:
		case stated == nil:
			stated, number = new(value), row.number
		case value != *stated:
			run.problems.add(ImportProblem{Row: row.number, Column: string(column), Code: "import_conflict", Args: records.Args{"Row": number}})
		}
	}
	return stated, number
}

func (run *importer) importProfile(e *edit, rows []*importRow) error {
	var patch Patch
	var planRow, dayRow int
	patch.Name, _ = agreed(run, rows, columnName, func(r *importRow) string { return r.name })
	patch.Language, _ = agreed(run, rows, columnLanguage, func(r *importRow) string { return r.language })
	patch.Contact, _ = agreed(run, rows, columnContact, func(r *importRow) string { return r.contact })
	patch.Plan, planRow = agreed(run, rows, columnPlan, func(r *importRow) string { return run.planNamed(r.plan) })
	patch.BillingDay, dayRow = agreed(run, rows, columnBillingDay, func(r *importRow) int { return r.billingDay })
	kind, kindRow := agreed(run, rows, columnKind, func(r *importRow) Kind { return r.kind })
	if kind != nil {
		patch.Service = new(*kind == KindService)
	}
	err := e.patch(run.policy, patch)
	if coded, ok := errors.AsType[*records.Error](err); ok && coded.Code == "service_billing_day" {
		return run.problems.note(dayRow, columnBillingDay, err)
	}
	// An import sets no override and takes no tenant off its plan, so only the kind can raise anything.
	if move, _ := e.move(); err == nil && run.guard != nil && move.Is.Service != move.Was.Service {
		move.Was.Overrides, move.Is.Overrides = nil, nil
		if err := run.guard(e.change, move); err != nil {
			return run.problems.note(kindRow, columnKind, err)
		}
	}
	if err == nil && len(e.done) > 0 && e.overrideProblems(run.policy, run.policy, e.done, e.change.Time) != nil {
		err = records.Invalid("import_plan_override", nil)
	}
	return run.problems.note(planRow, columnPlan, err) // The other cells were checked as they were read.
}

// planNamed returns the one plan that differs from written by letter case at most, or else written.
func (run *importer) planNamed(written string) string {
	name, known := run.plans[written]
	if known {
		return name
	}
	if name = written; run.policy != nil && !hasPlan(run.policy, written) {
		folded := string(fold(nil, written))
		alike := slices.DeleteFunc(run.policy.PlanNames(), func(plan string) bool { return strings.ToLower(plan) != folded })
		if len(alike) == 1 {
			name = alike[0]
		}
	}
	run.plans[written] = name
	return name
}

func (run *importer) importKeys(e *edit, rows []*importRow) error {
	repeats := map[*importRow][]*importRow{}
	for _, row := range rows {
		switch first := run.keys[row.digest]; {
		case row.keyColumn == "" || first == row:
		case first.id == row.id:
			repeats[first] = append(repeats[first], row)
		default:
			run.problems.add(ImportProblem{Row: row.number, Column: string(row.keyColumn), Code: "import_key_shared", Args: records.Args{"Row": first.number}})
		}
	}
	for _, row := range rows {
		if row.keyColumn == "" || run.keys[row.digest] != row {
			continue
		}
		err := run.importKey(e, append([]*importRow{row}, repeats[row]...))
		if err := run.problems.note(row.number, row.keyColumn, err); err != nil {
			return err
		}
	}
	return nil
}

// importKey adds the key that all of rows give, or describes it anew if the tenant has it.
func (run *importer) importKey(e *edit, rows []*importRow) error {
	key := e.workingKey(rows[0].digest)
	var spec KeySpec
	if key != nil {
		spec = KeySpec{Name: key.Name, User: key.User, Test: key.Test}
	}
	name, _ := agreed(run, rows, columnKeyName, func(r *importRow) string { return r.keyName })
	user, _ := agreed(run, rows, columnUser, func(r *importRow) string { return r.user })
	spec.Name, spec.User = or(name, spec.Name), or(user, spec.User)
	if test, _ := agreed(run, rows, columnTest, func(r *importRow) string { return r.test }); test != nil {
		spec.Test = *test == "yes"
	}
	if key != nil {
		return e.describeKey(key, spec)
	}
	_, err := e.addKey(spec, Imported, rows[0].digest)
	return err
}
