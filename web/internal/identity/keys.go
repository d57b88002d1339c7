package identity

import (
	"net/http"
	"slices"
	"strings"
)

// MaxKeys bounds the look-ups that one request can cause. A buffer of this size passed to Keys
// never grows.
const MaxKeys = 4

const (
	issuedPrefix = "flj_"
	// The names are in the form that net/http stores them in, so that they index a Header directly.
	apiKeyHeader        = "X-Api-Key"
	authorizationHeader = "Authorization"
)

// Keys returns the distinct values that may be the caller's API key, written over into: those of
// X-API-Key, then those of Authorization, under any scheme or none.
// A client may repeat a header, or join its values with commas.
// whole is false if there are more than MaxKeys: the upstream might honour one that was left out.
func Keys(header http.Header, extensions, into []string) (keys []string, whole bool) {
	keys = into[:0]
	for _, name := range credentialHeadersAmong(extensions) {
		for _, line := range header[name] {
			for line != "" {
				var value string
				value, line = cutCredential(line)
				_, key := splitCredential(value)
				// A scheme's quoted parameters are no key, and nor is a scheme by itself.
				if name == authorizationHeader && (strings.Contains(key, `"`) || strings.EqualFold(key, "Bearer")) {
					continue
				}
				if key == "" || slices.Contains(keys, key) {
					continue
				}
				if len(keys) == MaxKeys {
					return keys, false
				}
				keys = append(keys, key)
			}
		}
	}
	return keys, true
}

// RemoveIssuedKeys takes the keys that Falaj issued out of a header, valid or not and under any
// scheme, and leaves every other credential as it was.
func RemoveIssuedKeys(header http.Header, extensions []string) {
	for _, name := range credentialHeadersAmong(extensions) {
		removeFromList(header, name, issued)
	}
}

var usualCredentialHeaders = [...]string{apiKeyHeader, authorizationHeader}

// credentialHeadersAmong returns those of credentialHeaders that are worth looking up, in their order.
func credentialHeadersAmong(extensions []string) []string {
	from := 1
	for _, name := range extensions {
		if name == apiKeyHeader {
			from = 0
		} else if readsAs(name, "x-api-key") {
			return credentialHeaders[:]
		}
	}
	return usualCredentialHeaders[from:]
}

func issued(credential string) bool {
	_, key := splitCredential(credential)
	return strings.HasPrefix(key, issuedPrefix)
}

func splitCredential(value string) (scheme, key string) {
	value = strings.TrimSpace(value)
	i := strings.IndexByte(value, ' ') // IndexAny takes a byte at a time.
	if tab := strings.IndexByte(value, '\t'); tab >= 0 && (i < 0 || tab < i) {
		i = tab
	}
	if i >= 0 {
		return value[:i], strings.TrimSpace(value[i:])
	}
	return "", value
}

// removeFromList removes elements from a comma-separated header, and the header if none is left.
// A line with nothing to remove stays byte for byte.
func removeFromList(header http.Header, name string, unwanted func(element string) bool) {
	lines := header[name]
	if len(lines) == 1 && !strings.Contains(lines[0], ",") && !unwanted(lines[0]) {
		return
	}
	kept := lines[:0]
	for _, line := range lines {
		if !strings.Contains(line, ",") {
			if !unwanted(line) {
				kept = append(kept, line)
			}
			continue
		}
		wanted, all := 0, 0
		for element := range strings.SplitSeq(line, ",") {
			if all++; !unwanted(element) {
				wanted++
			}
		}
		if wanted == all {
			kept = append(kept, line)
		} else if wanted > 0 {
			// It may add lines, which must not overwrite those still to be read.
			kept = append(slices.Clip(kept), linesWithout(line, unwanted)...)
		}
	}
	if len(kept) > 0 {
		header[name] = kept
	} else if lines != nil {
		delete(header, name)
	}
}

// linesWithout keeps a parameter that followed a removed element on a line of its own. Joined to
// what came before, it would make a credential that nobody has checked.
func linesWithout(line string, unwanted func(element string) bool) (lines []string) {
	var run []string
	afterGap := false
	for element := range strings.SplitSeq(line, ",") {
		if unwanted(element) {
			afterGap = true
			continue
		}
		if afterGap && run != nil && strings.Contains(element, "=") {
			lines, run = append(lines, strings.TrimSpace(strings.Join(run, ","))), nil
		}
		run, afterGap = append(run, element), false
	}
	return append(lines, strings.TrimSpace(strings.Join(run, ",")))
}
