package graphql

import (
	"errors"
	"fmt"

	"github.com/vektah/gqlparser/v2/ast"
)

// place is where a selection stands. Introspection is the one part of a schema that is known.
type place uint8

const (
	inData place = iota
	inIntrospection
	// inMembers is inside a list of a type's fields, interfaces or possible types.
	inMembers
	places
)

// nestedMembers is the length assumed of a list of a type's members inside another such list. Tools
// never nest them, and each nesting multiplies the answer.
const nestedMembers = 100

// fragment is counted once for each place, however often it is spread.
type fragment struct {
	selections ast.SelectionSet
	open       bool
	counted    [places]bool
	cost       [places]Cost
}

type counter struct {
	call      *call
	defaults  map[string]sizes
	fragments map[string]*fragment
	err       error
}

// count gives the cost of a document's dearest operation, whichever one the request names.
func count(document *ast.QueryDocument, from *call) (Cost, error) {
	c := counter{call: from, defaults: map[string]sizes{}, fragments: map[string]*fragment{}}
	for _, definition := range document.Fragments {
		if c.fragments[definition.Name] != nil {
			return Cost{}, fmt.Errorf("fragment %q is defined twice", definition.Name)
		}
		if len(definition.VariableDefinition) > 0 {
			return Cost{}, errors.New("a fragment has variables of its own")
		}
		c.fragments[definition.Name] = &fragment{selections: definition.SelectionSet}
	}
	// Operations share their defaults, so that a fragment costs the same in all of them.
	for _, operation := range document.Operations {
		for _, v := range operation.VariableDefinitions {
			if v.DefaultValue != nil {
				c.defaults[v.Variable] = c.defaults[v.Variable].or(c.value(v.DefaultValue))
			}
		}
	}
	var worst Cost
	for _, operation := range document.Operations {
		worst = worst.or(c.selections(operation.SelectionSet, inData))
	}
	// A server walks unused fragments too, when it validates.
	for _, definition := range document.Fragments {
		if c.fragments[definition.Name].counted == [places]bool{} {
			worst = worst.or(c.spread(definition.Name, inData))
		}
	}
	return worst, c.err
}

func (c *counter) selections(set ast.SelectionSet, at place) Cost {
	var total Cost
	for _, selection := range set {
		if c.err != nil {
			break
		}
		switch s := selection.(type) {
		case *ast.Field:
			total = total.beside(c.field(s, at))
		case *ast.InlineFragment:
			total = total.beside(c.selections(s.SelectionSet, at))
		case *ast.FragmentSpread:
			total = total.beside(c.spread(s.Name, at))
		}
	}
	return total
}

func (c *counter) spread(name string, at place) Cost {
	f := c.fragments[name]
	switch {
	case f == nil:
		c.err = fmt.Errorf("fragment %q is not defined", name)
		return Cost{}
	case f.open:
		c.err = fmt.Errorf("fragment %q spreads itself", name)
	case !f.counted[at]:
		f.open = true
		f.cost[at] = c.selections(f.selections, at)
		f.open, f.counted[at] = false, true
	}
	return f.cost[at]
}

func (c *counter) field(f *ast.Field, at place) Cost {
	page, level := c.page(f), int64(1)
	switch f.Name {
	case "__schema", "__type":
		at = max(at, inIntrospection)
	case "fields", "inputFields", "interfaces", "possibleTypes":
		if at == inMembers {
			page = max(page, nestedMembers)
		}
		if at == inIntrospection {
			at = inMembers
		}
	case "ofType":
		// It only unwraps a list or a non-null, and tools chain it nine deep.
		if at != inData {
			level = 0
		}
	}
	inside := c.selections(f.SelectionSet, at)
	each := 1 + inside.Complexity
	if each > Unbounded/page {
		return Cost{level + inside.Depth, Unbounded}
	}
	return Cost{level + inside.Depth, page * each}
}

// page is how many items a field asks for, and at least one.
func (c *counter) page(f *ast.Field) int64 {
	var arguments sizes
	for _, argument := range f.Arguments {
		arguments.hold(argument.Name, c.value(argument.Value))
	}
	if len(f.SelectionSet) == 0 {
		// The size of a scalar is rarely a page: avatarUrl(size: 512).
		return max(1, arguments.page)
	}
	return max(1, arguments.page, arguments.amount)
}

func (c *counter) value(v *ast.Value) sizes {
	var s sizes
	switch v.Kind {
	case ast.Variable:
		given, ok := c.call.variables[v.Raw]
		if ok && c.call.variablesAreCertain() {
			return given
		}
		return given.or(c.defaults[v.Raw])
	case ast.ListValue:
		for _, item := range v.Children {
			s = s.or(c.value(item.Value))
		}
	case ast.ObjectValue:
		for _, member := range v.Children {
			s.hold(member.Name, c.value(member.Value))
		}
	case ast.IntValue, ast.FloatValue, ast.StringValue, ast.BlockValue:
		s = sizeOf(v.Raw)
	}
	return s
}
