package node_test

import (
	"errors"
	"path"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/web/internal/access"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

func TestAStopStoresASignOutThatTheStoreMissed(t *testing.T) {
	t.Parallel()
	r, ctx := nodetest.Open(t, nodetest.Policy), t.Context()
	link, err := r.Access.SignInLink(ctx, nodetest.Actor(), "admin", access.Admin)
	if err != nil {
		t.Fatal(err)
	}
	session, err := r.Access.Enter(ctx, path.Base(link.Path))
	if err != nil {
		t.Fatal(err)
	}
	// No other change is stored while this one is open.
	err = r.Records.Update(ctx, []string{records.AuditLock}, func(records.Tx) error { return r.Access.SignOut(ctx, session.Secret) })
	if err != nil {
		t.Fatal(err)
	}
	r.Restart()
	if _, err := r.Access.SessionUser(ctx, session.Secret); !errors.Is(err, access.ErrSignedOut) {
		t.Errorf("after the restart the session gives %v, want it signed out", err)
	}
}
