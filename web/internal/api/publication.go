package api

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
	"github.com/falaj-gateway/falaj/views/phrase"
)

// publicationOutput is the answer of every call that changes the policy.
type publicationOutput struct {
	Status   int
	Location string `header:"Location" doc:"With 202, the draft that the change is held as."`
	ETag     string `header:"ETag" doc:"The version that is live now, for If-Match."`
	Body     publicationView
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
	Holding
	Emergencies []emergencyView `json:"emergencies,omitempty" doc:"The emergency raises that are in force now."`
}

// Holding is embedded in the answer of a call that may raise a limit.
type Holding struct {
	Held     bool         `json:"held,omitempty" doc:"Nothing was changed: the change is a draft until it has what is missing."`
	Draft    uint64       `json:"draft,omitempty" doc:"That draft."`
	Approval *verdictView `json:"approval,omitempty" doc:"For a change that loosens an enforced limit."`
}

// holdable marks a call that answers 202, with the same body, when the gate holds its change.
func holdable(op huma.Operation) huma.Operation {
	op.Responses, op.Metadata = map[string]*huma.Response{}, map[string]any{"holdable": true}
	return op
}

// describeHeld adds that answer to a call that has been registered, and so has its others.
func describeHeld(op huma.Operation) {
	if op.Metadata["holdable"] != nil {
		held := *op.Responses["200"]
		held.Description = "The change is held as a draft. Its approval says what is missing."
		op.Responses["202"] = &held
	}
}

// submit makes a change, running the suite if it is held for want of that.
func (a *api) submit(c *call, change func() (publish.Result, error)) (*publicationOutput, error) {
	result, err := a.desk().Submit(c, c.actor(), change)
	return a.published(c, result, false, err)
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

// published words what a call of the publisher returned.
func (a *api) published(c *call, result publish.Result, dryRun bool, err error) (*publicationOutput, error) {
	out := &publicationOutput{Status: http.StatusOK}
	var holding Holding
	if held, is := errors.AsType[*publish.Held](err); is {
		result, holding = held.Result, Holding{Held: true, Draft: held.Draft.ID}
		out.Status, out.Location = http.StatusAccepted, fmt.Sprint(prefix, "/policy/drafts/", held.Draft.ID)
	} else if err != nil {
		return nil, err
	}
	holding.Approval = a.viewVerdict(c, result.Verdict)
	view := publicationView{
		DryRun: dryRun, Version: result.Previous, Previous: result.Previous,
		Holding: holding, Emergencies: each(a.Publisher.Pending().Emergencies, viewEmergency),
		Changes: each(result.Changes, viewChange), Conflicts: append([]string{}, result.Conflicts...), Kept: each(result.Kept, viewChange),
		Tenants: each(result.Tenants, func(step tenant.Step) tenantStepView { return tenantStepView(step) }), Warnings: each(result.Warnings, c.viewWarning),
	}
	if result.Published() && !dryRun && !holding.Held {
		view.Version, view.Restores = result.Number, result.Restores
	}
	out.ETag, out.Body = entityTag(view.Version), view
	return out, nil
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
