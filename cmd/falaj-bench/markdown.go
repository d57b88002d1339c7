package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

func (r *report) writeMarkdown(w io.Writer) {
	var versions []string
	for _, name := range slices.Sorted(maps.Keys(r.Machine.Versions)) {
		versions = append(versions, name+" "+r.Machine.Versions[name])
	}
	fmt.Fprintf(w, "- Machine: %s (%s)\n- Versions: %s\n- Tenants: %d; rounds: %d of %d s, interleaved; figures are medians\n",
		r.Machine.Hardware, r.Machine.Platform, strings.Join(versions, ", "), r.Tenants, r.Rounds, r.Seconds)
	for _, failure := range r.Failures {
		fmt.Fprintf(w, "- **Failed:** %s\n", oneLine(failure))
	}
	tables := []table{r.decisionTable(), r.memoryTable()}
	for _, each := range workloads {
		tables = append(tables, r.proxyTable(each))
	}
	for _, t := range append(tables, r.latencyTable(), r.scaleTable(), r.startTable(), r.paidTable(), r.wideTable(), r.untimedTable(), r.targetTable()) {
		t.write(w)
	}
}

func (r *report) decisionTable() table {
	t := table{
		title: "A decision",
		note: "Reading the clock, admitting under tenant, key and deployment limits, and finishing, on one goroutine " +
			"over bbolt. Commits run beside it, and their allocations are counted.",
		columns: []string{"Algorithm", "ns", "Allocations", "ns, key verified", "Allocations, key verified"},
	}
	for _, d := range r.Decisions {
		t.add("%s\t%.0f\t%.4f\t%.0f\t%.4f", d.Algorithm, d.Decided.Nanos, d.Decided.Allocations, d.Verified.Nanos, d.Verified.Allocations)
	}
	return t
}

func (r *report) memoryTable() table {
	t := table{
		title:   "Counters",
		note:    "Live heap and file size for each counter, used once unless stated, and the time to load them all after a clean stop.",
		columns: []string{"Algorithm", "Counters", "Heap bytes", "File bytes", "Reopen, ms"},
	}
	for _, m := range r.Memory {
		t.add("%s\t%d\t%.1f\t%.1f\t%.0f", m.label(), m.Counters, m.HeapBytes, m.FileBytes, m.ReopenMillis)
	}
	return t
}

func (r *report) proxyTable(w workload) table {
	cores := "The proxy has one core. wrk, the upstream, Redis and PostgreSQL share another, which can cap the throughput."
	if w.bothCores {
		cores = "Falaj, wrk and the upstream share two cores."
	}
	t := table{
		title: w.title,
		note: fmt.Sprintf("%d connections and a %d-byte reply. %s CPU and memory are the proxy's plus its stores'. "+
			"PostgreSQL's shared memory counts once for each of its processes.", connections, len(w.reply), cores),
		columns: []string{"Proxy", "CPU µs a request", "Range", "Of which Redis", "× Falaj's", "Requests a second", "Cores used", "Resident MB"},
	}
	byCPU := func(a, b proxyFigures) int { return cmp.Compare(a.CPUMicros, b.CPUMicros) }
	for _, p := range r.Proxies {
		switch {
		case p.Workload != w.name:
		case p.Missing != "":
			t.add("%s\tmissing: %s\t\t\t\t\t\t", p.Title, oneLine(p.Missing))
		case p.Failed != "":
			t.add("%s\tfailed, as stated above\t\t\t\t\t\t", p.Title)
		default:
			ratio, redis := "", ""
			if p.Median.RedisMicros > 0 {
				redis = fmt.Sprintf("%.1f (%.0f%%)", p.Median.RedisMicros, 100*p.Median.RedisMicros/p.Median.CPUMicros)
			}
			if times, known := r.times(p, falajName); known {
				ratio = fmt.Sprintf("%.2f", times)
			}
			t.add("%s\t%.1f\t%.1f–%.1f\t%s\t%s\t%.0f\t%.2f\t%.0f", p.Title, p.Median.CPUMicros, slices.MinFunc(p.Rounds, byCPU).CPUMicros,
				slices.MaxFunc(p.Rounds, byCPU).CPUMicros, redis, ratio, p.Median.PerSecond, p.Median.Cores, p.Median.ResidentBytes/1e6)
		}
	}
	return t
}

