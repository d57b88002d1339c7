package policyrecord

import (
	_ "embed"
	"slices"
	"strings"
)

// zones has a line for each country: its code, then its time zones.
//
//go:embed zones.txt
var zones string

// regionOf returns the country that a time zone lies in; empty if it lies in none, as UTC.
func regionOf(zone string) string {
	for line := range strings.Lines(zones) {
		if words := strings.Fields(line); words[0] != "#" && slices.Contains(words[1:], zone) {
			return words[0]
		}
	}
	return ""
}

func parseRegion(text string) (string, *Problem) {
	code := strings.ToUpper(text)
	if len(code) != 2 || !strings.Contains(zones, "\n"+code+" ") {
		return "", problem("bad_region", Args{"Value": quoted(text)})
	}
	return code, nil
}
