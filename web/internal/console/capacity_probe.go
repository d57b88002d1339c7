package console

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// probeCommand is a call of falaj probe that the class allows, and whose last step would cover the demand.
func probeCommand(class *policyrecord.Class, demand evidence.Load, console string) string {
	route := policyrecord.Route{Match: "/", Weight: 1}
	if len(class.Routes) > 0 {
		// A read changes nothing on staging, so it is preferred.
		route = class.Routes[max(0, slices.IndexFunc(class.Routes, func(r policyrecord.Route) bool {
			return strings.HasPrefix(r.Match, "GET ") || strings.HasPrefix(r.Match, "/")
		}))]
	}
	method, path, _ := strings.Cut(route.Match, "/")
	command := "falaj probe 'STAGING_URL/" + strings.ReplaceAll(path, "'", "%27") + "'"
	if method != "" && method != "GET " {
		command += " --method " + strings.TrimSpace(method)
	}
	command += fmt.Sprintf(" --class %s --rate %d --url %s", class.Name, probeRate(demand.Rate, route.Weight), console)
	if class.Objective.P95 == 0 {
		command += " --p95 500ms"
	}
	return command
}

// probeRate is a fifth above the demand, since a probe rounds what it measures down.
func probeRate(demand *policyrecord.Rate, weight int64) int64 {
	const least, whenUnlimited = 5, 200
	if demand == nil {
		return whenUnlimited
	}
	needed := float64(demand.Units) * 6 / (5 * demand.Period.Seconds() * float64(weight))
	return int64(min(max(math.Ceil(needed), least), capacity.MaxPerSecond))
}
