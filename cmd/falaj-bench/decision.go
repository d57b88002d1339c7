package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// decisionResult is the cost of admitting a request and finishing its ticket, under one algorithm.
type decisionResult struct {
	Algorithm policyrecord.Algorithm `json:"algorithm"`
	Decided   decisionCost           `json:"decided"`
	// Verified also finds the caller from its API key.
	Verified decisionCost `json:"verified"`
}

type decisionCost struct {
	Nanos float64 `json:"ns"`
	// Allocations counts the whole process, the store's commits included.
	Allocations float64 `json:"allocations"`
}

const nestedLimits = 3

// nestedPolicy has more room than one core can use.
func nestedPolicy(algorithm policyrecord.Algorithm) (*policyrecord.File, error) {
	limit := fmt.Sprintf("{rate: 1000000000/min, algorithm: %s}", algorithm)
	return policyFile("127.0.0.1:1", fmt.Sprintf("tenant: %[1]s, key: %[1]s, deployment: %[1]s", limit))
}

func (b *bench) measureDecisions(ctx context.Context) error {
	file, err := nestedPolicy(policyrecord.TokenBucket)
	if err != nil {
		return err
	}
	tenants, err := seed(ctx, filepath.Join(b.scratch, "decision"), *file, b.Tenants)
	if err != nil {
		return err
	}
	decided, verified := make([][]decisionCost, len(algorithms)), make([][]decisionCost, len(algorithms))
	for round := range b.Rounds {
		for i, algorithm := range algorithms {
			without, with, err := b.decisionRound(ctx, tenants, algorithm)
			if err != nil {
				return fmt.Errorf("%s: %w", algorithm, err)
			}
			b.say("decision, round %d, %s: %.0f ns, %.0f with the key", round+1, algorithm, without.Nanos, with.Nanos)
			decided[i], verified[i] = append(decided[i], without), append(verified[i], with)
		}
	}
	for i, algorithm := range algorithms {
		b.report.Decisions = append(b.report.Decisions, decisionResult{algorithm, medianCost(decided[i]), medianCost(verified[i])})
	}
	return nil
}

func medianCost(rounds []decisionCost) decisionCost {
	return decisionCost{
		Nanos:       median(rounds, func(c decisionCost) float64 { return c.Nanos }),
		Allocations: median(rounds, func(c decisionCost) float64 { return c.Allocations }),
	}
}

func (b *bench) decisionRound(ctx context.Context, tenants *tenant.Directory, algorithm policyrecord.Algorithm) (decided, verified decisionCost, err error) {
	file, err := nestedPolicy(algorithm)
	if err != nil {
		return decided, verified, err
	}
	version, err := enforce.Prepare(1, file.Policy)
	if err != nil {
		return decided, verified, err
	}
	path, clock := filepath.Join(b.scratch, "decision", "counters.db"), clockwork.NewRealClock()
	counters, err := openCounters(path, clock)
	if err != nil {
		return decided, verified, err
	}
	defer func() { err = errors.Join(err, counters.Close(), os.Remove(path)) }()

	d := &decider{
		gate:    enforce.NewGate(counters, tenants, clock, version),
		callers: make([]tenant.Caller, b.Tenants),
		request: enforce.Request{Target: enforce.Target{Methods: []string{"GET"}, Path: requestPath}, Address: netip.AddrFrom4([4]byte{127, 0, 0, 1})},
	}
	defer d.gate.Close()
	for i := range b.Tenants {
		d.keys = append(d.keys, apiKey(i))
	}
	// The first pass finds the callers and creates their counters.
	if err := d.pass(ctx, true); err != nil {
		return decided, verified, err
	}
	if decided, err = d.measure(ctx, b.round, false); err != nil {
		return decided, verified, err
	}
	verified, err = d.measure(ctx, b.round, true)
	return decided, verified, err
}

// decider asks a gate for each tenant in turn, reusing one ticket as the gateway does.
type decider struct {
	gate    *enforce.Gate
	keys    []string
	callers []tenant.Caller
	request enforce.Request
	ticket  enforce.Ticket
}

func (d *decider) measure(ctx context.Context, length time.Duration, verify bool) (decisionCost, error) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	start, count := time.Now(), 0.0
	for ; count == 0 || time.Since(start) < length; count += float64(len(d.keys)) {
		if err := d.pass(ctx, verify); err != nil {
			return decisionCost{}, err
		}
	}
	took := time.Since(start)
	runtime.ReadMemStats(&after)
	return decisionCost{Nanos: float64(took) / count, Allocations: float64(after.Mallocs-before.Mallocs) / count}, nil
}

func (d *decider) pass(ctx context.Context, verify bool) error {
	for i := range d.keys {
		now := time.Now()
		if verify {
			d.callers[i], d.request.Mismatch = d.gate.Identify(now, d.keys[i:i+1], "")
		}
		d.request.Caller = d.callers[i]
		decision := d.gate.Admit(ctx, now, &d.request, &d.ticket)
		d.ticket.Finish()
		if decision.Reason != enforce.Admitted || decision.Fallback || len(decision.Checks) != nestedLimits {
			return fmt.Errorf("wrong workload: a request met %d limits of %d, with refusal %q and fallback %t",
				len(decision.Checks), nestedLimits, decision.Reason, decision.Fallback)
		}
	}
	return ctx.Err()
}
