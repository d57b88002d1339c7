package inventory

import (
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/route"
)

// Coverage knows which requests a policy routes.
type Coverage struct {
	table    route.Table[placed]
	enforced []placed
}

// placed is a route in its class.
type placed struct {
	class    string
	pattern  route.Pattern
	needs    route.Where
	segments []string
}

// As route.Pattern.Shape writes placeholders.
const (
	oneSegment  = "{}"
	anySegments = "{...}"
)

// anything stands for a segment that no route names.
const anything = "~"

// CoverageOf reads a policy's routes.
func CoverageOf(policy *policyrecord.Policy) *Coverage {
	c := &Coverage{}
	for _, name := range policy.ClassNames() {
		class := policy.Classes[name]
		for _, stated := range class.Routes {
			pattern, _ := route.Parse(stated.Match) // A policy's routes have been validated.
			p := placed{name, pattern, route.Where{Host: stated.Host, Credential: string(stated.Credential)}, segmentsOf(pattern)}
			c.table.Add(pattern, p.needs, p)
			if class.Mode == policyrecord.Enforce {
				c.enforced = append(c.enforced, p)
			}
		}
	}
	return c
}

func segmentsOf(pattern route.Pattern) []string {
	_, path, _ := strings.Cut(pattern.Shape(), "/")
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// Routes reports whether a typical request of a pattern has a route, whatever its host and credential.
func (c *Coverage) Routes(pattern route.Pattern) bool {
	_, found := c.routeOf(pattern)
	return found
}

func (c *Coverage) routeOf(pattern route.Pattern) (placed, bool) {
	return winner(&c.table, route.Where{}, pattern.Method(), segmentsOf(pattern))
}

var exampleValues = strings.NewReplacer(oneSegment, anything, anySegments, anything+"/"+anything)

func winner(table *route.Table[placed], where route.Where, method string, segments []string) (placed, bool) {
	entries, err := table.Match(where, []string{method}, exampleValues.Replace("/"+strings.Join(segments, "/")), nil)
	if err != nil || entries[0] == nil {
		return placed{}, false
	}
	return entries[0].Value, true
}

// displaced returns an enforced route that would lose some requests to a new one, as
// GET /{version}/export would to GET /items/{id}.
func (c *Coverage) displaced(pattern route.Pattern) (placed, bool) {
	segments := segmentsOf(pattern)
	for _, old := range c.enforced {
		if mine, theirs := pattern.Method(), old.pattern.Method(); mine != theirs && mine != "" && theirs != "" && mine != "HEAD" && theirs != "HEAD" {
			continue
		}
		both, overlap := meeting(old.segments, segments)
		if !overlap {
			continue
		}
		var before, after route.Table[placed]
		before.Add(old.pattern, old.needs, old)
		after.Add(old.pattern, old.needs, old)
		after.Add(pattern, route.Where{}, placed{})
		for _, method := range []string{pattern.Method(), old.pattern.Method()} {
			was, _ := winner(&before, old.needs, method, both)
			if is, _ := winner(&after, old.needs, method, both); is.class != was.class {
				return old, true
			}
		}
	}
	return placed{}, false
}

// meeting returns a path that two others both match, if there is one.
func meeting(a, b []string) ([]string, bool) {
	var buffer [8]string
	both := buffer[:0]
	for i := range max(len(a), len(b)) {
		switch {
		case i < len(a) && a[i] == anySegments:
			return slices.Concat(both, b[i:]), true
		case i < len(b) && b[i] == anySegments:
			return slices.Concat(both, a[i:]), true
		case i == len(a) || i == len(b):
			return nil, false
		case a[i] == oneSegment || a[i] == b[i] || hasFormat(b[i], a[i]):
			both = append(both, b[i])
		case b[i] == oneSegment || hasFormat(a[i], b[i]):
			both = append(both, a[i])
		default:
			return nil, false
		}
	}
	return slices.Clone(both), true
}

// hasFormat is true of "export.csv" and "export", whose route takes the former too.
func hasFormat(segment, name string) bool {
	return len(segment) > len(name) && segment[len(name)] == '.' && strings.HasPrefix(segment, name)
}
