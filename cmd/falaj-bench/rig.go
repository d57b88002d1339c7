package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// rig is a contender with an upstream and stores of its own. It waits, idle, between its rounds.
type rig struct {
	arena
	workload  workload
	contender contender
	script    script
	dir       string
	// These are loopback addresses. A contender uses those that it needs.
	listen, admin, upstream, redis, postgres, spare string

	started []*process
	// server is the contender itself, and command what started it.
	server  *process
	command []string
	// charged are the stores whose CPU and memory are the contender's.
	charged []*process
	// itsRedis is the one of them that is a Redis, if any.
	itsRedis []*process
	// sent is how far into the script the load has come.
	sent int
	// unwritten collects the failures of write, for start to report.
	unwritten error
}

const (
	warmUp = time.Second
	// settle keeps counting CPU after the load ends, for the writes that Falaj put off.
	settle = 1200 * time.Millisecond
)

// ready starts the rig's servers, has every tenant admitted, and warms it up. The caller must stop it.
func (r *rig) ready(ctx context.Context) error {
	err := r.open(ctx)
	if err != nil {
		return err
	}
	if err = r.prime(ctx); err == nil {
		_, err = r.load(ctx, warmUp)
	}
	if err != nil {
		return errors.Join(err, r.lastWords())
	}
	return r.settle(ctx)
}

func (r *rig) open(ctx context.Context) (err error) {
	if r.dir, err = os.MkdirTemp(r.scratch, r.contender.name+"-"); err != nil {
		return err
	}
	if err := freeAddresses(&r.listen, &r.admin, &r.upstream, &r.redis, &r.postgres, &r.spare); err != nil {
		return err
	}
	if _, err := r.start(ctx, r.loadCores, r.upstream, upstreamCommand(r)); err != nil {
		return err
	}
	if r.contender.redis {
		redis, err := r.start(ctx, r.loadCores, r.redis, redisCommand(r))
		if err != nil {
			return err
		}
		r.charged, r.itsRedis = append(r.charged, redis), []*process{redis}
	}
	if r.contender.command == nil {
		r.listen, r.server = r.upstream, r.started[0]
		return nil
	}
	if r.command, err = r.contender.command(ctx, r); err != nil {
		return err
	}
	r.server, err = r.start(ctx, r.proxyCores, r.listen, r.command)
	return err
}

func (r *rig) settle(ctx context.Context) error {
	if !r.contender.ours {
		return nil
	}
	return pause(ctx, settle)
}

// play is one round of load.
func (r *rig) play(ctx context.Context, length time.Duration) (figures proxyFigures, err error) {
	if figures, err = r.measure(ctx, length); err == nil {
		err = r.verify(ctx)
	}
	if err != nil {
		err = errors.Join(err, r.lastWords())
	}
	return figures, err
}

// verify looks for a wrong workload that the load cannot see: to wrk, a 401 or a 503 is as good a refusal as a 429.
func (r *rig) verify(ctx context.Context) error {
	if err := r.expect(ctx, r.workload.status(), 0, min(r.tenants, connections)); err != nil || !r.contender.ours {
		return err
	}
	return verifyFalaj(ctx, r)
}

func (r *rig) measure(ctx context.Context, length time.Duration) (figures proxyFigures, err error) {
	defer r.profile()()
	before, err := r.usage()
	if err != nil {
		return figures, err
	}
	got, err := r.load(ctx, length)
	if err != nil {
		return figures, err
	}
	loaded, err := r.usage()
	if err := errors.Join(err, r.settle(ctx)); err != nil {
		return figures, err
	}
	after, err := r.usage()
	perRequest := func(cpu time.Duration) float64 { return float64(cpu.Microseconds()) / float64(got.Requests) }
	cores := func(cpu time.Duration) float64 { return float64(cpu.Microseconds()) / float64(got.Micros) }
	return proxyFigures{
		CPUMicros:     perRequest(after.own.cpu - before.own.cpu),
		PerSecond:     float64(got.Requests) * 1e6 / float64(got.Micros),
		ResidentBytes: float64(loaded.own.residentBytes),
		RedisMicros:   perRequest(after.redis.cpu - before.redis.cpu),
		Cores:         cores(loaded.own.cpu - before.own.cpu),
		BusyCores:     cores(loaded.all.cpu - before.all.cpu + got.cpu),
	}, err
}

// rigUsage is that of the contender with its stores, of its Redis, and of all that the rig started.
type rigUsage struct{ own, redis, all usage }

func (r *rig) usage() (u rigUsage, err error) {
	own, ownErr := usageOf(append([]*process{r.server}, r.charged...))
	redis, redisErr := usageOf(r.itsRedis)
	all, err := usageOf(r.started)
	return rigUsage{own, redis, all}, errors.Join(ownErr, redisErr, err)
}

// write puts a file in the rig's folder and returns its path.
func (r *rig) write(name, format string, args ...any) string {
	path := filepath.Join(r.dir, name)
	r.unwritten = errors.Join(r.unwritten, os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o600))
	return path
}
