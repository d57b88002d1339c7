package demo

import (
	"context"
	"errors"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/web/internal/approval"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// askForTooMuch leaves a held draft, whose demand is beyond its own evidence.
func (p *past) askForTooMuch(ctx context.Context) error {
	edit, err := p.edit("classes.imports.limits.tenant.rate", "1000/min", "Ten times the imports, for the spring catalogues.")
	if err = errors.Join(err, setEvidence(edit, "imports", "20/s", "Sample load test of the import workers.")); err != nil {
		return err
	}
	_, err = p.Publisher.Publish(ctx, admin(), edit)
	if held, is := errors.AsType[*publish.Held](err); is && held.Result.Verdict.Lacks(publish.NoCapacity) {
		return nil
	}
	return errors.Join(err, errors.New("the sample raise was not held for its demand"))
}

func setEvidence(edit publish.Edit, class, supports, note string) error {
	section := "classes." + class + ".evidence."
	return append(edit.Settings.Set(section+"supports", supports), edit.Settings.Set(section+"note", note)...).Err()
}

// proveRaise makes a raise that has its capacity. The suite really runs on it, which takes longer
// than a start may, so it goes live while the demo is running.
func proveRaise(ctx context.Context, n *node.Node) {
	live := n.Publisher.Live()
	edit := publish.Edit{Base: live.Number, Settings: live.Settings.Clone(), Note: "More writes for the busy season."}
	err := errors.Join(edit.Settings.Set("classes.writes.limits.tenant.rate", "90/min").Err(), setEvidence(edit, "writes", "50/s", "Sample load test of the database."))
	if err == nil {
		_, err = approval.Of(n).Submit(ctx, admin(), func() (publish.Result, error) { return n.Publisher.Publish(ctx, admin(), edit) })
	}
	if err != nil && ctx.Err() == nil {
		n.Log.Warn("the sample raise did not go live", "cause", err)
	}
}
