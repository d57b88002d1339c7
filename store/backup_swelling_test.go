package store

import (
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// slowDisk lets something happen during each write after a backup's heading.
type slowDisk struct {
	writes    int
	meanwhile func() error
}

func (d *slowDisk) Write(data []byte) (int, error) {
	if d.writes++; d.writes == 1 {
		return len(data), nil
	}
	return len(data), d.meanwhile()
}

func TestABackupGivesUpOnceTheLedgerSwellsUnderIt(t *testing.T) {
	data := t.TempDir()
	stores, err := Open(t.Context(), Options{Data: data, Clock: clockwork.NewRealClock(), Log: slog.New(slog.DiscardHandler), Scratch: true})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = stores.Close() }()
	filler := make([]byte, 4*pieceBytes)
	_, _ = rand.Read(filler)
	if err := stores.Ledger.Update(t.Context(), nil, func(tx records.Tx) error { return tx.Put("filler", filler) }); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		sizeBytes int64
		code      string
	}{{swellBytes, ""}, {3 * swellBytes, "backup_too_slow"}, {5 * swellBytes, ""}} {
		// The file is sparse, so it takes no room.
		err := stores.writeBackup(t.Context(), &slowDisk{meanwhile: func() error { return os.Truncate(filepath.Join(data, "ledger.db"), step.sizeBytes) }})
		if refusal, is := errors.AsType[*records.Error](err); (err != nil || step.code != "") && (!is || refusal.Code != step.code) {
			t.Errorf("growing to %d GiB gave %v, want %q", step.sizeBytes>>30, err, step.code)
		}
	}
}
