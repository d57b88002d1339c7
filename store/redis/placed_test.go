package redis

import (
	"errors"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/store/bolt"
	"github.com/falaj-gateway/falaj/store/servertest"
)

func TestTwoSingleBinariesShareAGlobalAllowance(t *testing.T) {
	t.Parallel()
	server := servertest.StartRedis(t)
	global := pair(t, Options{URL: server.URL})
	var cities [2]limit.Counters
	for i := range cities {
		own, err := bolt.OpenCounters(filepath.Join(t.TempDir(), "counters.db"), bolt.CounterOptions{
			Clock: clockwork.NewRealClock(), Log: slog.New(slog.DiscardHandler), Timeout: time.Minute,
		})
		if err != nil {
			t.Fatal(err)
		}
		own.SkipSync(true)
		defer own.Close()
		cities[i] = limit.Placed(own, own, global[i].Counters)
	}
	local, everywhere := perMonth(100), perMonth(10)
	everywhere.Item, everywhere.Place = 2, limit.InGlobal
	take := func(city int, fallback bool, checks ...limit.Check) (*limit.Claim, error) {
		claim := &limit.Claim{Owner: 1, Local: fallback, Checks: checks}
		return claim, cities[city].Take(t.Context(), time.Now(), claim)
	}
	admits := func(city, tries int, fallback bool) (granted int) {
		for range tries {
			if claim, err := take(city, fallback, local, everywhere); err == nil && claim.Granted {
				granted++
			}
		}
		return granted
	}
	expect(t, "admitted in the first", admits(0, 2, false), 2)
	expect(t, "admitted in the second", admits(1, 4, false), 4)
	global[0].stored(1, everywhere)

	server.Kill()
	for city := range cities {
		if _, err := take(city, false, local, everywhere); !errors.Is(err, limit.ErrUnavailable) {
			t.Errorf("a global claim in an outage: %v", err)
		}
		expect(t, "admitted of the 4 left", admits(city, 9, true), 2)
	}
	claim, err := take(0, false, local)
	if _, down := cities[0].Outage(); err != nil || !down {
		t.Fatalf("a claim that is not global: %v; down = %v", err, down)
	}
	expect(t, "left of the first's own limit", claim.Checks[0].Remaining, 95)
	server.Start()
	global[1].awaitUp()
	expect(t, "left of the global limit", global[0].stored(1, everywhere).Remaining, 0)
}
