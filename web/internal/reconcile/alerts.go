package reconcile

import (
	"context"

	"github.com/falaj-gateway/falaj/enforce/alert"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// RaiseAlerts has a node's alerts watch the statements that are compared.
func RaiseAlerts(n *node.Node) {
	n.Alerts.WatchStatements(func(ctx context.Context) (watched []alert.Statement, err error) {
		page, err := Statements(ctx, n.Records, records.PageRequest{Limit: MaxStatements})
		for _, s := range page.Items {
			watched = append(watched, alert.Statement{
				Number: s.Number, Name: s.Name, Currency: s.Currency, Classes: s.Classes, Compared: s.Time, From: s.From, To: s.To,
				Unresolved: s.Unresolved(), Theirs: s.Theirs, Ours: s.Ours,
			})
		}
		return watched, err
	})
}
