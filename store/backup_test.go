package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/records"
	restores "github.com/falaj-gateway/falaj/enforce/restore"
	"github.com/falaj-gateway/falaj/store"
	"github.com/falaj-gateway/falaj/store/servertest"
)

// backUp takes a hot backup, and returns its file.
func backUp(t testing.TB, stores *store.Stores) string {
	t.Helper()
	backup, err := stores.Backup(t.Context(), operator)
	succeed(t, err)
	defer backup.Close()
	path := filepath.Join(t.TempDir(), "backup")
	_, err = store.Save(path, func(to io.Writer) error {
		_, err := io.Copy(to, backup)
		return err
	})
	succeed(t, err)
	return path
}

func restore(t testing.TB, options store.Options, path string, replace bool) error {
	_, err := store.Restore(t.Context(), options, store.RestoreRequest{Path: path, Actor: operator, Replace: replace})
	return err
}

func withRecorder(t *testing.T, stores *store.Stores, use func(*history.Recorder)) {
	t.Helper()
	options := single(t)
	recorder, err := history.New(t.Context(), history.Options{
		Store: stores.History, Clock: options.Clock, Log: options.Log, Secret: []byte("a secret for tests only"),
	})
	succeed(t, err)
	use(recorder)
	succeed(t, recorder.Close(t.Context()))
}

func TestABackupMovesUpAndDownWhole(t *testing.T) {
	t.Parallel()
	stored := map[string]string{"\x00\xff": "", "large": strings.Repeat("شركة أكمي", 100_000)}
	ledger := map[string]string{}
	for n := range uint64(8200) {
		ledger[records.Numbered("operation/", n)] = fmt.Sprint(n)
	}
	deliveries := map[string]string{"waiting": "a webhook"}
	options := single(t)
	stores := open(t, options)
	put(t, stores.Records, stored)
	put(t, stores.Ledger, ledger)
	put(t, stores.Deliveries, deliveries)
	left := spend(t, stores, limit.InDeployment, 3)
	var request string
	withRecorder(t, stores, func(r *history.Recorder) {
		request = r.Record(options.Clock.Now(), &enforce.Decision{Reason: enforce.RateLimited, Tenant: "acme"})
	})

	for moves, target := range []store.Options{shared(t), single(t)} {
		path := backUp(t, stores)
		succeed(t, restore(t, target, path, false))
		stores = open(t, target)
		got := contents(t, stores.Records)
		maps.DeleteFunc(got, func(key, _ string) bool { return strings.Contains(key, "audit") })
		if !maps.Equal(got, stored) || !maps.Equal(contents(t, stores.Ledger), ledger) || !maps.Equal(contents(t, stores.Deliveries), deliveries) {
			t.Fatalf("move %d changed the records", moves)
		}
		if left--; spend(t, stores, limit.InDeployment, 1) != left {
			t.Errorf("move %d changed an allowance", moves)
		}
		withRecorder(t, stores, func(r *history.Recorder) {
			if found, err := r.Request(t.Context(), request); err != nil || found.Episode.Tenant != "acme" {
				t.Errorf("after move %d the refusal is %+v, %v", moves, found, err)
			}
		})
		log, errLog := records.AuditLog(t.Context(), stores.Records, restores.Subject, records.PageRequest{})
		done, err := records.Read(t.Context(), stores.Records, restores.List)
		succeed(t, errors.Join(errLog, err))
		if len(log.Items) != moves+1 || log.Items[0].Action != "backup_restored" || len(done) != moves+1 || !done[moves].To.After(done[moves].From) {
			t.Errorf("move %d left the entries %+v and the record %+v", moves, log.Items, done)
		}
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("the file is %v, %v", info.Mode(), err)
		}
	}
}

func onBothEngines(t *testing.T, test func(*testing.T, store.Options)) {
	t.Parallel()
	for name, options := range map[string]func(testing.TB) store.Options{"files": single, "shared": shared} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, options(t))
		})
	}
}

