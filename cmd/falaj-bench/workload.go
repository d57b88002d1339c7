package main

import (
	"fmt"
	"net/http"
	"strings"
)

// workload is what every proxy is asked to do. To add one, add a row below, and a field here for
// whatever sets it apart; the rig hands it to each contender, to the upstream and to the load.
type workload struct {
	name, title string
	// contenders names those that can do it. Nil is Falaj and every limiting proxy.
	contenders []string
	// refused gives each key an allowance of one request, which is spent before the round.
	// Otherwise the allowance is never reached.
	refused bool
	// lasting refills so slowly that a counter stays live once it is used.
	lasting bool
	// body makes the request a POST, and reply is the upstream's body.
	body, reply string
	// routes is how many the proxy has, and the requests are spread over; zero for one.
	routes int
	// check asks for the decision alone, as a proxy in front would.
	tls, jwt, check bool
	// bothCores lets everything run on either core.
	bothCores bool
	// targets has, by peer, how many times Falaj's CPU per request that peer should need.
	targets map[string]float64
}

func jsonOfLength(bytes int) string { return `{"items":"` + strings.Repeat("x", bytes-12) + `"}` }

var (
	smallReply = jsonOfLength(200)
	rivals     = []string{falajName, sharedRival, "traefik-fast"}
)

var workloads = []workload{
	{
		name: "admitted", title: "Requests admitted", reply: smallReply,
		targets: map[string]float64{"traefik": 1, "traefik-fast": 1.35, "traefik-redis": 2.3, sharedRival: 1.25},
	},
	{name: "refused", title: "Requests refused", refused: true, reply: smallReply, targets: map[string]float64{sharedRival: 1.7}},
	{name: embeddedWorkload, title: "Embedded in a Go service", contenders: []string{serviceName, embeddedName, hopName}, reply: smallReply},
	{name: "check", title: "The check endpoint", contenders: []string{falajName, sharedRival}, check: true},
	{name: "post", title: "POSTs of 2 KB", contenders: rivals, body: jsonOfLength(2000), reply: smallReply},
	{name: "large", title: "Replies of 100 KB", contenders: rivals, reply: jsonOfLength(100_000)},
	{name: "tls", title: "Over TLS", contenders: rivals, tls: true, reply: smallReply},
	{name: "jwt", title: "With ES256 JWTs", contenders: []string{falajName, "haproxy"}, jwt: true, reply: smallReply},
	{name: "routes", title: "Among 200 routes", contenders: rivals, routes: 200, reply: smallReply},
	{name: "cores", title: "On both cores", contenders: []string{falajName}, bothCores: true, reply: smallReply},
}

// perHour is each key's allowance.
func (w workload) perHour() int {
	if w.refused {
		return 1
	}
	return 100_000_000
}

// lastingBurst is nearly the most that a policy lets refill at five an hour.
const lastingBurst = 3500

// limits is that allowance in a policy.
func (w workload) limits() string {
	if w.lasting {
		return fmt.Sprintf("tenant: {rate: 5/h, burst: %d}", lastingBurst)
	}
	return fmt.Sprintf("tenant: {rate: %d/h}", w.perHour())
}

// routePrefix is how the paths of one of the workload's routes begin.
func routePrefix(route int) string { return fmt.Sprintf("/v1/things%03d/", route) }

// request is what a tenant sends. All of a workload's have one length, if their credentials do.
func (w workload) request(tenant int, credential string) []byte {
	method, path, rest := http.MethodGet, requestPath, "\r\n"
	switch {
	case w.routes > 0:
		path = routePrefix(tenant%w.routes) + "42"
	case w.check:
		path, rest = "/.falaj/check/nginx", "X-Forwarded-Method: GET\r\nX-Forwarded-Uri: "+requestPath+"\r\n\r\n"
	case w.body != "":
		method, rest = http.MethodPost, fmt.Sprintf("Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(w.body), w.body)
	}
	return fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer %s\r\n%s", method, path, credential, rest)
}

// status is what every request of a round should get.
func (w workload) status() int {
	if w.refused {
		return http.StatusTooManyRequests
	}
	return http.StatusOK
}

// vet rejects a round in which more than one request in a thousand went another way.
func (w workload) vet(got tally) error {
	stray := got.Refused
	if w.refused {
		stray = got.Requests - got.Refused
	}
	if got.Requests == 0 || (stray+got.Broken)*1000 > got.Requests {
		return fmt.Errorf("wrong workload: %d of %d answers were errors or refusals, and %d connections broke; want only %d",
			got.Refused, got.Requests, got.Broken, w.status())
	}
	if !w.refused && got.Bytes < (got.Requests-stray)*int64(len(w.reply)) {
		return fmt.Errorf("wrong workload: %d answers had %d bytes, too few for a reply of %d in each", got.Requests, got.Bytes, len(w.reply))
	}
	return nil
}
