package pressure

import (
	"context"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// MaxSteps is how many of a class's steps are kept. One more deletes the oldest.
const MaxSteps = 2000

const (
	// keptUnused is as long as history keeps the refusals that a class's steps explain.
	keptUnused = 30 * 24 * time.Hour
	tidyEvery  = 24 * time.Hour
)

// Step is one move of a class's multiplier.
type Step struct {
	At      time.Time               `json:"at"`
	From    policyrecord.Multiplier `json:"from"`
	To      policyrecord.Multiplier `json:"to"`
	Reasons []Reason                `json:"reasons"`
}

const stepsPrefix = "adaptive/step/"

func stepPrefix(class string) string { return stepsPrefix + class + "/" }

func stepKey(class string, at time.Time) string {
	return records.Numbered(stepPrefix(class), uint64(max(0, at.UnixMilli())))
}

// storedState is a State with the number of its class's stored steps.
type storedState struct {
	State
	Steps int `json:"steps,omitempty"`
}

// moveTo replaces the state and, if noted is set and the multiplier moves, stores that as a step.
func (s *storedState) moveTo(tx records.Tx, class string, next State, noted bool) error {
	step := Step{next.At, s.Multiplier, next.Multiplier, next.Reasons}
	if s.State = next; !noted || step.From == step.To {
		return nil
	}
	if err := records.Put(tx, stepKey(class, step.At), step); err != nil {
		return err
	}
	if s.Steps < MaxSteps {
		s.Steps++
		return nil
	}
	_, err := records.DeleteWhile(tx, stepPrefix(class), 1, func(string, []byte) (bool, error) { return true, nil })
	return err
}

// forgetUnused deletes what is stored of the classes that have not adapted for keptUnused.
func forgetUnused(c *records.Change, policy *policyrecord.Policy) error {
	var unused, keys []string
	err := records.Each(c, records.Span{Prefix: statePrefix}, func(key string, state State) error {
		name := key[len(statePrefix):]
		if class := policy.Classes[name]; (class == nil || class.Adaptive == nil) && c.Time.Sub(state.At) > keptUnused {
			unused, keys = append(unused, name), append(keys, key, healthPrefix+name)
		}
		return nil
	})
	for i := 0; i < len(unused) && err == nil; i++ {
		err = c.Scan(records.Span{Prefix: stepPrefix(unused[i])}, func(key string, _ []byte) (bool, error) {
			keys = append(keys, key)
			return true, nil
		})
	}
	if err != nil {
		return err
	}
	return records.DeleteAll(c, keys)
}

// stepsBack visits a class's steps up to a moment, the latest first, while visit returns true.
func (a *Adapter) stepsBack(ctx context.Context, class string, from time.Time, visit func(Step) bool) error {
	span := records.Span{Prefix: stepPrefix(class), After: stepKey(class, from.Add(time.Millisecond)), Reverse: true}
	return a.options.Feed.Store().View(ctx, func(r records.Reader) error {
		return r.Scan(span, func(key string, value []byte) (bool, error) {
			step, err := records.Decode[Step](key, value)
			return err == nil && visit(step), err
		})
	})
}

// Steps returns a class's steps after since, oldest first.
func (a *Adapter) Steps(ctx context.Context, class string, since, now time.Time) (steps []Step, err error) {
	// A lapse is stored only when somebody judges again.
	if held := a.options.Gauges.Of(class).state.Load(); held != nil && held.Multiplier != policyrecord.AsStated &&
		!now.Before(held.Expires) && held.Expires.After(since) {
		steps = []Step{{held.Expires, held.Multiplier, policyrecord.AsStated, lapsed(held.State).Reasons}}
	}
	err = a.stepsBack(ctx, class, now, func(step Step) bool {
		// Another replica may have stored the lapse a moment ago.
		if step.At.After(since) && (len(steps) == 0 || !step.At.Equal(steps[0].At)) {
			steps = append(steps, step)
		}
		return step.At.After(since)
	})
	slices.Reverse(steps)
	return steps, err
}

// StepTo returns the step that gave a class the multiplier that it had at a moment; nil if that is
// no longer kept. It may be the last but one, since a step takes a moment to reach every replica.
func (a *Adapter) StepTo(ctx context.Context, class string, multiplier policyrecord.Multiplier, at time.Time) (found *Step, err error) {
	visited := 0
	err = a.stepsBack(ctx, class, at, func(step Step) bool {
		if visited++; step.To == multiplier {
			found = &step
		}
		return found == nil && visited < 2
	})
	return found, err
}
