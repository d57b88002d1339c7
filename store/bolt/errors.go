package bolt

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"go.etcd.io/bbolt"
)

// The reasons for which a file is refused. Each reads on from the file's name.
var (
	ErrLocked  = errors.New("is in use by another process")
	ErrDamaged = errors.New("is damaged")
	ErrForeign = errors.New("was written by another program or for another purpose")
	ErrNewer   = errors.New("was written by a newer release of Falaj")
	ErrOlder   = errors.New("is in the format of an older release of Falaj")
)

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

// nameDamage explains damage, and leaves any other error as its caller made it.
func nameDamage(path string, err error) error {
	if errors.Is(err, ErrDamaged) {
		return explain(path, err)
	}
	return err
}

type fileError struct {
	sentence string
	cause    error
}

func (e fileError) Error() string { return e.sentence }
func (e fileError) Unwrap() error { return e.cause }
