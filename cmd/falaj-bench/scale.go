package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	idleTenants = 100
	// leastIdle is the least time for which the idle Falaj is watched.
	leastIdle = 15 * time.Second
	// crowdRoundTimes lengthens the rounds, since a large heap is collected seldom.
	crowdRoundTimes = 3
)

// scaleResult sets a Falaj with very many tenants beside one with the usual number, and an idle one.
type scaleResult struct {
	Usual      crowdResult `json:"usual"`
	Crowd      crowdResult `json:"crowd"`
	AfterCrash startResult `json:"after_crash"`
	AfterStop  startResult `json:"after_stop"`

	IdleSeconds       float64 `json:"idle_s"`
	IdleResidentBytes float64 `json:"idle_resident_bytes"`
	IdleCPUPercent    float64 `json:"idle_cpu_percent"`
}

// startResult is from starting the process to its first admitted request.
type startResult struct {
	Seconds    float64 `json:"ready_s"`
	CPUSeconds float64 `json:"cpu_s"`
	PeakBytes  float64 `json:"peak_resident_bytes"`
}

type crowdResult struct {
	Tenants int `json:"tenants"`
	// CPUMicros is the mean from the first round to the last, so that work which comes seldom or late is counted.
	CPUMicros float64 `json:"cpu_us_per_request"`
	// PeakBytes is the most that was ever resident, from the start on.
	PeakBytes float64        `json:"peak_resident_bytes"`
	Rounds    []proxyFigures `json:"rounds"`
}

func (b *bench) measureScale(ctx context.Context) error {
	round := crowdRoundTimes * b.round
	ctx, cancel := context.WithTimeout(ctx, 2*setUpTimeout+2*(round+settle)*time.Duration(b.Rounds))
	defer cancel()
	a, err := b.prepare(ctx, taskset, wrk, nginx)
	if err != nil {
		return err
	}
	var rigs []*rig
	defer func() { stopAll(rigs) }()
	for _, tenants := range []int{idleTenants, b.Tenants, b.Crowd} {
		r, err := b.crowdRig(ctx, a, tenants)
		if err != nil {
			return err
		}
		rigs = append(rigs, r)
	}
	idle, usual, crowd := rigs[0], rigs[1], rigs[2]
	var result scaleResult
	finishIdle, err := idle.watchIdle(ctx, &result)
	if err != nil {
		return err
	}
	b.say("sending a request for each of %d tenants", b.Crowd)
	if err := cmp.Or(usual.ready(ctx), crowd.ready(ctx)); err != nil {
		return err
	}
	if err := b.alternate(ctx, round, []*rig{crowd, usual}, []*crowdResult{&result.Crowd, &result.Usual}); err != nil {
		return err
	}
	if err := cmp.Or(finishIdle(), crowd.timeRestarts(ctx, &result)); err != nil {
		return errors.Join(err, crowd.lastWords())
	}
	b.report.Scale = &result
	return nil
}

// alternate also counts what each spends during the other's rounds. Folding usage can lag by a minute,
// so it begins and ends with none unfolded, and counts the folding of these rounds' requests alone.
func (b *bench) alternate(ctx context.Context, length time.Duration, rigs []*rig, results []*crowdResult) (err error) {
	before, sent := make([]rigUsage, len(rigs)), make([]int, len(rigs))
	for i, r := range rigs {
		if before[i], err = r.usageOnceFolded(ctx); err != nil {
			return err
		}
		sent[i] = r.sent
	}
	for round := range b.Rounds {
		for i, r := range rigs {
			figures, err := r.play(ctx, length)
			if err != nil {
				return err
			}
			b.say("scale, round %d, %d tenants: %.1f µs, %.0f MB", round+1, r.tenants, figures.CPUMicros, figures.ResidentBytes/1e6)
			results[i].Rounds = append(results[i].Rounds, figures)
		}
	}
	for i, r := range rigs {
		after, err := r.usageOnceFolded(ctx)
		if err != nil {
			return err
		}
		results[i].Tenants, results[i].PeakBytes = r.tenants, float64(after.own.peakBytes)
		results[i].CPUMicros = float64((after.own.cpu - before[i].own.cpu).Microseconds()) / float64(r.sent-sent[i])
	}
	return nil
}

// scaleToken opens the admin API of the scale part's servers.
var scaleToken = rand.Text() + rand.Text()

// usageOnceFolded first exports a month that is empty, since an export folds the journal.
func (r *rig) usageOnceFolded(ctx context.Context) (rigUsage, error) {
	month := time.Now().AddDate(0, -2, 0).Format("2006-01")
	status, body, err := get(ctx, http.DefaultClient, "http://"+r.admin+"/api/v1/usage.csv?month="+month, http.Header{"Authorization": {"Bearer " + scaleToken}})
	if err != nil || status != http.StatusOK {
		return rigUsage{}, errors.Join(err, fmt.Errorf("exporting usage: %d %.200q", status, body))
	}
	return r.usage()
}

