package policyrecord

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes bounds a policy file. Tenants beyond it belong in a CSV import.
const MaxFileBytes = 1 << 20

func fileProblem(line int, code string, args Args) Problems {
	return Problems{{Code: code, Line: line, Args: args}}
}

// readDocument returns the one YAML document in data, or the problem that stops all reading.
func readDocument(data []byte) (ast.Node, Problems) {
	text, problems := readText(data)
	if problems != nil {
		return nil, problems
	}
	return parseYAML(text, 1)
}

// Texts longer than longTextBytes are parsed one at a time, since their tokens can take hundreds of
// times their length.
const longTextBytes = 64 << 10

var parsingLongText sync.Mutex

func parseYAML(text string, outlineScale int) (ast.Node, Problems) {
	if len(text) > longTextBytes {
		parsingLongText.Lock()
		defer parsingLongText.Unlock()
	}
	tokens := lexer.Tokenize(text)
	if problems := checkOutline(tokens, outlineScale); problems != nil {
		return nil, problems
	}
	if second := secondDocument(tokens); second != nil {
		return nil, fileProblem(second.Position.Line, "several_documents", nil)
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, syntaxProblem(text, err)
	}
	for _, doc := range file.Docs {
		if doc.Body != nil && doc.Body.Type() != ast.DirectiveType {
			return doc.Body, nil
		}
	}
	return nil, fileProblem(1, "empty_file", nil)
}

// secondDocument returns the first token of a second document. It looks at tokens because the
// parser drops whatever follows an empty document.
func secondDocument(tokens token.Tokens) *token.Token {
	var begun, ended bool
	directiveLine := 0
	for _, t := range tokens {
		switch {
		case t.Type == token.DirectiveType:
			directiveLine = t.Position.Line
		case t.Type == token.CommentType || t.Position.Line == directiveLine:
		case t.Type == token.DocumentHeaderType || t.Type == token.DocumentEndType:
			ended = begun
		case ended:
			return t
		default:
			begun = true
		}
	}
	return nil
}

// readText decodes a file as editors save it.
func readText(data []byte) (string, Problems) {
	if len(data) > MaxFileBytes {
		return "", fileProblem(1, "file_too_large", Args{"MiB": int64(MaxFileBytes >> 20)})
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", fileProblem(1, "not_utf8", nil)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(data))
	if json.Valid([]byte(text)) {
		text = strings.ReplaceAll(text, "\t", " ") // JSON may indent with tabs; YAML may not
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", fileProblem(i+1, "not_utf8", nil)
		}
		if content := strings.TrimLeft(line, " \t"); content == "" || content[0] == '#' {
			lines[i] = strings.ReplaceAll(line, "\t", " ")
		} else if strings.TrimLeft(line, " ") != content {
			return "", fileProblem(i+1, "tab_indent", nil)
		}
	}
	return strings.Join(lines, "\n"), nil
}

// needsQuotes finds the usual cause of a syntax error: a route's braces, or a lone *, in a list
// that is written on one line.
var needsQuotes = regexp.MustCompile(`[\[,:]\s*(?:[A-Za-z]+ +)?/[^"'\s,\]]*\{|[\[,:-]\s*\*\s*(?:[,\]]|$)`)

func syntaxProblem(text string, err error) Problems {
	line, detail := 1, err.Error()
	if cause, ok := errors.AsType[yaml.Error](err); ok {
		detail = cause.GetMessage()
		if t := cause.GetToken(); t != nil {
			line = max(t.Position.Line, 1)
		}
	}
	if lines := strings.Split(text, "\n"); line <= len(lines) && needsQuotes.MatchString(lines[line-1]) {
		return fileProblem(line, "needs_quotes", nil)
	}
	return fileProblem(line, "syntax", Args{"Detail": quoted(detail)})
}

func lineOf(n ast.Node) int {
	if t := n.GetToken(); t != nil {
		return t.Position.Line
	}
	return 1
}
