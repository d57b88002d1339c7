package identity

import (
	"crypto/sha256"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const (
	// maxCredentialBytes is twice what most servers take in one header. A longer one proves nothing.
	maxCredentialBytes = 16 << 10
	cookieHeader       = "Cookie"
	// usualCookies is how many named cookies can be read without allocating.
	usualCookies = 4
)

// digest stands for a credential wherever one is remembered.
type digest [sha256.Size]byte

// credential is what one lookup is asked about: a header's value, a pair of them, or cookies.
type credential struct {
	apiKey, authorization string
	// cookies has a value, or "", for each name in the lookup's settings.
	cookies []string
	digest  digest
}

func newCredential(apiKey, authorization string, cookies []string) credential {
	// No header holds a line feed, so different credentials never give the same text.
	text := append(make([]byte, 0, 2048), apiKey...)
	text = append(append(text, '\n'), authorization...)
	for _, value := range cookies {
		text = append(append(text, '\n'), value...)
	}
	return credential{apiKey, authorization, cookies, sha256.Sum256(text)}
}

func (c credential) tooLong() bool {
	size := len(c.apiKey) + len(c.authorization)
	for _, value := range c.cookies {
		size += len(value)
	}
	return size > maxCredentialBytes
}

// header is all that the lookup learns of a request.
func (c credential) header(cookieNames []string) http.Header {
	var pairs []string
	for i, value := range c.cookies {
		if value != "" {
			pairs = append(pairs, cookieNames[i]+"="+value)
		}
	}
	header := http.Header{}
	for name, value := range map[string]string{
		apiKeyHeader: c.apiKey, authorizationHeader: c.authorization, cookieHeader: strings.Join(pairs, "; "),
	} {
		if value != "" {
			header.Set(name, value)
		}
	}
	return header
}

// CGI, and the frameworks descended from it, read an underscore as a hyphen.
var credentialHeaders = [...]string{
	apiKeyHeader, "X-Api_key", "X-Api.key", "X_api-Key", "X_api_key", "X_api.key", "X.api-Key", "X.api_key", "X.api.key",
	authorizationHeader,
}

// headerCredentials returns the distinct credentials that the upstream will find in the headers,
// API keys first, written over into. whole is false if there are more than MaxKeys.
func headerCredentials(header http.Header, into []credential) (sent []credential, whole bool) {
	sent = into[:0]
	for _, name := range credentialHeaders {
		for _, line := range header[name] {
			for line != "" {
				var value string
				if value, line = cutCredential(line); value == "" || issued(value) {
					continue
				}
				apiKey, authorization := value, ""
				if name == authorizationHeader {
					apiKey, authorization = "", value
				}
				if slices.ContainsFunc(sent, func(c credential) bool { return c.apiKey == apiKey && c.authorization == authorization }) {
					continue
				}
				if len(sent) == MaxKeys {
					return sent, false
				}
				sent = append(sent, newCredential(apiKey, authorization, nil))
			}
		}
	}
	return sent, true
}

// SplitAuthorization reports whether the upstream would get an Authorization of several parts, as
// lines or as a list. Servers join those, and may read from the whole a credential that no part is
// alone: `Token a=1` and `token=b` make one, as do `Bearer` and `b`. Keys that Falaj issued are no
// parts unless keepsIssued says that they are passed on.
func SplitAuthorization(header http.Header, keepsIssued bool) bool {
	parts := 0
	for _, line := range header[authorizationHeader] {
		for more := true; more; more = line != "" {
			var part string
			if part, line = cutCredential(line); keepsIssued || !issued(part) {
				parts++
			}
		}
	}
	return parts > 1
}

// cutCredential cuts a line at the first comma that does not lead to a further parameter, as the
// one in `Token token="a", nonce="b"` does.
func cutCredential(line string) (value, rest string) {
	value, rest, more := strings.Cut(line, ",")
	if scheme, key := splitCredential(value); more && strings.Contains(key, "=") && scheme != "" && !strings.EqualFold(scheme, "Bearer") && !issued(value) {
		for more {
			next, after, further := strings.Cut(rest, ",")
			if name, _, assigns := strings.Cut(next, "="); !assigns || strings.ContainsAny(strings.TrimSpace(name), " \t") || issued(next) {
				break
			}
			value, rest, more = line[:len(value)+1+len(next)], after, further
		}
	}
	return strings.TrimSpace(value), rest
}

// jar holds the named cookies of a request, by their place among the names. Of a repeated cookie
// some frameworks read the first and others the last, so it has both readings.
type jar struct {
	first, last []string
	// crowded is set if one name has more than two values.
	crowded bool
}

// readJar keeps the values in room, if they fit.
func readJar(header http.Header, names, room []string) jar {
	if len(room) < 2*len(names) {
		room = make([]string, 2*len(names))
	}
	j := jar{first: room[:len(names)], last: room[len(names) : 2*len(names)]}
	for _, line := range header[cookieHeader] {
		for pair := range strings.SplitSeq(line, ";") {
			if pair = strings.TrimSpace(pair); j.add(names, pair) {
				continue
			}
			// Some parsers also end a cookie at a comma or a blank.
			if strings.Contains(pair, ",") || strings.Contains(pair, " ") || strings.Contains(pair, "\t") {
				for inner := range strings.FieldsFuncSeq(pair, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' }) {
					j.add(names, inner)
				}
			}
		}
	}
	return j
}

// add reports whether pair is one of the named cookies.
func (j *jar) add(names []string, pair string) bool {
	name, value, _ := strings.Cut(pair, "=")
	i := slices.Index(names, name)
	if i < 0 {
		if decoded, err := url.PathUnescape(name); err == nil {
			name = decoded
		}
		name = strings.TrimSpace(name)
		i = slices.IndexFunc(names, func(known string) bool { return cookieReadsAs(name, known) })
	}
	if i < 0 {
		return false
	}
	switch value = strings.TrimSpace(value); {
	case value == "" || value == j.first[i] || value == j.last[i] || strings.HasPrefix(value, issuedPrefix):
	case j.first[i] == "":
		j.first[i], j.last[i] = value, value
	default:
		j.crowded = j.crowded || j.first[i] != j.last[i]
		j.last[i] = value
	}
	return true
}

// cookieReadsAs allows for ASP.NET, which ignores case, and PHP, which makes underscores of some marks.
func cookieReadsAs(name, known string) bool {
	if len(name) != len(known) {
		return false
	}
	for i := range len(name) {
		if !strings.EqualFold(name[i:i+1], known[i:i+1]) && (known[i] != '_' || !strings.Contains(". [", name[i:i+1])) {
			return false
		}
	}
	return true
}
