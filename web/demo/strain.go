package demo

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/falaj-gateway/falaj/web/internal/node"
)

// For strainLasts of a rush that began rushAgo, the sample API's database was slow. The real
// adapter judges each minute of the rush, so the dip and the recovery are its own.
const (
	rushAgo     = 3*time.Hour + 50*time.Minute
	rushLasts   = 34 * time.Minute
	strainFrom  = 3 * time.Minute
	strainLasts = 5 * time.Minute

	strainedAnswer = 700 * time.Millisecond
	// rushCalls a minute are just within the pro plan's limit on reads.
	rushCalls = 84
)

// playRush adds to the calls of the minute that begins at start, if it is one of the rush.
func (p *past) playRush(ctx context.Context, start time.Time, ago time.Duration) {
	into := rushAgo - ago
	if p.strained = into >= strainFrom && into < strainFrom+strainLasts; into < 0 || into > rushLasts {
		return
	}
	p.clock.playedNanos.Store(start.UnixNano())
	p.Adapter.Round(ctx)
	p.Peaks.Flush(ctx)
	for i := range rushCalls {
		at := start.Add(time.Duration(i) * time.Minute / rushCalls)
		for _, id := range [...]string{reporter, shipper} {
			p.calls = append(p.calls, call{caller: p.cast.callers[id][0], at: at, method: "GET", path: "/v1/items/5"})
		}
	}
	inOrder(p.calls)
}

// crowdAgo is when two tenants, each within its own limits, asked for more queries than all may have.
const crowdAgo = 5 * time.Hour

func (p *past) playCrowd(start time.Time, ago time.Duration) {
	if ago != crowdAgo {
		return
	}
	for i := range 45 {
		at := start.Add(time.Duration(i) * 80 * time.Millisecond)
		for _, id := range [...]string{importer, shipper} {
			p.calls = append(p.calls, call{p.cast.callers[id][0], at, "POST", "/graphql", `{"query": "{items(first: 5) {name}}"}`})
		}
	}
	inOrder(p.calls)
}

// playSignal reports the use of the sample API's database pool until ctx ends.
func playSignal(ctx context.Context, n *node.Node) {
	for random := rand.New(rand.NewPCG(0, 0)); ctx.Err() == nil; {
		_ = n.Adapter.Report(ctx, n.Clock.Now(), "db-pool", float64(12+random.IntN(16))) // A visitor may have removed the signal.
		select {
		case <-ctx.Done():
		case <-n.Clock.After(15 * time.Second):
		}
	}
}
