package node

import (
	"context"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/web/internal/inquiry"
)

// openInquiries has the classes' status URLs asked about the operations that were left open.
func (n *Node) openInquiries(context.Context, Options) error {
	asker := inquiry.New(inquiry.Options{Ledger: n.Ledger, Clock: n.Clock, Log: n.Log, Leads: n.Replicas.Leads})
	n.Publisher.OnChange(func(live *publish.Live) { asker.Configure(live.Policy) })
	asker.Configure(n.Publisher.Live().Policy)
	n.onClose(asker.Close)
	return nil
}
