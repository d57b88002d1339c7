package enforce

import (
	"context"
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
