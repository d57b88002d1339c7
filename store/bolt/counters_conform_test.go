package bolt_test

import (
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/store/bolt"
	"github.com/falaj-gateway/falaj/store/storetest"
)

func TestCountersConform(t *testing.T) {
	storetest.Counters(t, func(t *testing.T) storetest.CounterStore {
		counters, err := bolt.OpenCounters(filepath.Join(t.TempDir(), "counters.db"), bolt.CounterOptions{
			Clock: clockwork.NewFakeClockAt(storetest.CountersStart), Log: slog.New(slog.DiscardHandler), Timeout: time.Minute,
		})
		if err != nil {
			t.Fatal(err)
		}
		counters.SkipSync(true)
		t.Cleanup(func() {
			if err := counters.Close(); err != nil {
				t.Error(err)
			}
		})
		return counters
	})
}
