package store_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestANamespaceNeedsSharedStores(t *testing.T) {
	options := single(t)
	options.Namespace = "riyadh"
	refused(t, tryOpen(t, options), "--namespace")
}

func TestOnlyTheOwnerReadsTheDataAndItsBackups(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	options := single(t)
	succeed(t, tryOpen(t, options))
	// A careless copy opens the files to all. A group's access is the operator's choice.
	succeed(t, os.Chmod(filepath.Join(options.Data, "records.db"), 0o644))
	succeed(t, os.Chmod(filepath.Join(options.Data, "history.db"), 0o640))
	backup := backUp(t, open(t, options))

	for path, want := range map[string]fs.FileMode{
		"": 0o700, "records.db": 0o600, "ledger.db": 0o600, "deliveries.db": 0o600, "counters.db": 0o600, "history.db": 0o640, backup: 0o600,
	} {
		if !filepath.IsAbs(path) {
			path = filepath.Join(options.Data, path)
		}
		info, err := os.Stat(path)
		if succeed(t, err); info.Mode().Perm() != want {
			t.Errorf("%s has the mode %v, want %v", path, info.Mode().Perm(), want)
		}
	}
}

func TestANewDataFolderStaysOutOfGit(t *testing.T) {
	options := single(t)
	succeed(t, tryOpen(t, options))
	if rule, err := os.ReadFile(filepath.Join(options.Data, ".gitignore")); string(rule) != "*\n" {
		t.Errorf("its rule is %q, %v", rule, err)
	}
	options.Data = t.TempDir()
	succeed(t, tryOpen(t, options))
	if _, err := os.Stat(filepath.Join(options.Data, ".gitignore")); err == nil {
		t.Error("a folder that may hold the operator's own files was hidden")
	}
}
