package pressure

import (
	"iter"
	"sync"
	"sync/atomic"
	"time"
)

// Work is what an upstream did for one class over some time. It is stored, so replicas can add
// theirs up. Answers that blame the request are left out, since they may have cost nothing.
type Work struct {
	Requests int64 `json:"requests"`
	Failed   int64 `json:"failed,omitempty"`
	// Slow requests were served, but later than the objective.
	Slow int64 `json:"slow,omitempty"`
	// Units is the weight of the requests that were served, and Busy the time that they took together.
	Units int64         `json:"units"`
	Busy  time.Duration `json:"busy_ns"`
}

// Plus adds another replica's work.
func (w Work) Plus(other Work) Work {
	return Work{w.Requests + other.Requests, w.Failed + other.Failed, w.Slow + other.Slow, w.Units + other.Units, w.Busy + other.Busy}
}

// Throughput counts a class's Work without a lock. A request that is counted during a drain may be
// split between two.
type Throughput struct {
	requests, failed, slow, units, busy atomic.Int64
	// drained is in Unix nanoseconds.
	drained atomic.Int64
}

// Count notes a request whose answer began now.
func (t *Throughput) Count(now time.Time, result Result, weight int64, took, objective time.Duration) {
	if result == Declined {
		return
	}
	if t.requests.Add(1); result == Failed {
		t.failed.Add(1)
		return
	}
	if took > objective {
		t.slow.Add(1)
	}
	t.units.Add(weight)
	// Time from before the last drain would make it seem that more ran at once than did.
	t.busy.Add(max(0, min(int64(took), now.UnixNano()-t.drained.Load())))
}

// Drain returns the work since it was last called.
func (t *Throughput) Drain(now time.Time) Work {
	t.drained.Store(now.UnixNano())
	return Work{t.requests.Swap(0), t.failed.Swap(0), t.slow.Swap(0), t.units.Swap(0), time.Duration(t.busy.Swap(0))}
}

// Throughputs has the throughput of every class that has had an objective. Its zero value is ready
// for use.
type Throughputs struct{ byClass sync.Map }

// Of returns a class's throughput, which lasts across policy versions.
func (t *Throughputs) Of(class string) *Throughput {
	found, _ := t.byClass.LoadOrStore(class, new(Throughput))
	return found.(*Throughput)
}

// All yields each class's name and throughput, in no order.
func (t *Throughputs) All() iter.Seq2[string, *Throughput] {
	return func(yield func(string, *Throughput) bool) {
		t.byClass.Range(func(class, found any) bool { return yield(class.(string), found.(*Throughput)) })
	}
}
