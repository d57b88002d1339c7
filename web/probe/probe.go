// Package probe load tests one route of a staging server, for evidence of capacity. It serves the
// falaj command and is not a supported Go API.
//
// Invariants:
//   - It sends nothing that could fall in a paid class, nor to the policy's own upstream unless told.
//   - It sends one request, over and over, straight to the address given: no redirect, no proxy.
//   - Requests leave on schedule whether or not earlier ones were answered.
//   - Only a 2xx that arrives whole is served.
//   - The ramp ends at the first step that does not hold, and that step ends as soon as it cannot.
//   - Steps, their length, their rate and the requests in flight are bounded.
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// Options describes a probe.
type Options struct {
	// Policies must all allow it. The first gives the class's objective and the route's weight.
	Policies []*policyrecord.Policy
	Class    string
	// Method is GET if empty.
	Method, URL string
	Header      http.Header
	Body        []byte
	// PerSecond is the rate of the last of Steps even steps, which last Step each.
	PerSecond int64
	Steps     int
	Step      time.Duration
	// P95 is for a class with no objective, or may be stricter than its own.
	P95 time.Duration
	// Live allows a policy's own upstream as the target.
	Live bool
	// Began and Ended, if set, are told of each step. The first is number 1.
	Began func(number, of int, perSecond int64)
	Ended func(evidence.Step)
}

// Result is what a probe measured.
type Result struct {
	capacity.Probe
	// Causes counts why the requests of the last step were not served: by status, or by error.
	Causes map[string]int64 `json:"causes,omitempty"`
}

// Run ramps up until a step does not hold. An error means that it was refused, or interrupted.
func Run(ctx context.Context, options Options) (Result, error) {
	request, result, err := options.prepare(ctx)
	if err != nil {
		return Result{}, err
	}
	sender := newSender(request, options.Body, time.Duration(result.ObjectiveMillis)*time.Millisecond)
	defer sender.transport.CloseIdleConnections()
	steps := int(min(int64(options.Steps), options.PerSecond))
	for number := 1; number <= steps; number++ {
		perSecond := options.PerSecond * int64(number) / int64(steps)
		if options.Began != nil {
			options.Began(number, steps, perSecond)
		}
		tally := sender.send(ctx, perSecond, options.Step)
		if ctx.Err() != nil {
			return Result{}, errors.New("the probe was interrupted, and shows nothing")
		}
		step := tally.judge()
		if result.Steps, result.Causes = append(result.Steps, step), tally.causes; options.Ended != nil {
			options.Ended(step)
		}
		if !step.Held {
			break
		}
	}
	return result, nil
}

func (o Options) prepare(ctx context.Context) (_ *http.Request, result Result, err error) {
	if err := o.checkRamp(); err != nil {
		return nil, result, err
	}
	request, err := o.request(ctx)
	if err != nil {
		return nil, result, err
	}
	for i, policy := range o.Policies {
		weight, err := o.allowedBy(policy, request)
		if err != nil {
			return nil, result, err
		}
		if i == 0 {
			result.Weight = weight
		}
	}
	own := o.Policies[0].Classes[o.Class].Objective.P95
	objective := cmp.Or(o.P95, own)
	switch {
	case objective < time.Millisecond || objective > longestObjective:
		return nil, result, fmt.Errorf("a probe of %s needs an objective, from 1ms to %s: state objective.p95 in the class, or give --p95", o.Class, policyrecord.FormatDuration(longestObjective))
	case own != 0 && objective > own:
		return nil, result, fmt.Errorf("--p95 is looser than the objective of %s, which is %s: leave it out, or make it stricter", o.Class, policyrecord.FormatDuration(own))
	}
	// The query is left out, since it may hold a credential.
	result.Target = request.Method + " " + request.URL.Scheme + "://" + request.URL.Host + request.URL.EscapedPath()
	result.Class, result.ObjectiveMillis = o.Class, objective.Milliseconds()
	return request, result, nil
}

const longestObjective = 5 * time.Minute

func (o Options) checkRamp() error {
	switch {
	case len(o.Policies) == 0:
		return errors.New("a probe needs the policy: give its file with --policy, or the server's admin address with --url")
	case o.PerSecond < 1 || o.PerSecond > capacity.MaxPerSecond:
		return fmt.Errorf("--rate must be from 1 to %d requests a second", capacity.MaxPerSecond)
	case o.Steps < 1 || o.Steps > capacity.MaxSteps:
		return fmt.Errorf("--steps must be from 1 to %d", capacity.MaxSteps)
	case o.Step < capacity.MinStep || o.Step > capacity.MaxStep:
		return fmt.Errorf("--step must be from %s to %s", policyrecord.FormatDuration(capacity.MinStep), policyrecord.FormatDuration(capacity.MaxStep))
	}
	return nil
}
