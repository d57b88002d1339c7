package api_test

import (
	"strings"
	"testing"
	"time"
)

func TestOverviewAndTraffic(t *testing.T) {
	r := newRig(t)
	r.call("GET /overview", "").want(200, "near_limit", "[]", "observing", "[]", "outage", "null", "last_hour.reasons", "[]")
	for range 3 {
		r.read(acmeKey)
	}
	r.clock.Advance(time.Minute)
	r.call("PUT /policy", strings.Replace(r.file, "  reads:\n", "  reads:\n    mode: observe\n", 1)).want(200)
	for range 4 {
		r.read(acmeKey).want(200)
	}
	r.call("GET /overview", "").want(200, "last_hour.admitted", "6", "last_hour.refused", "1", "last_hour.observed", "2",
		"near_limit.0.tenant", "acme", "near_limit.0.remaining", "0", "observing.0.name", "reads", "observing.0.observed", "2")
	r.call("GET /rejections?kind=observed", "").want(200, "items.#", "1", "items.0.count", "2", "items.0.policy_version", "2")
	r.call("GET /traffic?tenant=acme&last=3m", "").want(200, "step_seconds", "60", "points.#", "3", "points.0.admitted", "0",
		"points.1.start", "2027-01-04T11:05:00Z", "points.1.reasons.rate_limited", "1", "points.2.admitted", "4", "points.2.observed", "2")
	r.call("GET /traffic?last=1d&step=1h", "").want(200, "step_seconds", "3600")

	r.diskDown.Store(true)
	r.send(r.Node.GatewayURL, "POST /reports", "", "X-API-Key", acmeKey)
	r.call("POST /tenants/acme/reset", "").want(409)
	r.call("GET /overview", "").want(200, "outage.classes.1.class", "reports", "outage.classes.1.action", "reject")
}
