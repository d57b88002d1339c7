package store

import (
	"context"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// faulty runs Options.Fault before each commit to a store that has no hook of its own.
type faulty struct {
	records.Store
	fault func() error
}

func (f faulty) Update(ctx context.Context, locks []string, change func(records.Tx) error) error {
	return f.Store.Update(ctx, locks, func(tx records.Tx) error {
		if err := change(tx); err != nil {
			return err
		}
		return f.fault()
	})
}
