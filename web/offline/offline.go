// Package offline works on the data folder of a server that is stopped, for an operator who cannot
// sign in. It serves the falaj command and is not a supported Go API.
//
// Invariants:
//   - It opens no port, and never creates a store.
//   - Its changes are audited like any other.
package offline

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store"
	"github.com/falaj-gateway/falaj/store/bolt"
	"github.com/falaj-gateway/falaj/web/internal/access"
)

// ResetUser removes a user's password and second factor, and returns the link at which they choose
// a new password once the server runs again.
func ResetUser(ctx context.Context, data string, clock clockwork.Clock, name string) (_ access.Link, err error) {
	if err := store.CheckFolder(data); err != nil {
		return access.Link{}, err
	}
	file, err := bolt.OpenRecords(filepath.Join(data, "records.db"))
	if errors.Is(err, bolt.ErrLocked) {
		return access.Link{}, fmt.Errorf("%s is in use by a running server: stop it first, or leave out --data and set FALAJ_ADMIN_TOKEN", data)
	}
	if err != nil {
		return access.Link{}, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	users, err := access.New(access.Options{Store: file, Clock: clock, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return access.Link{}, err
	}
	return users.Reset(ctx, records.Actor{Kind: records.ActorCLI, Name: "user reset"}, name)
}
