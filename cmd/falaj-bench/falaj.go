package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	falajName    = "falaj"
	falajPackage = "github.com/falaj-gateway/falaj/cmd/falaj"
)

// buildFalaj builds the binary as a release does, and returns it as a contender. It runs with
// default settings, and the one limit that the peers have.
func buildFalaj(ctx context.Context, scratch string) (contender, error) {
	binary := filepath.Join(scratch, falajName)
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, falajPackage)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if said, err := build.CombinedOutput(); err != nil {
		return contender{}, fmt.Errorf("falaj cannot be built; run this in a clone of its repository: %w: %s", err, said)
	}
	return contender{
		name: falajName, title: "Falaj", verify: verifyFalaj,
		command: func(ctx context.Context, r *rig) ([]string, error) {
			file, err := policyFile(r.upstream, fmt.Sprintf("tenant: {rate: %d/h}", r.workload.perHour()))
			if err != nil {
				return nil, err
			}
			data := filepath.Join(r.dir, "data")
			_, err = seed(ctx, data, *file, r.tenants)
			return []string{binary, "serve", "--data", data, "--listen", r.listen, "--admin", r.admin}, err
		},
	}, nil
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