func TestAHotBackupIsOneSnapshot(t *testing.T) {
	onBothEngines(t, func(t *testing.T, options store.Options) {
		stores, between := open(t, options), map[string]string{}
		for n := range uint64(2000) {
			between[records.Numbered("m", n)] = strings.Repeat("x", 500)
		}
		put(t, stores.Ledger, between)
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var writer sync.WaitGroup
		count := func() {
			_ = stores.Ledger.Update(ctx, []string{"both"}, func(tx records.Tx) error {
				_, errFirst := records.Next(tx, "a")
				_, errLast := records.Next(tx, "z")
				return errors.Join(errFirst, errLast)
			})
		}
		count()
		writer.Go(func() {
			for ctx.Err() == nil {
				count()
			}
		})
		path := backUp(t, stores)
		stop()
		writer.Wait()
		target := single(t)
		succeed(t, restore(t, target, path, false))
		if got := contents(t, open(t, target).Ledger); got["a"] != got["z"] || len(got) != 2002 {
			t.Fatalf("the backup has %d entries, with the counts %q and %q", len(got), got["a"], got["z"])
		}
	})
}

func TestARestoreReplacesAllOrNothing(t *testing.T) {
	onBothEngines(t, func(t *testing.T, options store.Options) {
		from := single(t)
		source := open(t, from)
		put(t, source.Ledger, map[string]string{"new": "1"})
		sound := backUp(t, source)
		// This one fails at its very end, when the restore is audited.
		put(t, source.Records, map[string]string{"count/audit": "not a number"})
		succeed(t, source.Close())
		failing := filepath.Join(t.TempDir(), "failing")
		_, err := store.BackUp(t.Context(), from, operator, failing)
		refused(t, err, "is whole, but the audit log")

		running := open(t, options)
		put(t, running.Ledger, map[string]string{"old": "1"})
		spend(t, running, limit.InDeployment, 4)
		withRecorder(t, running, func(r *history.Recorder) {
			r.Record(options.Clock.Now(), &enforce.Decision{Reason: enforce.RateLimited, Tenant: "old"})
		})
		refused(t, restore(t, options, sound, true), "running")
		succeed(t, running.Close())
		holds := func(want string, refusals int64) {
			t.Helper()
			stores := open(t, options)
			withRecorder(t, stores, func(r *history.Recorder) {
				totals, err := r.Totals(t.Context(), history.Selection{})
				if got := contents(t, stores.Ledger); len(got) != 1 || got[want] == "" || totals.Refused != refusals || err != nil {
					t.Fatalf("the ledger has %v and history %d refusals (%v), want only %s and %d", got, totals.Refused, err, want, refusals)
				}
			})
			succeed(t, stores.Close())
		}
		refused(t, restore(t, options, sound, false), "--replace")
		refused(t, restore(t, options, failing, true), "no record was changed")
		holds("old", 1)
		for range 2 {
			succeed(t, restore(t, options, sound, true))
			holds("new", 0)
		}
		if left := spend(t, open(t, options), limit.InDeployment, 1); left != 5 {
			t.Fatalf("%d units are left, want 5: a restore must refill nothing", left)
		}
	})
}

func TestARestoreThatCrashedAfterItsCommitIsFinishedAtTheNextStart(t *testing.T) {
	t.Parallel()
	old, staged := single(t), single(t)
	staged.Data = filepath.Join(old.Data, "restored")
	for _, options := range []store.Options{old, staged} {
		stores := open(t, options)
		put(t, stores.Records, map[string]string{"from": options.Data})
		put(t, stores.Ledger, map[string]string{"from": options.Data})
		succeed(t, stores.Close())
	}
	succeed(t, os.Rename(filepath.Join(staged.Data, "ledger.db"), filepath.Join(old.Data, "ledger.db")))
	stores := open(t, old)
	if contents(t, stores.Records)["from"] != staged.Data || contents(t, stores.Ledger)["from"] != staged.Data {
		t.Fatal("the folder is half restored")
	}
}

