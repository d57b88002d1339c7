package policyrecord

// foreignOutline is how many times deeper than a policy another kind of document may nest.
const foreignOutline = 4

// ReadYAML reads a document that is not a policy, with the same care over nesting and aliases. The
// caller bounds its size. A value is a map[string]any, a []any, a string or nil. An alias shares
// its anchor's value, so a walk of the result must bound its own steps.
func ReadYAML(text string) (any, Problems) {
	document, problems := parseYAML(text, foreignOutline)
	if problems != nil {
		return nil, problems
	}
	r := resolver{found: &findings{}, anchors: map[string]*node{}}
	root := r.resolve(document)
	if !r.spend(0) {
		return nil, fileProblem(1, "too_many_aliases", nil)
	}
	return root.plain(map[*node]any{}), r.found.problems
}

func (n *node) plain(made map[*node]any) any {
	if value, shared := made[n]; shared {
		return value
	}
	switch n.kind {
	case scalar:
		return n.text
	case list:
		items := make([]any, len(n.items))
		for i, item := range n.items {
			items[i] = item.plain(made)
		}
		made[n] = items
	case section:
		members := make(map[string]any, len(n.members))
		for _, m := range n.members {
			members[m.name] = m.value.plain(made)
		}
		made[n] = members
	}
	return made[n]
}
