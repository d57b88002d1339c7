package review

import (
	"context"
	"maps"
	"slices"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
)

// Side names one of two edits that disagree.
type Side string

// The sides. The zero value is no choice.
const (
	Mine   Side = "mine"
	Theirs Side = "theirs"
)

// Merged is an edit laid over what others have changed since it began.
type Merged struct {
	// Settings is not validated, and has the edit's value wherever Theirs was not chosen.
	Settings  policyrecord.Settings
	Conflicts []Conflict
	// Mine and Theirs are the outcomes if one side prevails throughout.
	Mine, Theirs policyrecord.Settings
}

// Conflict is a setting that both sides changed, or a class or plan that one deleted and the
// other changed.
type Conflict struct {
	Path   string
	Chosen Side
}

// Settled reports whether every conflict has a choice.
func (m Merged) Settled() bool {
	return !slices.ContainsFunc(m.Conflicts, func(c Conflict) bool { return c.Chosen == "" })
}

// Merge applies to current what changed from base to edited, and settles conflicts by the choices
// made for their paths.
func Merge(base, edited, current policyrecord.Settings, choices map[string]Side) Merged {
	mine, paths := change.Merge(base, edited, current)
	theirs, _ := change.Merge(base, current, edited)
	m := Merged{Settings: mine.Clone(), Mine: mine, Theirs: theirs}
	for _, path := range paths {
		// A setting of a class that the edit deletes cannot be kept without the class.
		if needs := policyrecord.Needs(path); !exists(mine, needs...) {
			path = needs[slices.IndexFunc(needs, func(entry string) bool { return !exists(mine, entry) })]
		}
		if slices.ContainsFunc(m.Conflicts, func(c Conflict) bool { return c.Path == path }) {
			continue
		}
		conflict := Conflict{Path: path}
		switch choices[path] {
		case Theirs:
			conflict.Chosen = Theirs
			m.takeTheirs(path)
		case Mine:
			conflict.Chosen = Mine
		}
		m.Conflicts = append(m.Conflicts, conflict)
	}
	return m
}

func (m Merged) takeTheirs(chosen string) {
	m.Settings.Remove(chosen)
	for path, value := range m.Theirs {
		if path == chosen || slices.Contains(policyrecord.Needs(path), chosen) {
			m.Settings[path] = value
		}
	}
	maps.DeleteFunc(m.Settings, func(path string, _ policyrecord.Value) bool {
		return !exists(m.Settings, policyrecord.Needs(path)...)
	})
}

func exists(s policyrecord.Settings, paths ...string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { _, stated := s[path]; return !stated })
}

// Rebase lays a draft over a live version. If every conflict is settled, the draft comes back
// based on that version, ready to be saved; otherwise it comes back as it was.
func Rebase(ctx context.Context, p *publish.Publisher, draft publish.Draft, live *publish.Live, choices map[string]Side) (publish.Draft, Merged, error) {
	var base publish.Version
	if draft.Base != 0 {
		var err error
		if base, err = p.Version(ctx, draft.Base); err != nil {
			return draft, Merged{}, err
		}
	}
	merged := Merge(base.Settings, draft.Settings, live.Settings, choices)
	if merged.Settled() {
		draft.Base, draft.Settings = live.Number, merged.Settings
	}
	return draft, merged, nil
}
