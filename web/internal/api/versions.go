package api

import (
	"cmp"
	"time"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord/change"
)

func (a *api) versionCalls() {
	answer(a, operation("GET /policy/versions", support, "list-versions", "The policy's versions, newest first"), a.listVersions)
	answer(a, operation("GET /policy/versions/{version}", support, "get-version", "A version, with its policy"), a.getVersion)
	answer(a, operation("GET /policy/versions/{version}/diff", support, "diff-version", "How a version differs from another"), a.diffVersion)
	register(a, operation("POST /policy/versions/{version}/restore", admin, "restore-version", "Publish an earlier version's settings again"), a.restoreVersion)
	register(a, operation("POST /policy/rollback", admin, "rollback-policy", "Restore the version before the live one"), a.rollback)
}

type versionView struct {
	Version  uint64         `json:"version"`
	Time     time.Time      `json:"time"`
	Actor    records.Actor  `json:"actor"`
	Note     string         `json:"note"`
	Restores uint64         `json:"restores,omitempty" doc:"The version whose settings this one brought back."`
	Policy   policyDocument `json:"policy,omitzero"`
}

func viewVersion(v publish.Version) versionView {
	return versionView{Version: v.Number, Time: v.Time.UTC(), Actor: v.Actor, Note: v.Note, Restores: v.Restores}
}

func (a *api) listVersions(c *call, in *Paging) (list[versionView], error) {
	page, err := a.Publisher.Versions(c, in.request())
	return listOf(page.Items, page.Next, viewVersion), err
}

func (a *api) getVersion(c *call, in *struct {
	Version uint64 `path:"version"`
}) (versionView, error) {
	version, err := a.Publisher.Version(c, in.Version)
	view := viewVersion(version)
	view.Policy = documentOf(version.Settings)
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
		from, err = a.Publisher.Version(c, number)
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
}) (*publicationOutput, error) {
	result, err := a.Publisher.Restore(c, c.actor(), in.Version, in.Base, in.Note)
	return c.published(result, false), err
}

func (a *api) rollback(c *call, in *Noting) (*publicationOutput, error) {
	result, err := a.Publisher.Rollback(c, c.actor(), in.Note)
	return c.published(result, false), err
}
