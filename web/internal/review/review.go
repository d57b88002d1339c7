package review

import (
	"context"
	"slices"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// Review is what publishing an edit now would do.
type Review struct {
	// Against is the live version, and Before its settings.
	Against       uint64
	Before, After policyrecord.Settings
	Changes       []change.Change
	// Conflicts lists the paths that someone else has changed too. After has the edit's values.
	Conflicts []string
	Impact    Impact
	// Warnings are about the whole of After, not only what changes.
	Warnings policyrecord.Problems
	// Tenants is what it does to tenants, and Verdict what the gate makes of it all.
	Tenants []tenant.Step
	Verdict publish.Verdict
}

// Loosens reports whether any change may let more through.
func (r Review) Loosens() bool {
	return slices.ContainsFunc(r.Changes, func(c change.Change) bool { return c.Loosens })
}

// Edit reviews an edit. Its errors are those of publish.Publisher.Preview.
func Edit(ctx context.Context, n *node.Node, actor records.Actor, edit publish.Edit) (Review, error) {
	result, err := n.Publisher.Preview(ctx, actor, edit)
	if err != nil {
		return Review{}, err
	}
	return of(ctx, n, result)
}

// Draft reviews a stored draft, with all that would be published with it.
func Draft(ctx context.Context, n *node.Node, actor records.Actor, id uint64) (Review, error) {
	_, result, err := n.Publisher.PreviewDraft(ctx, actor, id)
	if err != nil {
		return Review{}, err
	}
	return of(ctx, n, result)
}

func of(ctx context.Context, n *node.Node, result publish.Result) (Review, error) {
	before, err := n.Publisher.Version(ctx, result.Previous)
	if err != nil {
		return Review{}, err
	}
	impact, err := Estimate(ctx, n, result.Policy)
	return Review{
		Against: before.Number, Before: before.Settings, After: result.Settings, Tenants: result.Tenants, Verdict: result.Verdict,
		Changes: result.Changes, Conflicts: result.Conflicts, Impact: impact, Warnings: result.Policy.WarningsAfter(n.Publisher.Live().Policy),
	}, err
}
