package api

import (
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
)

func (a *api) importCalls() {
	op := operation("POST /tenants/import", admin, "import-tenants", "Create and change tenants, and add their keys, from CSV")
	op.MaxBodyBytes = tenant.MaxImportBytes + 1 // huma refuses a body that reaches its bound.
	answer(a, op, a.importTenants)
}

type importInput struct {
	DryRun  bool   `query:"dry_run" doc:"Say what would change, and change nothing."`
	RawBody []byte `contentType:"text/csv"`
}

// Resolve refuses an empty dry_run, as the policy's calls do.
func (in *importInput) Resolve(ctx huma.Context) []error {
	return (&FileInput{DryRun: in.DryRun}).Resolve(ctx)
}

type importView struct {
	DryRun         bool               `json:"dry_run"`
	Rows           int                `json:"rows"`
	Created        int                `json:"created" doc:"Tenants, as are changed and unchanged."`
	Changed        int                `json:"changed"`
	Unchanged      int                `json:"unchanged"`
	KeysAdded      int                `json:"keys_added"`
	Downgrades     int                `json:"downgrades_scheduled" doc:"Changed tenants whose new plan waits for the end of their billing period."`
	Cancelled      int                `json:"downgrades_cancelled" doc:"Changed tenants for which the file names another plan than the one that was waiting."`
	IgnoredColumns []string           `json:"ignored_columns" nullable:"false"`
	Sample         []importChangeView `json:"sample" nullable:"false" doc:"The first few tenants of each kind of change."`
}

type importChangeView struct {
	Row         int           `json:"row" doc:"The tenant's first row, as a spreadsheet numbers it."`
	ID          string        `json:"id"`
	Name        string        `json:"name"`
	Created     bool          `json:"created"`
	Plan        string        `json:"plan" doc:"The plan in force after the import."`
	PendingPlan string        `json:"pending_plan,omitempty"`
	PendingAt   time.Time     `json:"pending_at,omitzero"`
	KeysAdded   int           `json:"keys_added"`
	Changes     []tenant.Step `json:"changes,omitempty" nullable:"false" doc:"The first few changes to an existing tenant, other than new keys, as the audit log has them."`
}

func viewImportChange(change tenant.ImportChange) importChangeView {
	view := importChangeView{
		Row: change.Row, ID: change.ID, Name: change.Name, Created: change.Created, Plan: change.Plan,
		KeysAdded: change.KeysAdded, Changes: change.Steps,
	}
	if change.Pending != nil {
		view.PendingPlan, view.PendingAt = change.Pending.Plan, change.Pending.At
	}
	return view
}

func (a *api) importTenants(c *call, in *importInput) (importView, error) {
	var result tenant.ImportResult
	file, err := tenant.ReadImport(in.RawBody)
	switch {
	case err != nil:
	case in.DryRun:
		result, err = a.Tenants.PreviewImport(c, file)
	default:
		result, err = a.Tenants.Import(c, c.actor(), file)
	}
	if refused, ok := errors.AsType[*tenant.ImportError](err); ok {
		return importView{}, c.importProblem(refused)
	}
	return importView{
		DryRun: in.DryRun, Rows: result.Rows, Created: result.Created, Changed: result.Changed, Unchanged: result.Unchanged,
		KeysAdded: result.KeysAdded, Downgrades: result.Downgrades, Cancelled: result.Cancelled,
		IgnoredColumns: append([]string{}, result.IgnoredColumns...), Sample: each(result.Sample, viewImportChange),
	}, err
}

// importProblem gives a row as line, and a column as path.
func (c *call) importProblem(refused *tenant.ImportError) *problem {
	p := c.refuse(http.StatusUnprocessableEntity, "import_invalid", nil)
	p.Problems = each(refused.Problems, func(found tenant.ImportProblem) fault {
		return fault{Path: found.Column, Line: found.Row, Code: found.Code, Message: c.text(found.MessageKey(), found.Args)}
	})
	if listed := len(refused.Problems); refused.Total > listed {
		counts := locales.Args{"Listed": listed, "Total": c.printer.Number(int64(refused.Total))}
		p.Problems = append(p.Problems, fault{Code: "import_more_problems", Message: c.text("import.problems_listed", counts)})
	}
	return p
}
