package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"
)

const (
	steadyPerSecond = 5000
	// steadyConnections is enough that a request waits for one only behind a stall of 25 ms.
	steadyConnections = 128
	// steadyTurn is the longest that one contender runs before the next has its turn.
	steadyTurn   = 10 * time.Second
	directName   = "direct"
	latencyRival = "traefik"
)

var direct = contender{name: directName, title: "No proxy"}

// latencyResult is over all of a contender's requests, each timed from when it was due.
type latencyResult struct {
	Name       string  `json:"name"`
	Title      string  `json:"title"`
	Requests   int     `json:"requests"`
	P50Millis  float64 `json:"p50_ms"`
	P99Millis  float64 `json:"p99_ms"`
	P999Millis float64 `json:"p999_ms"`
	MaxMillis  float64 `json:"max_ms"`
}

func (b *bench) measureLatency(ctx context.Context) error {
	length := time.Duration(b.SteadySeconds) * time.Second
	ctx, cancel := context.WithTimeout(ctx, setUpTimeout+4*length)
	defer cancel()
	a, err := b.prepare(ctx, taskset, wrk, nginx)
	if err != nil {
		return err
	}
	requests, err := a.writeScript(workloads[0])
	if err != nil {
		return err
	}
	var rigs []*rig
	defer func() { stopAll(rigs) }()
	for _, c := range b.chosen([]string{directName, falajName, latencyRival}) {
		if missing := b.lookFor(ctx, c.needs); missing != "" {
			b.say("latency, %s: %s", c.name, missing)
			continue
		}
		rigs = append(rigs, &rig{arena: a, workload: workloads[0], contender: c, script: requests})
		if err := rigs[len(rigs)-1].ready(ctx); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	release, err := keepToCore(a.cores[1])
	if err != nil {
		return err
	}
	defer release()
	took, err := b.takeTurns(ctx, rigs, length)
	if err != nil {
		return err
	}
	for i, r := range rigs {
		b.report.Latency = append(b.report.Latency, latencyResult{
			Name: r.contender.name, Title: r.contender.title, Requests: len(took[i]),
			P50Millis: millisAt(took[i], 500), P99Millis: millisAt(took[i], 990), P999Millis: millisAt(took[i], 999), MaxMillis: millisAt(took[i], 1000),
		})
	}
	return nil
}

// takeTurns holds each contender still outside its turns. The work that it has put off would otherwise
// delay the requests of whichever has the core next, and none of its own.
func (b *bench) takeTurns(ctx context.Context, rigs []*rig, length time.Duration) (took [][]time.Duration, err error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	callers := make([][]*caller, len(rigs))
	for i, r := range rigs {
		if callers[i], err = r.steadyCallers(ctx); err == nil {
			err = r.hold(ctx)
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", r.contender.name, err), r.lastWords())
		}
	}
	took = make([][]time.Duration, len(rigs))
	for ; length > 0; length -= steadyTurn {
		for i, r := range rigs {
			turn := min(length, steadyTurn)
			if r.contender.name == directName {
				turn /= 4 // It has no background work to wait for.
			}
			got, err := r.steady(ctx, callers[i], turn)
			if err := errors.Join(err, r.verify(ctx), r.hold(ctx)); err != nil {
				return nil, errors.Join(fmt.Errorf("%s: %w", r.contender.name, err), r.lastWords())
			}
			b.say("latency, %s: %.2f ms at p99", r.contender.name, p99Millis(got))
			took[i] = append(took[i], got...)
		}
	}
	return took, nil
}

// hold stops the contender until its next turn. It settles first, or a commit under way would seem to have stalled.
func (r *rig) hold(ctx context.Context) error {
	if err := r.settle(ctx); err != nil {
		return err
	}
	return r.server.cmd.Process.Signal(holdStill)
}

// steadyCallers serve all of a contender's turns, so that it has no untimed moment in which to catch up.
func (r *rig) steadyCallers(ctx context.Context) (callers []*caller, err error) {
	for range steadyConnections {
		c, err := r.dial(ctx)
		if err == nil {
			_, err = c.ask(r.script.request(0), http.StatusOK)
		}
		if err != nil {
			return nil, err
		}
		callers = append(callers, c)
	}
	return callers, nil
}

// steady sends at a fixed rate, whether or not earlier requests have been answered, so a stall counts for all that it delays.
func (r *rig) steady(ctx context.Context, callers []*caller, length time.Duration) ([]time.Duration, error) {
	const gap = time.Second / steadyPerSecond
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	took := make([]time.Duration, length/gap)
	due := make(chan int, len(took))
	var began time.Time
	var senders sync.WaitGroup
	for _, c := range callers {
		senders.Go(func() {
			for i := range due {
				if _, err := c.ask(r.script.request(r.sent+i), http.StatusOK); err != nil {
					fail(err)
					return
				}
				took[i] = time.Since(began) - time.Duration(i)*gap
			}
		})
	}
	runtime.GC()
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // This program's pauses would count as the proxy's.
	if err := r.server.cmd.Process.Signal(goOn); err != nil {
		fail(err)
	}
	began = time.Now()
	for i := 0; i < len(took) && ctx.Err() == nil; i++ {
		sleepUntil(began.Add(time.Duration(i) * gap))
		due <- i
	}
	close(due)
	senders.Wait()
	r.sent += len(took)
	return took, context.Cause(ctx)
}

// millisAt sorts some latencies, of which there is at least one, and returns a quantile.
func millisAt(all []time.Duration, thousandths int) float64 {
	slices.Sort(all)
	return all[min(len(all)*thousandths/1000, len(all)-1)].Seconds() * 1000
}

func p99Millis(all []time.Duration) float64 { return millisAt(all, 990) }
