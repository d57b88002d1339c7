package main

import (
	"embed"
	"os"
)

// completions holds a script for each shell. They list no command: each asks the program, which
// answers from its own definitions.
//
//go:embed completions
var completions embed.FS

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completionCommand) Run() error {
	script, err := completions.ReadFile("completions/falaj." + c.Shell)
	if err == nil {
		_, err = os.Stdout.Write(script)
	}
	return err
}
