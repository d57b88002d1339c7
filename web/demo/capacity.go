package demo

import (
	"context"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/probe"
)

const sampleReport = `reports_at_once,p95_seconds,database_pool_used
4,2.0,14
8,2.1,22
12,2.4,31
16,6.8,50
`

// noteCapacity vouches for what no probe can show: workers, the database and a paid provider.
func (p *past) noteCapacity(ctx context.Context) error {
	_, err := p.Capacity.AddNote(ctx, admin(), "reports",
		policyrecord.Evidence{Concurrency: new(int64(12)), Note: "Made-up figures: the database pool runs out at 16 reports."},
		&capacity.File{Name: "report-workers.csv", Content: []byte(sampleReport)})
	if err == nil {
		_, err = p.Capacity.AddNote(ctx, admin(), "sms",
			policyrecord.Evidence{Supports: &policyrecord.Rate{Units: 5, Period: time.Second}, Note: "The sample provider's contract allows five messages a second."}, nil)
	}
	return err
}

// playProbe really load tests a stand-in for staging, whose few workers run out before the last step.
func playProbe(ctx context.Context, n *node.Node) {
	const workers, takes = 4, 45 * time.Millisecond
	busy := make(chan struct{}, workers)
	staging := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case busy <- struct{}{}:
			time.Sleep(takes)
			<-busy
		case <-r.Context().Done():
		}
	}))
	defer staging.Close()
	result, err := probe.Run(ctx, probe.Options{
		Policies: []*policyrecord.Policy{n.Publisher.Live().Policy}, Class: "reads", URL: staging.URL + "/v1/items/1",
		PerSecond: 150, Steps: 6, Step: time.Second,
	})
	if result.Note = "A stand-in for staging, with four workers."; err == nil {
		_, _ = n.Capacity.AddProbe(ctx, admin(), result.Probe) // On a busy machine no step may hold.
	}
}
