package inventory

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord/route"
)

// maxExpansions bounds the paths that one server's variables may spell out. A variable with more
// choices becomes a placeholder.
const maxExpansions = 8

var (
	variable = regexp.MustCompile(`\{([^{}]*)\}`)
	// origin is a URL's scheme and host, or a host that was written without a scheme.
	origin = regexp.MustCompile(`^(?:[^/]*//[^/]*|(?:localhost|\{[^/]*|[^/]*\.[A-Za-z]{2,}|[\d.]{7,})(?::[^/]*)?(?:/|$))`)
	// fixedName and fixedValue tell a variable that the API's owner sets, and that stands for its
	// default, from one that each caller fills in, such as an account.
	fixedName  = regexp.MustCompile(`(?i)version|base|path|prefix|root|stage|context`)
	fixedValue = regexp.MustCompile(`^$|/|^v\d`)
)

// basePaths returns the distinct paths of a list of servers; none if the list is empty.
func basePaths(servers value) (paths []string) {
	seen := map[string]bool{}
	for _, server := range servers.items() {
		for _, url := range expand(strings.TrimSpace(server.get("url").text()), server.get("variables")) {
			if base := path.Clean("/" + origin.ReplaceAllString(url, "")); !seen[base] {
				seen[base], paths = true, append(paths, base)
			}
		}
	}
	return paths
}

func expand(template string, variables value) []string {
	urls, done := []string{""}, 0
	for _, at := range variable.FindAllStringSubmatchIndex(template, maxParts) {
		name, literal := template[at[2]:at[3]], template[done:at[0]]
		stated := variables.get(name)
		byDefault, choices := stated.get("default"), stated.get("enum").items()
		inPath := strings.Contains(strings.Replace(urls[0]+literal, "//", "", 1), "/")
		fills := []string{"{" + name + "}"}
		switch {
		case inPath && len(choices) > 0 && len(choices)*len(urls) <= maxExpansions:
			fills = nil
			for _, choice := range choices {
				fills = append(fills, choice.text())
			}
		case inPath && len(choices) > 0, !byDefault.present():
		case !inPath || fixedName.MatchString(name) || fixedValue.MatchString(byDefault.text()):
			fills[0] = byDefault.text()
		}
		var longer []string
		for _, url := range urls {
			for _, fill := range fills {
				longer = append(longer, url+literal+fill)
			}
		}
		if urls, done = longer, at[1]; !variables.spend(len(urls) * len(urls[0]) / 4) {
			return nil
		}
	}
	for i := range urls {
		urls[i] += template[done:]
	}
	return urls
}

var (
	// resourceName is {name=shelves/*/books/*}, as documents made from gRPC services have it.
	resourceName = regexp.MustCompile(`\{[^{}=]*=([^{}]*)\}`)
	takesRest    = regexp.MustCompile(`^(?:\*\*?|\{\*.*\}|\{.*(?:[+*]|:path|\.\.\.)\})$`)
	word         = regexp.MustCompile(`[\pL_][\pL\pM\pN_-]*`)
)

// patternOf spells an operation as a route. widened is set if a placeholder was only a part of its
// segment, so that the route matches more than the operation.
func patternOf(method, template string) (pattern route.Pattern, widened bool, err error) {
	// Some documents tell operations on one path apart by a query or a fragment.
	if end := strings.IndexAny(template, "?#"); end >= 0 {
		template = strings.TrimSuffix(template[:end], "{")
	}
	segments := slices.DeleteFunc(strings.Split(resourceName.ReplaceAllString(template, "$1"), "/"), func(s string) bool { return s == "" })
	for i, segment := range segments {
		opens := strings.IndexAny(segment, "{*")
		if opens < 0 && segment[0] != ':' {
			segments[i] = strings.ReplaceAll(segment, " ", "%20")
			continue
		}
		name := cmp.Or(word.FindString(segment[max(opens, 0):]), "name")
		if i == len(segments)-1 && takesRest.MatchString(segment) && !strings.Contains(template, "/*}") {
			name += "..."
		}
		widened = widened || opens >= 0 && variable.FindString(segment) != segment && strings.Trim(segment, "*") != ""
		segments[i] = "{" + name + "}"
	}
	pattern, err = route.Parse(method + " /" + strings.Join(segments, "/"))
	return pattern, widened, err
}
