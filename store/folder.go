package store

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/falaj-gateway/falaj/store/bolt"
)

// Beside the stores' files, a data folder may hold these.
const (
	// replicaMark is written at a replica's start, and names the PostgreSQL that has its records.
	replicaMark = "replica"
	// A restore fills restoringFolder. Renaming that to restoredFolder commits it: from then on,
	// whoever opens the data folder first moves its files into place.
	restoringFolder = "restoring"
	restoredFolder  = "restored"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// guardFolder keeps the secrets in a data folder from the machine's other users and, if the folder
// is new, out of any repository that it is made in. Opening the files says what else is wrong with it.
func guardFolder(data string, log *slog.Logger) {
	if !exists(data) && os.MkdirAll(data, 0o700) == nil {
		_ = os.WriteFile(filepath.Join(data, ".gitignore"), []byte("*\n"), 0o600)
	}
	for _, name := range storeNames {
		path := filepath.Join(data, name+".db")
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Mode()&0o007 == 0 || runtime.GOOS == "windows" {
			continue
		}
		if err := os.Chmod(path, 0o600); err != nil {
			log.Warn("every user of this machine can read a data file; make it this user's alone", "cause", err)
		}
	}
}

// finishRestore puts the files of a committed restore in place. It can be repeated after a crash.
func finishRestore(data string) error {
	restored := filepath.Join(data, restoredFolder)
	if !exists(restored) {
		return nil
	}
	var errs []error
	for _, name := range storeNames {
		errs = append(errs, unlessAbsent(os.Rename(filepath.Join(restored, name+".db"), filepath.Join(data, name+".db"))))
	}
	err := errors.Join(append(errs, unlessAbsent(os.Remove(filepath.Join(data, replicaMark))), bolt.SyncFolder(data))...)
	if err == nil {
		err = errors.Join(os.RemoveAll(restored), bolt.SyncFolder(data))
	}
	if err != nil {
		return fmt.Errorf("the files in %s could not be moved up into %s, which finishes a restore: %w", restored, data, err)
	}
	return nil
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// refuseReplicaFolder keeps a replica that has lost its flags from starting as a deployment of its own.
func refuseReplicaFolder(data string) error {
	where, err := os.ReadFile(filepath.Join(data, replicaMark))
	if err != nil {
		return nil // If the folder cannot be read, opening its files says so.
	}
	return fmt.Errorf("%s has served as a replica, whose records are in %s: give --postgres and --redis again; "+
		"or, for a single binary, run falaj restore --data on a backup, or choose another folder with --data", data, strings.TrimSpace(string(where)))
}

// CheckFolder says why a command should not work on the files of a data folder: it has none, or
// they are what a replica has left behind. It first finishes any restore.
func CheckFolder(data string) error {
	if err := errors.Join(finishRestore(data), refuseReplicaFolder(data)); err != nil {
		return err
	}
	if !exists(filepath.Join(data, recordsName+".db")) {
		return fmt.Errorf("%s holds no Falaj data: give --data the folder that falaj serve uses", data)
	}
	return nil
}
