package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/web/probe"
)

type probeCommand struct {
	Target string        `arg:"" help:"A URL on your staging server, whose path is a route of the class."`
	Class  string        `required:"" placeholder:"NAME" help:"The class to show capacity for. Never a paid one."`
	Rate   int64         `required:"" placeholder:"N" help:"Requests a second at the top of the ramp."`
	Steps  int           `default:"5" help:"Even steps up to that rate."`
	Step   time.Duration `default:"15s" help:"How long each step lasts."`
	P95    time.Duration `name:"p95" placeholder:"DURATION" help:"The objective, for a class that states none."`
	Method string        `default:"GET" help:"The request's method."`
	Header []string      `short:"H" sep:"none" placeholder:"'NAME: VALUE'" help:"A header to send, or @FILE for one on each line. May be repeated."`
	Body   string        `placeholder:"FILE" help:"A file to send as the body."`
	Live   bool          `help:"Allow the policy's own upstream as the target, although it serves real callers."`
	Policy string        `placeholder:"FILE" help:"The policy file, to probe with no server."`
	URL    string        `env:"FALAJ_URL" placeholder:"URL" help:"A server's admin address: its policy is used, and it records the result as evidence. Its token is read from FALAJ_ADMIN_TOKEN."`
	Note   string        `placeholder:"TEXT" help:"What staging is like, for those who read the evidence."`
	JSON   bool          `help:"Report as JSON."`
}

// showsNothing is the exit status of a probe whose first step did not hold.
const showsNothing exitStatus = 3

const maxProbeFileBytes = 8 << 20

type probeReport struct {
	probe.Result
	Supports evidence.Load `json:"supports"`
	// Evidence is the id under which a server recorded it.
	Evidence uint64 `json:"evidence,omitempty"`
}

func (c *probeCommand) Run(ctx context.Context, printer *locales.Printer) error {
	options, err := c.options(ctx)
	if err != nil {
		return err
	}
	options.Began = func(number, of int, perSecond int64) {
		fmt.Fprintf(os.Stderr, "Step %d of %d, %d a second for %s: ", number, of, perSecond, policyrecord.FormatDuration(c.Step))
	}
	options.Ended = func(step evidence.Step) {
		fmt.Fprintf(os.Stderr, "%d sent, %d not served, p95 %.1f ms. %s.\n", step.Sent, step.Failed, float64(step.P95Micros)/1000, phrase.StepOutcome(printer, step))
	}
	result, err := probe.Run(ctx, options)
	if err != nil {
		return err
	}
	result.Note = c.Note
	report := probeReport{Result: result, Supports: result.Supports()}
	switch {
	case report.Supports.Rate == nil:
		err = showsNothing
	case c.URL != "":
		report.Evidence, err = c.record(ctx, result)
	}
	if c.JSON {
		return errors.Join(printJSON(report), err)
	}
	c.print(printer, report)
	return err
}

func (c *probeCommand) options(ctx context.Context) (options probe.Options, err error) {
	options = probe.Options{Class: c.Class, Method: c.Method, URL: c.Target, PerSecond: c.Rate, Steps: c.Steps, Step: c.Step, P95: c.P95, Live: c.Live}
	if c.Note, err = tenant.CleanReason(c.Note); err != nil {
		return options, err
	}
	if options.Header, err = readHeaders(c.Header); err != nil {
		return options, err
	}
	if c.Body != "" {
		if options.Body, err = readProbeFile(c.Body); err != nil {
			return options, err
		}
	}
	if c.URL != "" {
		data, err := (&remote{URL: c.URL}).send(ctx, remoteCall{path: "/policy", query: url.Values{"format": {"yaml"}}})
		if err != nil {
			return options, err
		}
		live, problems := policyrecord.Parse(c.URL, data)
		if problems != nil {
			return options, problems
		}
		options.Policies = append(options.Policies, live.Policy)
	}
	if c.Policy != "" {
		file, err := loadPolicy(c.Policy)
		if err != nil {
			return options, err
		}
		options.Policies = append(options.Policies, file.Policy)
	}
	return options, nil
}

func readProbeFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxProbeFileBytes+1))
	if len(data) > maxProbeFileBytes {
		return nil, fmt.Errorf("%s is over %d MiB: give a smaller file", path, maxProbeFileBytes>>20)
	}
	return data, err
}

// readHeaders never repeats a header in an error, since it may be a credential.
func readHeaders(given []string) (http.Header, error) {
	header := http.Header{}
	for _, text := range given {
		if path, inFile := strings.CutPrefix(text, "@"); inFile {
			data, err := readProbeFile(path)
			if err != nil {
				return nil, err
			}
			text = string(data)
		}
		for line := range strings.Lines(text) {
			name, value, found := strings.Cut(line, ":")
			if found {
				header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
			} else if strings.TrimSpace(line) != "" {
				return nil, errors.New(`a --header has no colon: write it as "Name: value"`)
			}
		}
	}
	return header, nil
}

func (c *probeCommand) record(ctx context.Context, result probe.Result) (id uint64, err error) {
	server := &remote{URL: c.URL}
	body, _ := json.Marshal(result.Probe) // It has only text and numbers.
	var recorded evidence.Capacity
	data, err := server.send(ctx, remoteCall{method: http.MethodPost, path: "/capacity/probes", body: body})
	if err == nil && json.Unmarshal(data, &recorded) != nil {
		err = server.errUnreadable()
	}
	if err != nil {
		return 0, fmt.Errorf("the result was not recorded: %w", err)
	}
	return recorded.ID, nil
}

func (c *probeCommand) print(printer *locales.Printer, report probeReport) {
	for _, cause := range slices.Sorted(maps.Keys(report.Causes)) {
		fmt.Printf("Not served in the last step: %d with %s.\n", report.Causes[cause], cause)
	}
	if report.Supports.Rate == nil {
		fmt.Println(printer.Text("error.probe_shows_nothing", nil))
		return
	}
	fmt.Printf("%s supports %s, with a p95 within %d ms.\n", c.Class, phrase.Load(printer, report.Supports), report.ObjectiveMillis)
	if report.Weight > 1 {
		fmt.Printf("That rate counts each request at its weight of %d, as limits do.\n", report.Weight)
	}
	if report.Steps[len(report.Steps)-1].Held {
		fmt.Println("Every step held, so it may take more: try a higher --rate.")
	}
	if report.Evidence != 0 {
		fmt.Printf("Recorded as evidence %d.\n", report.Evidence)
		return
	}
	stated := "supports: " + report.Supports.Rate.String()
	if slots := report.Supports.Concurrency; slots != nil {
		stated += fmt.Sprint(", concurrency: ", *slots)
	}
	fmt.Printf("Nothing was recorded. To state it in the class: evidence: {%s}\n", stated)
}