// crowdRig serves a copy of a seeded folder, so that one which is kept is the same for every run.
func (b *bench) crowdRig(ctx context.Context, a arena, tenants int) (r *rig, err error) {
	a.tenants = tenants
	r = &rig{arena: a, workload: workload{lasting: true, reply: smallReply}, contender: falaj}
	seeded := filepath.Join(cmp.Or(b.Keep, b.scratch), fmt.Sprint("tenants-", tenants))
	if _, err := os.Stat(seeded); err != nil {
		b.say("making %d tenants", tenants)
		if err := seedFolder(ctx, seeded, r.workload, tenants); err != nil {
			return nil, err
		}
	}
	r.contender.command = func(_ context.Context, r *rig) ([]string, error) {
		stores := r.storeOptions()
		if err := os.Mkdir(stores.Data, 0o700); err != nil {
			return nil, err
		}
		return slices.Concat([]string{"env", "FALAJ_ADMIN_TOKEN=" + scaleToken}, r.serveCommand(stores), []string{"--upstream", "http://" + r.upstream}),
			copyFolder(stores.Data, seeded)
	}
	r.script, err = a.writeScript(r.workload)
	return r, err
}

// watchIdle starts a Falaj that has a request from each tenant and then none. It is watched until finish is called.
func (r *rig) watchIdle(ctx context.Context, result *scaleResult) (finish func() error, err error) {
	r.arena = r.onBothCores()
	if err := r.open(ctx); err != nil {
		return nil, err
	}
	if err := cmp.Or(r.prime(ctx), r.settle(ctx)); err != nil {
		return nil, errors.Join(err, r.lastWords())
	}
	began := time.Now()
	before, err := r.usage()
	return func() error {
		if err := pause(ctx, leastIdle-time.Since(began)); err != nil {
			return err
		}
		after, err := r.usage()
		result.IdleSeconds, result.IdleResidentBytes = time.Since(began).Seconds(), float64(after.own.residentBytes)
		result.IdleCPUPercent = 100 * (after.own.cpu - before.own.cpu).Seconds() / result.IdleSeconds
		return err
	}, err
}

// timeRestarts kills Falaj under load, and later stops it. It starts again on both cores.
func (r *rig) timeRestarts(ctx context.Context, result *scaleResult) (err error) {
	if err := r.expectLiveCounters(ctx); err != nil {
		return err
	}
	if _, err := r.load(ctx, warmUp); err != nil {
		return err
	}
	if result.AfterCrash, err = r.restart(ctx, os.Kill); err != nil {
		return err
	}
	result.AfterStop, err = r.restart(ctx, syscall.SIGTERM)
	return err
}

func (r *rig) restart(ctx context.Context, ending os.Signal) (result startResult, err error) {
	if err := r.server.cmd.Process.Signal(ending); err != nil {
		return result, err
	}
	<-r.server.exited
	if state := r.server.cmd.ProcessState; ending != os.Kill && !state.Success() {
		return result, fmt.Errorf("falaj did not stop cleanly: %s", state)
	}
	r.started = slices.DeleteFunc(r.started, func(p *process) bool { return p == r.server })
	began := time.Now()
	if r.server, err = r.start(ctx, r.onBothCores().proxyCores, r.listen, r.command); err != nil {
		return result, err
	}
	if err := r.expect(ctx, http.StatusOK, 0, 1); err != nil {
		return result, err
	}
	took := time.Since(began)
	used, err := r.usage()
	return startResult{took.Seconds(), used.own.cpu.Seconds(), float64(used.own.peakBytes)}, cmp.Or(err, r.expectLiveCounters(ctx))
}

// expectLiveCounters wants a counter for each tenant, and a sample of them to remember an earlier request.
// The sample alone shows nothing after a crash, which is charged to a counter that was lost too.
func (r *rig) expectLiveCounters(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	_, metrics, err := get(ctx, http.DefaultClient, "http://"+r.admin+"/metrics", http.Header{})
	if err := cmp.Or(err, checkCounters(metrics, r.tenants)); err != nil {
		return err
	}
	c, err := r.dial(ctx)
	if err != nil {
		return err
	}
	for i := r.tenants - 1; i >= 0; i -= 1 + r.tenants/100 {
		header, err := c.ask(r.script.request(i), http.StatusOK)
		if err != nil {
			return err
		}
		if left, err := strconv.Atoi(header.Get("X-RateLimit-Remaining")); err != nil || left >= lastingBurst-1 {
			return fmt.Errorf("wrong workload: a counter was not live: %v", header)
		}
	}
	return nil
}

func checkCounters(metrics string, tenants int) error {
	_, rest, _ := strings.Cut(metrics, "\nfalaj_counters ")
	stated, _, _ := strings.Cut(rest, "\n")
	if counters, err := strconv.ParseFloat(stated, 64); err != nil || counters < float64(tenants) {
		return fmt.Errorf("wrong workload: the metrics count %q counters for %d tenants", stated, tenants)
	}
	return nil
}
