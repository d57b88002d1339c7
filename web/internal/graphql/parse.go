package graphql

import (
	"errors"
	"fmt"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"
	"github.com/vektah/gqlparser/v2/parser"
)

// maxTokens bounds the names, values and punctuation of all of a request's documents together, and
// with them the time, memory and stack that counting takes.
const maxTokens = 25_000

func parse(text string, tokensLeft *int) (*ast.QueryDocument, error) {
	source := &ast.Source{Name: "query", Input: text}
	if err := screen(source, tokensLeft); err != nil {
		return nil, err
	}
	document, err := parser.ParseQuery(source)
	if err != nil {
		return nil, err
	}
	if len(document.Operations) == 0 {
		return nil, errors.New("the query has no operation")
	}
	return document, nil
}

// screen spends the document's tokens before any tree is built. It also refuses strings and
// comments whose end parsers disagree on, since one would skip what another runs.
func screen(source *ast.Source, tokensLeft *int) error {
	fourQuotes := strings.Contains(source.Input, `""""`)
	for tokens := lexer.New(source); ; {
		token, err := tokens.ReadToken()
		if err != nil {
			return err
		}
		*tokensLeft--
		switch {
		case *tokensLeft < 0:
			return fmt.Errorf("the request has more than %d tokens", maxTokens)
		case token.Kind == lexer.EOF:
			return nil
		case token.Kind == lexer.BlockString && fourQuotes && strings.HasSuffix(token.Value, `"`):
			return errors.New("a block string ends in more than three quotes")
		case token.Kind == lexer.Comment && strings.ContainsAny(token.Value, "\u2028\u2029"):
			return errors.New("a comment holds a Unicode line separator")
		}
	}
}
