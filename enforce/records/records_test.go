package records_test

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store/bolt"
)

var (
	admin = records.Actor{Kind: records.ActorUser, Name: "admin"}
	noon  = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openStore(t *testing.T) records.Store {
	t.Helper()
	store, err := bolt.OpenRecords(filepath.Join(t.TempDir(), "records.db"))
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	return store
}

func TestAuditLogPagesNewestFirst(t *testing.T) {
	store := openStore(t)
	subjects := []string{"user/a", "user/a/b", "user/ab"}
	check(t, records.NewFeed(store).Update(t.Context(), admin, noon, func(c *records.Change) (err error) {
		for i := range 12 {
			err = errors.Join(err, c.Audit("tested", subjects[i%3], map[string]string{"kept": "yes", "dropped": ""}))
		}
		return err
	}))
	for subject, want := range map[string]string{
		"":       "[[12 11 10 9] [8 7 6 5] [4 3 2 1]]",
		"user/a": "[[10 7 4 1]]",
		"user":   "[[]]",
	} {
		var pages [][]uint64
		for request := (records.PageRequest{Limit: 4}); len(pages) == 0 || request.Cursor != ""; {
			page, err := records.AuditLog(t.Context(), store, subject, request)
			check(t, err)
			var numbers []uint64
			for _, entry := range page.Items {
				if entry.Actor != admin || !entry.Time.Equal(noon) || len(entry.Detail) != 1 {
					t.Errorf("entry %+v", entry)
				}
				numbers = append(numbers, entry.Number)
			}
			pages, request.Cursor = append(pages, numbers), page.Next
		}
		if got := fmt.Sprint(pages); got != want {
			t.Errorf("pages about %q: %s, want %s", subject, got, want)
		}
	}
}

func TestAuditEntryFallsWithItsChange(t *testing.T) {
	store := openStore(t)
	err := records.NewFeed(store).Update(t.Context(), admin, noon, func(c *records.Change) error {
		return errors.Join(c.Audit("tested", "x", nil), records.Conflict("no", nil))
	})
	page, errLog := records.AuditLog(t.Context(), store, "", records.PageRequest{})
	if !errors.Is(err, records.ErrConflict) || errors.Is(err, records.ErrInvalid) || errLog != nil || len(page.Items) > 0 {
		t.Fatalf("update gave %v; the log holds %v, error %v", err, page.Items, errLog)
	}
}

func TestSecretIsMadeOnce(t *testing.T) {
	store := openStore(t)
	secrets, failures := make([][]byte, 4), make([]error, 4)
	var group sync.WaitGroup
	for i := range secrets {
		group.Go(func() { secrets[i], failures[i] = records.Secret(t.Context(), store, "one") })
	}
	group.Wait()
	other, err := records.Secret(t.Context(), store, "other")
	check(t, errors.Join(append(failures, err)...))
	if distinct := slices.CompactFunc(secrets, bytes.Equal); len(distinct) != 1 || len(other) != records.SecretBytes || bytes.Equal(other, distinct[0]) {
		t.Fatalf("one name gave %x, another %x", distinct, other)
	}
}
