package api

import (
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
	"github.com/falaj-gateway/falaj/views/phrase"
)

// publicationOutput is the answer of every call that changes the policy.
type publicationOutput struct {
	ETag string `header:"ETag" doc:"The version that is live now, for If-Match."`
	Body publicationView
}

type publicationView struct {
	DryRun    bool             `json:"dry_run"`
	Version   uint64           `json:"version" doc:"The version that is live now. It is new only if there are changes, and this is no dry run."`
	Previous  uint64           `json:"previous_version"`
	Restores  uint64           `json:"restores,omitempty" doc:"The version whose settings came back."`
	Changes   []changeView     `json:"changes" nullable:"false"`
	Conflicts []string         `json:"conflicts" nullable:"false" doc:"Settings where the file replaces a change made elsewhere."`
	Warnings  []fault          `json:"warnings,omitempty" doc:"About the change itself, such as a new currency."`
	Kept      []changeView     `json:"kept" nullable:"false" doc:"From the file to the live policy: changes made elsewhere, which stay."`
	Tenants   []tenantStepView `json:"tenants" nullable:"false" doc:"What the file does to tenants."`
}

type changeView struct {
	Path    string `json:"path"`
	Kind    string `json:"kind" enum:"added,changed,removed"`
	Old     any    `json:"old,omitempty" doc:"Text, or a list of text."`
	New     any    `json:"new,omitempty" doc:"Text, or a list of text."`
	Loosens bool   `json:"loosens" doc:"The change may let more through."`
}

type tenantStepView struct {
	Tenant string            `json:"tenant"`
	Action string            `json:"action" doc:"As in the audit log."`
	Detail map[string]string `json:"detail,omitempty"`
}

func (c *call) published(result publish.Result, dryRun bool) *publicationOutput {
	view := publicationView{
		DryRun: dryRun, Version: result.Previous, Previous: result.Previous,
		Changes: each(result.Changes, viewChange), Conflicts: append([]string{}, result.Conflicts...), Kept: each(result.Kept, viewChange),
		Tenants: each(result.Tenants, func(step tenant.Step) tenantStepView { return tenantStepView(step) }), Warnings: each(result.Warnings, c.viewWarning),
	}
	if result.Published() && !dryRun {
		view.Version, view.Restores = result.Number, result.Restores
	}
	return &publicationOutput{entityTag(view.Version), view}
}

func (c *call) viewWarning(w policyrecord.Problem) fault {
	return fault{Path: w.Path, Code: w.Code, Message: phrase.Problem(c.printer, w)}
}

func viewChange(c change.Change) changeView {
	stated := func(value policyrecord.Value) any {
		if value.IsZero() {
			return nil
		}
		return value
	}
	return changeView{c.Path, string(c.Kind), stated(c.Old), stated(c.New), c.Loosens}
}
