package policyrecord

import "github.com/goccy/go-yaml/token"

// Bounds on a file's outline, each far beyond a real policy. The YAML parser's work grows with the
// square of a section's length, and it keeps a copy of the whole path in every value.
const (
	maxDepth     = 24
	maxPathBytes = 512
	maxMembers   = 10_000
)

// opening is a key, list item or bracket that the current token lies within.
type opening struct {
	// indent is twice the column, plus one for a list item, which may share its key's column.
	indent    int
	bracket   bool
	pathBytes int
	// position counts the opening among its siblings.
	position int
}

// checkOutline follows a file's nesting from its tokens alone, before the parser spends anything.
// scale multiplies the bounds on depth and path.
func checkOutline(tokens token.Tokens, scale int) Problems {
	open := []opening{{bracket: true}}
	brackets, properties := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			open = append(open, opening{bracket: true, pathBytes: open[len(open)-1].pathBytes})
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			for closed := brackets == 0; !closed; open = open[:len(open)-1] {
				closed = open[len(open)-1].bracket
			}
			brackets = max(brackets-1, 0)
		case token.CollectEntryType:
			open, _ = leave(open, 0)
		case token.SequenceEntryType, token.MappingKeyType:
			open = descend(open, 2*t.Position.Column+1, 0)
		case token.MappingValueType:
			if t.Prev != nil {
				open = descend(open, 2*t.Prev.Position.Column, len(t.Prev.Value))
			}
		}
		if t.Type == token.AnchorType || t.Type == token.TagType {
			properties++ // each wraps the next
		} else if t.PreviousType() != token.AnchorType && t.Type != token.CommentType {
			properties = 0
		}
		switch innermost := open[len(open)-1]; {
		case len(open)+properties > scale*maxDepth || innermost.pathBytes > scale*maxPathBytes:
			return fileProblem(t.Position.Line, "too_deep", nil)
		case innermost.position > maxMembers:
			return fileProblem(t.Position.Line, "too_many", Args{"Max": int64(maxMembers)})
		}
	}
	return nil
}

// leave closes what is indented at least as far, within the innermost bracket. It also returns how
// many siblings came before.
func leave(open []opening, indent int) ([]opening, int) {
	siblings := 0
	for last := open[len(open)-1]; !last.bracket && last.indent >= indent; last = open[len(open)-1] {
		open, siblings = open[:len(open)-1], last.position
	}
	return open, siblings
}

func descend(open []opening, indent, keyBytes int) []opening {
	open, siblings := leave(open, indent)
	return append(open, opening{indent: indent, pathBytes: open[len(open)-1].pathBytes + keyBytes, position: siblings + 1})
}
