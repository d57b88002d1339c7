package client

import (
	"container/list"
	"math"
	"regexp"
	"strings"
	"time"
)

const (
	maxLanes    = 1024
	maxSegments = 8
	// maxSiblings is how many names one place in a path may have before the rest are taken for ids.
	maxSiblings = 32
	maxSamples  = 4
)

var idPattern = regexp.MustCompile(`^\d+$|^.{7,}\d|\d.{7,}$`)

// lane queues the calls of one route, as far as a method and a path show it.
type lane struct {
	children map[string]*lane
	queue    list.List
	limits   []*allowance

	// settled is set once the limits and the weight are known. Until then, calls go one at a time.
	settled bool
	weight  float64
	samples int
	// flying counts unanswered turns, and busySince is when it last rose from zero or one was answered.
	flying              int
	busySince, lastSent time.Time
	// crowded is set from when the queue outgrows an allowance until it is empty.
	crowded bool
	paid    bool
}

// laneFor finds a route's lane. At the bound, a new route shares that of its nearest prefix.
func (a *account) laneFor(method, path string) *lane {
	l, segments := &a.root, strings.SplitN(method+path, "/", maxSegments+1)
	for _, segment := range segments[:min(len(segments), maxSegments)] {
		if l.children[segment] == nil && (len(segment) > 64 || len(l.children) >= maxSiblings || idPattern.MatchString(segment)) {
			segment = "*"
		}
		if l.children[segment] == nil {
			if a.lanes == maxLanes {
				break
			}
			if a.lanes++; l.children == nil {
				l.children = map[string]*lane{}
			}
			l.children[strings.Clone(segment)] = &lane{}
		}
		l = l.children[segment]
	}
	return l
}

func (l *lane) head() *turn { return l.queue.Front().Value.(*turn) }

func (l *lane) cost() float64 {
	if !l.settled {
		return 1
	}
	return max(1, l.weight)
}

// weigh takes how far a call lowered the remainder. Others may have spent meanwhile, so it keeps the
// least that it has seen, until that is seen twice.
func (l *lane) weigh(drop float64) {
	drop = max(1, drop)
	l.samples++
	l.settled = drop == 1 || l.samples > 1 && drop == l.weight || l.samples == maxSamples
	if l.samples == 1 || drop < l.weight {
		l.weight = drop
	}
}

// soonest is the least wait of a call with so many ahead of it. Their weight is an estimate, and
// no call is turned away on that.
func (l *lane) soonest(now time.Time, ahead int) (least time.Duration) {
	for _, a := range l.limits {
		wait, _ := a.wait(now, float64(ahead), l.cost())
		least = max(least, wait)
	}
	return least
}

// obstacle says whether the head may go. If not, it gives the allowance that it waits for longest,
// if any, and when to look again, which is zero if only an answer can help.
func (l *lane) obstacle(now time.Time) (clear bool, scarce *allowance, wait time.Duration) {
	// A slow first answer must not stop the lane, so each second doubles the calls that go unpaced.
	if busy := now.Sub(l.busySince); !l.settled && float64(l.flying) >= math.Exp2(math.Floor(busy.Seconds())) {
		return false, nil, time.Second - busy%time.Second
	}
	for _, a := range l.limits {
		a.refill(now)
		cost := l.cost()
		if l.crowded = l.crowded || !a.slots && float64(l.queue.Len())*cost > a.units; l.crowded {
			cost += a.headroom()
		}
		if until, fits := a.wait(now, 0, cost); !fits && (scarce == nil || until > wait) {
			scarce, wait = a, until
		}
	}
	return scarce == nil, scarce, wait
}
