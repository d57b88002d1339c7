package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// contender is a proxy under test.
type contender struct {
	name, title string
	// ours is a form of Falaj: it puts writes off, and its metrics can show a wrong workload.
	ours bool
	// needs are its programs. Each must be on the PATH.
	needs []program
	// redis gives it a Redis server of its own, whose CPU and memory count as its own.
	redis bool
	// forgets is set if its slowest rate admits again within a minute, so that it must start afresh for each round of refusals.
	forgets bool
	// command writes its configuration for a rig, and returns the command line. Without one, the upstream is called directly.
	command func(context.Context, *rig) ([]string, error)
}

// proxyResult is one contender's showing in one workload. Only a measured one has figures.
type proxyResult struct {
	Workload string `json:"workload"`
	Name     string `json:"name"`
	Title    string `json:"title"`
	Missing  string `json:"missing,omitempty"`
	Failed   string `json:"failed,omitempty"`

	Median *proxyFigures  `json:"median,omitempty"`
	Rounds []proxyFigures `json:"rounds,omitempty"`
}

type proxyFigures struct {
	CPUMicros     float64 `json:"cpu_us_per_request"`
	PerSecond     float64 `json:"requests_per_second"`
	ResidentBytes float64 `json:"resident_bytes"`
	// RedisMicros is the part of CPUMicros that Redis spent.
	RedisMicros float64 `json:"redis_cpu_us_per_request"`
	// Cores is how many the contender kept busy, and BusyCores includes the load and the upstream.
	Cores     float64 `json:"cores"`
	BusyCores float64 `json:"busy_cores"`
}

func medianFigures(rounds []proxyFigures) *proxyFigures {
	return &proxyFigures{
		CPUMicros:     median(rounds, func(f proxyFigures) float64 { return f.CPUMicros }),
		PerSecond:     median(rounds, func(f proxyFigures) float64 { return f.PerSecond }),
		ResidentBytes: median(rounds, func(f proxyFigures) float64 { return f.ResidentBytes }),
		RedisMicros:   median(rounds, func(f proxyFigures) float64 { return f.RedisMicros }),
		Cores:         median(rounds, func(f proxyFigures) float64 { return f.Cores }),
		BusyCores:     median(rounds, func(f proxyFigures) float64 { return f.BusyCores }),
	}
}

// arena is what all rounds share.
type arena struct {
	proxyCores, loadCores string
	// cores are the two that those name.
	cores   []int
	tenants int
	round   time.Duration
	scratch string
	// falaj is the path of the binary, and profiles the folder to which it writes them, if it does.
	falaj, profiles string
	authority       *authority
	patient         bool
}

func (a arena) onBothCores() arena {
	a.proxyCores = fmt.Sprintf("%d,%d", a.cores[0], a.cores[1])
	a.loadCores = a.proxyCores
	return a
}

// prepare chooses two cores, and builds Falaj unless it has a binary.
func (b *bench) prepare(ctx context.Context, needs ...program) (a arena, err error) {
	cores, err := allowedCores()
	if err != nil {
		return a, err
	}
	if len(cores) < 2 {
		return a, errors.New("two cores are needed, one for the proxy and one for the load")
	}
	if missing := b.lookFor(ctx, needs); missing != "" {
		return a, errors.New(missing)
	}
	if b.Binary == "" {
		if err := b.buildFalaj(ctx); err != nil {
			return a, err
		}
	}
	a = arena{
		proxyCores: fmt.Sprint(cores[0]), loadCores: fmt.Sprint(cores[1]), cores: cores[:2],
		tenants: b.Tenants, round: b.round, scratch: b.scratch, falaj: b.Binary, patient: b.Patient,
	}
	if b.Profile != "" {
		a.profiles = b.scratch
	}
	a.authority, err = newAuthority()
	return a, err
}

// chosen returns those of some contenders that the flags leave in.
func (b *bench) chosen(names []string) []contender {
	all := append([]contender{falaj}, peers...)
	if names != nil {
		all = append(all, direct, service, embedded, hop)
	}
	return slices.DeleteFunc(all, func(c contender) bool {
		isPeer := slices.ContainsFunc(peers, func(peer contender) bool { return peer.name == c.name })
		return names != nil && !slices.Contains(names, c.name) || isPeer && !slices.Contains(b.Peers, c.name) ||
			b.Profile != "" && c.name != falajName && c.name != falajRedisName
	})
}

func (b *bench) measureProxies(ctx context.Context) error {
	a, err := b.prepare(ctx, taskset, wrk, nginx)
	if err != nil {
		return err
	}
	for _, w := range workloads {
		if slices.Contains(b.Workloads, w.name) && ctx.Err() == nil {
			err = errors.Join(err, b.compete(ctx, a, w, b.chosen(w.contenders)))
		}
	}
	return err
}

// setUpTimeout bounds all of a contest but its rounds.
const setUpTimeout = 10 * time.Minute

// compete gives each contender one round in turn, so that a change in the machine's pace falls on
// all alike. One that fails sits out the rest, and has no figures.
func (b *bench) compete(ctx context.Context, a arena, w workload, contenders []contender) (failures error) {
	ctx, cancel := context.WithTimeout(ctx, setUpTimeout+(a.round+settle)*time.Duration(b.Rounds*len(contenders)))
	defer cancel()
	if w.bothCores {
		a = a.onBothCores()
	}
	requests, err := a.writeScript(w)
	if err != nil {
		return err
	}
	results, rigs := make([]proxyResult, len(contenders)), make([]*rig, len(contenders))
	defer func() { stopAll(rigs) }()
	for i, c := range contenders {
		results[i] = proxyResult{Workload: w.name, Name: c.name, Title: c.title, Missing: b.lookFor(ctx, c.needs)}
	}
	for round := range b.Rounds {
		for i, c := range contenders {
			result := &results[i]
			if result.Missing != "" || result.Failed != "" {
				continue
			}
			var figures proxyFigures
			var err error
			if rigs[i] == nil || c.forgets && w.refused {
				stopAll(rigs[i : i+1])
				rigs[i] = &rig{arena: a, workload: w, contender: c, script: requests}
				err = rigs[i].ready(ctx)
			}
			if err == nil {
				figures, err = rigs[i].play(ctx, a.round)
			}
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case errors.Is(err, errNotInstalled):
				result.Missing = err.Error()
			case err != nil:
				result.Failed, result.Rounds = err.Error(), nil
				failures = errors.Join(failures, fmt.Errorf("%s, %s: %w", w.name, c.name, err))
			default:
				b.say("%s, round %d, %s: %.1f µs", w.name, round+1, c.name, figures.CPUMicros)
				result.Rounds = append(result.Rounds, figures)
			}
		}
	}
	for _, result := range results {
		if result.Rounds != nil {
			result.Median = medianFigures(result.Rounds)
		}
		b.report.Proxies = append(b.report.Proxies, result)
	}
	return failures
}

// lookFor notes the programs' versions in the report, and names the first that is missing.
func (b *bench) lookFor(ctx context.Context, programs []program) (missing string) {
	for _, p := range programs {
		if _, err := exec.LookPath(p.path); err != nil {
			return p.path + " is not on the PATH"
		}
		if name := filepath.Base(p.path); p.versionFlag != "" && b.report.Machine.Versions[name] == "" {
			b.report.Machine.Versions[name] = p.version(ctx)
		}
	}
	return ""
}
