package demo

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/web/internal/node"
)

// playLive sends the script's calls to the demo's own gateway, each at its time, until ctx ends.
func playLive(ctx context.Context, n *node.Node, cast *cast) {
	client := &http.Client{Transport: &http.Transport{}}
	defer client.CloseIdleConnections()
	var calls sync.WaitGroup
	defer calls.Wait()
	for _, each := range cast.opening() {
		send(ctx, client, n.GatewayURL, each)
	}
	for now := n.Clock.Now(); ; now = n.Clock.Now() {
		start := now.Truncate(time.Minute)
		endOfMinute := call{at: start.Add(time.Minute)}
		for _, each := range append(cast.minute(start), endOfMinute) {
			if each.at.Before(now) {
				continue
			}
			select {
			case <-ctx.Done():
				return
			case <-n.Clock.After(n.Clock.Until(each.at)):
			}
			if each != endOfMinute {
				calls.Go(func() { send(ctx, client, n.GatewayURL, each) })
			}
		}
	}
}

// send minds no failure: the calls exist only to be seen in the console.
func send(ctx context.Context, client *http.Client, gateway string, c call) {
	request, err := c.request(ctx, gateway)
	if err != nil {
		return
	}
	if response, err := client.Do(request); err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
	}
}
