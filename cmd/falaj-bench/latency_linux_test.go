package main

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/prometheus/procfs"
)

// afterEachLine runs as the benchmark tells of its progress.
type afterEachLine func()

func (do afterEachLine) Write(line []byte) (int, error) {
	do()
	return len(line), nil
}

func TestNoContenderRunsOutsideItsTurn(t *testing.T) {
	b := smallBench(t)
	if cores, err := allowedCores(); err != nil || len(cores) < 2 || b.lookFor(t.Context(), []program{taskset, nginx}) != "" {
		t.Skip("it needs two cores, taskset and nginx")
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	b.Binary = "not needed"
	a, err := b.prepare(ctx)
	check(err)
	requests, err := a.writeScript(workloads[0])
	check(err)
	var rigs []*rig
	defer func() { stopAll(rigs) }()
	for _, c := range []contender{hop, direct} {
		rigs = append(rigs, &rig{arena: a, workload: workloads[0], contender: c, script: requests})
		check(rigs[len(rigs)-1].open(ctx))
	}
	turns := 0
	b.progress = afterEachLine(func() {
		turns++
		for _, r := range rigs {
			server, err := procfs.NewProc(r.server.cmd.Process.Pid)
			// A signal takes effect only once its process is scheduled.
			for stat := (procfs.ProcStat{}); stat.State != "T"; stat, err = server.Stat() {
				if runtime.Gosched(); err != nil || ctx.Err() != nil {
					t.Fatalf("%s still runs after turn %d: %v", r.contender.name, turns, err)
				}
			}
		}
	})
	took, err := b.takeTurns(ctx, rigs, 40*time.Second/steadyPerSecond)
	if check(err); turns != 2 || len(took[0]) != 40 || len(took[1]) != 10 {
		t.Errorf("%d turns timed %d and %d requests, want 2, 40 and 10", turns, len(took[0]), len(took[1]))
	}
}
