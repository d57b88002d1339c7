package policyrecord

import (
	"regexp"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord/route"
)

var (
	// versionSegment finds the first segment that names an API's version: v1, v2.1, v1beta1, 2024-01.
	versionSegment = regexp.MustCompile(`(?i)/(v\d+(?:[._]\d+)*(?:-?(?:alpha|beta)\d*)?|20\d\d-\d\d(?:-\d\d)?)(?:/|$)`)
	placeholders   = regexp.MustCompile(`\{[^}]*\}`)
)

// maxVersions bounds the versions of one API that each of its routes is tried under.
const maxVersions = 20

// placedRoute is a route with its place in the policy.
type placedRoute struct {
	Route
	class *Class
	index int
	// before, version and after make up Match. The version is empty if the route names none.
	before, version, after string
}

// routeIndex holds a policy's routes, and the versions that they name after each beginning of a path.
type routeIndex struct {
	routes   []*placedRoute
	table    route.Table[*placedRoute]
	byShape  map[string]*placedRoute
	versions map[string][]string
}

func (p *Policy) indexRoutes() *routeIndex {
	index := &routeIndex{byShape: map[string]*placedRoute{}, versions: map[string][]string{}}
	for _, name := range p.ClassNames() {
		for i, r := range p.Classes[name].Routes {
			placed := &placedRoute{Route: r, class: p.Classes[name], index: i}
			pattern, _ := route.Parse(r.Match)
			index.table.Add(pattern, r.where(), placed)
			index.routes, index.byShape[r.Shape()] = append(index.routes, placed), placed
			if at := versionSegment.FindStringSubmatchIndex(r.Match); at != nil {
				placed.before, placed.version, placed.after = r.Match[:at[2]], r.Match[at[2]:at[3]], r.Match[at[3]:]
				if known := index.versions[placed.api()]; len(known) < maxVersions && !slices.Contains(known, placed.version) {
					index.versions[placed.api()] = append(known, placed.version)
				}
			}
		}
	}
	return index
}

func (r Route) where() route.Where {
	return route.Where{Host: r.Host, Credential: string(r.Credential)}
}

// api is the same for the routes whose versions are those of one API.
func (r *placedRoute) api() string {
	return r.Host + placeholders.ReplaceAllString(r.before[strings.IndexByte(r.before, '/'):], "{}")
}

// under is the route as another version spells it.
func (r *placedRoute) under(version string) Route {
	other := r.Route
	other.Match = r.before + version + r.after
	return other
}

// taker returns the route that takes an ordinary request for a pattern; nil if none does.
func (index *routeIndex) taker(r Route) *placedRoute {
	slash := strings.IndexByte(r.Match, '/')
	method, path := strings.TrimSpace(r.Match[:slash]), placeholders.ReplaceAllString(r.Match[slash:], "~")
	entries, err := index.table.Match(r.where(), []string{method}, path, nil)
	if err != nil || entries[0] == nil {
		return nil
	}
	return entries[0].Value
}

// siblings lists a route under each other version that the policy names, and under any version if
// it has that pattern.
func (index *routeIndex) siblings(r *placedRoute) (siblings []Route) {
	if r.version == "" {
		return nil
	}
	for _, version := range index.versions[r.api()] {
		if version != r.version {
			siblings = append(siblings, r.under(version))
		}
	}
	if general := index.byShape[r.under("{version}").Shape()]; general != nil {
		siblings = append(siblings, general.Route)
	}
	return siblings
}

// warnOfVersions finds routes whose limits a caller can leave by naming another version. Even equal
// limits in two classes are two allowances. Each pair of classes is named once for each cause.
func (p *Policy) warnOfVersions(found *findings) {
	index := p.indexRoutes()
	limited := func(class *Class) bool { return len(class.Limits)+len(class.Plans) > 0 }
	said := map[[3]string]bool{}
	for _, r := range index.routes {
		for _, sibling := range index.siblings(r) {
			code, class := "version_unlisted", p.Classes[DefaultClass]
			other := index.taker(sibling)
			if other != nil {
				class = other.class
			}
			listed := other != nil && other.Shape() == sibling.Shape()
			args := Args{"Route": r.Match, "Other": sibling.Match, "Class": class.Name}
			switch {
			case listed && class == r.class && other.Weight != r.Weight:
				code = "version_weights"
			case class == r.class || !limited(r.class) && (!listed || !limited(class)):
				continue
			case listed:
				code = "version_classes"
			}
			if pair := [3]string{code, min(r.class.Name, class.Name), max(r.class.Name, class.Name)}; !said[pair] {
				said[pair] = true
				found.reportItem("classes."+r.class.Name+".routes", r.index, problem(code, args))
			}
		}
	}
}
