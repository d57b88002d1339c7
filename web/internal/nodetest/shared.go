package nodetest

import (
	"os"
	"testing"

	"github.com/falaj-gateway/falaj/store/servertest"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// storesVariable chooses the stores of every rig: files if it is empty, or "shared".
const storesVariable = "FALAJ_TEST_STORES"

// OnChosenStores returns the options of a replica on a Redis and a database of the test's own, if
// FALAJ_TEST_STORES is "shared" and they name none. Redis then counts by the node's clock.
func OnChosenStores(t testing.TB, options node.Options) node.Options {
	t.Helper()
	switch chosen := os.Getenv(storesVariable); {
	case chosen != "" && chosen != "shared":
		t.Fatalf("%s is %q: leave it empty, or set it to shared", storesVariable, chosen)
	case chosen != "" && options.Postgres == "":
		OnSharedStores(t)(&options)
	}
	return options
}

// KeepToFiles has a test of the data folder itself use one, whatever stores are chosen.
func KeepToFiles(t testing.TB) { t.Setenv(storesVariable, "") }

// OnSharedStores starts a Redis and a database. The nodes whose options it adjusts are replicas of one deployment.
func OnSharedStores(t testing.TB) func(*node.Options) {
	t.Helper()
	redis, postgres := servertest.StartRedis(t).URL, servertest.PostgresURL(t)
	return func(options *node.Options) {
		options.Redis, options.Postgres, options.TestClock = redis, postgres, true
	}
}
