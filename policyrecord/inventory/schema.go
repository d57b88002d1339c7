package inventory

import (
	"maps"
	"slices"
)

// schema is all the parts that a value must satisfy at once.
type schema []value

// schemaOf follows references and allOf, and a choice that has only one branch other than null. Any
// other choice states nothing for certain.
func schemaOf(values ...value) (s schema) {
	for _, v := range values {
		s = s.with(v, maxHops)
	}
	return s
}

// maxParts bounds a schema whose allOf leads back to itself.
const maxParts = 64

func (s schema) with(v value, hops int) schema {
	if !v.present() || hops == 0 || len(s) == maxParts {
		return s
	}
	parts := append(v.get("allOf").items(), v.target())
	for _, choice := range []string{"anyOf", "oneOf"} {
		branches := slices.DeleteFunc(v.get(choice).items(), func(branch value) bool { return branch.get("type").text() == "null" })
		if len(branches) == 1 {
			parts = append(parts, branches[0])
		}
	}
	s = append(s, v)
	for _, part := range parts {
		s = s.with(part, hops-1)
	}
	return s
}

func (s schema) all(keyword string) (values []value) {
	for _, part := range s {
		if v := part.get(keyword); v.present() {
			values = append(values, v)
		}
	}
	return values
}

// says reports whether a keyword has that value, alone or in a list.
func (s schema) says(keyword, text string) bool {
	return slices.ContainsFunc(s.all(keyword), func(v value) bool {
		return slices.ContainsFunc(append(v.items(), v), func(item value) bool { return item.text() == text })
	})
}

func (s schema) isArray() bool { return s.says("type", "array") || s.all("items") != nil }

func (s schema) isFile() bool {
	return s.says("format", "binary") || s.says("type", "file") || s.all("contentMediaType") != nil && s.all("contentEncoding") == nil
}

func (s schema) element() schema { return schemaOf(s.all("items")...) }

func (s schema) propertyNames() []string {
	names := map[string]bool{}
	for _, properties := range s.all("properties") {
		for _, name := range properties.names() {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (s schema) property(name string) schema {
	return schemaOf(schema(s.all("properties")).all(name)...)
}

// most is the tightest value of a keyword such as maxItems; zero if none is stated.
func (s schema) most(keyword string) (most int64) {
	for _, v := range s.all(keyword) {
		most = tighter(most, v.count())
	}
	return most
}

// largest is the largest whole number that the schema allows; zero if none is stated.
func (s schema) largest() (most int64) {
	for _, part := range s {
		maximum, exclusive := part.get("maximum").count(), part.get("exclusiveMaximum")
		if exclusive.text() == "true" { // as before OpenAPI 3.1
			maximum--
		}
		var listed int64
		for _, choice := range part.get("enum").items() {
			listed = max(listed, choice.count())
		}
		most = tighter(tighter(most, maximum), tighter(exclusive.count()-1, listed))
	}
	return most
}

// tighter and looser combine two bounds, of which one that is not positive is no bound.
func tighter(a, b int64) int64 {
	if a <= 0 || b <= 0 {
		return max(a, b, 0)
	}
	return min(a, b)
}

func looser(a, b int64) int64 {
	if a <= 0 || b <= 0 {
		return 0
	}
	return max(a, b)
}
