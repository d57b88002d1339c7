package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store/bolt"
)

const (
	requestPath = "/v1/items"
	// keySetPath is where the upstream has the keys that sign tokens.
	keySetPath = "/keys.json"
)

var algorithms = []policyrecord.Algorithm{
	policyrecord.TokenBucket, policyrecord.FixedWindow, policyrecord.SlidingWindow, policyrecord.LeakyBucket,
}

func tenantID(i int) string { return fmt.Sprintf("tenant-%07d", i) }

// apiKey is as long as a key that Falaj issues, and as unlike its neighbours.
func apiKey(i int) string { return fmt.Sprintf("key_%x", sha256.Sum256([]byte(tenantID(i))))[:47] }

// policyFile has one class, for requestPath, with the given limits in YAML's flow style, and any others.
func policyFile(upstream, limits string, others ...string) (*policyrecord.File, error) {
	return parsePolicy(fmt.Sprintf("deployment: {upstream: %q}", "http://"+upstream), http.MethodGet, limits, others)
}

const routesInClass = 20

func (w workload) policy(upstream string) (*policyrecord.File, error) {
	method, trusted, identity := http.MethodGet, "", ""
	switch {
	case w.body != "":
		method = http.MethodPost
	case w.check:
		trusted = ", trusted_proxies: [127.0.0.1]"
	case w.jwt:
		identity = fmt.Sprintf("identity: {jwt: {jwks_url: %q, issuer: %q, audience: api, algorithms: [ES256], tenant_claim: org_id}}", "http://"+upstream+keySetPath, issuer)
	}
	var routes, classes []string
	for route := range w.routes {
		routes = append(routes, strconv.Quote("GET "+routePrefix(route)+"{id}"))
	}
	for some := range slices.Chunk(routes, routesInClass) {
		classes = append(classes, fmt.Sprintf("things%d: {routes: [%s], limits: {%s}}", len(classes), strings.Join(some, ", "), w.limits()))
	}
	return parsePolicy(fmt.Sprintf("deployment: {upstream: %q%s}\n%s", "http://"+upstream, trusted, identity), method, w.limits(), classes)
}

func parsePolicy(head, method, limits string, others []string) (*policyrecord.File, error) {
	file, problems := policyrecord.Parse("bench.yaml", fmt.Appendf(nil, `
%s
classes:
  reads:
    routes: ["%s /{version}/items"]
    limits: {%s}
  %s
`, head, method, limits, strings.Join(others, "\n  ")))
	if problems != nil {
		return nil, problems
	}
	return file, nil
}

// seed fills a data folder with a policy and tenants, one key each, in a single transaction. The
// directory that it returns still resolves keys, which it does from memory.
func seed(ctx context.Context, data string, file policyrecord.File, tenants int) (_ *tenant.Directory, err error) {
	store, err := bolt.OpenRecords(filepath.Join(data, "records.db"))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	return seedRecords(ctx, store, file, tenants)
}

// seedFolder makes a data folder that exists only once it is whole. Its upstream must be given at the start.
func seedFolder(ctx context.Context, folder string, w workload, tenants int) error {
	file, err := w.policy("127.0.0.1:1")
	if err != nil {
		return err
	}
	unfinished, err := os.MkdirTemp(filepath.Dir(folder), "unfinished-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(unfinished)
	if _, err := seed(ctx, unfinished, *file, tenants); err != nil {
		return err
	}
	return os.Rename(unfinished, folder)
}

// copyFolder syncs what it writes, so that no later commit has to.
func copyFolder(to, from string) error {
	files, err := os.ReadDir(from)
	for _, file := range files {
		err = errors.Join(err, copyFile(filepath.Join(to, file.Name()), filepath.Join(from, file.Name())))
	}
	return err
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Sync(), copied.Close())
}

func seedRecords(ctx context.Context, store records.Store, file policyrecord.File, tenants int) (*tenant.Directory, error) {
	for i := range tenants {
		key := policyrecord.KeyEntry{Name: "bench", SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(apiKey(i))))}
		file.Tenants = append(file.Tenants, policyrecord.TenantEntry{ID: tenantID(i), Keys: []policyrecord.KeyEntry{key}})
	}
	feed, clock := records.NewFeed(store), clockwork.NewRealClock()
	publisher, err := publish.Open(ctx, feed, clock)
	if err != nil {
		return nil, err
	}
	if _, err := publisher.ApplyFile(ctx, records.Actor{Kind: records.ActorCLI, Name: "falaj-bench"}, &file); err != nil {
		return nil, err
	}
	return tenant.Open(ctx, feed, clock, publisher.PolicyIn)
}

// openCounters waits out a stalled disk, which would otherwise be measured as a fallback.
func openCounters(path string, clock clockwork.Clock) (*bolt.Counters, error) {
	return bolt.OpenCounters(path, bolt.CounterOptions{Clock: clock, Log: slog.Default(), Timeout: time.Minute})
}
