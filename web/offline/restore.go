package offline

import (
	"context"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/store"
	"github.com/falaj-gateway/falaj/web/internal/access"
)

// Restore is store.Restore with every kind of record that can be revoked.
func Restore(ctx context.Context, options store.Options, request store.RestoreRequest) (store.Restored, error) {
	request.Revocations = []store.KeepRevocations{tenant.KeepRevocations, access.KeepRevocations}
	return store.Restore(ctx, options, request)
}
