package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/falaj-gateway/falaj/web/demo"
)

type demoCommand struct {
	Listen string `default:"127.0.0.1:0" help:"The gateway's address; any free port by default."`
	Admin  string `default:"127.0.0.1:0" help:"The console's address; any free port by default."`
}

func (c *demoCommand) Run(ctx context.Context) error {
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	running, err := demo.Start(context.WithoutCancel(ctx), demo.Options{Version: version(), Listen: c.Listen, Admin: c.Admin, Log: log})
	if err != nil {
		return err
	}
	fmt.Printf(`Falaj is running in front of a sample API, with made-up tenants and traffic.

Open the console. This link signs you in, once:
  %s

Call the API. The sixth call in a row is refused with a 429:
  curl -i -H 'Authorization: Bearer %s' %s

For the refusal in Arabic, add:  -H 'Accept-Language: ar'

Send a paid message, twice. The second is answered from the ledger, and charged nothing:
  curl -i -H 'Authorization: Bearer %[2]s' -H 'Idempotency-Key: order-1' -X POST %[4]s

Press Ctrl+C to stop. Nothing is kept.
`, running.SignInURL, running.Key, running.TryURL, running.PaidURL)
	select {
	case <-ctx.Done():
	case err = <-running.Server.Failed:
	}
	return errors.Join(err, running.Stop())
}