func (r *report) latencyTable() table {
	t := table{
		title: "Latency",
		note: fmt.Sprintf("%d requests a second in turns of %v, each timed from when it was due and its answer checked. "+
			"The proxy has one core, and the load and the upstream another. It is stopped between its turns, so all its background work falls within them.", steadyPerSecond, steadyTurn),
		columns: []string{"Proxy", "Requests", "p50, ms", "p99, ms", "p99.9, ms", "Slowest, ms"},
	}
	for _, l := range r.Latency {
		t.add("%s\t%d\t%.2f\t%.2f\t%.2f\t%.1f", l.Title, l.Requests, l.P50Millis, l.P99Millis, l.P999Millis, l.MaxMillis)
	}
	return t
}

func (r *report) scaleTable() table {
	s := r.Scale
	if s == nil {
		return table{}
	}
	t := table{
		title: "Many tenants",
		note: fmt.Sprintf("Each has a key and a live counter, and they call in turn, in a shuffled order. CPU is the mean of all rounds, with the storing of their usage. "+
			"The idle Falaj has %d tenants, and was watched for %.0f s.", idleTenants, s.IdleSeconds),
		columns: []string{"Tenants", "CPU µs a request", "Requests a second", "Resident MB", "At the peak"},
	}
	for _, c := range []crowdResult{s.Usual, s.Crowd} {
		m := medianFigures(c.Rounds)
		t.add("%d\t%.1f\t%.0f\t%.0f\t%.0f", c.Tenants, c.CPUMicros, m.PerSecond, m.ResidentBytes/1e6, c.PeakBytes/1e6)
	}
	return t
}

func (r *report) startTable() table {
	t := table{
		title: "Starting with many tenants", note: "From starting the process, on both cores and a warm page cache, to its first admitted request.",
		columns: []string{"After", "Seconds", "CPU seconds", "Resident MB at the peak"},
	}
	if s := r.Scale; s != nil {
		t.add("A clean stop\t%.1f\t%.1f\t%.0f", s.AfterStop.Seconds, s.AfterStop.CPUSeconds, s.AfterStop.PeakBytes/1e6)
		t.add("kill -9\t%.1f\t%.1f\t%.0f", s.AfterCrash.Seconds, s.AfterCrash.CPUSeconds, s.AfterCrash.PeakBytes/1e6)
	}
	return t
}

func (r *report) paidTable() table {
	t := table{
		title: "Paid operations",
		note: fmt.Sprintf("POSTs with random idempotency keys on %d connections, each reserved and settled on disk, and an ordinary read every %v. "+
			"Falaj, its stores, the load and the upstream share two cores. CPU is Falaj's plus its stores', the reads included. "+
			"The ledger was then checked for every operation.", connections, readEvery),
		columns: []string{"Ledger", "Operations before", "Sent and found", "A second", "CPU µs each", "p99, ms", "p99 of reads, ms"},
	}
	for _, p := range r.Paid {
		m := p.Median
		t.add("%s\t%d\t%d\t%.0f\t%.0f\t%.1f\t%.1f", p.Title, p.Before, p.Verified, m.PerSecond, m.CPUMicros, m.P99Millis, m.ReadP99Millis)
	}
	return t
}

func (r *report) targetTable() table {
	t := table{
		title: "Targets", note: "The ratio is the measured figure over the target.",
		columns: []string{"What", "Target", "Measured", "Ratio", "Result"},
	}
	for _, each := range r.Targets {
		bound, result := "at most", "**missed**"
		if each.AtLeast {
			bound = "at least"
		}
		if each.Met {
			result = "met"
		}
		if goal := fmt.Sprintf("%s %g %s", bound, each.Goal, each.Unit); each.Measured == nil {
			t.add("%s\t%s\t\t\tnot measured", each.What, goal)
		} else {
			t.add("%s\t%s\t%.4g\t%.2f\t%s", each.What, goal, *each.Measured, *each.Ratio, result)
		}
	}
	return t
}

type table struct {
	title, note string
	columns     []string
	// rows have tabs between their cells.
	rows []string
}

func (t *table) add(format string, args ...any) {
	t.rows = append(t.rows, fmt.Sprintf(format, args...))
}

// write leaves out a table with no rows.
func (t *table) write(w io.Writer) {
	if len(t.rows) == 0 {
		return
	}
	fmt.Fprintf(w, "\n## %s\n\n%s\n\n| %s |\n|---|%s\n",
		t.title, t.note, strings.Join(t.columns, " | "), strings.Repeat("---:|", len(t.columns)-1))
	for _, row := range t.rows {
		fmt.Fprintf(w, "| %s |\n", strings.ReplaceAll(row, "\t", " | "))
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