func TestDamagedFilesAreReplaced(t *testing.T) {
	t.Parallel()
	options, path := single(t), backUp(t, open(t, single(t)))
	succeed(t, tryOpen(t, options))
	for _, name := range []string{"records.db", "counters.db"} {
		succeed(t, os.WriteFile(filepath.Join(options.Data, name), bytes.Repeat([]byte("junk"), 9000), 0o600))
	}
	refused(t, restore(t, options, path, false), "--replace")
	succeed(t, restore(t, options, path, true))
	succeed(t, tryOpen(t, options))
}

func TestALostPostgresIsRestoredBesideItsRedis(t *testing.T) {
	t.Parallel()
	options, path := shared(t), filepath.Join(t.TempDir(), "backup")
	stores := open(t, options)
	put(t, stores.Records, map[string]string{"tenant/acme": "1"})
	spend(t, stores, limit.InDeployment, 2)
	about, err := store.BackUp(t.Context(), options, operator, path)
	if err != nil || about.CountersMissing {
		t.Fatalf("backing up running replicas gave %+v, %v", about, err)
	}
	spend(t, stores, limit.InDeployment, 3)

	options.Postgres = servertest.PostgresURL(t)
	refused(t, restore(t, options, path, true), "--namespace")
	succeed(t, stores.Close())
	_, err = store.BackUp(t.Context(), options, operator, path)
	refused(t, err, "holds no Falaj data")
	succeed(t, restore(t, options, path, false))
	if left := spend(t, open(t, options), limit.InDeployment, 1); left != 4 {
		t.Fatalf("%d units are left, want 4: the older balance must not replace the newer", left)
	}
}

func unpacked(t *testing.T, backup []byte) string {
	t.Helper()
	heading, packed, _ := bytes.Cut(backup, []byte("\n"))
	content, err := zstd.DecodeTo(nil, packed)
	succeed(t, err)
	return string(heading) + string(content)
}

func TestABadFileIsRefusedBeforeAnythingChanges(t *testing.T) {
	t.Parallel()
	source := open(t, single(t))
	put(t, source.Records, map[string]string{"tenant/acme": "1"})
	path := backUp(t, source)
	whole, err := os.ReadFile(path)
	succeed(t, err)
	for at := range whole {
		if _, err := store.Verify(bytes.NewReader(whole[:at])); !errors.Is(err, store.ErrCutShort) {
			t.Fatalf("the first %d bytes of %d gave %v", at, len(whole), err)
		}
		flipped := bytes.Clone(whole)
		flipped[at] ^= 0x80
		// A few bits, such as those of the window's size or of a table's padding, change no content.
		if _, err := store.Verify(bytes.NewReader(flipped)); err == nil && unpacked(t, flipped) != unpacked(t, whole) {
			t.Fatalf("a change to byte %d went unseen", at)
		}
	}
	target := single(t)
	for content, want := range map[string]string{
		string(whole[:len(whole)/2]):  "is cut short",
		string(whole) + "more to it":  "is damaged",
		"falaj backup 2\nwho knows":   "upgrade Falaj",
		"<html>a proxy's page</html>": "is not a Falaj backup",
	} {
		succeed(t, os.WriteFile(path, []byte(content), 0o600))
		refused(t, restore(t, target, path, true), want)
		if _, err := os.Stat(target.Data); err == nil {
			t.Fatal("the folder was made")
		}
	}

	succeed(t, os.WriteFile(path, whole, 0o600))
	_, err = store.Save(path, func(to io.Writer) error {
		_, err := to.Write(whole[:len(whole)-1])
		return err
	})
	kept, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(filepath.Dir(path)); !errors.Is(err, store.ErrCutShort) || !bytes.Equal(kept, whole) || len(files) != 1 {
		t.Fatalf("saving a broken download gave %v, and left %v", err, files)
	}
}
