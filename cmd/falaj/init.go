package main

import (
	"os"

	"github.com/falaj-gateway/falaj/policyrecord"
)

type initCommand struct {
	Upstream string `default:"http://127.0.0.1:9000" placeholder:"URL" help:"The address of your API."`
}

func (c *initCommand) Run() error {
	if problems := (policyrecord.Settings{}).Set("deployment.upstream", c.Upstream); problems != nil {
		return problems
	}
	_, err := os.Stdout.Write(policyrecord.Starter(c.Upstream))
	return err
}
