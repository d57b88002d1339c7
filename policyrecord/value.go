package policyrecord

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // zones must resolve in a container that has no zone files
	"unicode"
	"unicode/utf8"
)

// maxValueBytes bounds one value or list item before any work is spent on it.
const maxValueBytes = 4096

// Parse reads a value as a person typed it and returns its canonical form. A list takes one item
// a line, and addresses may also be separated by commas or spaces. Blank text gives the zero Value.
func (f Field) Parse(text string) (Value, Problems) {
	if !f.Type.IsList() {
		canonical, p := f.parseOne(text)
		return Value{Text: canonical}, p.at(f.Path)
	}
	var value Value
	var problems Problems
	for _, item := range f.split(text) {
		problems = append(problems, f.addItem(&value, item).at(f.Path)...)
	}
	if problems != nil {
		return Value{}, problems
	}
	return value, nil
}

func (f Field) split(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return r == '\n' || r == '\r' || !f.Type.hasRows() && (r == ',' || r == '،' || unicode.IsSpace(r))
	})
}

// addItem drops a repeated address, which is harmless, and keeps a repeated route for Build to
// refuse, since its two weights may differ.
func (f Field) addItem(value *Value, item string) *Problem {
	canonical, p := f.parseOne(item)
	switch {
	case p != nil || canonical == "":
		return p
	case len(value.List) >= MaxListItems:
		return problem("too_many", Args{"Max": int64(MaxListItems)})
	case f.Type == TypePrices:
		return addPriceRow(value, canonical)
	case f.Type == TypeStatuses && len(value.List) > 0 && (canonical == NoStatuses) != (value.List[0] == NoStatuses):
		return problem("none_among_statuses", nil)
	case f.Type == TypeRoutes || !slices.Contains(value.List, canonical):
		value.List = append(value.List, canonical)
	}
	if f.Type == TypeStatuses {
		slices.Sort(value.List)
	}
	if f.Type == TypeChoices {
		slices.SortFunc(value.List, func(a, b string) int { return slices.Index(f.Allowed, a) - slices.Index(f.Allowed, b) })
	}
	return nil
}

// parseOne reads a single value, or one item of a list.
func (f Field) parseOne(text string) (string, *Problem) {
	switch {
	case len(text) > maxValueBytes:
		return "", problem("too_long", Args{"Max": int64(maxValueBytes / utf8.UTFMax)})
	case !utf8.ValidString(text):
		return "", problem("not_utf8", nil)
	case strings.Contains(text, "${") && !f.Type.holdsSecrets():
		return "", problem("environment", nil)
	}
	// Copying from a right-to-left page brings invisible marks along.
	text = strings.TrimFunc(text, invisible)
	if text == "" {
		return "", nil
	}
	parse := f.parseTyped
	if f.Type.holdsSecrets() {
		parse = f.parseFetched
	}
	canonical, p := parse(text)
	if p != nil {
		return "", p
	}
	return canonical, nil
}

func invisible(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

func (f Field) parseTyped(text string) (string, *Problem) {
	switch f.Type {
	case TypeText:
		return parseText(text, f.Max)
	case TypeChoice, TypeChoices:
		return f.parseChoice(text)
	case TypeBool:
		return parseBool(text)
	case TypeCount:
		n, p := parseCount(text, f.Min, f.Max)
		return strconv.FormatInt(n, 10), p
	case TypeDuration:
		d, p := parseDuration(text, time.Duration(f.Min), time.Duration(f.Max))
		return FormatDuration(d), p
	case TypeRate:
		rate, p := parseRate(text)
		return rate.String(), p
	case TypeURL:
		return parseBaseURL(text)
	case TypeZone:
		return parseZone(text)
	case TypeCurrency:
		return parseCurrency(text)
	case TypeRoutes:
		route, p := parseRoute(text)
		return route.String(), p
	case TypeNetworks:
		return parseNetwork(text)
	case TypeOrigins:
		return parseOrigin(text)
	case TypeSize:
		bytes, p := parseSize(text, f.Min, f.Max)
		return FormatSize(bytes), p
	case TypeEndpoint:
		return parseEndpoint(text)
	case TypeHost:
		return parseHost(text)
	case TypeRegion:
		return parseRegion(text)
	case TypeSource:
		return parseSource(text)
	case TypeBodyPath:
		return parseBodyPath(text)
	case TypeParameter:
		return parseParameter(text)
	case TypeCookies:
		return parseCookie(text)
	case TypeAlgorithms:
		return parseAlgorithm(text)
	case TypeNumber, TypeMultiplier, TypeShare:
		return f.parseNumber(text)
	default:
		return f.parseSpending(text)
	}
}

func (f Field) parseSpending(text string) (string, *Problem) {
	switch f.Type {
	case TypeMoney:
		typed, p := parseAmount(text)
		return typed.String(), p
	case TypeBudget:
		most, cycle, p := parseBudget(text)
		return most.String() + "/" + string(cycle), p
	case TypeQuota:
		quota, p := parseQuota(text)
		return quota.String(), p
	case TypePrices:
		return parsePriceRow(text)
	case TypeStatuses:
		return parseStatus(text)
	case TypeStatusURL:
		return parseStatusURL(text)
	default:
		return "", problem("want_section", nil)
	}
}

func parseText(text string, maxRunes int64) (string, *Problem) {
	text = strings.Join(strings.Fields(text), " ")
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "", problem("control_character", nil)
	}
	if int64(utf8.RuneCountInString(text)) > maxRunes {
		return "", problem("too_long", Args{"Max": maxRunes})
	}
	return text, nil
}

func (f Field) parseChoice(text string) (string, *Problem) {
	choice := strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(text), "-", "_"), " ", "_")
	if slices.Contains(f.Allowed, choice) {
		return choice, nil
	}
	return "", problem("bad_choice", Args{"Value": quoted(text), "Allowed": f.Allowed})
}

// parseAlgorithm takes only asymmetric algorithms: with a shared secret, whoever can check a token
// can also forge one.
func parseAlgorithm(text string) (string, *Problem) {
	known := strings.Fields("RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA")
	if i := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, text) }); i >= 0 {
		return known[i], nil
	}
	return "", problem("bad_algorithm", Args{"Value": quoted(text), "Allowed": known})
}

func parseBool(text string) (string, *Problem) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return "true", nil
	case "false", "no", "off":
		return "false", nil
	}
	return "", problem("bad_choice", Args{"Value": quoted(text), "Allowed": []string{"true", "false"}})
}

// parseZone refuses the names of the machine's own zone: one policy would then mean different
// windows on different machines.
func parseZone(text string) (string, *Problem) {
	if strings.EqualFold(text, "UTC") {
		return "UTC", nil
	}
	if _, err := time.LoadLocation(text); err != nil || strings.Contains(strings.ToLower(text), "local") {
		return "", problem("bad_zone", Args{"Value": quoted(text)})
	}
	return text, nil
}

var currencyForm = regexp.MustCompile(`^[A-Za-z]{3}$`)

func parseCurrency(text string) (string, *Problem) {
	if !currencyForm.MatchString(text) {
		return "", problem("bad_currency", Args{"Value": quoted(text)})
	}
	return strings.ToUpper(text), nil
}
