package pressure

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// trialsPerPause is how many trials an open circuit allows in the length of a pause. A source gets
// one of them at most, so that one whose requests fail or hang cannot keep the others from closing it.
const trialsPerPause = 10

// Circuit is the breaker of one upstream, as one replica sees it. While it is closed, a request
// that succeeds takes no lock.
type Circuit struct {
	upstream string
	settings policyrecord.Breaker
	// epoch is odd while the circuit is open. A result counts only in the epoch of its request.
	epoch atomic.Uint64
	// The window is two halves: the current one, and the one before it.
	halves   [2]healthCounters
	current  atomic.Int32
	halfEnds atomic.Int64

	mu sync.Mutex
	// since is when it last opened or closed.
	since, nextTrial time.Time
	// tried has the latest trials, oldest first.
	tried []circuitTrial
}

type circuitTrial struct {
	source Source
	at     time.Time
}

// Pass is a request's leave to be sent, which its result is reported under.
type Pass uint64

// Wait is how long until a source's request may be sent; zero if it may now.
func (c *Circuit) Wait(now time.Time, from Source) time.Duration {
	if c.epoch.Load()%2 == 0 {
		return 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.waitLocked(now, from)
}

func (c *Circuit) waitLocked(now time.Time, from Source) time.Duration {
	if c.epoch.Load()%2 == 0 {
		return 0
	}
	// A clock that steps back must not lengthen the pause.
	c.nextTrial = slices.MinFunc([]time.Time{c.nextTrial, now.Add(c.settings.Pause)}, time.Time.Compare)
	wait := max(0, c.nextTrial.Sub(now))
	for _, trial := range c.tried {
		if ago := now.Sub(trial.at); trial.source == from && ago > -time.Second {
			wait = max(wait, c.settings.Pause-ago)
		}
	}
	return wait
}

// Enter is Wait for a request that is about to be sent. If the circuit is open and there is no
// wait, the request is a trial.
func (c *Circuit) Enter(now time.Time, from Source) (Pass, time.Duration) {
	if epoch := c.epoch.Load(); epoch%2 == 0 {
		return Pass(epoch), 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	epoch, wait := c.epoch.Load(), c.waitLocked(now, from)
	if epoch%2 == 1 && wait == 0 {
		c.nextTrial = now.Add(c.settings.Pause / trialsPerPause)
		c.tried = append(c.tried[max(0, len(c.tried)-trialsPerPause):], circuitTrial{from, now})
	}
	return Pass(epoch), wait
}

// Report notes how a request went. Any answer to a trial, short of a failure, closes the circuit.
func (c *Circuit) Report(now time.Time, pass Pass, from Source, result Result) {
	switch {
	case uint64(pass) != c.epoch.Load():
	case pass%2 == 0:
		c.turn(now)
		c.halves[c.current.Load()].count(from, result, 0, 0)
		if result == Failed && c.failing() {
			c.flip(now, pass)
		}
	case result != Failed:
		c.flip(now, pass)
	}
}

// turn begins another half of the window when the current one is over.
func (c *Circuit) turn(now time.Time) {
	half, ends := int64(c.settings.Window/2), c.halfEnds.Load()
	over := now.UnixNano() - ends
	if over < 0 && over >= -2*half || !c.halfEnds.CompareAndSwap(ends, now.UnixNano()/half*half+half) {
		return
	}
	current := c.current.Load()
	c.forget(1 - current)
	if c.current.Store(1 - current); over >= half {
		c.forget(current)
	}
}

func (c *Circuit) forget(half int32) { c.halves[half].addTo(new(Health), drainCount) }

// failing needs the threshold to be met by the requests, whichever cohort is left out, and by the
// cohorts too, so that a few callers' floods do not outweigh many who are being served.
func (c *Circuit) failing() bool {
	var health Health
	for i := range c.halves {
		c.halves[i].addTo(&health, (*atomic.Int64).Load)
	}
	var failed float64
	for _, counts := range health.Cohorts {
		if counts.Failed > 0 {
			failed++
		}
	}
	threshold := float64(c.settings.Errors)
	least, enough := health.mildest(failedOf, c.settings.Requests)
	return enough && least.broad && least.value() >= threshold && failed >= threshold*float64(len(health.Cohorts))
}

// flip opens or closes the circuit, unless another request of the same epoch has.
func (c *Circuit) flip(now time.Time, pass Pass) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.epoch.Load() == uint64(pass) {
		c.since, c.nextTrial, c.tried = now, now.Add(c.settings.Pause), nil
		c.forget(0)
		c.forget(1)
		c.epoch.Add(1)
	}
}

// CircuitStatus is how a circuit stands on this replica.
type CircuitStatus struct {
	Upstream string
	Open     bool
	// Since is when it last opened or closed; zero if it never has.
	Since    time.Time
	Openings uint64
}

// Circuits has a circuit for each upstream that has a breaker. Its zero value is ready for use.
type Circuits struct {
	mu         sync.Mutex
	byUpstream map[string]*Circuit
}

// Configure returns a policy's circuits by upstream. One whose settings are the same keeps its state.
func (c *Circuits) Configure(policy *policyrecord.Policy) map[string]*Circuit {
	c.mu.Lock()
	defer c.mu.Unlock()
	circuits := map[string]*Circuit{}
	for _, class := range policy.Classes {
		upstream := class.Upstream.String()
		if class.Breaker == nil || circuits[upstream] != nil {
			continue
		}
		if circuits[upstream] = c.byUpstream[upstream]; circuits[upstream] == nil || circuits[upstream].settings != *class.Breaker {
			circuits[upstream] = &Circuit{upstream: upstream, settings: *class.Breaker}
		}
	}
	c.byUpstream = circuits
	return circuits
}

// List returns every circuit, by upstream.
func (c *Circuits) List() (all []CircuitStatus) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, circuit := range c.byUpstream {
		circuit.mu.Lock()
		epoch := circuit.epoch.Load()
		all = append(all, CircuitStatus{circuit.upstream, epoch%2 == 1, circuit.since, (epoch + 1) / 2})
		circuit.mu.Unlock()
	}
	slices.SortFunc(all, func(a, b CircuitStatus) int { return cmp.Compare(a.Upstream, b.Upstream) })
	return all
}
