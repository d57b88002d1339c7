// Command falaj is the gateway, its console, and the tools around them.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
)

type commands struct {
	Demo       demoCommand       `cmd:"" help:"Run a sample API behind the gateway, in a temporary folder."`
	Serve      serveCommand      `cmd:"" help:"Run the gateway and the console."`
	Init       initCommand       `cmd:"" help:"Print a commented starter policy file, in observe mode."`
	Check      checkCommand      `cmd:"" help:"Validate a policy file, offline."`
	Schema     schemaCommand     `cmd:"" help:"Print a JSON Schema of the policy file, for editors."`
	Accept     acceptCommand     `cmd:"" help:"Run the acceptance suite against a policy file, offline; exit 3 if it does not pass."`
	Probe      probeCommand      `cmd:"" help:"Load test a staging server for one class, as evidence of its capacity."`
	Limits     limitsCommand     `cmd:"" help:"Print a page of a policy file's limits, to publish for callers."`
	Diff       diffCommand       `cmd:"" help:"Show what applying a policy file would change on a running server."`
	Apply      applyCommand      `cmd:"" help:"Apply to a running server what has changed in a policy file; exit 3 if a raise is held as a draft."`
	Rollback   rollbackCommand   `cmd:"" help:"Restore the policy version before the live one."`
	Emergency  emergencyCommand  `cmd:"" help:"List, renew, keep or end emergency raises."`
	Export     exportCommand     `cmd:"" help:"Print a running server's policy as a policy file."`
	Evidence   evidenceCommand   `cmd:"" help:"Make releases, export their signed evidence, and verify it."`
	Tenants    tenantsCommand    `cmd:"" help:"Manage a running server's tenants."`
	Explain    explainCommand    `cmd:"" help:"Say why a request, or a tenant at some time, was refused."`
	Usage      usageCommand      `cmd:"" help:"Export a running server's usage, for invoicing."`
	Reconcile  reconcileCommand  `cmd:"" help:"Compare a provider's statement with the ledger; exit 3 if differences remain."`
	Backup     backupCommand     `cmd:"" help:"Write everything to one verified file, from a running server or from its stores."`
	Verify     verifyCommand     `cmd:"" help:"Check a backup file, without restoring it."`
	Restore    restoreCommand    `cmd:"" help:"Put a backup into a data folder, or into PostgreSQL and Redis."`
	User       userCommand       `cmd:"" help:"Manage the console's users."`
	Completion completionCommand `cmd:"" help:"Print the script that completes commands in a shell."`
	Version    versionCommand    `cmd:"" help:"Print the version."`
}

// exitStatus ends the program with that status, its reason having been printed already.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func main() { os.Exit(run()) }

func run() int {
	// The first signal asks for a clean stop. Once it has come, a second one ends the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)

	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	parser := kong.Must(&commands{},
		kong.Name("falaj"),
		kong.Description("An API gateway that makes limits an operating contract."),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.BindSingletonProvider(english),
	)
	kongplete.Complete(parser) // It answers and exits if a shell is asking.
	parsed, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	err = parsed.Run()
	if status, reported := errors.AsType[exitStatus](err); reported || err == nil {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, describe(err))
	return 1
}

func english() (*locales.Printer, error) {
	catalogue, err := locales.Load()
	if err != nil {
		return nil, err
	}
	return catalogue.Printer(locales.English), nil
}

// describe words an error for a terminal: a line for each of a policy's problems, else one sentence.
func describe(err error) string {
	printer, loadErr := english()
	if loadErr != nil {
		return "falaj: " + errors.Join(err, loadErr).Error()
	}
	if problems, ok := errors.AsType[policyrecord.Problems](err); ok {
		return strings.Join(phrase.Problems(printer, problems), "\n")
	}
	if coded, ok := errors.AsType[*records.Error](err); ok {
		return "falaj: " + printer.Text(coded.MessageKey(), coded.Args)
	}
	return "falaj: " + err.Error()
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
