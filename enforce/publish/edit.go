package publish

import (
	"context"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
)

// Edit is a whole policy as its editor wants it, with the version that they started from.
type Edit struct {
	// Base is zero for an editor who saw no version.
	Base     uint64
	Settings policyrecord.Settings
	Note     string
	// Strict refuses the edit unless Base is still live, as If-Match does.
	Strict bool
	// Overrides are set together with the policy.
	Overrides []Override
	// Assumed becomes that of the version, if it is the first.
	Assumed []string
}

// Publish applies to the live policy what the edit changes in its base. If someone else has since
// changed one of the same fields differently, the error's code is "edit_conflict", and its argument
// Paths lists them. A strict edit whose base is not live gives "version_changed".
func (p *Publisher) Publish(ctx context.Context, actor records.Actor, edit Edit, options ...Option) (Result, error) {
	return p.run(ctx, actor, options, func(attempt *publication) error { return attempt.publishEdit(edit) })
}

// Preview returns what Publish would do, except that it lists conflicts rather than refuse them.
// To prevail in those, publish the result's Settings with its Previous as the base.
func (p *Publisher) Preview(ctx context.Context, actor records.Actor, edit Edit, options ...Option) (Result, error) {
	return p.preview(ctx, actor, options, func(attempt *publication) error { return attempt.prevail(edit) })
}

func (p *publication) prevail(edit Edit) error {
	merged, err := p.merge(edit)
	if err != nil {
		return err
	}
	return p.publish(merged, "policy_published")
}

func (p *publication) publish(next Version, action string) error {
	if err := p.stage(next, action); err != nil {
		return err
	}
	if err := p.setOverrides(p.overrides); err != nil {
		return err
	}
	if err := p.applyHeldFile(); err != nil {
		return err
	}
	return p.conclude()
}

// Restore publishes the settings of an earlier version as a new one. Unless base is zero it must
// still be the live version, or the error's code is "version_changed".
func (p *Publisher) Restore(ctx context.Context, actor records.Actor, number, base uint64, note string, options ...Option) (Result, error) {
	return p.run(ctx, actor, options, func(attempt *publication) error {
		if err := attempt.expectLive(base); base != 0 && err != nil {
			return err
		}
		return attempt.restore(number, note)
	})
}

// Rollback restores the version before the live one. A second rollback thus undoes the first.
func (p *Publisher) Rollback(ctx context.Context, actor records.Actor, note string, options ...Option) (Result, error) {
	return p.run(ctx, actor, options, func(attempt *publication) error {
		if attempt.before.Number < 2 {
			return records.Conflict("no_earlier_version", nil)
		}
		return attempt.restore(attempt.before.Number-1, note)
	})
}

func (p *publication) restore(number uint64, note string) error {
	old, err := getVersion(p.tx, number)
	if err != nil {
		return err
	}
	return p.publish(Version{Settings: old.Settings, Note: note, Restores: number}, "policy_restored")
}

func (p *publication) publishEdit(edit Edit) error {
	merged, err := p.merge(edit)
	if err != nil {
		return err
	}
	if paths := p.result.Conflicts; len(paths) > 0 {
		return records.Conflict("edit_conflict", records.Args{"Paths": paths, "Fields": strings.Join(paths, ", "), "Version": p.before.Number})
	}
	return p.publish(merged, "policy_published")
}

func (p *publication) merge(edit Edit) (Version, error) {
	if err := p.expectLive(edit.Base); edit.Strict && err != nil {
		return Version{}, err
	}
	base, err := baseSettings(p.tx, edit.Base)
	if err != nil {
		return Version{}, err
	}
	edited, err := canonical(edit.Settings)
	if err != nil {
		return Version{}, err
	}
	merged := Version{Note: edit.Note, Assumed: edit.Assumed}
	p.overrides = edit.Overrides
	merged.Settings, p.result.Conflicts = change.Merge(base, edited, p.before.Settings)
	return merged, nil
}

func (p *publication) expectLive(number uint64) error {
	if number != p.before.Number {
		return records.Conflict("version_changed", records.Args{"Base": number, "Version": p.before.Number})
	}
	return nil
}

func baseSettings(r records.Reader, number uint64) (policyrecord.Settings, error) {
	if number == 0 {
		return nil, nil
	}
	base, err := getVersion(r, number)
	return base.Settings, err
}

// canonical respells settings, so that another spelling of a value is not taken for a change.
func canonical(settings policyrecord.Settings) (policyrecord.Settings, error) {
	respelled := policyrecord.Settings{}
	var problems policyrecord.Problems
	for _, path := range settings.Paths() {
		problems = append(problems, respelled.Set(path, settings[path].String())...)
	}
	return respelled, problems.Err()
}
