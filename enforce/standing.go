package enforce

import (
	"context"
	"slices"
	"time"
)

// Ceiling returns how a caller stands under a class's fallback ceiling, and spends nothing. It
// returns no check where the caller's own rate caps a fallback.
func (g *Gate) Ceiling(ctx context.Context, now time.Time, className string, request *Request) ([]Check, error) {
	class := request.Version.classes[className]
	if class == nil {
		return nil, nil
	}
	ceiling := request.Version.callersSet(class, &request.Caller, now).ceiling
	if ceiling == nil {
		return nil, nil
	}
	var ticket Ticket
	ticket.begin(request)
	ticket.add(ceiling, request, 1)
	ticket.claim.Local = true
	if err := g.counters.Peek(ctx, now, &ticket.claim); err != nil {
		return nil, err
	}
	return ticket.results(), nil
}

// Standing returns the numbers of every limit that a caller meets in a class, and takes nothing.
// Limits by user or key are left out for a caller who has none, and those by field and the quota always.
func (g *Gate) Standing(ctx context.Context, now time.Time, className string, request *Request) ([]Check, error) {
	var ticket Ticket
	ticket.begin(request)
	live := g.Live()
	if c := live.classes[className]; c != nil {
		set := live.callersSet(c, &request.Caller, now)
		// A raised limit is given as raised. Lowered ones, which come last, are not the caller's own.
		for _, met := range slices.Concat(c.ownLimits(set, live, now)[:len(set.own)], set.outer) {
			ticket.add(met, request, 1)
		}
	}
	if err := g.counters.Peek(ctx, now, &ticket.claim); err != nil {
		return nil, err
	}
	return ticket.results(), nil
}
