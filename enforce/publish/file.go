package publish

import (
	"context"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
)

// fileState is what files last said of the policy.
type fileState struct {
	Applied policyrecord.Settings `json:"applied"`
	// AtStart is the server's own file as it was last read.
	AtStart policyrecord.Settings `json:"at_start,omitempty"`
}

// ApplyFile changes the policy and the tenants, all or nothing, by what has changed in the file
// since it was last applied. On those fields the file prevails. An unchanged file writes nothing.
//
// An actor of the kind file is the server reading its own file. Only what has changed since it
// last did so counts then, so a restart undoes neither an edit nor another file applied meanwhile.
func (p *Publisher) ApplyFile(ctx context.Context, actor records.Actor, file *policyrecord.File) (Result, error) {
	return p.run(ctx, actor, func(attempt *publication) error { return attempt.applyFile(file) })
}

// ApplyFileAt is ApplyFile for If-Match: it gives "version_changed" unless that version is live.
func (p *Publisher) ApplyFileAt(ctx context.Context, actor records.Actor, file *policyrecord.File, live uint64) (Result, error) {
	return p.run(ctx, actor, func(attempt *publication) error {
		if err := attempt.expectLive(live); err != nil {
			return err
		}
		return attempt.applyFile(file)
	})
}

// PreviewFile returns what ApplyFile would do.
func (p *Publisher) PreviewFile(ctx context.Context, actor records.Actor, file *policyrecord.File) (Result, error) {
	return p.preview(ctx, actor, func(attempt *publication) error { return attempt.applyFile(file) })
}

func (p *publication) applyFile(file *policyrecord.File) error {
	was, _, err := records.Get[fileState](p.tx, fileKey)
	if err != nil {
		return err
	}
	is := fileState{Applied: file.Settings, AtStart: was.AtStart}
	if p.tx.Actor.Kind == records.ActorFile {
		is.AtStart = file.Settings
		is.Applied, _ = change.Merge(was.AtStart, file.Settings, was.Applied)
	}
	if !is.Applied.Equal(was.Applied) || !is.AtStart.Equal(was.AtStart) {
		if err := records.Put(p.tx, fileKey, is); err != nil {
			return err
		}
	}
	var merged Version
	merged.Settings, p.result.Conflicts = change.Merge(was.Applied, is.Applied, p.before.Settings)
	if err := p.stage(merged, "policy_applied"); err != nil {
		return err
	}
	p.result.Kept = change.Diff(file.Settings, p.result.Settings)
	if p.result.Tenants, err = tenant.ApplyFile(p.tx, p.result.Policy, file.Tenants); err != nil {
		return err
	}
	return p.checkTenants()
}
