package route

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxSegments bounds the depth of a table, and so of a lookup's recursion.
const maxSegments = 32

// knownMethods is a closed list, so that a typing mistake is an error and not a route that never matches.
var knownMethods = strings.Fields(`GET HEAD POST PUT PATCH DELETE OPTIONS TRACE CONNECT QUERY
	PROPFIND PROPPATCH MKCOL MKCALENDAR COPY MOVE LOCK UNLOCK REPORT SEARCH MERGE PURGE LINK UNLINK`)

var (
	placeholder = regexp.MustCompile(`^\{[\pL_][\pL\pM\pN_-]*(\.\.\.)?\}$`)
	// foreignName finds the name in what other routers write: :id, <int:id>, [id], {id:\d+}, {id}.json.
	foreignName = regexp.MustCompile(`(?:^:|<(?:\w+:)?|^\[|\{+\s*)([\pL_][\pL\pM\pN_-]*)`)
	// foreignRest is their way to take the rest of a path: *, **, {*path}, {proxy+}, [...slug].
	foreignRest = regexp.MustCompile(`\*|^[{\[].*\.\.\.|^\{\w+\+\}$`)
)

// Pattern is a parsed route. The zero value is "/" with any method.
type Pattern struct {
	method   string
	segments []segment
}

type segment struct {
	kind kind
	// text is the segment in its canonical spelling; key is what a literal is matched by.
	text, key string
}

type kind int

const (
	literal kind = iota
	named
	rest
)

// Parse reads a pattern such as "GET /{version}/items/{id}" or "/files/{rest...}". An error is
// an *Error.
func Parse(text string) (Pattern, error) {
	method, path, err := splitMethod(strings.TrimFunc(text, invisible))
	if err != nil {
		return Pattern{}, err
	}
	parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	if len(parts) > maxSegments {
		return Pattern{}, &Error{"too_deep", args{"Max": maxSegments}}
	}
	pattern := Pattern{method: method}
	for i, part := range parts {
		s, err := parseSegment(part, i == len(parts)-1)
		if err != nil {
			return Pattern{}, err
		}
		pattern.segments = append(pattern.segments, s)
	}
	return pattern, nil
}

// invisible covers the direction marks that come with text copied from a right-to-left page.
func invisible(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

func splitMethod(text string) (method, path string, err error) {
	if text == "" {
		return "", "", &Error{Code: "empty"}
	}
	if strings.Contains(text, "://") {
		return "", "", &Error{Code: "url"}
	}
	before, _, _ := strings.Cut(text, "/")
	words := strings.FieldsFunc(before, invisible)
	if len(words) == 0 {
		return "", text, nil
	}
	method = strings.ToUpper(words[0])
	path = strings.TrimLeftFunc(text[len(words[0]):], invisible)
	known := slices.Contains(knownMethods, method)
	switch {
	case known && strings.HasPrefix(path, "/"):
		return method, path, nil
	case known && !strings.ContainsFunc(path, invisible):
		return "", "", &Error{"no_slash", args{"Suggestion": method + " /" + path}}
	case text == "*":
		return "", text, nil // refused as a segment, with the spelling to use
	case before == words[0]:
		return "", "", &Error{"no_slash", args{"Suggestion": "/" + text}}
	}
	return "", "", &Error{"method", args{"Method": strings.Join(words, " ")}}
}

func parseSegment(text string, last bool) (segment, error) {
	switch isPlaceholder := text[0] == '{' && placeholder.MatchString(text); {
	case isPlaceholder && !strings.HasSuffix(text, "...}"):
		return segment{kind: named, text: text}, nil
	case isPlaceholder && last:
		return segment{kind: rest, text: text}, nil
	case isPlaceholder:
		return segment{}, &Error{"rest_not_last", args{"Segment": text}}
	case strings.ContainsAny(text, "?#") && !strings.HasSuffix(text, "?}"):
		return segment{}, &Error{Code: "query"}
	case last && strings.ContainsAny(text, "*{[") && foreignRest.MatchString(text):
		return segment{}, &Error{"wildcard", args{"Segment": text, "Suggestion": "{rest...}"}}
	case strings.ContainsAny(text, "*{}<>") || text[0] == ':' || text[0] == '[':
		suggestion := "{name}"
		if found := foreignName.FindStringSubmatch(text); found != nil {
			suggestion = "{" + found[1] + "}"
		}
		return segment{}, &Error{"placeholder", args{"Segment": text, "Suggestion": suggestion}}
	}
	return parseLiteral(text)
}

func parseLiteral(text string) (segment, error) {
	if strings.ContainsFunc(text, unicode.IsSpace) {
		return segment{}, &Error{Code: "space"}
	}
	decoded, err := url.PathUnescape(text)
	if err != nil || !utf8.ValidString(decoded) {
		return segment{}, &Error{Code: "bad_escape"}
	}
	for _, r := range decoded {
		if r != ' ' && invisible(r) || strings.ContainsRune(`/\;%`, r) {
			return segment{}, &Error{"character", args{"Character": fmt.Sprintf("%+q", r)}}
		}
	}
	key := string(appendKey(nil, []byte(decoded)))
	if key == "." || key == ".." {
		return segment{}, &Error{Code: "dot_segment"}
	}
	var canonical strings.Builder
	for i, r := range decoded {
		if strings.ContainsRune(" ?#*{}<>", r) || i == 0 && (r == ':' || r == '[') {
			fmt.Fprintf(&canonical, "%%%02X", r)
		} else {
			canonical.WriteRune(r)
		}
	}
	return segment{kind: literal, text: canonical.String(), key: key}, nil
}

// Method is the method that the pattern states, in upper case; empty if it takes any.
func (p Pattern) Method() string { return p.method }

// String is the canonical spelling, which parses to the same pattern.
func (p Pattern) String() string {
	return p.join(p.segments, func(s segment) string { return s.text })
}

// Shape is equal for two patterns exactly when they match the same requests.
func (p Pattern) Shape() string {
	return p.join(p.matched(), func(s segment) string {
		return [...]string{literal: url.PathEscape(s.key), named: "{}", rest: "{...}"}[s.kind]
	})
}

// matched leaves out a leading /index.php, as a request's path does.
func (p Pattern) matched() []segment {
	if len(p.segments) > 0 && p.segments[0].key == frontScript {
		return p.segments[1:]
	}
	return p.segments
}

func (p Pattern) join(segments []segment, spell func(segment) string) string {
	parts := make([]string, len(segments))
	for i, s := range segments {
		parts[i] = spell(s)
	}
	return strings.TrimPrefix(p.method+" /", " ") + strings.Join(parts, "/")
}
