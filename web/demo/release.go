package demo

import (
	"context"
	"sync"

	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/release"
)

// playRelease pins a real probe and a real run of the suite, so it appears some seconds after the start.
func playRelease(ctx context.Context, n *node.Node) {
	var gathering sync.WaitGroup
	gathering.Go(func() { playProbe(ctx, n) })
	proveRaise(ctx, n)
	gathering.Wait()
	_, err := release.Of(n).Make(ctx, admin(), release.Request{Name: "Sample 1.0", Note: "For the quarterly audit."})
	if err != nil && ctx.Err() == nil {
		n.Log.Warn("the sample release could not be made", "cause", err)
	}
}
