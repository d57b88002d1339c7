package policyrecord

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// YAML writes the settings as a policy file that parses back equal.
func (s Settings) YAML() []byte {
	if len(s) == 0 { // An empty file is taken for a mistake.
		return []byte("deployment: {}\n")
	}
	s = s.Clone()
	var out bytes.Buffer
	var open []string // the sections that the previous setting lay in
	paths := s.Paths()
	for i, path := range paths {
		field, _ := FieldAt(path)
		if i+1 < len(paths) && within(paths[i+1], path) {
			continue
		}
		names := strings.Split(path, ".")
		depth := 0
		for depth < min(len(open), len(names)-1) && open[depth] == names[depth] {
			depth++
		}
		if depth == 0 && out.Len() > 0 {
			out.WriteString("\n")
		}
		for ; depth < len(names)-1; depth++ {
			fmt.Fprintf(&out, "%*s%s:\n", 2*depth, "", yamlText(names[depth]))
		}
		fmt.Fprintf(&out, "%*s%s:%s\n", 2*depth, "", yamlText(names[depth]), yamlValue(field, s[path], 2*depth+2))
		open = names[:depth]
	}
	return out.Bytes()
}

func yamlValue(field Field, value Value, indent int) string {
	switch {
	case field.Type == TypeEntry:
		return " {}"
	case field.Type == TypeCount || field.Type == TypeBool || field.Type.IsDecimal():
		return " " + value.Text
	case !field.Type.IsList():
		return " " + yamlText(value.Text)
	case field.Type == TypeStatuses:
		return " [" + strings.TrimPrefix(strings.Join(value.List, ", "), NoStatuses) + "]"
	case field.Type == TypePrices:
		return yamlPrices(value.List, indent)
	}
	var out strings.Builder
	for _, item := range value.List {
		text := yamlText(item)
		if route, long := longRoute(field, item); long {
			text = yamlRoute(route)
		}
		fmt.Fprintf(&out, "\n%*s- %s", indent, "", text)
	}
	return out.String()
}

// longRoute returns an item that is a route with options.
func longRoute(field Field, item string) (Route, bool) {
	if field.Type != TypeRoutes {
		return Route{}, false
	}
	route, _ := parseRoute(item)
	return route, route.Match != item
}

func yamlRoute(route Route) string {
	text := "{match: " + strconv.Quote(route.Match)
	for _, field := range routeOptions {
		switch value := route.option(field.Path); {
		case value == "":
		case field.Type == TypeCount || field.Type == TypeChoice:
			text += ", " + field.Path + ": " + value
		default:
			text += ", " + field.Path + ": " + strconv.Quote(value)
		}
	}
	return text + "}"
}

func yamlPrices(items []string, indent int) string {
	var out strings.Builder
	for _, item := range items {
		row := SplitPriceRow(item)
		var cells []string
		for _, column := range priceColumns {
			if cell := row.Cells[column.Path]; cell != "" {
				cells = append(cells, column.Path+":"+yamlValue(column, Value{Text: cell}, 0))
			}
		}
		fmt.Fprintf(&out, "\n%*s%s: {%s}", indent, "", strconv.Quote(row.Model), strings.Join(cells, ", "))
	}
	return out.String()
}

func jsonPrices(items []string) map[string]any {
	table := map[string]any{}
	for _, item := range items {
		row, cells := SplitPriceRow(item), map[string]any{}
		for name, cell := range row.Cells {
			cells[name] = jsonValue(*priceSchema.child(name).field, Value{Text: cell})
		}
		table[row.Model] = cells
	}
	return table
}

func jsonRoute(route Route) map[string]any {
	long := map[string]any{"match": route.Match}
	for _, field := range routeOptions {
		if value := route.option(field.Path); value != "" {
			long[field.Path] = jsonValue(field, Value{Text: value})
		}
	}
	return long
}

var (
	// plainText needs no quotes in any YAML reader, unless it is also plainWord.
	plainText = regexp.MustCompile(`^(?:[\pL/]|\d+(?:/|ms$|[smhd]$|[kKMGT]i?B$))(?:[\pL\pN _./@{}-]|:[/\d])*$`)
	plainWord = regexp.MustCompile(`(?i)^(?:null|true|false|yes|no|on|off|y|n)$`)
)

func yamlText(text string) string {
	if plainText.MatchString(text) && !plainWord.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// JSON writes the settings as a policy file that parses back equal. For the flat form that
// versions store, use encoding/json.
func (s Settings) JSON() []byte {
	root := map[string]any{}
	for _, path := range s.Paths() {
		field, _ := FieldAt(path)
		at := root
		for name := range strings.SplitSeq(parent(path), ".") {
			inner, ok := at[name].(map[string]any)
			if !ok {
				inner = map[string]any{}
				at[name] = inner
			}
			at = inner
		}
		at[field.Name()] = jsonValue(field, s[path])
	}
	data, _ := json.MarshalIndent(root, "", "  ") // maps, lists, text and numbers always encode
	return append(data, '\n')
}

func jsonValue(field Field, value Value) any {
	switch {
	case field.Type == TypeEntry:
		return map[string]any{}
	case field.Type == TypeBool:
		return value.Text == "true"
	case field.Type == TypeNumber || field.Type == TypeMultiplier:
		return json.Number(value.Text)
	case field.Type == TypeCount:
		n, _ := strconv.ParseInt(value.Text, 10, 64)
		return n
	case !field.Type.IsList():
		return value.Text
	case field.Type == TypePrices:
		return jsonPrices(value.List)
	case field.Type == TypeStatuses && value.String() == NoStatuses:
		return []any{}
	}
	items := make([]any, len(value.List))
	for i, item := range value.List {
		items[i] = item
		if route, long := longRoute(field, item); long {
			items[i] = jsonRoute(route)
		}
	}
	return items
}
