package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store"
)

// storeFlags name the stores that a command works on directly. They are never read from the
// environment, where a replica has both kinds: which of them is meant has to be said.
type storeFlags struct {
	Data      string `placeholder:"DIR" xor:"postgres,redis" help:"The data folder of a single binary, which must be stopped."`
	Postgres  string `placeholder:"URL" xor:"postgres" help:"The PostgreSQL of a deployment's replicas."`
	Redis     string `placeholder:"URL" xor:"redis" help:"Their Redis, for the counters."`
	Namespace string `env:"FALAJ_NAMESPACE" placeholder:"NAME" help:"Their namespace, if they have one."`
}

func (f *storeFlags) options() store.Options {
	return store.Options{
		Data: f.Data, Postgres: f.Postgres, Redis: f.Redis, Namespace: f.Namespace, Version: version(), Timeout: 5 * time.Second,
		Clock: clockwork.NewRealClock(), Log: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
}

type backupCommand struct {
	File string `arg:"" help:"The file to write. An earlier backup of that name is replaced once the new one is verified."`
	storeFlags
	remote
}

func (c *backupCommand) Run(ctx context.Context) (err error) {
	var about store.About
	switch {
	case c.File == "-":
		return errors.New("a backup is read back to verify it, so it cannot go to standard output: name a file")
	case c.Data != "" || c.Postgres != "":
		about, err = store.BackUp(ctx, c.options(), records.Actor{Kind: records.ActorCLI, Name: "backup"}, c.File)
	case c.Redis != "":
		return errors.New("--redis holds only the counters: add --postgres")
	case os.Getenv(tokenVariable) == "":
		return fmt.Errorf("%s holds no token: set it to back up a running server, or give --data or --postgres", tokenVariable)
	default:
		about, err = store.Save(c.File, func(to io.Writer) error {
			_, err := c.exchange(ctx, remoteCall{method: http.MethodPost, path: "/backup"}, to)
			return err
		})
	}
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(about)
	}
	fmt.Printf("Wrote and verified %s: all that was stored before %s.\n", c.File, about.Taken.Format(backupTime))
	if about.CountersMissing {
		fmt.Println("It lacks the counters, since Redis was not given with --redis or did not answer.")
	}
	fmt.Println("It holds the deployment's secrets and is not encrypted: keep it as you would a password.")
	return nil
}

const backupTime = "2006-01-02 15:04:05 MST"

type verifyCommand struct {
	File string `arg:"" help:"A file that falaj backup made."`
	JSON bool   `help:"Report as JSON."`
}

func (c *verifyCommand) Run() error {
	about, err := store.VerifyFile(c.File)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(about)
	}
	fmt.Printf("%s is whole, and this release can restore it.\nTaken at %s by Falaj %s, in format %d.\n", c.File, about.Taken.Format(backupTime), about.Version, about.Format)
	fmt.Printf("Entries: %d records, %d of the ledger, %d of deliveries.\n", about.Entries["records"], about.Entries["ledger"], about.Entries["deliveries"])
	if about.CountersMissing {
		fmt.Println("It lacks the counters.")
	}
	return nil
}
