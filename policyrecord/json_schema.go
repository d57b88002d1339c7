package policyrecord

import (
	"maps"
	"strconv"
	"strings"
	"unicode"
)

// keywords are one node of a JSON Schema.
type keywords = map[string]any

// JSONSchema describes the policy file to editors, in draft 7, which they read best. It knows each
// setting's name and form, but none of the rules between settings. describe may return nothing.
func JSONSchema(describe func(Field) string) map[string]any {
	root := schemaWriter{describe}.section(schema)
	root["$schema"], root["title"] = "http://json-schema.org/draft-07/schema#", "Falaj policy"
	return root
}

type schemaWriter struct{ describe func(Field) string }

// section allows null, which is what YAML makes of a heading with nothing under it.
func (w schemaWriter) section(at *place) keywords {
	section := keywords{"type": []string{"object", "null"}, "additionalProperties": false}
	if at.named() {
		section["additionalProperties"] = w.place(at.children[anyName])
		return section
	}
	properties, required := keywords{}, []string{}
	for _, name := range at.names {
		child := at.children[name]
		if properties[name] = w.place(child); child.field != nil && child.field.Required {
			required = append(required, name)
		}
	}
	if section["properties"] = properties; len(required) > 0 {
		section["required"] = required
	}
	return section
}

func (w schemaWriter) place(at *place) (node keywords) {
	switch {
	case at.field == nil:
		return w.section(at)
	case at.field.Type == TypeEntry:
		node = w.section(at)
	case len(at.names) > 0: // a switch, or the section that turns it on
		node = w.section(at)
		node["type"] = []string{"object", "boolean"}
	default:
		node = w.field(*at.field)
	}
	if description := w.describe(*at.field); description != "" {
		node["description"] = description
	}
	return node
}

func (w schemaWriter) field(f Field) keywords {
	item := func(at *place) keywords {
		node := w.section(at)
		node["type"] = "object"
		return node
	}
	switch {
	case f.Type == TypeKeys:
		return keywords{"type": []string{"array", "null"}, "items": item(keySchema)}
	case f.Type == TypePrices:
		return keywords{"type": []string{"object", "null"}, "additionalProperties": item(priceSchema)}
	case f.Type == TypeRoutes && f.Path != "match":
		route := w.section(routeSchema)
		route["type"] = []string{"string", "object"}
		return keywords{"type": []string{"array", "string", "null"}, "items": route}
	case f.Type.IsList() && f.Type != TypeRoutes: // One item may stand in the list's place.
		return keywords{"type": []string{"array", "string", "integer", "null"}, "items": scalarSchema(f)}
	}
	node := scalarSchema(f)
	if f.Default != "" {
		node["default"] = f.Default
		if n, err := strconv.ParseInt(f.Default, 10, 64); err == nil {
			node["default"] = n
		} else if f.Type == TypeBool {
			node["default"] = f.Default == "true"
		}
	}
	return node
}

func scalarSchema(f Field) keywords {
	node := keywords{"type": "string"}
	switch f.Type {
	case TypeBool:
		node["type"] = "boolean"
	case TypeChoice, TypeChoices:
		node["enum"] = f.Allowed
	case TypeCount, TypeSize:
		maps.Copy(node, keywords{"type": []string{"integer", "string"}, "minimum": f.Min, "maximum": f.Max})
	case TypeMoney:
		maps.Copy(node, keywords{"type": []string{"number", "string"}, "minimum": 0})
	case TypeNumber, TypeMultiplier, TypeShare, TypeStatuses, TypeBodyPath, TypeParameter, TypeCookies:
		node["type"] = []string{"number", "string"}
	case TypeText:
		if node["type"] = []string{"string", "number", "boolean", "null"}; f.Required {
			node["type"] = []string{"string", "number", "boolean"}
		}
	}
	if form, example := writtenForm(f.Type); form != "" {
		node["pattern"], node["examples"] = "^ *(?:"+form+") *$", []string{example}
		node["patternErrorMessage"] = "Write it like " + example // Editors otherwise show the pattern.
	}
	return node
}

// writtenForm gives a type's spellings in the syntax that Go and JavaScript share. It leaves ranges,
// and the grouping of digits, to the parser.
func writtenForm(t Type) (pattern, example string) {
	const (
		digit  = `[0-9٠-٩۰-۹]`
		count  = `\+?` + digit + `(?:[,٬ _]?` + digit + `)*(?:[.٫]00?)?`
		amount = digit + `(?:[,٬ _]?` + digit + `)*(?:[.٫]` + digit + `+)?`
	)
	var times, sizes []string
	for _, unit := range timeUnits {
		times = append(times, unit.words)
	}
	for _, unit := range sizeUnits {
		sizes = append(sizes, unit.words)
	}
	unit, per := anyOfWords(times...), `(?:/| `+anyOfWords("per")+` )`
	parts := `(?:` + amount + ` *` + unit + ` *)`
	cycle := ` *(?:` + per + `| a | في ) *` + anyOfWords(dailyWords, monthlyWords)
	switch t {
	case TypeCount:
		return count, "100"
	case TypeDuration:
		return parts + `+`, "90s"
	case TypeRate:
		return count + ` *` + anyOfWords("r req request requests") + `? *` + per + ` *(?:` + unit + `|` + parts + `+)`, "600/min"
	case TypeSize:
		return amount + ` *` + anyOfWords(sizes...) + `?`, "1MiB"
	case TypeQuota:
		return count + cycle, "20000/month"
	case TypeBudget:
		return `.*` + digit + `.*` + cycle, "200.00/month"
	case TypeURL, TypeEndpoint, TypeStatusURL:
		return anyOfWords("http https") + `://.+`, "https://api.example.com"
	default:
		return "", ""
	}
}

// anyOfWords matches in any letter case, for which a schema's pattern has no flag.
func anyOfWords(lists ...string) string {
	var pattern strings.Builder
	for _, r := range strings.Join(strings.Fields(strings.Join(lists, " ")), "|") {
		if lower, upper := unicode.ToLower(r), unicode.ToUpper(r); lower != upper {
			pattern.WriteString(string([]rune{'[', lower, upper, ']'}))
		} else {
			pattern.WriteRune(r)
		}
	}
	return "(?:" + pattern.String() + ")"
}
