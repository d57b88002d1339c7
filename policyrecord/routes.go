package policyrecord

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord/route"
)

// MaxNoteRunes bounds a route's note.
const MaxNoteRunes = 500

// routeOptions describes what a route may state beside its pattern, in the order of Route.String.
var routeOptions = fieldsIn("",
	Field{Path: "weight", Type: TypeCount, Min: 1, Max: MaxUnits},
	Field{Path: "host", Type: TypeHost},
	Field{Path: "credential", Type: TypeChoice, Allowed: Credentials()},
	Field{Path: "note", Type: TypeText, Max: MaxNoteRunes},
)

var optionStart = regexp.MustCompile(`(?i)\s+(weight|host|credential|note)\s*[=:]`)

// option returns one of routeOptions in canonical form; empty if the route leaves it at its default.
func (r Route) option(name string) string {
	if name == "weight" && r.Weight > 1 {
		return strconv.FormatInt(r.Weight, 10)
	}
	return map[string]string{"host": r.Host, "credential": string(r.Credential), "note": r.Note}[name]
}

// String writes the route as an item of Settings: "GET /items", or with its options, as in
// "GET /items weight=2 host=api.example.com credential=key note=Scans the table."
func (r Route) String() string {
	return withOptions(r.Match, r.option)
}

func withOptions(match string, option func(name string) string) string {
	for _, field := range routeOptions {
		if value := option(field.Path); value != "" {
			match += " " + field.Path + "=" + value
		}
	}
	return match
}

// Selector writes what decides which requests the route takes: its pattern, host and credential.
func (r Route) Selector() string {
	return Route{Match: r.Match, Host: r.Host, Credential: r.Credential}.String()
}

// Shape is equal for two routes that match the same requests.
func (r Route) Shape() string {
	if pattern, err := route.Parse(r.Match); err == nil {
		r.Match = pattern.Shape()
	}
	return r.Selector()
}

// ParseRoute reads what Route.String writes, in any spelling. A note takes the rest of the text.
func ParseRoute(text string) (Route, Problems) {
	r, p := parseRoute(text)
	return r, p.at("")
}

func parseRoute(text string) (Route, *Problem) {
	match, options, p := cutOptions(text)
	if p != nil {
		return Route{}, p
	}
	for _, field := range routeOptions {
		if typed, stated := options[field.Path]; stated {
			if options[field.Path], p = field.parseTyped(typed); p != nil {
				return Route{}, p
			}
		}
	}
	pattern, err := route.Parse(match)
	if cause, ok := errors.AsType[*route.Error](err); ok {
		return Route{}, problem("route."+cause.Code, cause.Args)
	}
	weight, _ := strconv.ParseInt(options["weight"], 10, 64)
	return Route{
		Match: pattern.String(), Weight: max(weight, 1),
		Host: options["host"], Credential: Credential(options["credential"]), Note: options["note"],
	}, nil
}

func cutOptions(text string) (match string, options map[string]string, p *Problem) {
	var starts [][]int
	if strings.ContainsAny(text, "=:") {
		starts = optionStart.FindAllStringSubmatchIndex(text, -1)
	}
	if starts == nil {
		return text, nil, nil
	}
	options = map[string]string{}
	for i, start := range starts {
		name, end := strings.ToLower(text[start[2]:start[3]]), len(text)
		if _, repeated := options[name]; repeated {
			return "", nil, problem("option_twice", Args{"Name": name})
		}
		if name != "note" && i+1 < len(starts) {
			end = starts[i+1][0]
		}
		if options[name] = strings.TrimFunc(text[start[1]:end], invisible); name == "note" {
			break
		}
	}
	return text[:starts[0][0]], options, nil
}
