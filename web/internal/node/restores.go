package node

import (
	"context"

	"github.com/falaj-gateway/falaj/enforce/restore"
)

func (n *Node) openRestores(ctx context.Context) (err error) {
	if n.Restores, err = restore.Open(ctx, n.feed); err != nil {
		return err
	}
	for _, r := range n.Restores.Waiting() {
		n.Log.Warn("a backup was restored, and no admin has acknowledged what is missing: see Backups in the console",
			"restore", r.ID, "from", r.From, "to", r.To, "paid_operations_paused", r.Pauses())
	}
	return nil
}
