package node_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/store/servertest"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

// sharing starts a deployment's servers, and returns what makes a node a replica of it.
func sharing(t testing.TB, postgresSettings ...string) func(*node.Options) {
	redis, postgres := servertest.StartRedis(t), servertest.StartPostgres(t, postgresSettings...)
	return func(options *node.Options) {
		options.Redis, options.Postgres, options.Clock = "redis://"+redis.Address(), postgres.URL(), clockwork.NewRealClock()
	}
}

func TestReplicasShareOneQueueOfDeliveries(t *testing.T) {
	arrived := make(chan string, 100)
	customer := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { arrived <- r.Header.Get("webhook-id") }))
	defer customer.Close()
	shared := sharing(t)
	leader, other := nodetest.Open(t, nodetest.Policy, shared), nodetest.Open(t, nodetest.Policy, shared)
	if _, err := leader.Deliveries.Allow(t.Context(), nodetest.Actor(), "127.0.0.1", ""); err != nil {
		t.Fatal(err)
	}
	leader.AddTenant("acme", "")
	deliver := func(reference string, through ...*nodetest.Rig) {
		t.Helper()
		var receipt delivery.Receipt
		for i, replica := range through {
			var err error
			message := delivery.Message{Tenant: "acme", URL: customer.URL, Reference: reference, Payload: []byte("{}")}
			if receipt, err = replica.Deliveries.Hand(t.Context(), nodetest.Actor(), message); err != nil || receipt.Repeated != (i > 0) {
				t.Fatalf("%s gives %+v, %v", reference, receipt, err)
			}
		}
		select {
		case id := <-arrived:
			if id != receipt.Delivery.ID {
				t.Fatalf("%s arrived in place of %s", id, reference)
			}
		case <-time.After(time.Minute):
			t.Fatalf("%s did not arrive", reference)
		}
	}
	for i := range 3 {
		deliver(fmt.Sprint("order-", i), other, leader)
	}
	for range time.Tick(10 * time.Millisecond) { // An outcome that the stop kept from the store would be sent again.
		if totals, err := other.Deliveries.Totals(t.Context()); err != nil || totals.Waiting == 0 {
			break
		}
	}
	if err := leader.Close(); err != nil {
		t.Fatal(err)
	}
	deliver("after the leader left", other)
}
