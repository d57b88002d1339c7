package gateway

import (
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
)

// The gateway's own routes spend no allowance, but most of them read a store.
const (
	maxQuestions   = 3000
	questionPeriod = 10 * time.Second
)

// askedTooOften answers a question, so it is no rejection, and history does not have it.
const askedTooOften enforce.Reason = "asked_too_often"

// questions counts each tenant's calls to the gateway's own routes in the present period.
type questions struct {
	mu    sync.Mutex
	ends  time.Time
	asked map[string]int
}

// count returns how long a tenant must wait to ask, or zero.
func (q *questions) count(now time.Time, tenant string) (wait time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if left := q.ends.Sub(now); left <= 0 || left > 2*questionPeriod { // The clock may have stepped back.
		q.ends, q.asked = now.Add(questionPeriod), map[string]int{}
	}
	if q.asked[tenant] == maxQuestions {
		return q.ends.Sub(now)
	}
	q.asked[tenant]++
	return 0
}
