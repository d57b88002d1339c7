package console

import (
	"net/http"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/limits"
	"github.com/falaj-gateway/falaj/views/page"
)

func (c *console) limitsPageRoutes() []route {
	return []route{
		get(page.LimitsPageURL, support, c.showLimitsPage),
		// The published page has this inside it, which the console's security policy would not allow.
		get(page.LimitsPageURL+"/preview.css", support, func(v *visit) error {
			return v.echo.Blob(http.StatusOK, "text/css; charset=utf-8", []byte(limits.Style))
		}),
	}
}

func (c *console) showLimitsPage(v *visit) error {
	policy := c.Gate.Live().Policy
	data := page.LimitsPageData{Form: v.form(), Plans: policy.PlanNames(), Classes: policy.ClassNames(), DocsURL: policy.Deployment.DocsURL}
	values := data.Form.Values
	firstVisit := !values.Has("language")
	if firstVisit {
		values.Set("language", string(v.printer.Language))
	}
	ticked := func(kind string, names []string) (chosen []string) {
		for _, name := range names {
			if box := kind + "." + name; firstVisit || values.Has(box) {
				values.Set(box, "true")
				chosen = append(chosen, name)
			}
		}
		if chosen == nil && len(names) > 0 {
			data.Form.Fail("", v.text("limits.console.no_"+kind, nil))
		}
		return chosen
	}
	choice := limits.Choice{Plans: ticked("plan", data.Plans), Classes: ticked("class", data.Classes)}
	if data.Form.Failed() {
		return v.render(http.StatusUnprocessableEntity, page.LimitsPage(data))
	}
	published, err := limits.New(c.Catalogue.Printer(locales.Language(values.Get("language"))), policy, choice)
	if err != nil {
		return err
	}
	if !values.Has("download") {
		data.Preview = published.Article()
		return v.render(http.StatusOK, page.LimitsPage(data))
	}
	file, err := published.File(v.ctx, limits.Format(values.Get("download")))
	if err != nil {
		return err
	}
	v.echo.Response().Header().Set("Content-Disposition", file.Disposition())
	return v.echo.Blob(http.StatusOK, file.ContentType, file.Data)
}
