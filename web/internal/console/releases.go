package console

import (
	"net/http"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/report"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/release"
)

func (c *console) releaseRoutes() []route {
	const one = page.ReleasesURL + "/:number"
	return []route{
		get(page.ReleasesURL, support, c.showReleases),
		post(page.ReleasesURL, admin, c.makeRelease),
		get(one, support, c.showRelease),
		get(one+"/report/:language", support, c.showReport),
		get(one+"/bundle.zip", support, c.downloadRelease),
	}
}

func (c *console) releases(v *visit) (data page.ReleasesData, err error) {
	desk := release.Of(c.Node)
	listed, err := desk.List(v.ctx, v.pageRequest())
	if err != nil {
		return data, err
	}
	key, err := desk.PublicKey(v.ctx)
	return page.ReleasesData{Releases: listed.Items, Pages: v.pages(listed.Next), Live: c.Publisher.Live().Number, Key: key}, err
}

func (c *console) showReleases(v *visit) error {
	data, err := c.releases(v)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, page.Releases(data))
}

func (c *console) makeRelease(v *visit) error {
	posted := v.form().Values
	version, err := policyNumber(posted.Get("version"))
	if err != nil {
		return echo.ErrBadRequest
	}
	made, failed := release.Of(c.Node).Make(v.ctx, v.actor(), release.Request{Name: posted.Get("name"), Note: posted.Get("note"), Version: version})
	if failed == nil {
		return v.redirect(page.ReleaseURL(made.Number), v.text("release.made", locales.Args{"Name": made.Name}))
	}
	data, err := c.releases(v)
	if err != nil {
		return err
	}
	fields := fieldsByCode{"release_name": "name", "release_name_taken": "name", "reason_invalid": "note"}
	return v.refuse(failed, fields, func(form ui.Form) templ.Component {
		data.Form = form
		return page.Releases(data)
	})
}

func (c *console) namedRelease(v *visit) (r evidence.Release, key evidence.PublicKey, err error) {
	number, err := policyNumber(v.param("number"))
	if err == nil {
		r, err = release.Of(c.Node).Get(v.ctx, number)
	}
	if err == nil {
		key, err = release.Of(c.Node).PublicKey(v.ctx)
	}
	return r, key, err
}

func (c *console) showRelease(v *visit) error {
	r, key, err := c.namedRelease(v)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, page.Release(r, key))
}

// showReport answers with the very file that the bundle holds, under a security policy that allows
// its one style sheet and no script at all.
func (c *console) showReport(v *visit) error {
	language := locales.Language(v.param("language"))
	if !slices.Contains(locales.Languages(), language) {
		return echo.ErrNotFound
	}
	r, key, err := c.namedRelease(v)
	if err != nil {
		return err
	}
	html, err := report.HTML(v.ctx, c.Catalogue.Printer(language), r, key)
	if err != nil {
		return err
	}
	v.echo.Response().Header().Set("Content-Security-Policy", report.SecurityPolicy()+"; frame-ancestors 'none'")
	v.echo.Response().Header().Set("Content-Language", string(language))
	return v.echo.HTMLBlob(http.StatusOK, html)
}

func (c *console) downloadRelease(v *visit) error {
	number, err := policyNumber(v.param("number"))
	if err != nil {
		return err
	}
	return release.Of(c.Node).Send(v.ctx, v.echo.Response(), number)
}
