package api

import (
	"cmp"
	"errors"
	"time"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord/change"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

func (a *api) versionCalls() {
	answer(a, operation("GET /policy/versions", support, "list-versions", "The policy's versions, newest first"), a.listVersions)
	answer(a, operation("GET /policy/versions/{version}", support, "get-version", "A version, with its policy"), a.getVersion)
	answer(a, operation("GET /policy/versions/{version}/diff", support, "diff-version", "How a version differs from another"), a.diffVersion)
	register(a, holdable(operation("POST /policy/versions/{version}/restore", admin, "restore-version", "Publish an earlier version's settings again")), a.restoreVersion)
	register(a, holdable(operation("POST /policy/rollback", admin, "rollback-policy", "Restore the version before the live one")), a.rollback)
}

type versionView struct {
	Version   uint64         `json:"version"`
	Time      time.Time      `json:"time"`
	Actor     records.Actor  `json:"actor"`
	Note      string         `json:"note"`
	Restores  uint64         `json:"restores,omitempty" doc:"The version whose settings this one brought back."`
	Ground    string         `json:"ground" doc:"What let it go live, as in its basis."`
	Emergency bool           `json:"emergency" doc:"It holds an emergency's raise, whether or not it made it."`
	Undoes    uint64         `json:"undoes,omitempty" doc:"The emergency whose end made it."`
	Basis     evidence.Basis `json:"basis,omitzero" doc:"Lists of versions leave this and the policy out."`
	Policy    policyDocument `json:"policy,omitzero"`
}

func viewVersion(v publish.Version) versionView {
	return versionView{
		Version: v.Number, Time: v.Time.UTC(), Actor: v.Actor, Note: v.Note, Restores: v.Restores,
		Ground: string(v.Basis.Ground), Emergency: v.Provisional, Undoes: v.Undoes,
	}
}

func (a *api) listVersions(c *call, in *Paging) (list[versionView], error) {
	page, err := a.Publisher.Headings(c, in.request())
	return listOf(page.Items, page.Next, viewVersion), err
}

func (a *api) getVersion(c *call, in *struct {
	Version uint64 `path:"version"`
}) (versionView, error) {
	version, err := a.Publisher.Version(c, in.Version)
	view := viewVersion(version)
	view.Policy, view.Basis = documentOf(version.Settings), version.Basis
	return view, err
}

type diffInput struct {
	Version uint64 `path:"version"`
	From    uint64 `query:"from" doc:"The version to compare with; by default the one before."`
}

type diffView struct {
	From    uint64       `json:"from"`
	To      uint64       `json:"to"`
	Changes []changeView `json:"changes" nullable:"false"`
}

func (a *api) diffVersion(c *call, in *diffInput) (diffView, error) {
	to, err := a.Publisher.Version(c, in.Version)
	var from publish.Version
	if number := cmp.Or(in.From, in.Version-1); err == nil && number > 0 {
		if from, err = a.Publisher.Version(c, number); in.From == 0 && errors.Is(err, records.ErrNotFound) {
			err = nil // The one before was pruned, so this one is shown whole, as the first is.
		}
	}
	return diffView{from.Number, to.Number, each(change.Diff(from.Settings, to.Settings), viewChange)}, err
}

// Noting is embedded in the input of a call that makes a version.
type Noting struct {
	Note string `query:"note" doc:"Why, for the version history."`
}

func (a *api) restoreVersion(c *call, in *struct {
	Version uint64 `path:"version"`
	Base    uint64 `query:"base" doc:"If given, nothing is restored unless this version is still the live one."`
	Noting
	Urgent
}) (*publicationOutput, error) {
	return a.submit(c, func() (publish.Result, error) {
		return a.Publisher.Restore(c, c.actor(), in.Version, in.Base, in.Note, in.option())
	})
}

func (a *api) rollback(c *call, in *struct {
	Noting
	Urgent
}) (*publicationOutput, error) {
	return a.submit(c, func() (publish.Result, error) { return a.Publisher.Rollback(c, c.actor(), in.Note, in.option()) })
}
