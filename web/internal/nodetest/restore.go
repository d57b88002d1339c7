package nodetest

import (
	"io"
	"path/filepath"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/store"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// BackUp takes a backup of the running node, and returns its file.
func (r *Rig) BackUp() (path string) {
	r.t.Helper()
	backup, err := r.Stores.Backup(r.t.Context(), Actor())
	r.must(err)
	defer backup.Close()
	path = filepath.Join(r.t.TempDir(), "falaj.backup")
	_, err = store.Save(path, func(to io.Writer) error {
		_, err := io.Copy(to, backup)
		return err
	})
	r.must(err)
	return path
}

// WhileStopped is Restart with work in between, which may change the options.
func (r *Rig) WhileStopped(work func(*node.Options)) {
	r.t.Helper()
	r.must(r.Close())
	work(&r.options)
	r.open()
}

// NoteRestore has the console and the API believe in a restore, for a test of how one is shown.
func (r *Rig) NoteRestore(record restore.Record) {
	r.t.Helper()
	r.must(r.Records.Update(r.t.Context(), []string{records.AuditLock}, func(tx records.Tx) error { return restore.Add(tx, record) }))
	restores, err := restore.Open(r.t.Context(), records.NewFeed(r.Records))
	r.must(err)
	r.Restores = restores
}
