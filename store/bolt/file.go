package bolt

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/falaj-gateway/falaj/store/format"
)

const (
	formatBucket = "falaj"
	formatKey    = "format"

	// lockTimeout lets a process that is just exiting release the file.
	lockTimeout = time.Second
)

// openFile opens the file at path, creating it and its folder if need be. load, unless nil, runs
// in a first write transaction; an error from it counts as damage and leaves the file as it was.
// The bucket "falaj" is taken. The file must be in the wanted format; zero is this release's.
func openFile(path string, wanted int, load func(*bbolt.Tx) error) (*bbolt.DB, error) {
	wanted = cmp.Or(wanted, format.Released().Newest())
	if err := ensureFile(path, wanted); err != nil {
		return nil, explain(path, err)
	}
	db, err := openExisting(path, false)
	if err != nil {
		return nil, explain(path, err)
	}
	err = guardedUpdate(db, func(tx *bbolt.Tx) error {
		if err := checkFile(tx, wanted); err != nil || load == nil {
			return err
		}
		err := load(tx)
		if err == nil || errors.Is(err, ErrForeign) || errors.Is(err, ErrNewer) || errors.Is(err, ErrDamaged) {
			return err
		}
		return damage{err}
	})
	if err != nil {
		_ = db.Close() // The first failure is the one to report.
		return nil, explain(path, err)
	}
	return db, nil
}

// ensureFile creates a missing file. An empty one is refused, where bbolt would start afresh in
// it: we never leave one, so it has lost its contents.
func ensureFile(path string, version int) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return createFile(path, version)
	case err == nil && info.Mode().IsRegular() && info.Size() == 0:
		return damage{"it is empty"}
	}
	return err
}

func createFile(path string, version int) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(folder, filepath.Base(path)+".new-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	if err := errors.Join(draft.Close(), writeFormat(draft.Name(), version)); err != nil {
		return err
	}
	// A link cannot replace a file that another process has just made. Renaming can, so it is
	// only for file systems without links.
	if err := os.Link(draft.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		if err := os.Rename(draft.Name(), path); err != nil {
			return err
		}
	}
	return SyncFolder(folder)
}

func writeFormat(path string, version int) error {
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: lockTimeout})
	if err != nil {
		return err
	}
	return errors.Join(db.Update(func(tx *bbolt.Tx) error { return putFormat(tx, version) }), db.Close())
}

func putFormat(tx *bbolt.Tx, version int) error {
	bucket, err := tx.CreateBucketIfNotExists([]byte(formatBucket))
	if err != nil {
		return err
	}
	return bucket.Put([]byte(formatKey), []byte(strconv.Itoa(version)))
}

// SyncFolder puts on the disk the names that a folder has gained or lost.
func SyncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil // It cannot sync a folder, and journals new names itself.
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func openExisting(path string, readOnly bool) (db *bbolt.DB, err error) {
	var file *os.File
	options := &bbolt.Options{
		Timeout:         lockTimeout,
		ReadOnly:        readOnly,
		InitialMmapSize: initialMapBytes(path),
		FreelistType:    bbolt.FreelistMapType,
		OpenFile: func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
			file, err = os.OpenFile(name, flag&^os.O_CREATE, mode)
			return file, err
		},
	}
	err = guard(func() (err error) {
		db, err = bbolt.Open(path, 0o600, options)
		return err
	})
	_, fromSystem := errors.AsType[syscall.Errno](err)
	switch {
	case err == nil || fromSystem:
		return db, err
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, ErrLocked
	case errors.Is(err, ErrDamaged):
		_ = file.Close() // bbolt panicked with it open.
		return nil, err
	}
	return nil, damage{err}
}

// initialMapBytes reserves address space, not memory: growing the map waits for every reader,
// such as a backup, and stalls writers meanwhile. Windows would grow the file to match.
func initialMapBytes(path string) int {
	if runtime.GOOS == "windows" || strconv.IntSize < 64 {
		return 0
	}
	gibibytes := 4
	if info, err := os.Stat(path); err == nil {
		gibibytes += int(4 * info.Size() >> 30)
	}
	return gibibytes << 30
}
