package console

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
)

const (
	importWait = 30 * time.Minute
	// maxWaitingImports bounds the files that wait to be confirmed; one more pushes out the oldest.
	maxWaitingImports = 4

	// waitingImportsKey lists those files, oldest first. Each lies under it in numbered parts.
	waitingImportsKey = "console-import"
	importPartBytes   = 64 << 10
)

// waitingImport is a file between its preview and its confirmation. It waits in the records, as
// digests, because any replica may be asked next, and a page could carry it only by showing its keys.
type waitingImport struct {
	ID      string              `json:"id"`
	User    string              `json:"user"`
	Name    string              `json:"name"`
	Preview tenant.ImportResult `json:"preview"`
	Expires time.Time           `json:"expires"`
	Parts   int                 `json:"parts"`
}

func (w *waitingImport) partKey(part int) string {
	return records.Numbered(waitingImportsKey+"/"+w.ID+"/", uint64(part))
}

type waitingImports struct {
	store records.Store
	clock clockwork.Clock
}

// add keeps a file and returns its id.
func (w waitingImports) add(ctx context.Context, waiting waitingImport, file *tenant.ImportFile) (string, error) {
	encoded, err := file.MarshalJSON()
	if err != nil {
		return "", err
	}
	parts := slices.Collect(slices.Chunk(encoded, importPartBytes))
	waiting.ID, waiting.Expires, waiting.Parts = rand.Text(), w.clock.Now().Add(importWait), len(parts)
	err = w.change(ctx, func(tx records.Tx, list []waitingImport) (_ []waitingImport, err error) {
		for i := 0; i < len(parts) && err == nil; i++ {
			err = tx.Put(waiting.partKey(i), parts[i])
		}
		return append(list[max(0, len(list)+1-maxWaitingImports):], waiting), err
	})
	// If this process stops first, the next upload deletes it.
	w.clock.AfterFunc(importWait, func() { _ = w.remove(context.WithoutCancel(ctx), waiting.ID) })
	return waiting.ID, err
}

func (w waitingImports) remove(ctx context.Context, id string) error {
	return w.change(ctx, func(_ records.Tx, list []waitingImport) ([]waitingImport, error) {
		return slices.DeleteFunc(list, func(waiting waitingImport) bool { return waiting.ID == id }), nil
	})
}

// change edits the list of files that have not expired, and deletes the parts of all others.
func (w waitingImports) change(ctx context.Context, edit func(records.Tx, []waitingImport) ([]waitingImport, error)) error {
	return w.store.Update(ctx, []string{waitingImportsKey}, func(tx records.Tx) error {
		before, _, err := records.Get[[]waitingImport](tx, waitingImportsKey)
		if err != nil {
			return err
		}
		after, err := edit(tx, slices.DeleteFunc(slices.Clone(before), w.expired))
		for _, old := range before {
			kept := slices.ContainsFunc(after, func(waiting waitingImport) bool { return waiting.ID == old.ID })
			for part := 0; !kept && part < old.Parts && err == nil; part++ {
				err = tx.Delete(old.partKey(part))
			}
		}
		if err != nil {
			return err
		}
		return records.Put(tx, waitingImportsKey, after)
	})
}

func (w waitingImports) expired(waiting waitingImport) bool {
	return !w.clock.Now().Before(waiting.Expires)
}

// find returns a file that the user uploaded and that still waits, or nil. Unless into is nil, it
// reads the file's rows into it.
func (w waitingImports) find(ctx context.Context, id, user string, into *tenant.ImportFile) (*waitingImport, error) {
	return records.Read(ctx, w.store, func(r records.Reader) (*waitingImport, error) {
		list, _, err := records.Get[[]waitingImport](r, waitingImportsKey)
		i := slices.IndexFunc(list, func(waiting waitingImport) bool {
			return waiting.ID == id && waiting.User == user && !w.expired(waiting)
		})
		if err != nil || i < 0 {
			return nil, err
		}
		if into == nil {
			return &list[i], nil
		}
		encoded := make([]byte, 0, list[i].Parts*importPartBytes)
		for part := range list[i].Parts {
			value, err := r.Get(list[i].partKey(part))
			if err != nil {
				return nil, err
			}
			encoded = append(encoded, value...)
		}
		return &list[i], into.UnmarshalJSON(encoded)
	})
}
