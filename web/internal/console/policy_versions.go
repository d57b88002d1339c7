package console

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/review"
)

// policyVersionsPerPage is small, since each version listed is a whole policy read and compared.
const policyVersionsPerPage = 20

func (c *console) policyVersion(version publish.Version) page.PolicyVersion {
	return page.PolicyVersion{
		Number: version.Number, Time: version.Time, Actor: actorView(version.Actor), Note: version.Note,
		Restores: version.Restores, Live: version.Number == c.Publisher.Live().Number,
		Basis: version.Basis, Provisional: version.Provisional, Undoes: version.Undoes,
	}
}

// settingsOf takes version 0 for the nothing that came before the first, and a pruned one likewise.
func (c *console) settingsOf(v *visit, number uint64) (policyrecord.Settings, error) {
	if number == 0 {
		return nil, nil
	}
	version, err := c.Publisher.Version(v.ctx, number)
	if errors.Is(err, records.ErrNotFound) && number < c.Publisher.Live().Number {
		return nil, nil
	}
	return version.Settings, err
}

func changedRecords(before, after policyrecord.Settings) (changed []page.PolicyRecord) {
	for _, each := range change.Diff(before, after) {
		changed = append(changed, page.PolicyRecordOf(each.Path))
	}
	return slices.Compact(changed)
}

func (c *console) showVersions(v *visit) error {
	request := v.pageRequest()
	request.Limit = policyVersionsPerPage
	listed, err := c.Publisher.Versions(v.ctx, request)
	if err != nil {
		return err
	}
	rows := make([]page.PolicyVersion, len(listed.Items))
	var before policyrecord.Settings
	for i, version := range slices.Backward(listed.Items) {
		if before == nil {
			if before, err = c.settingsOf(v, version.Number-1); err != nil {
				return err
			}
		}
		rows[i] = c.policyVersion(version)
		rows[i].Changed, before = changedRecords(before, version.Settings), version.Settings
	}
	return v.render(http.StatusOK, page.PolicyVersions(rows, v.pages(listed.Next)))
}

func (c *console) namedVersion(v *visit) (publish.Version, error) {
	number, err := policyNumber(v.param("number"))
	if err != nil {
		return publish.Version{}, err
	}
	return c.Publisher.Version(v.ctx, number)
}

func (c *console) showVersion(v *visit) error {
	version, err := c.namedVersion(v)
	if err != nil {
		return err
	}
	before, err := c.settingsOf(v, version.Number-1)
	if err != nil {
		return err
	}
	diff := page.PolicyDiff{Before: before, After: version.Settings, Changes: change.Diff(before, version.Settings)}
	return v.render(http.StatusOK, page.PolicyVersionPage(c.policyVersion(version), diff))
}

func (c *console) downloadVersion(v *visit) error {
	version, err := c.namedVersion(v)
	if err != nil {
		return err
	}
	v.echo.Response().Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="falaj-policy-%d.yaml"`, version.Number))
	return v.echo.Blob(http.StatusOK, "application/yaml", version.Settings.YAML())
}

func (c *console) showRestore(v *visit) error { return c.reviewRestore(v, nil) }

func (c *console) reviewRestore(v *visit, failed error) error {
	version, err := c.namedVersion(v)
	if err != nil {
		return err
	}
	live := c.Publisher.Live().Number
	reviewed, err := review.Edit(v.ctx, c.Node, v.actor(), publish.Edit{Base: live, Settings: version.Settings})
	outcome, err := c.policyOutcome(v, reviewed, err)
	if err != nil {
		return err
	}
	return v.showOutcome(failed, "", func(form ui.Form) templ.Component { return page.PolicyRestore(version.Number, live, outcome, form) })
}

// restoreVersion asks again if the policy has moved since the review, which would undo more than it showed.
func (c *console) restoreVersion(v *visit) error {
	version, err := c.namedVersion(v)
	if err != nil {
		return err
	}
	posted := v.form().Values
	base, err := strconv.ParseUint(posted.Get("base"), 10, 64)
	if err != nil || base == 0 {
		return echo.ErrBadRequest
	}
	result, err := c.Publisher.Restore(v.ctx, v.actor(), version.Number, base, posted.Get("note"))
	if moved, refused := errors.AsType[*records.Error](err); refused && moved.Code == "version_changed" {
		err = records.Conflict("review_outdated", moved.Args)
	}
	if err != nil {
		return c.reviewRestore(v, err)
	}
	return v.published("/policy/versions", result)
}
