package main

import (
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
)

type schemaCommand struct{}

func (schemaCommand) Run(printer *locales.Printer) error { return printJSON(policySchema(printer)) }

func policySchema(printer *locales.Printer) map[string]any {
	return policyrecord.JSONSchema(func(field policyrecord.Field) string {
		switch {
		case printer.Has(field.Key + ".help"):
			return phrase.Label(printer, field) + ". " + phrase.Help(printer, field)
		case printer.Has(field.Key + ".label"):
			return phrase.Label(printer, field)
		}
		return "" // The parts of a route or a key, which their list's text describes.
	})
}
