package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// contender is a proxy under test.
type contender struct {
	name, title string
	// needs are its programs. Each must be on the PATH.
	needs []program
	// redis gives it a Redis server of its own, whose CPU and memory count as its own.
	redis bool
	// command writes its configuration for a rig, and returns the command line.
	command func(context.Context, *rig) ([]string, error)
	// verify, if set, looks after a round for a wrong workload that the answers cannot show.
	verify func(context.Context, *rig) error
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
}

// arena is what all rounds share.
type arena struct {
	proxyCores, loadCores string
	tenants               int
	round                 time.Duration
	scratch               string
	// falaj is the path of the binary.
	falaj string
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
		b.say("building falaj")
		binary := filepath.Join(b.scratch, falajName)
		if err := buildFalaj(ctx, binary); err != nil {
			return a, err
		}
		b.Binary = binary
	}
	return arena{
		proxyCores: fmt.Sprint(cores[0]), loadCores: fmt.Sprint(cores[1]), tenants: b.Tenants, round: b.round, scratch: b.scratch, falaj: b.Binary,
	}, nil
}

func (b *bench) measureProxies(ctx context.Context) error {
	a, err := b.prepare(ctx, taskset, wrk, nginx)
	if err != nil {
		return err
	}
	contenders := []contender{falaj}
	for _, peer := range peers {
		if slices.Contains(b.Peers, peer.name) {
			contenders = append(contenders, peer)
		}
	}
	for _, w := range workloads {
		if slices.Contains(b.Workloads, w.name) {
			err = errors.Join(err, b.compete(ctx, a, w, contenders))
		}
	}
	return err
}

// compete gives each contender one round in turn, so that a change in the machine's pace falls on
// all alike. One that fails sits out the rest, and has no figures.
func (b *bench) compete(ctx context.Context, a arena, w workload, contenders []contender) (failures error) {
	results := make([]proxyResult, len(contenders))
	for i, c := range contenders {
		results[i] = proxyResult{Workload: w.name, Name: c.name, Title: c.title, Missing: b.lookFor(ctx, c.needs)}
	}
	for round := range b.Rounds {
		for i, c := range contenders {
			result := &results[i]
			if result.Missing != "" || result.Failed != "" {
				continue
			}
			figures, err := a.play(ctx, w, c)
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
			result.Median = &proxyFigures{
				CPUMicros:     median(result.Rounds, func(f proxyFigures) float64 { return f.CPUMicros }),
				PerSecond:     median(result.Rounds, func(f proxyFigures) float64 { return f.PerSecond }),
				ResidentBytes: median(result.Rounds, func(f proxyFigures) float64 { return f.ResidentBytes }),
				RedisMicros:   median(result.Rounds, func(f proxyFigures) float64 { return f.RedisMicros }),
			}
		}
		b.report.Proxies = append(b.report.Proxies, result)
	}
	return failures
}

// rig is one round: a contender, its upstream and its Redis, all started afresh.
type rig struct {
	arena
	workload workload
	dir      string
	// These are loopback addresses. A contender uses those that it needs.
	listen, admin, upstream, redis, postgres string

	started []*process
	// charged are the processes whose CPU and memory are the contender's.
	charged []*process
	// itsRedis is the one of them that is a Redis, if any.
	itsRedis []*process
	// unwritten collects the failures of write, for start to report.
	unwritten error
}

const (
	warmUp = time.Second
	// settle keeps counting CPU after the load ends, for the writes that a proxy put off.
	settle = 1200 * time.Millisecond
	// setUpTimeout bounds all of a round but its load.
	setUpTimeout = 5 * time.Minute
)

func (a arena) play(ctx context.Context, w workload, c contender) (figures proxyFigures, err error) {
	ctx, cancel := context.WithTimeout(ctx, setUpTimeout+a.round)
	defer cancel()
	r := &rig{arena: a, workload: w}
	if r.dir, err = os.MkdirTemp(a.scratch, c.name+"-"); err != nil {
		return figures, err
	}
	defer os.RemoveAll(r.dir)
	defer r.stop()
	if err := r.open(ctx, c); err != nil {
		return figures, err
	}
	if err := r.prime(ctx); err != nil {
		return figures, errors.Join(err, r.lastWords())
	}
	if figures, err = r.measure(ctx); err != nil {
		return figures, errors.Join(err, r.lastWords())
	}
	if c.verify != nil {
		err = c.verify(ctx, r)
	}
	return figures, err
}

func (r *rig) open(ctx context.Context, c contender) error {
	if err := freeAddresses(&r.listen, &r.admin, &r.upstream, &r.redis, &r.postgres); err != nil {
		return err
	}
	if _, err := r.start(ctx, r.loadCores, r.upstream, upstreamCommand(r)); err != nil {
		return err
	}
	if c.redis {
		redis, err := r.start(ctx, r.loadCores, r.redis, redisCommand(r))
		if err != nil {
			return err
		}
		r.charged, r.itsRedis = append(r.charged, redis), []*process{redis}
	}
	command, err := c.command(ctx, r)
	if err != nil {
		return err
	}
	proxy, err := r.start(ctx, r.proxyCores, r.listen, command)
	r.charged = append(r.charged, proxy)
	return err
}

func (r *rig) measure(ctx context.Context) (figures proxyFigures, err error) {
	if _, _, err := r.loadAndSettle(ctx, warmUp); err != nil {
		return figures, err
	}
	before, redisBefore, err := r.usage()
	if err != nil {
		return figures, err
	}
	got, loaded, err := r.loadAndSettle(ctx, r.round)
	if err != nil {
		return figures, err
	}
	after, redisAfter, err := r.usage()
	if err != nil {
		return figures, err
	}
	// To wrk, a 401 or a 503 is as good a refusal as a 429.
	if err := r.expect(ctx, r.workload.status(), 0, min(r.tenants, connections)); err != nil {
		return figures, err
	}
	return proxyFigures{
		CPUMicros:     float64((after.cpu - before.cpu).Microseconds()) / float64(got.Requests),
		PerSecond:     float64(got.Requests) * 1e6 / float64(got.Micros),
		ResidentBytes: float64(loaded.residentBytes),
		RedisMicros:   float64((redisAfter.cpu - redisBefore.cpu).Microseconds()) / float64(got.Requests),
	}, nil
}

func (r *rig) usage() (all, redis usage, err error) {
	if all, err = usageOf(r.charged); err == nil {
		redis, err = usageOf(r.itsRedis)
	}
	return all, redis, err
}

// loadAndSettle also returns the usage at the moment that the load ended.
func (r *rig) loadAndSettle(ctx context.Context, length time.Duration) (got tally, loaded usage, err error) {
	if got, err = r.load(ctx, length); err != nil {
		return got, loaded, err
	}
	if loaded, err = usageOf(r.charged); err != nil {
		return got, loaded, err
	}
	return got, loaded, errors.Join(r.workload.check(got), pause(ctx, settle))
}

// write puts a file in the rig's folder and returns its path.
func (r *rig) write(name, format string, args ...any) string {
	path := filepath.Join(r.dir, name)
	r.unwritten = errors.Join(r.unwritten, os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o600))
	return path
}

// lookFor notes the programs' versions in the report, and names the first that is missing.
func (b *bench) lookFor(ctx context.Context, programs []program) (missing string) {
	for _, p := range programs {
		if _, err := exec.LookPath(p.path); err != nil {
			return p.path + " is not on the PATH"
		}
		if p.versionFlag != "" {
			b.report.Machine.Versions[filepath.Base(p.path)] = p.version(ctx)
		}
	}
	return ""
}
