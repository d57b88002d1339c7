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
//
// A file that is held counts as not applied. Its draft gives way to the next file that comes the same way.
func (p *Publisher) ApplyFile(ctx context.Context, actor records.Actor, file *policyrecord.File, options ...Option) (Result, error) {
	return p.run(ctx, actor, options, func(attempt *publication) error { return attempt.applyFile(file) })
}

// ApplyFileAt is ApplyFile for If-Match: it gives "version_changed" unless that version is live.
func (p *Publisher) ApplyFileAt(ctx context.Context, actor records.Actor, file *policyrecord.File, live uint64, options ...Option) (Result, error) {
	return p.run(ctx, actor, options, func(attempt *publication) error {
		if err := attempt.expectLive(live); err != nil {
			return err
		}
		return attempt.applyFile(file)
	})
}

// PreviewFile returns what ApplyFile would do.
func (p *Publisher) PreviewFile(ctx context.Context, actor records.Actor, file *policyrecord.File, options ...Option) (Result, error) {
	return p.preview(ctx, actor, options, func(attempt *publication) error { return attempt.applyFile(file) })
}

// appliedFile is what a file states.
type appliedFile struct {
	Settings policyrecord.Settings      `json:"settings"`
	Tenants  []policyrecord.TenantEntry `json:"tenants,omitempty"`
}

// heldFile is kept apart from its draft, since it may be large and holds the digests of keys.
type heldFile struct {
	Draft uint64      `json:"draft"`
	File  appliedFile `json:"file"`
}

// FileOrigin says that a draft is a file that was held. Publishing it applies the file's tenants too.
type FileOrigin struct {
	Actor  records.Actor `json:"actor"`
	Digest string        `json:"digest"`
}

// Own reports whether the file is the server's own.
func (f *FileOrigin) Own() bool { return f != nil && f.Actor.Kind == records.ActorFile }

func (f *FileOrigin) key() string {
	if f.Own() {
		return heldFilePrefix + "own"
	}
	return heldFilePrefix + "applied"
}

func (p *publication) applyFile(file *policyrecord.File) error {
	p.file = &appliedFile{file.Settings, file.Tenants}
	was, is, err := advanceFile(p.tx, file.Settings)
	if err != nil {
		return err
	}
	var merged Version
	chosen := overlaid(p.before.Settings, was, p.before.Assumed) // What was only assumed is nobody's edit to keep.
	merged.Settings, p.result.Conflicts = change.Merge(was, is, chosen)
	if err := p.stage(merged, "policy_applied"); err != nil {
		return err
	}
	p.result.Kept = change.Diff(file.Settings, p.result.Settings)
	done, err := tenant.ApplyFile(p.tx, p.result.Policy, file.Tenants)
	if err != nil {
		return err
	}
	p.edited(done)
	if err := p.conclude(); err != nil {
		return err
	}
	return p.dropFileDraft()
}

// advanceFile notes a file as applied, and returns what files said before and say now.
func advanceFile(c *records.Change, settings policyrecord.Settings) (before, after policyrecord.Settings, err error) {
	was, _, err := records.Get[fileState](c, fileKey)
	if err != nil {
		return nil, nil, err
	}
	is := fileState{Applied: settings, AtStart: was.AtStart}
	if c.Actor.Kind == records.ActorFile {
		is.AtStart = settings
		is.Applied, _ = change.Merge(was.AtStart, settings, was.Applied)
	}
	if !is.Applied.Equal(was.Applied) || !is.AtStart.Equal(was.AtStart) {
		err = records.Put(c, fileKey, is)
	}
	return was.Applied, is.Applied, err
}

// applyHeldFile does the rest of what the file behind a draft would have done, as whoever sent it.
func (p *publication) applyHeldFile() error {
	if !p.ofDraft || p.draft.File == nil {
		return nil
	}
	sender := *p.tx
	sender.Actor = p.draft.File.Actor
	if _, _, err := advanceFile(&sender, p.file.Settings); err != nil {
		return err
	}
	done, err := tenant.ApplyFile(&sender, p.result.Policy, p.file.Tenants)
	p.edited(done)
	return err
}

// dropFileDraft discards the draft of the last file that came the way that this one does.
func (p *publication) dropFileDraft() error {
	held, found, err := records.Get[heldFile](p.tx, (&FileOrigin{Actor: p.tx.Actor}).key())
	if err != nil || !found {
		return err
	}
	draft, err := getDraft(p.tx, held.Draft)
	if err != nil {
		return err
	}
	return draft.remove(p.tx, "draft_discarded")
}

// forgetInFile makes what an undo changes count as never applied by a file that stated it. Applying
// that file again then asks for the raise again.
func (p *publication) forgetInFile() error {
	state, found, err := records.Get[fileState](p.tx, fileKey)
	if err != nil || !found {
		return err
	}
	for _, said := range []*policyrecord.Settings{&state.Applied, &state.AtStart} {
		var stated []string
		for _, c := range p.result.Changes {
			if value, has := (*said)[c.Path]; *said != nil && has == (c.Kind != change.Added) && value.Equal(c.Old) {
				stated = append(stated, c.Path)
			}
		}
		*said = overlaid(*said, p.result.Settings, stated)
	}
	return records.Put(p.tx, fileKey, state)
}
