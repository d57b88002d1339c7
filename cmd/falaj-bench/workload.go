package main

import (
	"fmt"
	"net/http"
	"strings"
)

// workload is what every proxy is asked to do. To add one, add a row below, and a field here for
// whatever sets it apart; the rig hands it to each contender, to the upstream and to the load.
type workload struct {
	name string
	// refused gives each key an allowance of one request, which is spent before the round.
	// Otherwise the allowance is never reached.
	refused bool
	// reply is the upstream's body.
	reply string
	// targets has, by peer, how many times Falaj's CPU per request that peer should need.
	targets map[string]float64
}

var smallReply = `{"items":"` + strings.Repeat("x", 188) + `"}`

var workloads = []workload{
	{
		name: "admitted", reply: smallReply,
		targets: map[string]float64{"traefik": 1, "traefik-fast": 1.35, "traefik-redis": 2.3, "nginx-redis": 1.25},
	},
	{
		name: "refused", refused: true, reply: smallReply,
		targets: map[string]float64{"nginx-redis": 1.7},
	},
}

// perHour is each key's allowance.
func (w workload) perHour() int {
	if w.refused {
		return 1
	}
	return 100_000_000
}

// limits is that allowance in a policy.
func (w workload) limits() string { return fmt.Sprintf("tenant: {rate: %d/h}", w.perHour()) }

// status is what every request of a round should get.
func (w workload) status() int {
	if w.refused {
		return http.StatusTooManyRequests
	}
	return http.StatusOK
}

// check rejects a round in which more than one request in a thousand went another way.
func (w workload) check(got tally) error {
	stray := got.Refused
	if w.refused {
		stray = got.Requests - got.Refused
	}
	if got.Requests == 0 || (stray+got.Broken)*1000 > got.Requests {
		return fmt.Errorf("wrong workload: %d of %d answers were errors or refusals, and %d connections broke; want only %d",
			got.Refused, got.Requests, got.Broken, w.status())
	}
	return nil
}
