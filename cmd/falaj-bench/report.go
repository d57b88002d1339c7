package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// report is all that a run found, and the shape of its JSON.
type report struct {
	Machine   machine          `json:"machine"`
	Seconds   int              `json:"seconds"`
	Rounds    int              `json:"rounds"`
	Tenants   int              `json:"tenants"`
	Decisions []decisionResult `json:"decisions,omitempty"`
	Memory    []memoryResult   `json:"memory,omitempty"`
	Proxies   []proxyResult    `json:"proxies,omitempty"`
	Latency   []latencyResult  `json:"latency,omitempty"`
	Scale     *scaleResult     `json:"scale,omitempty"`
	Paid      []paidResult     `json:"paid,omitempty"`
	Wide      *wideResult      `json:"wide,omitempty"`
	Targets   []target         `json:"targets,omitempty"`
	Failures  []string         `json:"failures,omitempty"`
}

type machine struct {
	Hardware string `json:"hardware"`
	Platform string `json:"platform"`
	// Versions is by program.
	Versions map[string]string `json:"versions"`
}

func describeMachine() machine {
	commit, _ := exec.Command("git", "describe", "--tags", "--always", "--dirty").Output() // There may be no git.
	return machine{
		Hardware: describeHardware(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Versions: map[string]string{
			falajName: cmp.Or(strings.TrimSpace(string(commit)), "unknown"),
			"go":      strings.TrimPrefix(runtime.Version(), "go"),
		},
	}
}

// target is a figure beside the one that it should reach. Missing one does not fail the run.
type target struct {
	What string  `json:"what"`
	Unit string  `json:"unit"`
	Goal float64 `json:"goal"`
	// AtLeast is set if more is better.
	AtLeast bool `json:"at_least"`
	// Measured and Ratio, its ratio to the goal, are nil if a side of a comparison has no figure.
	Measured *float64 `json:"measured"`
	Ratio    *float64 `json:"ratio"`
	Met      bool     `json:"met"`
}

const (
	decisionGoalNanos = 400
	// A decision should allocate nothing. This leaves room only for the commits beside it.
	decisionGoalAllocations = 0.01
	counterGoalBytes        = 100
	paidGoalPerSecond       = 5000
	hopGoalTimes            = 9
	// busyGoalCores is of two.
	busyGoalCores                                 = 1.8
	crowdGoalTimes, crowdGoalMB, readyGoalSeconds = 1.25, 600, 5
	idleGoalMB, idleGoalPercent                   = 40, 0.5
	// sharedRival is the peer that should need no less CPU than Falaj with Redis.
	sharedRival = "nginx-redis"
)

func (t target) against(measured float64) target {
	t.Measured, t.Ratio = &measured, new(measured/t.Goal)
	t.Met = t.AtLeast && measured >= t.Goal || !t.AtLeast && measured <= t.Goal
	return t
}

// judge fills in the targets of whatever was run.
func (r *report) judge() {
	for _, d := range r.Decisions {
		what := "Decision, " + string(d.Algorithm)
		r.Targets = append(r.Targets,
			target{What: what, Unit: "ns", Goal: decisionGoalNanos}.against(d.Decided.Nanos),
			target{What: what, Unit: "allocations", Goal: decisionGoalAllocations}.against(d.Decided.Allocations))
	}
	for _, m := range r.Memory {
		r.Targets = append(r.Targets, target{What: "Counter, " + m.label(), Unit: "bytes", Goal: counterGoalBytes}.against(m.HeapBytes))
	}
	for _, w := range workloads {
		for _, p := range r.Proxies {
			goal, targeted := w.targets[p.Name]
			if p.Workload != w.name || !targeted {
				continue
			}
			r.compare(p, falajName, "× Falaj's", goal)
			if p.Name == sharedRival && !w.refused && slices.ContainsFunc(r.Proxies, func(p proxyResult) bool { return p.Name == falajRedisName }) {
				r.compare(p, falajRedisName, "× that of Falaj with Redis", 1)
			}
		}
	}
	r.judgeEmbedded()
	r.judgeCores()
	r.judgeLatency()
	r.judgeScale()
	r.judgePaid()
}

// figures are nil for a contender that was not measured.
func (r *report) figures(workload, name string) *proxyFigures {
	for _, p := range r.Proxies {
		if p.Workload == workload && p.Name == name {
			return p.Median
		}
	}
	return nil
}

// judgeEmbedded has no figure if the middleware's cost was lost in the noise of the service's.
func (r *report) judgeEmbedded() {
	if !slices.ContainsFunc(r.Proxies, func(p proxyResult) bool { return p.Workload == embeddedWorkload }) {
		return
	}
	t := target{What: "CPU of an extra hop through bare nginx", Unit: "× what the middleware adds", Goal: hopGoalTimes, AtLeast: true}
	alone, with, extra := r.figures(embeddedWorkload, serviceName), r.figures(embeddedWorkload, embeddedName), r.figures(embeddedWorkload, hopName)
	if alone != nil && with != nil && extra != nil && with.CPUMicros > alone.CPUMicros {
		t = t.against(extra.CPUMicros / (with.CPUMicros - alone.CPUMicros))
	}
	r.Targets = append(r.Targets, t)
}

func (r *report) judgeCores() {
	for _, w := range workloads {
		if ours := r.figures(w.name, falajName); w.bothCores && ours != nil {
			r.Targets = append(r.Targets, target{What: "Cores busy with Falaj, its load and its upstream", Unit: "of 2", Goal: busyGoalCores, AtLeast: true}.against(ours.BusyCores))
		}
	}
}

// addedMillis is how far a contender's p99 is above that with no proxy.
func (r *report) addedMillis(name string) (added float64, known bool) {
	p99 := map[string]float64{}
	for _, l := range r.Latency {
		p99[l.Name] = l.P99Millis
	}
	return p99[name] - p99[directName], p99[name] > 0 && p99[directName] > 0
}

func (r *report) judgeLatency() {
	if r.Latency == nil {
		return
	}
	t := target{What: "Added latency at p99", Unit: "× Traefik's", Goal: 1}
	ours, measured := r.addedMillis(falajName)
	if theirs, known := r.addedMillis(latencyRival); measured && known && theirs > 0 {
		t = t.against(ours / theirs)
	}
	r.Targets = append(r.Targets, t)
}

func (r *report) judgeScale() {
	s := r.Scale
	if s == nil {
		return
	}
	crowd := fmt.Sprintf("%d tenants: ", s.Crowd.Tenants)
	peakBytes := max(s.Crowd.PeakBytes, s.AfterStop.PeakBytes, s.AfterCrash.PeakBytes)
	r.Targets = append(r.Targets,
		target{What: crowd + "CPU a request", Unit: fmt.Sprintf("× that with %d", s.Usual.Tenants), Goal: crowdGoalTimes}.against(s.Crowd.CPUMicros/s.Usual.CPUMicros),
		target{What: crowd + "resident, at the peak", Unit: "MB", Goal: crowdGoalMB}.against(peakBytes/1e6),
		target{What: crowd + "ready after a clean stop", Unit: "s", Goal: readyGoalSeconds}.against(s.AfterStop.Seconds),
		target{What: crowd + "ready after kill -9", Unit: "s", Goal: readyGoalSeconds}.against(s.AfterCrash.Seconds),
		target{What: "Idle: resident", Unit: "MB", Goal: idleGoalMB}.against(s.IdleResidentBytes/1e6),
		target{What: "Idle: CPU", Unit: "% of a core", Goal: idleGoalPercent}.against(s.IdleCPUPercent))
}

func (r *report) compare(p proxyResult, ours, unit string, goal float64) {
	t := target{What: "CPU of " + p.Title + ", " + p.Workload, Unit: unit, Goal: goal, AtLeast: true}
	if times, known := r.times(p, ours); known {
		t = t.against(times)
	}
	r.Targets = append(r.Targets, t)
}

// judgePaid has targets for the embedded store only.
func (r *report) judgePaid() {
	rates := map[string]float64{}
	for _, p := range r.Paid {
		if rates[p.Name] = p.Median.PerSecond; p.Name == emptyLedger || p.Name == fullLedger {
			r.Targets = append(r.Targets, target{What: "Paid operations: " + p.Title, Unit: "a second", Goal: paidGoalPerSecond, AtLeast: true}.against(p.Median.PerSecond))
		}
	}
	if empty, full := rates[emptyLedger], rates[fullLedger]; empty > 0 && full > 0 {
		r.Targets = append(r.Targets, target{What: "Paid operations on a full ledger", Unit: "× an empty one's", Goal: 1, AtLeast: true}.against(full/empty))
	}
}

// times is a contender's CPU per request over that of the one named, in the same workload.
func (r *report) times(p proxyResult, name string) (times float64, known bool) {
	if ours := r.figures(p.Workload, name); ours != nil && p.Median != nil {
		return p.Median.CPUMicros / ours.CPUMicros, true
	}
	return 0, false
}
