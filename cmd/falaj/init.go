package main

import (
	"fmt"
	"os"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/inventory"
	"github.com/falaj-gateway/falaj/views/phrase"
)

type initCommand struct {
	Upstream string `default:"http://127.0.0.1:9000" placeholder:"URL" help:"The address of your API."`
	OpenAPI  string `name:"openapi" placeholder:"FILE" help:"An OpenAPI 2 or 3 document, in JSON or YAML, whose operations become the routes."`
}

func (c *initCommand) Run(printer *locales.Printer) (err error) {
	if problems := (policyrecord.Settings{}).Set("deployment.upstream", c.Upstream); problems != nil {
		return problems
	}
	file := policyrecord.Starter(c.Upstream)
	if c.OpenAPI != "" {
		if file, err = c.fromDocument(printer); err != nil {
			return err
		}
	}
	_, err = os.Stdout.Write(file)
	return err
}

// fromDocument prints its remarks to standard error, where they are seen when the file is redirected.
func (c *initCommand) fromDocument(printer *locales.Printer) ([]byte, error) {
	data, err := readFile(c.OpenAPI, inventory.MaxJSONBytes, "give the path of a file, and download the document first if it is at a URL")
	if err != nil {
		return nil, err
	}
	document, problems := inventory.Read(data)
	var file []byte
	var remarks policyrecord.Problems
	if problems == nil {
		file, remarks, problems = document.Starter(c.Upstream, printer.Text)
	}
	for _, line := range phrase.Problems(printer, append(remarks, problems...)) {
		fmt.Fprintf(os.Stderr, "%s: %s\n", c.OpenAPI, line)
	}
	if problems != nil {
		return nil, exitStatus(1)
	}
	return file, nil
}
