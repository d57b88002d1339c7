package main

import (
	"context"
	"errors"
	"os"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/limits"
)

type limitsCommand struct {
	File    string           `arg:"" help:"The policy file, in YAML or JSON."`
	Lang    locales.Language `enum:"en,ar" default:"en" help:"The language of the page: en or ar."`
	Format  limits.Format    `enum:"html,markdown" default:"html" help:"The kind of file: html or markdown."`
	Plans   []string         `placeholder:"NAME" help:"The plans to show, in order. By default all."`
	Classes []string         `placeholder:"NAME" help:"The classes to show, in order. By default all."`
}

func (c *limitsCommand) Run(ctx context.Context) error {
	source, err := loadPolicy(c.File)
	if err != nil {
		return err
	}
	catalogue, err := locales.Load()
	if err != nil {
		return err
	}
	page, err := limits.New(catalogue.Printer(c.Lang), source.Policy, limits.Choice{Plans: c.Plans, Classes: c.Classes})
	if unknown, ok := errors.AsType[*limits.ChoiceError](err); ok {
		return records.Invalid(unknown.Code, unknown.Args)
	}
	file, err := page.File(ctx, c.Format)
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(file.Data)
	return err
}
