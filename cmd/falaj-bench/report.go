package main

import (
	"cmp"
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
	Paid      []paidResult     `json:"paid,omitempty"`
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
			if p.Name == sharedRival && slices.ContainsFunc(r.Proxies, func(p proxyResult) bool { return p.Name == falajRedisName }) {
				r.compare(p, falajRedisName, "× that of Falaj with Redis", 1)
			}
		}
	}
	r.judgePaid()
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
	for _, ours := range r.Proxies {
		if ours.Name == name && ours.Workload == p.Workload && ours.Median != nil && p.Median != nil {
			return p.Median.CPUMicros / ours.Median.CPUMicros, true
		}
	}
	return 0, false
}
