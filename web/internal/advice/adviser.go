package advice

import (
	"context"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// Fresh is how long a result is reused, unless the policy changes.
const Fresh = time.Minute

const day = 24 * time.Hour

// Adviser answers for one node. Callers share its results, and must not change them.
type Adviser struct {
	node     *node.Node
	limits   kept[Limits]
	quotas   kept[Quotas]
	upgrades kept[Upgrades]
}

// New returns an adviser, which does no work until it is asked.
func New(n *node.Node) *Adviser { return &Adviser{node: n} }

// study is what one result is worked out from.
type study struct {
	*node.Node
	policy  *policyrecord.Policy
	version uint64
	// now is in the deployment's zone.
	now time.Time
}

type kept[T any] struct {
	// mu is held during the work, so that callers who come together share it.
	mu      sync.Mutex
	version uint64
	at      time.Time
	result  T
}

func (k *kept[T]) get(ctx context.Context, n *node.Node, work func(*study, context.Context) (T, error)) (T, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	live := n.Publisher.Live()
	now := n.Clock.Now().In(live.Policy.Deployment.Zone)
	if k.version == live.Number && now.Sub(k.at).Abs() < Fresh {
		return k.result, nil
	}
	result, err := work(&study{n, live.Policy, live.Number, now}, ctx)
	if err == nil {
		k.version, k.at, k.result = live.Number, now, result
	}
	return result, err
}

// weekDays is how many of the deployment's days are looked back over, today included.
const weekDays = 7

// midnight begins one of those days: 0 is the first, and weekDays is tomorrow.
func (s *study) midnight(number int) time.Time {
	year, month, today := s.now.Date()
	return time.Date(year, month, today+number+1-weekDays, 0, 0, 0, 0, s.now.Location())
}

// dayNumber places a usage.Day's date among them.
func (s *study) dayNumber(date time.Time) int { return daysBetween(s.now, date) + weekDays - 1 }

// daysBetween compares two dates, each in its own zone.
func daysBetween(from, to time.Time) int {
	date := func(t time.Time) time.Time {
		year, month, number := t.Date()
		return time.Date(year, month, number, 0, 0, 0, 0, time.UTC)
	}
	return int(date(to).Sub(date(from)) / day)
}
