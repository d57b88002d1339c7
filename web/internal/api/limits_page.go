package api

import (
	"errors"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/limits"
)

func (a *api) limitsPageCalls() {
	op := operation("GET /policy/limits-page", support, "get-limits-page", "The page of limits, codes and retry rules to publish for callers")
	text := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	op.Responses = map[string]*huma.Response{"200": {
		Description: "The page.", Content: map[string]*huma.MediaType{"text/html": text, "text/markdown": text},
	}}
	register(a, op, a.getLimitsPage)
}

type limitsPageInput struct {
	Format  string   `query:"format" enum:"html,markdown" default:"html"`
	Lang    string   `query:"lang" enum:"en,ar" doc:"By default that of Accept-Language."`
	Plans   []string `query:"plans" doc:"The plans to show, in order, with commas between; by default all."`
	Classes []string `query:"classes" doc:"Likewise the classes."`
}

type limitsPageOutput struct {
	ContentType string `header:"Content-Type" hidden:"true"`
	Language    string `header:"Content-Language" hidden:"true"`
	Disposition string `header:"Content-Disposition" hidden:"true"`
	Body        []byte
}

func (a *api) getLimitsPage(c *call, in *limitsPageInput) (*limitsPageOutput, error) {
	printer := a.Catalogue.Printer(locales.Choose(in.Lang, c.printer.Language))
	page, err := limits.New(printer, a.Gate.Live().Policy, limits.Choice{Plans: in.Plans, Classes: in.Classes})
	if unknown, ok := errors.AsType[*limits.ChoiceError](err); ok {
		return nil, records.Invalid(unknown.Code, unknown.Args)
	}
	file, err := page.File(c, limits.Format(in.Format))
	return &limitsPageOutput{file.ContentType, string(printer.Language), file.Disposition(), file.Data}, err
}
