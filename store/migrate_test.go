package store_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store"
	"github.com/falaj-gateway/falaj/store/blocks"
	"github.com/falaj-gateway/falaj/store/format"
	"github.com/falaj-gateway/falaj/store/servertest"
)

// appending is a step that shows how often it was stored, and in which order. It runs midway after
// changing the records and the ledger, and renames a tenant in history.
func appending(suffix string, midway func() error) format.Step {
	change := func(tx records.Tx) error {
		old, err := tx.Get("value")
		return errors.Join(err, tx.Put("value", append(old, suffix...)))
	}
	return format.Step{
		Records: map[string]func(records.Tx) error{"records": change, "ledger": func(tx records.Tx) error {
			// A scan sends the writes to the engine.
			return errors.Join(change(tx), tx.Scan(records.Span{}, func(string, []byte) (bool, error) { return false, nil }), midway())
		}},
		History: func(shelf blocks.Shelf, _, value []byte) ([]byte, error) {
			if shelf.String() != "names" {
				return value, nil
			}
			return bytes.ReplaceAll(value, []byte("acme-1"), []byte("acme-2")), nil
		},
	}
}

func nothing() error { return nil }

func with(options store.Options, steps ...format.Step) store.Options {
	options.Steps = steps
	return options
}

// inFormat1 fills a deployment, and returns a backup of it and the id of a refusal.
func inFormat1(t *testing.T, options store.Options) (backup, request string) {
	stores := open(t, options)
	put(t, stores.Records, map[string]string{"value": "1"})
	put(t, stores.Ledger, map[string]string{"value": "1"})
	spend(t, stores, limit.InDeployment, 3)
	withRecorder(t, stores, func(r *history.Recorder) {
		request = r.Record(options.Clock.Now(), &enforce.Decision{Reason: enforce.RateLimited, Tenant: "acme-1"})
	})
	backup = backUp(t, stores)
	succeed(t, stores.Close())
	return backup, request
}

func holds(t *testing.T, options store.Options, request, want string) {
	t.Helper()
	stores := open(t, options)
	withRecorder(t, stores, func(r *history.Recorder) {
		found, err := r.Request(t.Context(), request)
		succeed(t, err)
		got := fmt.Sprintf("%s %s %s %d", contents(t, stores.Records)["value"], contents(t, stores.Ledger)["value"], found.Episode.Tenant, spend(t, stores, limit.InDeployment, 0))
		if got != want {
			t.Errorf("the stores hold %q, want %q", got, want)
		}
	})
	succeed(t, stores.Close())
}

func TestAnUpgradeIsStoredWholeOrNotAtAll(t *testing.T) {
	onBothEngines(t, func(t *testing.T, options store.Options) {
		_, request := inFormat1(t, options)
		failing := appending("3", func() error { return errors.New("a record is not as expected") })
		refused(t, tryOpen(t, with(options, appending("2", nothing), failing)), "taking the ledger to format 3: a record is not as expected")
		holds(t, options, request, "1 1 acme-1 7")

		_, err := store.BackUp(t.Context(), with(options, appending("2", nothing)), operator, filepath.Join(t.TempDir(), "backup"))
		refused(t, err, "older release")
		for range 2 {
			holds(t, with(options, appending("2", nothing), appending("3", nothing)), request, "123 123 acme-2 7")
		}
		before := files(t, options.Data)
		refused(t, tryOpen(t, options), "newer release")
		if !maps.Equal(files(t, options.Data), before) {
			t.Error("the older release changed a file")
		}
		holds(t, with(options, appending("2", nothing), appending("3", nothing), appending("4", nothing)), request, "1234 1234 acme-2 7")
	})
}

func files(t *testing.T, folder string) map[string]string {
	found := map[string]string{}
	paths, err := filepath.Glob(filepath.Join(folder, "*.db"))
	succeed(t, err)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		succeed(t, err)
		found[path] = string(content)
	}
	return found
}

// A crash between two files' commits leaves such a folder.
func TestAHalfUpgradedFolderIsRefusedByTheOldReleaseAndFinishedByTheNew(t *testing.T) {
	t.Parallel()
	options := single(t)
	_, request := inFormat1(t, options)
	old, upgraded := files(t, options.Data), with(options, appending("2", nothing))
	succeed(t, tryOpen(t, upgraded))
	for _, name := range []string{"records.db", "history.db"} {
		path := filepath.Join(options.Data, name)
		succeed(t, os.WriteFile(path, []byte(old[path]), 0o600))
	}
	before := files(t, options.Data)
	refused(t, tryOpen(t, options), "ledger.db was written by a newer release")
	if !maps.Equal(files(t, options.Data), before) {
		t.Error("the older release changed a file")
	}
	holds(t, upgraded, request, "12 12 acme-2 7")
}

