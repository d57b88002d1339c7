package api_test

import (
	"strings"
	"testing"
	"time"
)

func TestASignalLowersALimit(t *testing.T) {
	r := newRig(t)
	r.call("GET /multipliers", "").want(200, "items", "[]")
	r.call("GET /multipliers/reads/steps", "").want(404, "code", "not_adaptive")
	r.call("PUT /signals/cpu", `{"value": 1}`).want(404, "code", "no_such_signal")
	adaptive := "  reads:\n    adaptive: {step: 50%, signals: {cpu: {high: 0.8, low: 0.6}}}\n"
	r.call("PUT /policy", strings.Replace(r.file, "  reads:\n", adaptive, 1)).want(200)
	r.call("GET /policy", "").want(200, "classes.reads.adaptive", `{"signals":{"cpu":{"high":0.8,"low":0.6}},"step":"50%"}`)
	r.call("GET /signals", "").want(200, "items", `[{"name":"cpu","polled":false,"stale":true}]`)

	r.call("PUT /signals/cpu", `{}`).want(422)
	r.call("PUT /signals/cpu", `{"value": 0.93}`).want(204)
	r.clock.Advance(time.Minute)
	r.Node.Adapter.Round(t.Context())
	const reasons = `[{"cause":"signal","mark":0.8,"signal":"cpu","value":0.93}]`
	r.call("GET /signals", "").want(200, "items.0.value", "0.93", "items.0.stale", "false")
	r.call("GET /multipliers", "").want(200, "items.0.multiplier", "0.5", "items.0.reasons", reasons,
		"items.0.text", "The signal cpu read 0.93, against a high mark of 0.8.")
	r.call("GET /multipliers/reads/steps", "").want(200, "items.0.from", "1", "items.0.to", "0.5")
	r.call("GET /multipliers/reads/steps?since=2027-01-05T00:00:00Z", "").want(200, "items", "[]")
	for range 2 {
		r.read(acmeKey)
	}
	r.call("GET /explain?q=acme", "").want(200, "findings.0.party", "capacity", "findings.0.limit", "reads.lowered",
		"findings.0.adaptation.multiplier", "0.5", "findings.0.adaptation.step.reasons", reasons)
	r.call("GET /circuits", "").want(200, "items", "[]")
}
