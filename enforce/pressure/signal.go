package pressure

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const signalPrefix = "adaptive/signal/"

// Fault says why a poll gave no reading. Its values are stored.
type Fault string

// The faults. The zero value is none.
const (
	FaultUnreachable Fault = "unreachable"
	FaultStatus      Fault = "status"
	FaultTooLarge    Fault = "too_large"
	FaultNoNumber    Fault = "no_number"
)

// Reading is the latest that is known of a signal.
type Reading struct {
	Value float64 `json:"value"`
	// At is zero if there has been no value.
	At time.Time `json:"at,omitzero"`
	// Fault is that of the latest poll, which left the value as it was.
	Fault Fault `json:"fault,omitempty"`
}

// SignalStatus is one of the policy's signals, with its reading.
type SignalStatus struct {
	policyrecord.Signal
	Reading
	Fresh bool
}

func readSignals(r records.Reader, policy *policyrecord.Policy, now time.Time) (all []SignalStatus, err error) {
	for _, signal := range policy.Deployment.Signals {
		reading, _, err := records.Get[Reading](r, signalPrefix+signal.Name)
		if err != nil {
			return nil, err
		}
		all = append(all, SignalStatus{signal, reading, now.Sub(reading.At).Abs() < signal.Stale})
	}
	return all, nil
}

// Signals returns the policy's signals, by name.
func (a *Adapter) Signals(ctx context.Context, now time.Time) ([]SignalStatus, error) {
	return records.Read(ctx, a.options.Feed.Store(), func(r records.Reader) ([]SignalStatus, error) {
		return readSignals(r, a.policy.Load(), now)
	})
}

// Report stores a reading of a signal that is not polled. It is not audited.
func (a *Adapter) Report(ctx context.Context, now time.Time, name string, value float64) error {
	switch signal, known := a.policy.Load().Signal(name); {
	case !known:
		return records.NotFound("no_such_signal", records.Args{"Name": name})
	case signal.URL != "":
		return records.Conflict("signal_is_polled", records.Args{"Name": name})
	}
	return a.storeReading(ctx, name, Reading{Value: value, At: now.UTC()})
}

func (a *Adapter) storeReading(ctx context.Context, name string, reading Reading) error {
	key := signalPrefix + name
	return a.options.Feed.Store().Update(ctx, []string{key}, func(tx records.Tx) error {
		if reading.Fault == "" {
			return records.Put(tx, key, reading)
		}
		kept, _, err := records.Get[Reading](tx, key)
		if err != nil || kept.Fault == reading.Fault {
			return err
		}
		kept.Fault = reading.Fault
		return records.Put(tx, key, kept)
	})
}

// signalPoll is the polling of one signal. While busy is set, fault belongs to the poll under way.
type signalPoll struct {
	began time.Time
	busy  atomic.Bool
	fault Fault
}

// pollSignals starts the polls that are due, one at a time for each signal. Only run calls it.
func (a *Adapter) pollSignals() {
	now := a.options.Clock.Now()
	for _, signal := range a.policy.Load().Deployment.Signals {
		if signal.URL == "" || !a.options.Leads() {
			continue
		}
		if a.polls[signal.Name] == nil {
			a.polls[signal.Name] = new(signalPoll)
		}
		if poll := a.polls[signal.Name]; isDue(poll.began, now, signal.Every) && poll.busy.CompareAndSwap(false, true) {
			poll.began = now
			a.tasks.Go(func(ctx context.Context) { a.pollSignal(ctx, signal, poll) })
		}
	}
}

func (a *Adapter) pollSignal(ctx context.Context, signal policyrecord.Signal, poll *signalPoll) {
	defer poll.busy.Store(false)
	value, fault := a.options.Poll(ctx, signal)
	if ctx.Err() != nil {
		return
	}
	if fault != "" && fault != poll.fault {
		a.options.Log.Warn("a signal could not be polled; check its url and path", "signal", signal.Name, "fault", fault)
	}
	poll.fault = fault
	ctx, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	// A reading that cannot be stored goes stale, and Round reports the store.
	_ = a.storeReading(ctx, signal.Name, Reading{value, a.options.Clock.Now().UTC(), fault})
}
