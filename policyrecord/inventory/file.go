package inventory

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Bounds on a document's size. YAML takes many times the memory of JSON to read.
const (
	MaxJSONBytes = 16 << 20
	MaxYAMLBytes = 4 << 20
)

type args = policyrecord.Args

func problem(code string, args args) policyrecord.Problem {
	return policyrecord.Problem{Code: "openapi." + code, Args: args}
}

func refuse(code string, args args) policyrecord.Problems {
	return policyrecord.Problems{problem(code, args)}
}

func tooLarge() policyrecord.Problems {
	return refuse("too_large", args{"JSON": int64(MaxJSONBytes >> 20), "YAML": int64(MaxYAMLBytes >> 20)})
}

// opensAsJSON tells JSON from YAML in flow style, whose first key has no quotes.
var opensAsJSON = regexp.MustCompile(`^\s*(\{\s*"|\[)`)

// decode returns a file's values as policyrecord.ReadYAML does, or with JSON's numbers and booleans.
func decode(data []byte) (root any, problems policyrecord.Problems) {
	if len(data) > MaxJSONBytes {
		return nil, tooLarge()
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, refuse("not_text", nil)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(data))
	switch {
	case strings.HasPrefix(strings.TrimSpace(text), "<"):
		return nil, refuse("web_page", nil)
	case opensAsJSON.MatchString(text):
		return decodeJSON(text)
	case len(text) > MaxYAMLBytes:
		return nil, tooLarge()
	case yamlMarks(text) > maxYAMLMarks:
		return nil, refuse("too_dense", nil)
	}
	if root, problems = policyrecord.ReadYAML(text); problems == nil {
		return root, nil
	}
	switch first := &problems[0]; first.Code {
	case "empty_file", "several_documents", "too_deep": // Their own messages speak of a policy.
		first.Code = "openapi." + first.Code
	case "syntax":
		lines := strings.Split(text, "\n")
		if first.Line <= len(lines) && strings.HasPrefix(strings.TrimLeft(lines[first.Line-1], " "), "\t") {
			first.Code = "tab_indent"
		}
	}
	return nil, problems[:1]
}

// maxYAMLMarks bounds the parser's memory, which is about a kilobyte for each mark. An ordinary
// document of MaxYAMLBytes has fewer.
const maxYAMLMarks = 500_000

// yamlMarks counts what may begin a value, without parsing.
func yamlMarks(text string) (marks int) {
	for _, mark := range []string{"\n", ",", ":", "[", "]", "{", "}", "- ", "? ", " &", " *", " !", `" "`, "' '"} {
		marks += strings.Count(text, mark)
	}
	return marks
}

func decodeJSON(text string) (root any, _ policyrecord.Problems) {
	err := json.Unmarshal([]byte(text), &root)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
		return nil, policyrecord.Problems{{Code: "syntax", Line: line, Args: args{"Detail": syntax.Error()}}}
	}
	// The only other error is a number beyond float64, which is left out while the rest is read.
	return root, nil
}

// checkKind says what a file is instead, if it is not OpenAPI.
func checkKind(root value) policyrecord.Problems {
	version := root.get("openapi").text() + root.get("swagger").text() + root.get("swaggerVersion").text()
	switch major, _, _ := strings.Cut(strings.TrimSpace(version), "."); {
	case major == "2" || major == "3":
		return nil
	case version != "":
		return refuse("version", args{"Version": shortened(version)})
	case root.has("deployment") || root.has("classes"):
		return refuse("policy", nil)
	case root.has("item") && root.has("info"):
		return refuse("postman", nil)
	}
	return refuse("not_openapi", nil)
}

// shortened returns a document's text as a message may repeat it: short, and on one line.
func shortened(text string) string {
	const most = 200
	runes := []rune(text[:min(len(text), utf8.UTFMax*most)])
	return strings.Join(strings.FieldsFunc(string(runes[:min(len(runes), most)]), func(r rune) bool { return !strconv.IsPrint(r) }), " ")
}
