package main

import (
	"io"
	"slices"
	"strings"
	"testing"
)

// smallBench does a single pass of each measurement. No test here looks at a time.
func smallBench(t *testing.T) *bench {
	t.Helper()
	return &bench{
		options: options{Rounds: 1, Tenants: 20, Counters: 2000},
		scratch: t.TempDir(), progress: io.Discard, report: report{Machine: describeMachine()},
	}
}

func TestEveryAlgorithmAdmitsSeededKeysUnderThreeLimits(t *testing.T) {
	b := smallBench(t)
	if err := b.measureDecisions(t.Context()); err != nil {
		t.Fatal(err)
	}
	if len(b.report.Decisions) != len(algorithms) {
		t.Errorf("got %+v, want a result for each algorithm", b.report.Decisions)
	}
}

func TestRepeatedUsesAreRememberedApart(t *testing.T) {
	b := smallBench(t)
	if err := b.measureMemory(t.Context()); err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(b.report.Memory, func(m memoryResult) bool { return m.Uses == repeatedUses })
	if once, repeated := b.report.Memory[i-1], b.report.Memory[i]; repeated.HeapBytes < once.HeapBytes+repeatedUses {
		t.Errorf("%d uses take %.0f bytes and one takes %.0f: they were counted as one moment",
			repeatedUses, repeated.HeapBytes, once.HeapBytes)
	}
}

func TestAWrongWorkloadIsAnError(t *testing.T) {
	for _, c := range []struct {
		refused bool
		got     tally
		right   bool
	}{
		{false, tally{Requests: 1000}, true},
		{false, tally{Requests: 1000, Refused: 2}, false},
		{false, tally{Requests: 1000, Broken: 2}, false},
		{false, tally{}, false},
		{true, tally{Requests: 1000, Refused: 1000}, true},
		{true, tally{Requests: 1000, Refused: 998}, false},
	} {
		if err := (workload{refused: c.refused}).vet(c.got); (err == nil) != c.right {
			t.Errorf("%+v: got %v", c, err)
		}
	}
	const admitted = "\nfalaj_requests_admitted_total{class=\"reads\"} 9\n"
	for metrics, right := range map[string]bool{
		admitted + `falaj_requests_refused_total{class="reads",code="rate_limited"} 5`:    true,
		admitted + `falaj_requests_refused_total{class="reads",code="unauthenticated"} 5`: false,
		admitted + `falaj_requests_fallback_total{class="reads"} 10`:                      false,
		"404 page not found": false,
	} {
		if err := checkMetrics(metrics); (err == nil) != right {
			t.Errorf("%q: got %v", metrics, err)
		}
	}
}

func TestAStartThatLostCountersIsAnError(t *testing.T) {
	const help = "# HELP falaj_counters Counters in memory.\n# TYPE falaj_counters gauge\n"
	for metrics, right := range map[string]bool{
		help + "falaj_counters 1e+06\n":  true,
		help + "falaj_counters 999999\n": false,
		"404 page not found":             false,
	} {
		if err := checkCounters(metrics, 1_000_000); (err == nil) != right {
			t.Errorf("%q: got %v", metrics, err)
		}
	}
}

func TestAMissingPeerKeepsItsRow(t *testing.T) {
	b := smallBench(t)
	t.Setenv("PATH", t.TempDir())
	if err := b.compete(t.Context(), arena{scratch: b.scratch}, workloads[0], peers); err != nil {
		t.Fatal(err)
	}
	b.report.judge()
	expectMarkdown(t, &b.report,
		"| HAProxy stick table | missing: haproxy is not on the PATH |",
		"| CPU of Traefik, admitted | at least 1 × Falaj's |  |  | not measured |")
}

