// Package backup sends a hot backup, for the console and the admin API alike.
//
// Invariants:
//   - Nothing is sent until the backup is whole, verified and audited.
//   - A download may take any time while it makes progress, and is dropped when it stalls.
package backup

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store"
)

// ContentType is that of a backup.
const ContentType = "application/octet-stream"

const (
	// A download that takes longer than stallTimeout over stepBytes is dropped. It is real time.
	stallTimeout = time.Minute
	stepBytes    = 256 << 10
)

// Send takes a backup and answers with it. If it returns an error, it has written nothing.
func Send(ctx context.Context, w http.ResponseWriter, stores *store.Stores, actor records.Actor) error {
	// The deadlines fail only on a writer that has none.
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Time{})
	backup, err := stores.Backup(ctx, actor)
	if err != nil {
		return err
	}
	defer backup.Close()
	w.Header().Set("Content-Type", ContentType)
	w.Header().Set("Content-Length", strconv.FormatInt(backup.Size(), 10))
	w.Header().Set("Content-Disposition", `attachment; filename="falaj-`+backup.Taken.Format("20060102T150405Z")+`.backup"`)
	for err == nil { // The reader learns of a failure from the length.
		_ = control.SetWriteDeadline(time.Now().Add(stallTimeout))
		_, err = io.CopyN(w, backup, stepBytes)
	}
	return nil
}
