package policyrecord

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Bounds on names, which travel in headers and in the store's keys.
const (
	MaxNameBytes = 48
	MaxIDBytes   = 128
)

// NoTenant stands in a path or a filter for the callers who proved no tenant.
const NoTenant = "-"

var nameForm = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

// ValidID reports whether id can name a tenant or a user: printable ASCII without spaces, slash
// or braces, at most MaxIDBytes long, and not NoTenant. It does not allocate.
func ValidID(id string) bool {
	return id != "" && id != NoTenant && len(id) <= MaxIDBytes && !strings.ContainsFunc(id, func(r rune) bool {
		return r <= ' ' || r > '~' || r == '/' || r == '{' || r == '}'
	})
}

func checkID(id string) *Problem {
	if !ValidID(id) {
		return problem("bad_id", Args{"Value": quoted(id), "Max": int64(MaxIDBytes)})
	}
	return nil
}

// CheckPlanName says why name cannot name a plan.
func CheckPlanName(name string) Problems { return checkName(name).at("plans") }

// CheckClassName says why name cannot name a class.
func CheckClassName(name string) Problems { return checkClassName(name).at("classes") }

func checkName(name string) *Problem {
	if len(name) > MaxNameBytes || !nameForm.MatchString(name) {
		return problem("bad_name", Args{"Value": quoted(name), "Max": int64(MaxNameBytes)})
	}
	return nil
}

// checkClassName also refuses the words that name limits and callers outside any class.
func checkClassName(name string) *Problem {
	if slices.Contains([]string{"plan", "deployment", "unverified"}, strings.ToLower(name)) {
		return problem("reserved_name", Args{"Value": name})
	}
	return checkName(name)
}

// checkKeyOf checks a name that the user chose, by the section that holds it.
func checkKeyOf(section, name string) *Problem {
	switch section {
	case "tenants":
		return checkID(name)
	case "classes":
		return checkClassName(name)
	default:
		return checkName(name)
	}
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

// nearMiss returns the candidate that word was probably meant to be.
func nearMiss(word string, candidates []string) (string, bool) {
	word = strings.ToLower(quoted(word))
	best, bestDistance := "", 2+len(word)/5
	for _, candidate := range candidates {
		distance := editDistance(word, strings.ToLower(candidate))
		if distance < bestDistance && distance < len(candidate) {
			best, bestDistance = candidate, distance
		}
	}
	return best, best != ""
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			substitute := d[i-1][j-1]
			if a[i-1] != b[j-1] {
				substitute++
			}
			d[i][j] = min(d[i-1][j]+1, d[i][j-1]+1, substitute)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
