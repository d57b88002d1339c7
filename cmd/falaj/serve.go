package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/serve"
)

type serveCommand struct {
	Config   string `env:"FALAJ_CONFIG" placeholder:"FILE" help:"The policy file. What changed in it is applied at start, and on SIGHUP."`
	Upstream string `env:"FALAJ_UPSTREAM" placeholder:"URL" help:"The address of your API. Given alone, it starts a policy that only observes."`
	Data     string `env:"FALAJ_DATA" default:"./falaj-data" help:"The folder of the store."`
	Listen   string `env:"FALAJ_LISTEN" default:":8080" help:"The gateway's address."`
	Admin    string `env:"FALAJ_ADMIN" default:"127.0.0.1:8081" help:"The address of the console, the admin API and the metrics."`
	Check    string `env:"FALAJ_CHECK" placeholder:"ADDRESS" help:"Where to answer the checks of nginx, Traefik, Caddy or Envoy, such as 127.0.0.1:8082. With it, no upstream is needed."`
	TLSCert  string `env:"FALAJ_TLS_CERT" placeholder:"FILE" help:"A PEM certificate chain, read again when it changes."`
	TLSKey   string `env:"FALAJ_TLS_KEY" placeholder:"FILE" help:"The certificate's PEM key."`

	MaxConnections int `env:"FALAJ_MAX_CONNECTIONS" default:"20000" help:"The most connections to the gateway at once. It is lowered to fit the limit on open files."`

	StoreTimeout  *time.Duration `env:"FALAJ_STORE_TIMEOUT" placeholder:"DURATION" help:"How long the counter store may take before it counts as down. The default is 200ms for the data folder, and 100ms for Redis."`
	DrainNotice   time.Duration  `env:"FALAJ_DRAIN_NOTICE" default:"0s" help:"How long to keep taking requests after SIGTERM, with readiness failing."`
	DrainTimeout  time.Duration  `env:"FALAJ_DRAIN_TIMEOUT" default:"25s" help:"How long requests in flight then have to finish."`
	RetentionDays int            `env:"FALAJ_RETENTION_DAYS" default:"731" placeholder:"DAYS" help:"How long the audit log, replaced policy versions and usage statements are kept. The default is 731."`
	LogJSON       bool           `env:"FALAJ_LOG_JSON" help:"Write the log as JSON."`

	Redis       string `env:"FALAJ_REDIS" placeholder:"URL" help:"Redis or Valkey, for the counters of several replicas. It needs --postgres."`
	Postgres    string `env:"FALAJ_POSTGRES" placeholder:"URL" help:"PostgreSQL, for the records of several replicas. It needs --redis."`
	GlobalRedis string `env:"FALAJ_GLOBAL_REDIS" placeholder:"URL" help:"The Redis that deployments share, for limits that are counted: global."`
	Namespace   string `env:"FALAJ_NAMESPACE" placeholder:"NAME" help:"Keeps apart deployments that use one Redis and one PostgreSQL database."`
	ReplicaName string `env:"FALAJ_REPLICA_NAME" placeholder:"NAME" help:"What the console calls this replica. The default is the host's name."`

	OIDCIssuer   string `name:"oidc-issuer" env:"FALAJ_OIDC_ISSUER" placeholder:"URL" help:"An OpenID Connect provider for signing in to the console. Its client secret is read from FALAJ_OIDC_CLIENT_SECRET."`
	OIDCClientID string `name:"oidc-client-id" env:"FALAJ_OIDC_CLIENT_ID" placeholder:"ID" help:"The client id at that provider."`
	ConsoleURL   string `env:"FALAJ_CONSOLE_URL" placeholder:"URL" help:"The address at which browsers reach the console, to which that provider sends them back."`
}

// leastConnections is the fewest that can be shared fairly.
const leastConnections = 16

func (c *serveCommand) Validate() error {
	if c.RetentionDays == 0 { // It would pass for the default, where "for ever" may be meant.
		return errors.New("--retention-days cannot be 0: to keep everything, give 36500")
	}
	if c.StoreTimeout != nil && *c.StoreTimeout <= 0 {
		return errors.New("--store-timeout must be more than zero, such as 200ms")
	}
	if c.MaxConnections < leastConnections {
		return fmt.Errorf("--max-connections must be %d or more", leastConnections)
	}
	return nil
}

