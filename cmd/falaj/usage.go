package main

import (
	"context"
	"net/url"
	"os"
)

type usageCommand struct {
	Export usageExportCommand `cmd:"" help:"Print a month's statement for invoicing, as CSV or with --json as JSON."`
}

type usageExportCommand struct {
	Month string `required:"" placeholder:"YYYY-MM" help:"The month in which the billing periods begin, such as 2027-01."`
	remote
}

func (c *usageExportCommand) Run(ctx context.Context) error {
	call := remoteCall{path: "/usage.csv", query: url.Values{"month": {c.Month}}}
	if c.JSON {
		call.path = "/usage.json"
	}
	_, err := c.exchange(ctx, call, os.Stdout)
	return err
}
