package policyrecord

import (
	"regexp"

	"github.com/goccy/go-yaml/ast"
)

// node is a YAML value with its aliases and merge keys resolved. An alias shares its anchor's
// node, so the tree is no larger than the file.
type node struct {
	kind nodeKind
	line int
	// text is a scalar as it was written: 007 is not 7, and 1.10 is not 1.1.
	text    string
	items   []*node
	members []member
}

type nodeKind int

const (
	nothing nodeKind = iota
	scalar
	list
	section
	// broken stands in for a value whose problem has been reported.
	broken
)

type member struct {
	name  string
	line  int
	value *node
}

// maxExpansion bounds the values that are merged or read, counting each use of an alias. A file
// without aliases cannot reach it.
const maxExpansion = MaxFileBytes / 2

// resolver turns a syntax tree into nodes.
type resolver struct {
	found   *findings
	anchors map[string]*node
	spent   int
}

// spend reports whether the file may expand by n more values.
func (r *resolver) spend(n int) bool {
	r.spent += n
	return r.spent <= maxExpansion
}

func (r *resolver) resolve(n ast.Node) *node {
	if n == nil {
		return &node{}
	}
	line := lineOf(n)
	switch n := n.(type) {
	case *ast.NullNode:
		return &node{line: line, text: n.Token.Value} // as a key, null is a name like any other
	case *ast.AnchorNode:
		value := r.resolve(n.Value) // named only afterwards, so that no anchor contains itself
		r.anchors[n.Name.GetToken().Value] = value
		return value
	case *ast.AliasNode:
		name := n.Value.GetToken().Value
		if value := r.anchors[name]; value != nil {
			return value
		}
		return r.refuse(line, problem("unknown_anchor", Args{"Name": quoted(name)}))
	case *ast.TagNode:
		if n.Start.Value == "!!str" {
			return r.resolve(n.Value)
		}
		return r.refuse(line, problem("tag", Args{"Name": quoted(n.Start.Value)}))
	case *ast.MappingKeyNode:
		return r.resolve(n.Value)
	case *ast.MappingNode:
		return r.resolveSection(line, n.Values)
	case *ast.MappingValueNode:
		return r.resolveSection(line, []*ast.MappingValueNode{n})
	case *ast.SequenceNode:
		resolved := &node{kind: list, line: line}
		for _, item := range n.Values {
			resolved.items = append(resolved.items, r.resolve(item))
		}
		return resolved
	case *ast.LiteralNode:
		return &node{kind: scalar, line: line, text: n.Value.Value}
	default:
		return &node{kind: scalar, line: line, text: n.GetToken().Value}
	}
}

func (r *resolver) refuse(line int, p *Problem) *node {
	r.found.add("", line, p)
	return &node{kind: broken, line: line}
}

// resolveSection lets a section's own keys beat merged ones, and earlier merges beat later ones.
func (r *resolver) resolveSection(line int, pairs []*ast.MappingValueNode) *node {
	resolved := &node{kind: section, line: line}
	seen := map[string]int{}
	var merged []*node
	for _, pair := range pairs {
		key, value := r.resolve(pair.Key), r.resolve(pair.Value)
		keyLine := lineOf(pair.Key)
		switch first, repeated := seen[key.text]; {
		case pair.Key.IsMergeKey() && value.kind == list:
			if r.spend(len(value.items)) {
				merged = append(merged, value.items...)
			}
		case pair.Key.IsMergeKey():
			merged = append(merged, value)
		case value.kind == nothing && resolved.rejoin(key):
		case repeated:
			r.refuse(keyLine, problem("duplicate_key", Args{"Name": quoted(key.text), "First": int64(first)}))
		default:
			seen[key.text] = keyLine
			resolved.members = append(resolved.members, member{key.text, keyLine, value})
		}
	}
	for _, source := range merged {
		if source.kind == broken || !r.spend(len(source.members)) {
			return &node{kind: broken, line: line}
		}
		if source.kind != section {
			return r.refuse(line, problem("bad_merge", nil))
		}
		for _, m := range source.members {
			if _, stated := seen[m.name]; !stated {
				seen[m.name] = m.line
				resolved.members = append(resolved.members, m)
			}
		}
	}
	return resolved
}

var cutNumber = regexp.MustCompile(`^\p{Nd}[\p{Nd},]*,\p{Nd}`)

// rejoin mends {rate: 1,000/h}, which YAML cuts at the comma into a value and a key without one.
// It reports whether key was such a remainder of the section's last value.
func (n *node) rejoin(key *node) bool {
	if len(n.members) == 0 {
		return false
	}
	last := &n.members[len(n.members)-1]
	if last.value.kind != scalar || last.line != key.line || len(last.value.text) > maxQuotedRunes {
		return false
	}
	whole := last.value.text + "," + key.text
	if len(cutNumber.FindString(whole)) <= len(last.value.text) {
		return false
	}
	last.value = &node{kind: scalar, line: key.line, text: whole}
	return true
}
