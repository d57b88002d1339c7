package redis

import (
	"fmt"
	"testing"

	"github.com/falaj-gateway/falaj/store/servertest"
	"github.com/falaj-gateway/falaj/store/storetest"
)

func TestCountersConform(t *testing.T) {
	t.Parallel()
	server := servertest.StartRedis(t)
	storetest.Counters(t, func(t *testing.T) storetest.CounterStore {
		return openUp(t, Options{URL: server.URL, Namespace: t.Name(), TestClock: true})
	})
}

func TestClusterConformsWithinATenant(t *testing.T) {
	t.Parallel()
	nodes := servertest.StartRedisCluster(t)
	for seed := range uint64(2) {
		r := openUp(t, Options{URL: nodes[seed].URL, Namespace: fmt.Sprint("{a}", seed), TestClock: true})
		storetest.CountersAgree(t, r, storetest.CounterRun{Seed: seed, Steps: 500, Huge: seed == 1})
	}
}
