package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store/bolt"
)

const requestPath = "/v1/items"

var algorithms = []policyrecord.Algorithm{
	policyrecord.TokenBucket, policyrecord.FixedWindow, policyrecord.SlidingWindow, policyrecord.LeakyBucket,
}

func tenantID(i int) string { return fmt.Sprintf("tenant-%07d", i) }

// apiKey is as long as a key that Falaj issues, and as unlike its neighbours.
func apiKey(i int) string { return fmt.Sprintf("key_%x", sha256.Sum256([]byte(tenantID(i))))[:47] }

// policyFile has one class, for requestPath, with the given limits in YAML's flow style, and any others.
func policyFile(upstream, limits string, others ...string) (*policyrecord.File, error) {
	file, problems := policyrecord.Parse("bench.yaml", fmt.Appendf(nil, `
deployment: {upstream: "http://%s"}
classes:
  reads:
    routes: ["GET /{version}/items"]
    limits: {%s}
  %s
`, upstream, limits, strings.Join(others, "\n  ")))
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
