package api_test

import "testing"

func TestStatusShowsProxiesAndOutages(t *testing.T) {
	r := newRig(t)
	r.call("GET /status", "").want(200, "policy_version", "1", "time", "2027-01-04T11:05:00Z", "outage", "null", "untrusted_proxies", "[]")

	r.diskDown.Store(true)
	r.send(r.Node.GatewayURL, "GET /items", "", "X-API-Key", acmeKey, "X-Forwarded-For", "203.0.113.9").want(200)
	r.call("GET /status", "").want(200,
		"untrusted_proxies", `["127.0.0.1"]`, "trust_line", "trusted_proxies: [127.0.0.1/32]",
		"outage.since", "2027-01-04T11:05:00Z",
		"outage.classes.1", `{"action":"fallback","class":"reads","fallback_until":"2027-01-04T11:20:00Z"}`,
		"outage.classes.2", `{"action":"reject","class":"reports"}`)
}
