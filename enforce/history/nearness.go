package history

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
)

// Nearness is the closest that a tenant lately came to one of its rate limits.
type Nearness struct {
	Tenant, Class string
	Limit         *enforce.Limit
	// Remaining is what was left of Limit.Burst.
	Remaining int64
	At        time.Time
}

// Used is the share of the allowance that was in use, from 0 to 1.
func (n Nearness) Used() float64 { return 1 - float64(n.Remaining)/float64(n.Limit.Burst) }

// mostNear is how many of its tenants near a limit a replica tells the others of.
const mostNear = 32

// Nearest returns up to limit tenants that had used half or more of an allowance in the last five
// minutes, the nearest first. A single binary keeps them in memory only, so a restart empties the list.
func (r *Recorder) Nearest(ctx context.Context, limit int) ([]Nearness, error) {
	lists, err := summariesOf[[]Nearness](ctx, r, topicNear, func(Summary, bool) bool { return true })
	others := slices.DeleteFunc(slices.Concat(lists...), func(n Nearness) bool { return r.clock.Since(n.At) > lately })
	return nearestOf(append(others, r.ownNearest(limit)...), limit), err
}

func (r *Recorder) ownNearest(limit int) []Nearness {
	since := r.clock.Now().Add(-lately).UnixMilli()
	var near []Nearness
	for i := range r.shards {
		sh := &r.shards[i]
		var inShard []Nearness
		sh.mu.Lock()
		for _, s := range sh.streams {
			if f := s.fullest; f.near() && f.atMillis >= since {
				inShard = append(inShard, Nearness{s.tenant, s.class, f.limit, f.remaining, time.UnixMilli(f.atMillis).UTC()})
			}
		}
		sh.mu.Unlock()
		near = nearestOf(append(near, inShard...), limit)
	}
	return near
}

func nearestOf(all []Nearness, limit int) []Nearness {
	slices.SortFunc(all, func(a, b Nearness) int {
		if order := cmp.Compare(a.Remaining*b.Limit.Burst, b.Remaining*a.Limit.Burst); order != 0 {
			return order
		}
		return cmp.Or(b.At.Compare(a.At), strings.Compare(a.Tenant, b.Tenant))
	})
	listed := map[string]bool{}
	return slices.DeleteFunc(all, func(n Nearness) bool {
		if len(listed) >= limit || listed[n.Tenant] {
			return true
		}
		listed[n.Tenant] = true
		return false
	})
}