const upgradeVariable = "FALAJ_TEST_UPGRADE"

func TestAnUpgradeThatIsKilledChangesNothing(t *testing.T) {
	if where := strings.Split(os.Getenv(upgradeVariable), "\n"); len(where) == 3 {
		options := single(t)
		options.Data, options.Postgres, options.Redis = where[0], where[1], where[2]
		t.Fatal(tryOpen(t, with(options, appending("2", func() error {
			fmt.Println("midway")
			_, err := io.Copy(io.Discard, os.Stdin)
			return errors.Join(err, errors.New("it was not killed"))
		}))))
	}
	onBothEngines(t, func(t *testing.T, options store.Options) {
		_, request := inFormat1(t, options)
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAnUpgradeThatIsKilledChangesNothing$")
		child.Env = append(os.Environ(), "TMPDIR="+t.TempDir(), upgradeVariable+"="+options.Data+"\n"+options.Postgres+"\n"+options.Redis)
		_, errIn := child.StdinPipe()
		output, errOut := child.StdoutPipe()
		succeed(t, errors.Join(errIn, errOut, child.Start()))
		line, _ := bufio.NewReader(output).ReadString('\n')
		_, _ = child.Process.Kill(), child.Wait()
		if line != "midway\n" {
			t.Fatalf("the upgrade said %q", line)
		}
		if options.Postgres == "" { // An older replica would first wait to see that the killed one is gone.
			holds(t, options, request, "1 1 acme-1 7")
		}
		holds(t, with(options, appending("2", nothing)), request, "12 12 acme-2 7")
	})
}

func TestReplicasUpgradeOnceAndNeverBesideAnOlderOne(t *testing.T) {
	t.Parallel()
	options := shared(t)
	_, request := inFormat1(t, options)
	var runs atomic.Int64
	upgraded := with(options, appending("2", func() error {
		runs.Add(1)
		return nil
	}))
	older := open(t, another(t, options))
	refused(t, tryOpen(t, another(t, upgraded)), "stop every replica")
	succeed(t, older.Close())

	var starting sync.WaitGroup
	for range 3 {
		own := another(t, upgraded)
		starting.Go(func() {
			if err := tryOpen(t, own); err != nil {
				t.Error(err)
			}
		})
	}
	if starting.Wait(); runs.Load() != 1 {
		t.Errorf("the step ran %d times", runs.Load())
	}
	holds(t, upgraded, request, "12 12 acme-2 7")
}

func TestAnOlderBackupIsUpgradedAsItIsRestored(t *testing.T) {
	onBothEngines(t, func(t *testing.T, options store.Options) {
		backup, request := inFormat1(t, single(t))
		upgraded := with(options, appending("2", nothing))
		refused(t, restore(t, with(options, appending("2", func() error { return io.ErrNoProgress })), backup, false), "no record was changed")
		succeed(t, restore(t, upgraded, backup, false))
		holds(t, upgraded, request, "12 12 acme-2 7")
	})
}

func TestALedgerThatARestoreKeepsIsUpgradedToo(t *testing.T) {
	onBothEngines(t, func(t *testing.T, options store.Options) {
		backup, request := inFormat1(t, options)
		stores := open(t, options)
		put(t, stores.Ledger, map[string]string{"value": "later-1"})
		succeed(t, stores.Close())
		upgraded := with(options, appending("2", nothing))
		succeed(t, restore(t, upgraded, backup, true))
		holds(t, upgraded, request, "12 later-12 acme-2 7")
	})
}

func TestANewerRedisLayoutIsRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	const global = "falaj:v1:global"
	options, redis := single(t), servertest.StartRedis(t)
	options.GlobalRedis = redis.URL
	redis.Do("HSET", global, "layout", "2")
	refused(t, tryOpen(t, options), "written by a newer release")
	if fields := redis.Do("HLEN", global); fields != "1" {
		t.Fatalf("the hash has %s fields", fields)
	}
	redis.Do("HDEL", global, "layout")
	succeed(t, tryOpen(t, options))
}