func (c *serveCommand) Run(ctx context.Context) error {
	paceCollector()
	keepTwoProcessors()
	go shrinkWhenQuiet(ctx)
	reload := make(chan os.Signal, 1)
	signal.Notify(reload, syscall.SIGHUP)
	signal.Ignore(syscall.SIGPIPE) // A log collector that goes away must not take the gateway with it.
	options, err := c.options()
	if err != nil {
		return err
	}
	server, err := serve.Start(context.WithoutCancel(ctx), options)
	if err != nil {
		return err
	}
	err = c.announce(context.WithoutCancel(ctx), server)
	go func() { // apart from the wait below, so that a stalled disk cannot hold up a stop
		for range reload {
			c.reload(ctx, server)
		}
	}()
	if err == nil {
		select {
		case <-ctx.Done():
		case err = <-server.Failed:
		}
	}
	options.Log.Info("draining")
	drain, cancel := context.WithTimeout(context.Background(), c.DrainNotice+c.DrainTimeout)
	defer cancel()
	return errors.Join(err, server.Stop(drain, c.DrainNotice))
}

func (c *serveCommand) options() (options serve.Options, err error) {
	options = serve.Options{Listen: c.Listen, Admin: c.Admin, Check: c.Check, TLSCert: c.TLSCert, TLSKey: c.TLSKey, MaxConnections: c.MaxConnections}
	options.Data, options.Clock, options.Name, options.Version = c.Data, clockwork.NewRealClock(), c.ReplicaName, version()
	options.Redis, options.Postgres, options.GlobalRedis, options.Namespace = c.Redis, c.Postgres, c.GlobalRedis, c.Namespace
	if c.StoreTimeout != nil {
		options.StoreTimeout = *c.StoreTimeout
	}
	options.Log = slog.New(slog.NewTextHandler(os.Stderr, nil))
	if c.LogJSON {
		options.Log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
	}
	// Secrets come from the environment only, since any user of the machine can read a command line.
	options.AdminToken = os.Getenv(tokenVariable)
	options.RetentionDays = c.RetentionDays
	options.SMTP = os.Getenv("FALAJ_SMTP")
	if c.OIDCIssuer != "" || c.OIDCClientID != "" {
		options.SignOn = &serve.SignOn{
			Issuer: c.OIDCIssuer, ClientID: c.OIDCClientID, ClientSecret: os.Getenv("FALAJ_OIDC_CLIENT_SECRET"), ConsoleURL: c.ConsoleURL,
		}
	}
	options.Policy, err = c.source()
	return options, err
}

func (c *serveCommand) source() (source serve.Source, err error) {
	if source.Upstream = c.Upstream; c.Upstream != "" {
		if problems := (policyrecord.Settings{}).Set("deployment.upstream", c.Upstream); problems != nil {
			problems[0].Path = "--upstream"
			return source, problems
		}
	}
	if c.Config != "" {
		source.Name = filepath.Base(c.Config)
		source.File, err = loadPolicy(c.Config)
	}
	return source, err
}

func (c *serveCommand) announce(ctx context.Context, server *serve.Server) error {
	setup, err := server.SetupURL(ctx)
	if err != nil {
		return err
	}
	live := server.Node.Gate.Live()
	fmt.Printf("Gateway: %s, in front of %s (policy version %d, %s mode)\nConsole: %s\n",
		server.Node.GatewayURL, cmp.Or(live.Policy.Deployment.Upstream.String(), "no upstream"), live.Number, live.Policy.Deployment.Mode, server.ConsoleURL)
	if server.CheckURL != "" {
		fmt.Printf("Checks: %s/.falaj/check/\n", server.CheckURL)
	}
	if setup != "" {
		fmt.Printf("Create the first admin at this link, which works once, for an hour:\n  %s\n", setup)
	}
	return nil
}

func (c *serveCommand) reload(ctx context.Context, server *serve.Server) {
	source, err := c.source()
	if err == nil {
		err = server.Reload(ctx, source)
	}
	if err != nil {
		server.Node.Log.Error("the policy file was not applied, and the live policy stays", "cause", describe(err))
	}
}
