package main

import (
	"testing"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	invoicing "github.com/falaj-gateway/falaj/enforce/usage"
)

func TestALedgerThatDiffersFromWhatWasSentIsAnError(t *testing.T) {
	r := &rig{arena: arena{tenants: 1}, dir: t.TempDir()}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	file, err := policyFile("127.0.0.1:9", workloads[0].limits(), paidClass)
	check(err)
	stores, err := r.seedStores(t.Context(), *file, false)
	check(err)
	check(fillLedger(t.Context(), stores, 1, 5, smallReply))
	stores.Scratch = true
	var ids []string
	check(withLedger(t.Context(), stores, func(l *ledger.Ledger, _ *invoicing.Books) error {
		return l.EachOperation(t.Context(), ledger.Filter{}, func(o ledger.Operation) error {
			ids = append(ids, o.ID)
			return nil
		})
	}))
	check(verifyLedger(t.Context(), stores, 3, map[string]int{ids[0]: 0, ids[1]: 0}))
	for fault, sent := range map[string]map[string]int{
		"one is missing":          {ids[0]: 0, "lost": 0},
		"one is another tenant's": {ids[0]: 0, ids[1]: 1},
		"one was never sent":      {ids[0]: 0},
	} {
		if verifyLedger(t.Context(), stores, 3, sent) == nil {
			t.Errorf("no error when %s", fault)
		}
	}
}

func TestPaidAndSharedTargets(t *testing.T) {
	proxy := func(name string, micros float64) proxyResult {
		figures := proxyFigures{CPUMicros: micros, RedisMicros: micros / 10}
		return proxyResult{Workload: "admitted", Name: name, Title: name, Median: &figures, Rounds: []proxyFigures{figures}}
	}
	r := report{
		Proxies: []proxyResult{proxy(falajName, 20), proxy(falajRedisName, 40), proxy("nginx-redis", 60)},
		Paid:    []paidResult{{Name: emptyLedger, Median: paidFigures{PerSecond: 6000}}, {Name: fullLedger, Median: paidFigures{PerSecond: 4500}}},
	}
	r.judge()
	expectMarkdown(t, &r, "| 4.0 (10%) |", "with Redis | 1.5 | 1.50 | met |", "| 6000 | 1.20 | met |", "| 4500 | 0.90 | **missed** |", "| 0.75 | 0.75 | **missed** |")
}
