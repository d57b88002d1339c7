package bolt_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store/bolt"
)

const sampleRecords = 400

func sampleValue(i int) string { return fmt.Sprintf("value %d %s", i, strings.Repeat("x", 100)) }

// sampleFile returns the used part of a records file with a few dozen pages.
func sampleFile(t *testing.T) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "records.db")
	store := openRecordsAt(t, path)
	err := store.Update(t.Context(), nil, func(tx records.Tx) (err error) {
		for i := range sampleRecords {
			err = errors.Join(err, tx.Put(records.Numbered("sample/", uint64(i)), []byte(sampleValue(i))))
		}
		return err
	})
	if err := errors.Join(err, store.Close()); err != nil {
		t.Fatal(err)
	}
	var used int64
	editWithBbolt(t, path, func(tx *bbolt.Tx) error { used = tx.Size(); return errUndo })
	return readWhole(t, path)[:used]
}

var errUndo = errors.New("undo")

func editWithBbolt(t *testing.T, path string, edit func(*bbolt.Tx) error) {
	t.Helper()
	db, err := bbolt.Open(path, 0o600, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(db.Update(edit), db.Close()); err != nil && !errors.Is(err, errUndo) {
		t.Fatal(err)
	}
}

func readWhole(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func fileHolding(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "records.db")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func expectSentence(t *testing.T, err error, path, fix string) {
	t.Helper()
	if err == nil {
		t.Fatal("no error")
	}
	if text := err.Error(); strings.Count(text, path) != 1 || !strings.Contains(text, fix) || strings.Contains(text, "\n") {
		t.Fatalf("%q should be one line that names the file once and says %q", text, fix)
	}
}

func expectRefusal(t *testing.T, path string, cause error, fix string) {
	t.Helper()
	before := readWhole(t, path)
	_, err := bolt.OpenRecords(path)
	if !errors.Is(err, cause) {
		t.Fatalf("OpenRecords = %v, want %v", err, cause)
	}
	expectSentence(t, err, path, fix)
	if !bytes.Equal(before, readWhole(t, path)) {
		t.Fatal("the file was changed")
	}
}

func expectSample(t *testing.T, store records.Store) {
	t.Helper()
	count := 0
	err := store.View(t.Context(), func(r records.Reader) error {
		return r.Scan(records.Span{}, func(_ string, value []byte) (bool, error) {
			if string(value) == sampleValue(count) {
				count++
			}
			return true, nil
		})
	})
	if err != nil || count != sampleRecords {
		t.Fatalf("read %d of %d records, error %v", count, sampleRecords, err)
	}
}

func TestFileIsPrivateAndAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "records.db")
	openRecordsAt(t, path)
	entries, err := os.ReadDir(filepath.Dir(path))
	if err != nil || len(entries) != 1 {
		t.Fatalf("the folder holds %v, error %v", entries, err)
	}
	if info, err := entries[0].Info(); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Fatalf("file %v, error %v; want mode 0600", info, err)
	}
}

func TestFileCreatedByRivalsGoesToOne(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "records.db")
	stores, failures := make([]*bolt.Records, 4), make([]error, 4)
	var group sync.WaitGroup
	for i := range stores {
		group.Go(func() { stores[i], failures[i] = bolt.OpenRecords(path) })
	}
	group.Wait()
	opened := 0
	for i, err := range failures {
		if err == nil {
			opened++
			err = stores[i].Close()
		}
		if err != nil && !errors.Is(err, bolt.ErrLocked) {
			t.Error(err)
		}
	}
	if opened != 1 {
		t.Fatalf("%d opened the file, want 1", opened)
	}
}

func TestFileInUse(t *testing.T) {
	t.Parallel()
	path := fileHolding(t, sampleFile(t))
	expectSample(t, openRecordsAt(t, path))
	expectRefusal(t, path, bolt.ErrLocked, "stop that process")
}

func TestFileDamaged(t *testing.T) {
	sample, page := sampleFile(t), os.Getpagesize()
	for name, content := range map[string][]byte{
		"empty":             nil,
		"a line of text":    []byte("hello\n"),
		"garbage":           bytes.Repeat([]byte("garbage!"), 10_000),
		"zeroed":            make([]byte, len(sample)),
		"cut in a header":   sample[:page+100],
		"cut after headers": sample[:2*page],
		"cut in half":       sample[:len(sample)/2],
		"cut by a byte":     sample[:len(sample)-1],
		"one digit changed": bytes.ReplaceAll(sample, []byte("value 123 "), []byte("value 128 ")),
	} {
		t.Run(name, func(t *testing.T) {
			expectRefusal(t, fileHolding(t, content), bolt.ErrDamaged, "restore it from a backup")
		})
	}
}

// A bad page is either one that nothing uses, or a reason to refuse the file.
func TestFileWithAnyPageOverwritten(t *testing.T) {
	sample, page := sampleFile(t), os.Getpagesize()
	random := rand.NewChaCha8([32]byte{})
	refused := 0
	for start := 2 * page; start < len(sample); start += page {
		for _, spared := range []int{0, 16} { // 16 bytes are the page's header.
			content := bytes.Clone(sample)
			_, _ = random.Read(content[start+spared : start+page])
			path := fileHolding(t, content)
			store, err := bolt.OpenRecords(path)
			if err == nil {
				expectSample(t, store)
				if err := store.Close(); err != nil {
					t.Fatal(err)
				}
				continue
			}
			refused++
			expectSentence(t, err, path, "restore it from a backup")
			if !bytes.Equal(content, readWhole(t, path)) {
				t.Fatalf("the file with a bad page %d was changed", start/page)
			}
		}
	}
	if refused == 0 {
		t.Fatal("no damage was noticed")
	}
}

func TestFileOfAnotherKind(t *testing.T) {
	sample := sampleFile(t)
	t.Run("newer", func(t *testing.T) {
		path := fileHolding(t, sample)
		editWithBbolt(t, path, func(tx *bbolt.Tx) error { return tx.Bucket([]byte("falaj")).Put([]byte("format"), []byte("2")) })
		expectRefusal(t, path, bolt.ErrNewer, "upgrade Falaj")
	})
	for name, content := range map[string][]byte{"another program's": nil, "another engine's": sample} {
		t.Run(name, func(t *testing.T) {
			path := fileHolding(t, content)
			editWithBbolt(t, path, func(tx *bbolt.Tx) error { _, err := tx.CreateBucket([]byte("other")); return err })
			expectRefusal(t, path, bolt.ErrForeign, "move it aside")
		})
	}
}

func TestFileUnwritable(t *testing.T) {
	for _, path := range []string{t.TempDir(), filepath.Join(fileHolding(t, nil), "records.db")} {
		_, err := bolt.OpenRecords(path)
		expectSentence(t, err, path, "a writable file and folder")
	}
}

// bbolt writes a list of 65,535 free pages or more in another way.
func TestFileWithManyFreePages(t *testing.T) {
	const pageBytes, pages = 1024, 66_000
	path := filepath.Join(t.TempDir(), "records.db")
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{PageSize: pageBytes, NoSync: true})
	if err != nil {
		t.Fatal(err)
	}
	for _, format := range [][]byte{make([]byte, pages*pageBytes), []byte("1")} {
		err = errors.Join(err, db.Update(func(tx *bbolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists([]byte("falaj"))
			if err != nil {
				return err
			}
			return bucket.Put([]byte("format"), format)
		}))
	}
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	openRecordsAt(t, path)
}