func TestTargetsCompareWithinAWorkload(t *testing.T) {
	result := func(workload, name string, micros float64) proxyResult {
		figures := proxyFigures{CPUMicros: micros}
		return proxyResult{Workload: workload, Name: name, Title: name, Median: &figures, Rounds: []proxyFigures{figures}}
	}
	r := report{
		Memory: []memoryResult{{Algorithm: "small", Uses: 1, HeapBytes: 75}, {Algorithm: "large", Uses: 1, HeapBytes: 150}},
		Proxies: []proxyResult{
			result("admitted", falajName, 20), result("admitted", "nginx-redis", 50),
			result("refused", falajName, 10), result("refused", "nginx-redis", 8.5),
		},
	}
	r.judge()
	expectMarkdown(t, &r, "| 75 | 0.75 | met |", "| 150 | 1.50 | **missed** |", "| 2.5 | 2.00 | met |", "| 0.85 | 0.50 | **missed** |")
}

func TestEveryWorkloadHasAPolicyAndRequestsOfOneLength(t *testing.T) {
	signer, err := newAuthority()
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range append(slices.Clone(workloads), workload{name: "lasting", lasting: true}) {
		if _, err := w.policy("127.0.0.1:1"); err != nil {
			t.Errorf("%s: %v", w.name, err)
		}
		if _, err := (arena{tenants: 250, scratch: t.TempDir(), authority: signer}).writeScript(w); err != nil {
			t.Errorf("%s: %v", w.name, err)
		}
	}
	if (workload{reply: smallReply}).vet(tally{Requests: 1000, Bytes: 150_000}) == nil {
		t.Error("answers shorter than the reply passed")
	}
}

func TestTargetsOfWhatIsAddedAndOfScale(t *testing.T) {
	result := func(name string, micros float64) proxyResult {
		figures := proxyFigures{CPUMicros: micros}
		return proxyResult{Workload: embeddedWorkload, Name: name, Median: &figures, Rounds: []proxyFigures{figures}}
	}
	rounds := []proxyFigures{{}}
	r := report{
		Proxies: []proxyResult{result(serviceName, 10), result(embeddedName, 14), result(hopName, 18)},
		Latency: []latencyResult{{Name: directName, P99Millis: 1}, {Name: falajName, P99Millis: 2}, {Name: latencyRival, P99Millis: 5}},
		Scale: &scaleResult{
			Usual: crowdResult{CPUMicros: 40, Rounds: rounds}, Crowd: crowdResult{CPUMicros: 60, PeakBytes: 300e6, Rounds: rounds},
			AfterStop: startResult{Seconds: 2}, AfterCrash: startResult{Seconds: 6},
		},
	}
	r.judge()
	expectMarkdown(t, &r, "adds | 4.5 | 0.50 | **missed** |", "Traefik's | 0.25 | 0.25 | met |", "| 1.5 | 1.20 | **missed** |",
		"| 300 | 0.50 | met |", "stop | at most 5 s | 2 | 0.40 | met |", "-9 | at most 5 s | 6 | 1.20 | **missed** |")
}

func TestThePeakOfARestartCountsAgainstTheMemoryTarget(t *testing.T) {
	crowd, high := crowdResult{CPUMicros: 40, PeakBytes: 300e6, Rounds: []proxyFigures{{}}}, startResult{PeakBytes: 900e6}
	for _, scale := range []scaleResult{{AfterStop: high}, {AfterCrash: high}} {
		scale.Usual, scale.Crowd = crowd, crowd
		r := report{Scale: &scale}
		r.judge()
		expectMarkdown(t, &r, "| at most 600 MB | 900 | 1.50 | **missed** |")
	}
}

func expectMarkdown(t *testing.T, r *report, wanted ...string) {
	t.Helper()
	var printed strings.Builder
	r.writeMarkdown(&printed)
	for _, want := range wanted {
		if !strings.Contains(printed.String(), want) {
			t.Errorf("no %q in:\n%s", want, &printed)
		}
	}
}

func TestMedian(t *testing.T) {
	same := func(v float64) float64 { return v }
	if odd, even := median([]float64{9, 1, 2}, same), median([]float64{9, 1, 4, 2}, same); odd != 2 || even != 3 {
		t.Errorf("got %v and %v, want 2 and 3", odd, even)
	}
}
