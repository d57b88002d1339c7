package policyrecord

import (
	"errors"
	"regexp"
	"strconv"

	"github.com/falaj-gateway/falaj/policyrecord/route"
)

var weightSuffix = regexp.MustCompile(`(?i)\s+weight\s*[=:]\s*(.*)$`)

// String writes the route as an item of Settings: "GET /items", or "GET /items weight=2".
func (r Route) String() string {
	if r.Weight == 1 {
		return r.Match
	}
	return r.Match + " weight=" + strconv.FormatInt(r.Weight, 10)
}

// Shape is equal for two routes that match the same requests.
func (r Route) Shape() string {
	pattern, err := route.Parse(r.Match)
	if err != nil {
		return r.Match
	}
	return pattern.Shape()
}

// ParseRoute reads what Route.String writes, in any spelling.
func ParseRoute(text string) (Route, Problems) {
	r, p := parseRoute(text)
	return r, p.at("")
}

func parseRoute(text string) (Route, *Problem) {
	weight := int64(1)
	if suffix := weightSuffix.FindStringSubmatch(text); suffix != nil {
		var p *Problem
		if weight, p = parseCount(suffix[1], 1, MaxUnits); p != nil {
			return Route{}, p
		}
		text = text[:len(text)-len(suffix[0])]
	}
	pattern, err := route.Parse(text)
	if cause, ok := errors.AsType[*route.Error](err); ok {
		return Route{}, problem("route."+cause.Code, cause.Args)
	}
	return Route{Match: pattern.String(), Weight: weight}, nil
}
