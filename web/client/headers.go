package client

import (
	"errors"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	keyHeader       = "Idempotency-Key"
	reasonHeader    = "Falaj-Reason"
	operationHeader = "Falaj-Operation-Id"

	// longestWait keeps sums of waits from overflowing.
	longestWait = 10 * 365 * 24 * time.Hour
)

// credentialHeaders are those by which the gateway tells callers apart.
var credentialHeaders = []string{"Authorization", "X-Api-Key", "Cookie", "Falaj-Tenant"}

func seconds(n float64) time.Duration {
	return time.Duration(min(n, longestWait.Seconds()) * float64(time.Second))
}

// retryAfter is zero for a header that is absent, malformed or past. A date is read against the
// answer's own, since the two clocks may differ.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if n, err := strconv.ParseUint(value, 10, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return seconds(float64(n))
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if theirs, err := http.ParseTime(header.Get("Date")); err == nil {
		now = theirs
	}
	return min(max(0, at.Sub(now)), longestWait)
}

// unquoted is the id in an Idempotency-Key, which may be a quoted string.
func unquoted(key string) string {
	if len(key) < 2 || key[0] != '"' || key[len(key)-1] != '"' {
		return key
	}
	return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(key[1 : len(key)-1])
}

// reading is what an answer says of one limit. Times are in seconds, and zero where not stated.
type reading struct {
	name                 string
	slots                bool
	quota, window, burst float64
	remaining, reset     float64
}

var (
	memberPattern    = regexp.MustCompile(`"([^"]*)"((?:; *[a-z*][a-z0-9_.*-]*(?:=(?:"[^"]*"|[^;,]*))?)*)`)
	parameterPattern = regexp.MustCompile(`; *([a-z-]+)=(\d{1,15})\b`)
)

func numbers(parameters string) map[string]float64 {
	found := map[string]float64{}
	for _, match := range parameterPattern.FindAllStringSubmatch(parameters, -1) {
		found[match[1]], _ = strconv.ParseFloat(match[2], 64) // The pattern admits only digits.
	}
	return found
}

// readLimits returns the limits to pace by. Waiting does not help with a quota or a limit of zero,
// and a limit by field is another allowance for each value.
func readLimits(header http.Header) (readings []reading) {
	members := func(name string) [][]string {
		return memberPattern.FindAllStringSubmatch(strings.Join(header.Values(name), ","), maxLimits)
	}
	standings := map[string]map[string]float64{}
	for _, member := range members("Ratelimit") {
		standings[member[1]] = numbers(member[2])
	}
	for _, member := range members("Ratelimit-Policy") {
		name, policy := member[1], numbers(member[2])
		remaining, stated := standings[name]["r"]
		slots := strings.Contains(member[2], `qu="concurrent-requests"`)
		if !stated || policy["q"] == 0 || name == "plan.quota" || strings.Contains(name+".", ".field.") ||
			!slots && strings.Contains(member[2], "qu=") {
			continue
		}
		r := reading{name, slots, policy["q"], policy["w"], policy["falaj-burst"], remaining, standings[name]["t"]}
		if r.burst == 0 {
			r.burst = r.quota
		}
		readings = append(readings, r)
	}
	return readings
}
