package bolt_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store/bolt"
)

func TestFileCutShortWhileOpen(t *testing.T) {
	path := fileHolding(t, sampleFile(t))
	store, err := bolt.OpenRecords(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, int64(2*os.Getpagesize())); err != nil {
		t.Fatal(err)
	}
	read := func(r records.Reader) error { _, err := r.Get("key"); return err }
	for range 2 { // A failure must leave no lock held.
		for _, err := range []error{
			store.View(t.Context(), read),
			store.Update(t.Context(), nil, func(tx records.Tx) error { return read(tx) }),
		} {
			if !errors.Is(err, bolt.ErrDamaged) {
				t.Fatalf("error %v, want damage", err)
			}
			expectSentence(t, err, path, "restore it from a backup")
		}
	}
	if err := store.Close(); err != nil {
		t.Fatal(err)
	}
}

// inOwnProcess reports whether the test has a process to itself. If not, it runs the test in one:
// a limit on writes would also stop go test from writing its own log.
func inOwnProcess(t *testing.T) bool {
	t.Helper()
	const mark = "FALAJ_TEST_OWN_PROCESS"
	if os.Getenv(mark) != "" {
		return true
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), mark+"=1")
	if output, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}

// withoutFileWrites runs use while the kernel refuses this process every write to a file.
func withoutFileWrites(t *testing.T, use func()) {
	t.Helper()
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	use()
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
}

func TestRecordsWorkAgainAfterFailedCommit(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	path := fileHolding(t, sampleFile(t))
	store := openRecordsAt(t, path)
	put := func(tx records.Tx) error { return tx.Put("key", []byte("value")) }
	var failed, idle error
	withoutFileWrites(t, func() {
		failed = store.Update(t.Context(), nil, put)
		idle = store.Update(t.Context(), nil, func(records.Tx) error { return nil })
	})
	if !errors.Is(failed, records.ErrOutcomeUnknown) || idle != nil {
		t.Fatalf("a write gave %v and an empty update %v; want an unknown outcome and success", failed, idle)
	}
	expectSentence(t, failed, path, "free space")
	if err := store.Update(t.Context(), nil, put); err != nil {
		t.Fatal(err)
	}
	expectSample(t, store)
}

func TestFileFailedCreationLeavesNothing(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	folder := t.TempDir()
	path := filepath.Join(folder, "records.db")
	var failed error
	withoutFileWrites(t, func() { _, failed = bolt.OpenRecords(path) })
	expectSentence(t, failed, path, "free space")
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Fatalf("the folder holds %v, error %v", left, err)
	}
	openRecordsAt(t, path)
}
