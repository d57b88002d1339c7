package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/store"
	"github.com/falaj-gateway/falaj/web/offline"
)

type restoreCommand struct {
	File string `arg:"" help:"A file that falaj backup made."`
	storeFlags
	Replace bool           `help:"Replace the data that is there. Its newer ledger, deliveries and revocations are kept if it went on from this backup."`
	Forget  []restore.Part `enum:"ledger,deliveries,revocations" placeholder:"PART" help:"With --replace, take these from the backup too: ledger, deliveries, revocations."`
	Moved   bool           `help:"Nothing was served after the backup was taken, as in a move: mark no gap, and pause nothing."`
	JSON    bool           `help:"Report as JSON."`
}

func (c *restoreCommand) Run(ctx context.Context, printer *locales.Printer) error {
	if c.Data == "" && c.Postgres == "" && c.Redis == "" {
		return errors.New("say where to restore: --data DIR for a single binary, or --postgres URL --redis URL for replicas")
	}
	done, err := offline.Restore(ctx, c.options(), store.RestoreRequest{
		Path: c.File, Replace: c.Replace, Forget: c.Forget, Moved: c.Moved, Actor: records.Actor{Kind: records.ActorCLI, Name: "restore"},
	})
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(done)
	}
	fmt.Printf("Restored the backup taken at %s.\n", done.From.Format(backupTime))
	if !done.Moved {
		fmt.Println("Of what happened after that moment:")
		for _, part := range restore.Parts() {
			fmt.Println("  -", printer.Text(done.MessageKey(part), nil))
		}
		fmt.Println("  -", printer.Text("restore.counters", nil))
		fmt.Println("  -", printer.Text("restore.rest", nil))
	}
	if done.Backup.CountersMissing {
		fmt.Println("The backup has no counters, so rates start from what the counter store holds, or full.")
	}
	if done.Paused {
		fmt.Println("NEW PAID OPERATIONS ARE PAUSED: they get 503 until an admin has acknowledged what the ledger lacks.")
	}
	if done.Waits() {
		fmt.Printf("Start Falaj, and acknowledge this under Backups in the console, or with POST /api/v1/restores/%s/acknowledge.\n", done.ID)
	}
	return nil
}
