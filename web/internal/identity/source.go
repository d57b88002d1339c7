package identity

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	// sourceTimeout bounds one call to a source, from dialling to the end of its answer.
	sourceTimeout = 3 * time.Second
	// trialPatience is how long a request waits for a source that failed last time.
	trialPatience = 500 * time.Millisecond
	// logGap keeps a source that fails now and then from filling the log.
	logGap = time.Minute
)

// SourceStatus is the state of one source.
type SourceStatus struct {
	// Source is "jwt" or "lookup", as in the policy.
	Source string
	State  State
	// Since is when it entered that state.
	Since time.Time
	// LastFault outlasts recovery; nil if there has been none.
	LastFault *Fault
	// Calls counts those that have ended since the source was configured, and Faults those that failed.
	Calls, Faults uint64

	// The rest is for jwt. Keys counts the usable keys, which work until KeysExpire unless fetched again.
	Keys       int
	KeysExpire time.Time
	// LastRejection is why a token was last turned down; nil if none has been.
	LastRejection *Rejection
}

// State is how the last call to a source went.
type State string

// The states.
const (
	StateUntried State = "untried"
	StateUp      State = "up"
	StateDown    State = "down"
)

// Fault is a failed call to a source. It holds no credential, URL or body.
type Fault struct {
	Code FaultCode
	At   time.Time
	// Detail is the network's error for FaultUnreachable, and the number for FaultStatus.
	Detail string
}

// FaultCode is the kind of a Fault, for translation.
type FaultCode string

// The fault codes.
const (
	FaultUnreachable FaultCode = "unreachable"
	FaultTimeout     FaultCode = "timeout"
	FaultStatus      FaultCode = "status"
	FaultTooLarge    FaultCode = "too_large"
	FaultNotJSON     FaultCode = "not_json"
	// FaultNoTenant is a lookup's 200 with no valid tenant id.
	FaultNoTenant FaultCode = "no_tenant"
	// FaultNoKeys is a key set with no key for the policy's algorithms.
	FaultNoKeys FaultCode = "no_keys"
)

func statusFault(status int) *Fault { return &Fault{Code: FaultStatus, Detail: fmt.Sprint(status)} }

// endpoint is a source's URL.
type endpoint struct {
	url      string
	client   *http.Client
	clock    clockwork.Clock
	maxBytes int64
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

// get belongs to no request, so that one caller's leaving fails nobody else.
func (e *endpoint) get(header http.Header) (reply, *Fault) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer e.clock.AfterFunc(sourceTimeout, cancel).Stop()
	got, err := e.read(ctx, header)
	switch {
	case err != nil && ctx.Err() != nil:
		return got, &Fault{Code: FaultTimeout}
	case err != nil:
		if withURL, is := errors.AsType[*url.Error](err); is {
			err = withURL.Err // The URL may hold a secret.
		}
		return got, &Fault{Code: FaultUnreachable, Detail: err.Error()}
	case got.status == http.StatusOK && int64(len(got.body)) > e.maxBytes:
		return got, &Fault{Code: FaultTooLarge}
	}
	return got, nil
}

// wait reports whether a call ended before the caller left or, for a trial, lost patience.
func (e *endpoint) wait(ctx context.Context, done <-chan struct{}, trial bool) bool {
	var patience <-chan time.Time
	if trial {
		timer := e.clock.NewTimer(trialPatience)
		defer timer.Stop()
		patience = timer.Chan()
	}
	select {
	case <-done:
		return true
	case <-ctx.Done():
	case <-patience:
	}
	return false
}

func (e *endpoint) read(ctx context.Context, header http.Header) (reply, error) {
	address, err := policyrecord.FillSecrets(e.url, os.Getenv)
	if err != nil {
		return reply{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return reply{}, err
	}
	request.Header = header
	header.Set("Accept", "application/json")
	header.Set("Cache-Control", "no-cache") // To a cache on the way, lookups by cookie or X-API-Key all look alike.
	header.Set("User-Agent", "falaj")
	response, err := e.client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, e.maxBytes+1))
	return reply{response.StatusCode, response.Header, body}, err
}

// health keeps a source's status, and logs its changes.
type health struct {
	log *slog.Logger

	mu         sync.Mutex
	current    SourceStatus
	warned     bool
	quietUntil time.Time
}

func newHealth(source string, now time.Time, log *slog.Logger) *health {
	return &health{log: log, current: SourceStatus{Source: source, State: StateUntried, Since: now}}
}

// note records the end of a call; fault is nil if it went well.
func (h *health) note(now time.Time, fault *Fault) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s, state := &h.current, StateUp
	s.Calls++
	if fault != nil {
		fault.At, s.LastFault, state = now, fault, StateDown
		s.Faults++
	}
	if s.State != state {
		s.State, s.Since = state, now
	}
	switch {
	case fault == nil && h.warned:
		h.warned = false
		h.log.Info("identity source is back", "source", s.Source)
	case fault != nil && !now.Before(h.quietUntil):
		h.warned, h.quietUntil = true, now.Add(logGap)
		h.log.Warn("identity source failed", "source", s.Source, "fault", fault.Code, "detail", fault.Detail)
	}
}

func (h *health) status() SourceStatus {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.current
}

// debt is an allowance counted in time: work adds to it, and it is paid off as time passes.
type debt struct{ paidAt time.Time }

func (d *debt) owed(now time.Time) time.Duration { return max(d.paidAt.Sub(now), 0) }

// add forgives whatever would take the debt more than one cost beyond limit.
func (d *debt) add(now time.Time, cost, limit time.Duration) {
	owed := d.owed(now)
	d.paidAt = now.Add(max(owed, min(owed, limit)+cost))
}
