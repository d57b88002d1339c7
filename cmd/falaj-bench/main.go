// Command falaj-bench measures Falaj's speed and memory, and other rate-limiting proxies in the
// same run. Run it from a clone of the repository, on a machine that is doing nothing else.
//
// Invariants:
//   - Load goes only to servers that it started itself, on loopback, for a bounded time.
//   - It ends its own children and no other process, however it stops.
//   - A figure is reported only if the requests got the answers that the workload intends.
//   - A peer that is missing or fails keeps its row, with the reason.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type options struct {
	Parts         []string `default:"proxy,latency,scale" enum:"${parts}" help:"What to measure, of ${parts}."`
	Peers         []string `default:"${peers}" enum:"${peers}" help:"The proxies to run beside Falaj, found on the PATH. --peers= runs none."`
	Workloads     []string `default:"${workloads}" enum:"${workloads}" help:"What to ask of each proxy."`
	Ledgers       []string `default:"${ledgers}" enum:"${ledgers}" help:"Where the paid part keeps its operations."`
	Stores        []string `default:"${stores}" enum:"${stores}" help:"The stores of the wide part."`
	Interfaces    []string `default:"${interfaces}" enum:"${interfaces}" help:"What the wide part times beside a restore, a start and the API's writes, which prepare the rest."`
	Sizes         []int    `default:"5000,50000" help:"The wide part's two numbers of tenants, or one. All else is in proportion."`
	Seconds       int      `default:"2" help:"The length of a round."`
	Rounds        int      `default:"2" help:"How many rounds each median is taken over."`
	Tenants       int      `default:"10000" help:"How many tenants call, each with its own key."`
	Crowd         int      `default:"1000000" help:"How many tenants the scale part sets beside those."`
	SteadySeconds int      `default:"40" help:"How long the latency part loads each proxy. The default covers a compaction of the counters."`
	Counters      int      `default:"1000000" help:"How many counters the memory part holds."`
	Operations    int      `default:"1000000" help:"How many operations the full ledger starts with."`
	Binary        string   `type:"existingfile" placeholder:"FILE" help:"A falaj binary of this commit to measure, instead of building one."`
	Dir           string   `type:"existingdir" placeholder:"DIR" help:"Where to put the stores, which should be on a real disk. The default is the temporary folder."`
	Keep          string   `type:"existingdir" placeholder:"DIR" help:"Where to keep the scale part's tenants and the wide part's backups for the next run."`
	Profile       string   `type:"path" placeholder:"FILE" help:"Run Falaj alone, and write its CPU profile over all rounds, for go tool pprof."`
	Patient       bool     `help:"Let Falaj wait out a stalled disk, as a busy machine needs. Otherwise a round in which it falls back fails."`
	JSON          bool     `help:"Report as JSON."`

	Service serviceOptions `embed:"" prefix:"service-"`
}

// maxSeconds ends a round of refusals before nginx's slowest rate, one a minute, admits again.
const maxSeconds = 45

func (o *options) Validate() error {
	if o.Seconds < 1 || o.Seconds > maxSeconds {
		return fmt.Errorf("--seconds must be from 1 to %d; to measure for longer, add --rounds", maxSeconds)
	}
	if o.Rounds < 1 || o.Tenants < 1 || o.Crowd < 1 || o.SteadySeconds < 1 || o.Counters < 1 || o.Operations < 1 {
		return errors.New("--rounds, --tenants, --crowd, --steady-seconds, --counters and --operations must each be at least 1")
	}
	if len(o.Sizes) < 1 || len(o.Sizes) > 2 || slices.Min(o.Sizes) < fewestTenants {
		return fmt.Errorf("--sizes takes one or two numbers, of at least %d", fewestTenants)
	}
	return nil
}

// bench is one run of the command.
type bench struct {
	options
	round time.Duration
	// scratch is removed when the run ends.
	scratch  string
	progress io.Writer
	report   report
}

type part struct {
	name string
	run  func(*bench, context.Context) error
}

var parts = []part{
	{"decision", (*bench).measureDecisions},
	{"memory", (*bench).measureMemory},
	{"proxy", (*bench).measureProxies},
	{"latency", (*bench).measureLatency},
	{"scale", (*bench).measureScale},
	{"paid", (*bench).measurePaid},
	{"wide", (*bench).measureWide},
}

func main() {
	var chosen options
	command := kong.Parse(&chosen,
		kong.Name("falaj-bench"),
		kong.Description("Measure Falaj's speed and memory beside other rate-limiting proxies."),
		kong.Vars{
			"parts":      names(parts, func(p part) string { return p.name }),
			"peers":      names(peers, func(c contender) string { return c.name }),
			"ledgers":    names(ledgerSetups, func(l ledgerSetup) string { return l.name }),
			"stores":     embeddedStore + "," + sharedStore,
			"interfaces": names(interfaces, func(i userInterface) string { return i.name }),
			"workloads":  names(workloads, func(w workload) string { return w.name }),
		},
	)
	if chosen.Service.Listen != "" {
		command.FatalIfErrorf(chosen.Service.serve())
	}
	command.FatalIfErrorf(run(chosen))
}

func names[T any](all []T, name func(T) string) string {
	var list []string
	for _, each := range all {
		list = append(list, name(each))
	}
	return strings.Join(list, ",")
}

// run prints what it could measure, even if some of it failed.
func run(chosen options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	scratch, err := os.MkdirTemp(chosen.Dir, "falaj-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	b := &bench{options: chosen, round: time.Duration(chosen.Seconds) * time.Second, scratch: scratch, progress: os.Stderr}
	b.report = report{Machine: describeMachine(), Seconds: b.Seconds, Rounds: b.Rounds, Tenants: b.Tenants}
	var failures error
	for _, part := range parts {
		if !slices.Contains(b.Parts, part.name) {
			continue
		}
		err := part.run(b, ctx)
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if err != nil {
			b.report.Failures = append(b.report.Failures, part.name+": "+err.Error())
			failures = errors.Join(failures, fmt.Errorf("%s: %w", part.name, err))
		}
	}
	if b.Profile != "" {
		failures = errors.Join(failures, b.mergeProfiles(ctx))
	}
	b.report.judge()
	if b.JSON {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		return errors.Join(failures, encoder.Encode(b.report))
	}
	b.report.writeMarkdown(os.Stdout)
	return failures
}

func (b *bench) say(format string, args ...any) { fmt.Fprintf(b.progress, format+"\n", args...) }

// median is that of one figure over some rounds, of which there is at least one.
func median[T any](rounds []T, figure func(T) float64) float64 {
	var values []float64
	for _, round := range rounds {
		values = append(values, figure(round))
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
