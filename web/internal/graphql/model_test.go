package graphql

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// node is a field, which asks for page items, or with no page a fragment.
type node struct {
	page     int
	children []*node
}

// expand visits every value that an answer could hold, one by one.
func expand(nodes []*node, level int64, found *Cost) {
	for _, n := range nodes {
		if n.page == 0 {
			expand(n.children, level, found)
		}
		for range n.page {
			found.Complexity++
			found.Depth = max(found.Depth, level)
			expand(n.children, level+1, found)
		}
	}
}

// author writes a random document, and the tree that it means.
type author struct {
	*rand.Rand
	fragments           []*node
	definitions         string
	declared, variables []string
}

func (a *author) selections(room int) (nodes []*node, text string) {
	for i := range 1 + a.IntN(3) {
		n, inner := &node{}, ""
		kind := a.IntN(5)
		if kind == 0 && len(a.fragments) > 0 {
			chosen := a.IntN(len(a.fragments))
			nodes, text = append(nodes, a.fragments[chosen]), text+fmt.Sprintf(" ...F%d", chosen)
			continue
		}
		if room > 0 && a.IntN(3) > 0 {
			n.children, inner = a.selections(room - 1)
		}
		switch {
		case kind == 1 && inner != "":
			text += " ... on T " + inner
		case kind == 2 && inner != "":
			text += fmt.Sprintf(" ...F%d", len(a.fragments))
			a.definitions += fmt.Sprintf(" fragment F%d on T %s", len(a.fragments), inner)
			a.fragments = append(a.fragments, n)
		default:
			n.page = 1 + a.IntN(3)
			text += fmt.Sprintf(" alias%d: field%s %s", i, a.arguments(n.page), inner)
		}
		nodes = append(nodes, n)
	}
	return nodes, "{" + text + "}"
}

func (a *author) arguments(page int) string {
	if page == 1 {
		return ""
	}
	value, name := fmt.Sprint(page), fmt.Sprint("v", len(a.declared))
	switch a.IntN(3) {
	case 0:
		a.declared, value = append(a.declared, fmt.Sprintf("$%s: Int = %d", name, page)), "$"+name
	case 1:
		a.variables = append(a.variables, fmt.Sprintf("%q: %d", name, page))
		a.declared, value = append(a.declared, "$"+name+": Int = 99"), "$"+name
	}
	spellings := []string{"(first: %s)", "(id: 77, last: %s)", "(input: {offset: 40, limit: %s})", "(page: {size: %s})"}
	return fmt.Sprintf(spellings[a.IntN(len(spellings))], value)
}

func TestCostAgreesWithExpansion(t *testing.T) {
	for seed := range uint64(1000) {
		var want Cost
		var batch []string
		random := rand.New(rand.NewPCG(seed, 0))
		for range 1 + random.IntN(2) {
			a := author{Rand: random, declared: []string{"$unused: ID"}}
			nodes, text := a.selections(3)
			expand(nodes, 1, &want)
			text = "query(" + strings.Join(a.declared, ", ") + ") " + text + a.definitions
			batch = append(batch, jsonBody(text, "{"+strings.Join(a.variables, ", ")+"}"))
		}
		if got, err := post(asJSON, "["+strings.Join(batch, ",")+"]"); got != want || err != nil {
			t.Fatalf("seed %d: %v, %v; want %v for %s", seed, got, err, want, batch)
		}
	}
}
