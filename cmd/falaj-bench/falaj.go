package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store"
)

const (
	falajName      = "falaj"
	falajRedisName = "falaj-redis"
	// patientStores lets a store that shares its core with the load be slow rather than down.
	patientStores = "--store-timeout=10s"
)

// Falaj has the one limit that the peers have, and otherwise default settings.
var (
	falaj      = contender{name: falajName, title: "Falaj", ours: true, command: falajSetup{}.command}
	falajRedis = contender{
		name: falajRedisName, title: "Falaj with Redis", needs: sharedStores(), redis: true, ours: true,
		command: falajSetup{shared: true}.command,
	}
)

func sharedStores() []program { return []program{redisServer, postgresProgram("postgres")} }

type falajSetup struct{ shared bool }

func (s falajSetup) command(ctx context.Context, r *rig) ([]string, error) {
	stores, err := r.seedWorkload(ctx, s.shared)
	if s.shared {
		return append(r.serveCommand(stores), patientStores), err
	}
	return r.serveCommand(stores), err
}

func (r *rig) seedWorkload(ctx context.Context, shared bool) (store.Options, error) {
	file, err := r.workload.policy(r.upstream)
	if err != nil {
		return store.Options{}, err
	}
	return r.seedStores(ctx, *file, shared)
}

func (r *rig) storeOptions() store.Options {
	return store.Options{Data: filepath.Join(r.dir, "data"), Clock: clockwork.NewRealClock(), Log: slog.Default(), Timeout: time.Minute}
}

// seedStores gives Falaj its policy and tenants: in files, or if shared in a new PostgreSQL beside the rig's Redis.
func (r *rig) seedStores(ctx context.Context, file policyrecord.File, shared bool) (options store.Options, err error) {
	options = r.storeOptions()
	if shared {
		options.Redis = "redis://" + r.redis
		if options.Postgres, err = r.startPostgres(ctx); err != nil {
			return options, err
		}
	}
	stores, err := store.Open(ctx, options)
	if err != nil {
		return options, err
	}
	_, err = seedRecords(ctx, stores.Records, file, r.tenants)
	return options, errors.Join(err, stores.Close())
}

func (r *rig) serveCommand(stores store.Options) []string {
	command := []string{r.falaj, "serve", "--data", stores.Data, "--redis=" + stores.Redis, "--postgres=" + stores.Postgres, "--admin", r.admin}
	if r.profiles != "" {
		command = append([]string{"env", "FALAJ_PROFILES=" + r.profiles}, command...)
	}
	if r.patient {
		command = append(command, patientStores)
	}
	if r.workload.tls {
		certificate, key := r.certificateFiles()
		command = append(command, "--tls-cert", certificate, "--tls-key", key)
	}
	if r.workload.check {
		return append(command, "--check", r.listen, "--listen", r.spare)
	}
	return append(command, "--listen", r.listen)
}

func verifyFalaj(ctx context.Context, r *rig) error {
	_, metrics, err := get(ctx, http.DefaultClient, "http://"+r.admin+"/metrics", http.Header{})
	if err != nil {
		return err
	}
	return checkMetrics(metrics)
}

// checkMetrics rejects a round that Falaj got through without its disk, or by refusing for any
// reason but the rate.
func checkMetrics(metrics string) error {
	if !strings.Contains(metrics, "\nfalaj_requests_admitted_total{") {
		return fmt.Errorf("wrong workload: the metrics count no admitted request: %.200q", metrics)
	}
	for line := range strings.Lines(metrics) {
		line = strings.TrimSpace(line)
		stray := strings.HasPrefix(line, "falaj_requests_fallback_total") ||
			strings.HasPrefix(line, "falaj_requests_refused_total") && !strings.Contains(line, `code="rate_limited"`)
		if stray && !strings.HasSuffix(line, " 0") {
			return fmt.Errorf("wrong workload, as when the disk stalls: %s", line)
		}
	}
	return nil
}
