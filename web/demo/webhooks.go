package demo

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// webhookEvery is how often the sample application has news for its customers.
const webhookEvery = 3 * time.Second

// receiveWebhooks plays the customers' servers.
func receiveWebhooks(mux *http.ServeMux) {
	var retired atomic.Bool
	mux.HandleFunc("POST /customers/{behaviour}", func(w http.ResponseWriter, r *http.Request) {
		switch behaviour := r.PathValue("behaviour"); {
		case behaviour == "broken":
			w.WriteHeader(http.StatusServiceUnavailable)
		case behaviour == "retired" && !retired.Swap(true): // only once, so that a replay succeeds
			w.WriteHeader(http.StatusGone)
		}
	})
}

// startWebhooks gives some tenants a destination on the server at base, and deliveries to it. What
// it returns hands over more, until its context ends.
func startWebhooks(ctx context.Context, n *node.Node, base string) (play func(context.Context), err error) {
	if _, err := n.Deliveries.Allow(ctx, admin(), "127.0.0.1", "The sample customers' servers"); err != nil {
		return nil, err
	}
	order := 1000
	hand := func(ctx context.Context, to *delivery.Destination) error {
		order++
		_, err := n.Deliveries.Hand(ctx, setUpBy(), delivery.Message{
			Destination: to.ID, Reference: fmt.Sprint("order-", order, "-paid"),
			Payload: fmt.Appendf(nil, `{"type": "order.paid", "data": {"order": %d, "total": "24.00"}}`, order),
		})
		return err
	}
	var destinations []*delivery.Destination
	for _, sample := range []struct {
		tenant, name, behaviour, pace string
		backlog                       int
	}{
		{importer, "نظام الطلبات", "healthy", "10/s", 12},
		{shipper, "Warehouse", "healthy", "30/min", 90},
		{reporter, "نظام المواعيد", "broken", "10/s", 6},
		{overdue, "Old booking site", "retired", "10/s", 1},
	} {
		url := base + "/customers/" + sample.behaviour
		to, err := n.Deliveries.Add(ctx, admin(), sample.tenant, delivery.Settings{URL: &url, Name: &sample.name, Pace: &sample.pace}, "")
		for i := 0; i < sample.backlog && err == nil; i++ {
			err = hand(ctx, to)
		}
		if err != nil {
			return nil, err
		}
		destinations = append(destinations, to)
	}
	return func(ctx context.Context) {
		ticker := n.Clock.NewTicker(webhookEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.Chan():
				for _, to := range destinations[:2] {
					_ = hand(ctx, to) // A visitor may have disabled or removed it.
				}
			}
		}
	}, nil
}
