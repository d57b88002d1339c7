package limits

import (
	"context"
	"html"
	"io"
	"strings"

	"github.com/falaj-gateway/falaj/locales"
)

// span is a run of words, or of code, which always runs left to right.
type span struct {
	text string
	code bool
	// anchor, if set, is the place in the page that the span links to.
	anchor string
}

type line []span

func words(text string) line { return line{{text: text}} }
func code(text string) line  { return line{{text: text, code: true}} }

// block is a heading, a paragraph, a list or a table.
type block any

type (
	heading struct {
		level  int
		anchor string
		text   line
	}
	paragraph line
	list      []line
	table     struct {
		head []line
		rows [][]line
	}
)

// literalMark fences the policy's own text in a message. Validation keeps it out of that text.
const literalMark = "\x00"

// literal makes an argument of a message show as code, whatever it holds.
func literal(text string) string { return literalMark + text + literalMark }

// say translates a message of the page, in which backticks mark code.
func (o *outline) say(key string, args locales.Args) (said line) {
	for i, part := range strings.Split(o.printer.Text("limits."+key, args), literalMark) {
		if i%2 == 1 {
			said = append(said, code(part)...)
			continue
		}
		for j, piece := range strings.Split(part, "`") {
			if piece != "" {
				said = append(said, span{text: piece, code: j%2 == 1})
			}
		}
	}
	return said
}

// sayEach translates messages that share a prefix and take no arguments.
func (o *outline) sayEach(prefix string, names ...string) (said []line) {
	for _, name := range names {
		said = append(said, o.say(prefix+"."+name, nil))
	}
	return said
}

// Render writes the line as HTML. A template would put spaces between its spans.
func (l line) Render(_ context.Context, w io.Writer) error {
	var out strings.Builder
	for _, s := range l {
		switch text := html.EscapeString(s.text); {
		case s.anchor != "":
			out.WriteString(`<a href="#` + s.anchor + `">` + text + "</a>")
		case s.code:
			out.WriteString(`<code dir="ltr">` + text + "</code>")
		default:
			out.WriteString(text)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}
