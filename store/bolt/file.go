package bolt

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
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

// The reasons for which a file is refused. Each reads on from the file's name.
var (
	ErrLocked  = errors.New("is in use by another process")
	ErrDamaged = errors.New("is damaged")
	ErrForeign = errors.New("was written by another program or for another purpose")
	ErrNewer   = errors.New("was written by a newer release of Falaj")
	ErrOlder   = errors.New("is in the format of an older release of Falaj")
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

// guard runs use, and turns the panic or memory fault with which bbolt meets a bad page into an
// error that is ErrDamaged. It covers the calling goroutine only. Put it around db.View, and
// write through guardedUpdate; explain adds the file's name.
func guard(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		if _, fault := cause.(interface{ Addr() uintptr }); fault {
			cause = "a page is missing or unreadable"
		}
		if cause != nil {
			err = damage{cause}
		}
	}()
	return use()
}

// guardedUpdate is db.Update under guard. db.Update itself meets a panic by reading the file
// again, and if that fails too it never releases the writer's lock.
func guardedUpdate(db *bbolt.DB, change func(*bbolt.Tx) error) error {
	return guard(func() error {
		tx, err := db.Begin(true)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }() // It does nothing after a commit.
		if err := change(tx); err != nil {
			return err
		}
		return tx.Commit()
	})
}

// damage is ErrDamaged with what showed it.
type damage struct{ sign any }

func (d damage) Error() string { return "a data file " + d.advice() }
func (d damage) Unwrap() error { return ErrDamaged }

func (d damage) advice() string {
	return fmt.Sprintf("%v (%.120v): restore it from a backup, or move it aside to start without its contents",
		ErrDamaged, fmt.Sprint(d.sign))
}

// explain words a failure of the file at path as one sentence with the cause and the fix.
func explain(path string, err error) error {
	if d, ok := errors.AsType[damage](err); ok {
		return fileError{path + " " + d.advice(), err}
	}
	switch {
	case errors.Is(err, ErrLocked):
		return fmt.Errorf("%s %w: stop that process, or choose another folder with --data", path, err)
	case errors.Is(err, ErrForeign):
		return fmt.Errorf("%s %w: move it aside, or choose another folder with --data", path, err)
	case errors.Is(err, ErrNewer):
		return fmt.Errorf("%s %w: upgrade Falaj, or restore a backup made by this release", path, err)
	case errors.Is(err, ErrOlder):
		return fmt.Errorf("%s %w: use that release, or start falaj serve, which upgrades it", path, err)
	case errors.Is(err, ErrDamaged):
		return fileError{path + " " + damage{err}.advice(), err}
	}
	// The system's own words come last. bbolt flattens some errors, so they cannot be unwrapped.
	cause := strings.TrimSpace(err.Error()[strings.LastIndex(err.Error(), ":")+1:])
	return fileError{fmt.Sprintf("%s cannot be written (%v): give this user a writable file and folder "+
		"on a disk with free space, or choose another folder with --data", path, cause), err}
}

type fileError struct {
	sentence string
	cause    error
}

func (e fileError) Error() string { return e.sentence }
func (e fileError) Unwrap() error { return e.cause }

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
