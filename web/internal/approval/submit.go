package approval

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
)

// patience is the real time for which a call waits for the suite. It is below the timeouts of the
// admin port and of the falaj command.
const patience = 90 * time.Second

// Submit makes a change that nobody is watching. If the gate holds it for want of a run, the suite
// starts. If that is all that it lacks, Submit waits, and makes the change again.
func (d *Desk) Submit(ctx context.Context, actor records.Actor, change func() (publish.Result, error)) (publish.Result, error) {
	result, err := change()
	held, isHeld := errors.AsType[*publish.Held](err)
	if !isHeld || !held.Result.Verdict.NeedsRun() {
		return result, err
	}
	done, busy := d.Start(actor, held.Result.Verdict.Subject, held.Result.Verdict.Classes...)
	if busy != nil || len(held.Result.Verdict.Missing) > 1 {
		return result, err
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	select {
	case <-waiting.Done():
	case <-done:
		if d.node.Publisher.Live().Number == held.Result.Previous { // Over another version, it may mean something else.
			return change()
		}
	}
	return result, err
}

// SetOverride sets an override at once unless it is above every plan, or is asked for as an
// emergency. That one is submitted.
func (d *Desk) SetOverride(ctx context.Context, actor records.Actor, id string, o tenant.Override, emergency publish.Option) (publish.Result, error) {
	live := d.node.Publisher.Live()
	edit := publish.Edit{Base: live.Number, Settings: live.Settings, Note: o.Reason, Overrides: []publish.Override{{Tenant: id, Override: o}}}
	if emergency == nil {
		err := d.node.Tenants.SetOverride(ctx, actor, id, o)
		raise, raises := errors.AsType[*publish.Raise](err)
		if !raises {
			return publish.Result{}, err
		}
		edit = raise.Edit
	}
	return d.Submit(ctx, actor, func() (publish.Result, error) { return d.node.Publisher.Publish(ctx, actor, edit, emergency) })
}

// ProveOwnFile runs the suite, in the background, on the server's own file if that is held, and
// publishes it if nothing else is missing. Call it after each node.Apply. A draft that someone has
// edited is theirs to publish.
func (d *Desk) ProveOwnFile() {
	held := d.node.Publisher.Pending().Held
	at := slices.IndexFunc(held, func(draft publish.Draft) bool { return draft.File.Own() && draft.Author == draft.File.Actor })
	d.mu.Lock()
	defer d.mu.Unlock()
	if at < 0 || d.open.Err() != nil {
		return
	}
	d.running.Go(func() {
		err := d.prove(held[at])
		if still, isHeld := errors.AsType[*publish.Held](err); isHeld {
			d.node.LogHeld(still)
		} else if err != nil && !errors.Is(err, records.ErrNotFound) && d.open.Err() == nil { // Gone, it was published or replaced.
			d.node.Log.Error("the held policy file could not be published", "draft", held[at].ID, "cause", err)
		}
	})
}

func (d *Desk) prove(draft publish.Draft) error {
	_, preview, err := d.node.Publisher.PreviewDraft(d.open, draft.Author, draft.ID)
	if err == nil && preview.Verdict.NeedsRun() {
		var done <-chan struct{}
		if done, err = d.Start(draft.Author, preview.Verdict.Subject, preview.Verdict.Classes...); err == nil {
			<-done
		}
	}
	if err == nil {
		_, err = d.node.Publisher.PublishDraft(d.open, draft.Author, draft.ID, draft.Revision)
	}
	return err
}
