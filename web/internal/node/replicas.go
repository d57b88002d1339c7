package node

import (
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/replica"
)

// joinReplicas tells the other replicas how this one stands, and follows their changes.
func (n *Node) joinReplicas() {
	n.Stores.ReportWith(func() replica.Report {
		_, ledgerDown := n.Ledger.Outage()
		return replica.Report{LedgerDown: ledgerDown, PolicyVersion: n.Gate.Live().Number, Draining: n.Gateway.Draining()}
	})
	promauto.With(n.Metrics).NewGaugeFunc(prometheus.GaugeOpts{Name: "falaj_replicas", Help: "Live replicas, this one included."},
		func() float64 { return float64(n.Replicas.Count()) })
	n.onClose(n.Stores.Follow(n.feed))
}

// outageNotes puts the counter store's outages on the timeline. The stores open before history
// does, so an outage that is under way by then is noted late.
type outageNotes struct {
	mu      sync.Mutex
	history *history.Recorder
	// since is zero unless such an outage waits to be noted.
	since time.Time
}

func (o *outageNotes) note(at time.Time, down bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.history != nil && down:
		o.history.Note(at, history.OutageBegan)
	case o.history != nil:
		o.history.Note(at, history.OutageEnded)
	case down:
		o.since = at
	default:
		o.since = time.Time{}
	}
}

func (o *outageNotes) sendTo(recorder *history.Recorder) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.history = recorder; !o.since.IsZero() {
		recorder.Note(o.since, history.OutageBegan)
	}
}
