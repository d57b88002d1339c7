package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/web/internal/access"
	"github.com/falaj-gateway/falaj/web/internal/admin"
	"github.com/falaj-gateway/falaj/web/internal/approval"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// Options configures Open. Every field is optional, and none is read from the environment.
type Options struct {
	// Data is the folder of the store, which one process can have open. The default is ./falaj-data.
	Data string
	// Config is the path of a policy file, and Policy the text of one; give one at most. What has
	// changed in it since the last start is applied. With neither, the stored policy runs, and
	// the first start makes one that only observes. A policy needs no upstream here. One that raises
	// a limit is held as a draft until it has its evidence, and the stored policy runs meanwhile.
	Config string
	Policy []byte
	// Log is slog.Default() unless set.
	Log *slog.Logger
	// AdminToken is a token for the admin API.
	AdminToken string
	// ServiceURL is where the service is reached, for the sample calls that the console shows.
	ServiceURL string

	// Redis and Postgres are the URLs of the stores that several replicas share; give both or neither.
	// GlobalRedis is for limits that are counted across deployments.
	Redis, Postgres, GlobalRedis string
	// Namespace keeps apart deployments that use the same stores.
	Namespace string
	// ReplicaName is what the console calls this process. The default is the host's name.
	ReplicaName string
	// StoreTimeout is how long the counter store may take before it counts as down. The default is
	// 200 ms for the data folder, and 100 ms for Redis.
	StoreTimeout time.Duration

	// SMTP is the URL of the server that takes mail.
	SMTP string
	// SignOn lets people sign in to the console through OpenID Connect.
	SignOn *SignOn
}

// SignOn names an OpenID Connect provider.
type SignOn struct {
	Issuer, ClientID, ClientSecret string
	// ConsoleURL is where browsers reach the console, to which the provider sends them back.
	ConsoleURL string
}

// Falaj is a running instance. It is safe for concurrent use.
type Falaj struct {
	node  *node.Node
	admin func() http.Handler
	close func() error
	// open is read-locked by every request, and locked for good by Close.
	open sync.RWMutex
}

// Open starts an instance, which runs until Close. ctx bounds only the start. An error about the
// policy has a line for each of its problems.
func Open(ctx context.Context, options Options) (*Falaj, error) {
	source, err := options.source()
	if err != nil {
		return nil, inWords(err)
	}
	settings := node.Options{
		Data: cmp.Or(options.Data, "./falaj-data"), Clock: clockwork.NewRealClock(), Log: cmp.Or(options.Log, slog.Default()),
		Policy: source, UpstreamOptional: true, AdminToken: options.AdminToken, SMTP: options.SMTP,
		Redis: options.Redis, Postgres: options.Postgres, GlobalRedis: options.GlobalRedis, Namespace: options.Namespace,
		Name: options.ReplicaName, Version: moduleVersion(), StoreTimeout: options.StoreTimeout,
	}
	if on := options.SignOn; on != nil {
		settings.SignOn = &access.SignOnOptions{Issuer: on.Issuer, ClientID: on.ClientID, ClientSecret: on.ClientSecret, ConsoleURL: on.ConsoleURL}
	}
	n, err := node.Open(ctx, settings)
	if err != nil {
		return nil, inWords(err)
	}
	approval.Of(n).ProveOwnFile()
	n.GatewayURL = strings.TrimSuffix(options.ServiceURL, "/")
	f := &Falaj{node: n, admin: sync.OnceValue(func() http.Handler { return admin.Handler(n) })}
	f.close = sync.OnceValue(f.stop)
	return f, nil
}

func (o *Options) source() (source node.Source, err error) {
	name, text := "policy", o.Policy
	switch {
	case o.Config != "" && o.Policy != nil:
		return source, errors.New("both Options.Config and Options.Policy are set: give one of them")
	case o.Config != "":
		if text, err = os.ReadFile(o.Config); err != nil {
			return source, fmt.Errorf("read the policy file: %w", err)
		}
		name = o.Config
	case o.Policy == nil:
		return source, nil
	}
	file, problems := policyrecord.Parse(name, text)
	return node.Source{File: file, Name: filepath.Base(name)}, problems.Err()
}

// inWords puts the errors that are codes into English.
func inWords(err error) error {
	catalogue, loadErr := locales.Load()
	if loadErr != nil {
		return errors.Join(err, loadErr)
	}
	english := catalogue.Printer(locales.English)
	if problems, are := errors.AsType[policyrecord.Problems](err); are {
		return errors.New(strings.Join(phrase.Problems(english, problems), "\n"))
	}
	if coded, is := errors.AsType[*records.Error](err); is {
		return errors.New(english.Text(coded.MessageKey(), coded.Args))
	}
	return err
}

func moduleVersion() string {
	if info, found := debug.ReadBuildInfo(); found {
		for _, module := range info.Deps {
			if module.Path == "github.com/falaj-gateway/falaj" {
				return module.Version
			}
		}
	}
	return ""
}

// Admin returns the console, the admin API, /healthz, /readyz and /metrics. Serve it at the root of a
// listener of its own that the public cannot reach: the last three need no sign-in.
func (f *Falaj) Admin() http.Handler {
	handler := f.admin()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if f.enter(w) {
			defer f.open.RUnlock()
			handler.ServeHTTP(w, r)
		}
	})
}

// SetupPath returns the path, under Admin, of a link that makes the console's first admin. It works
// once, for an hour. Once there is an admin, it is empty.
func (f *Falaj) SetupPath(ctx context.Context) (string, error) {
	link, err := f.node.Access.SetupLink(ctx)
	if errors.Is(err, access.ErrAlreadySetUp) {
		return "", nil
	}
	return link.Path, err
}

// enter read-locks open, or answers a request that comes after Close.
func (f *Falaj) enter(w http.ResponseWriter) bool {
	if f.open.TryRLock() {
		return true
	}
	http.Error(w, "The service is stopping.", http.StatusServiceUnavailable)
	return false
}

// closeWait is how long Close waits for the requests that are running.
const closeWait = 10 * time.Second

// Close stores the counters exactly and closes the stores. Shut the servers down first: Close waits
// ten seconds at most for handlers that still run, and later requests get a 503. A process that
// ends without it counts as having crashed.
func (f *Falaj) Close() error { return f.close() }

func (f *Falaj) stop() error {
	f.node.Gateway.Drain()
	idle := make(chan struct{})
	go func() {
		f.open.Lock()
		close(idle)
	}()
	select {
	case <-idle:
	case <-time.After(closeWait):
		f.node.Log.Warn("closing while handlers still run, whose usage and outcomes will not be stored; end them before Close")
	}
	return f.node.Close()
}
