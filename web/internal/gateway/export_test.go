package gateway

import "github.com/falaj-gateway/falaj/web/internal/inspect"

// HoldAnswersIn gives the gateway other room for answers. Call it while no request runs.
func (g *Gateway) HoldAnswersIn(room *inspect.Budget) { g.answers = room }
