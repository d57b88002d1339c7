package evidence

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Redacted stands for what a release leaves out.
const Redacted = "redacted"

// shortestSecret keeps a password such as "postgres" from being taken for a secret wherever that word stands.
const shortestSecret = 12

var (
	issuedPrefixes = []string{"flj_", "fljadm_", "whsec_"}

	anyURL = regexp.MustCompile(`[A-Za-z][A-Za-z0-9+.-]*://\S+`)
	// issuedSecret is an API key, an admin token or a webhook secret that Falaj made.
	issuedSecret = regexp.MustCompile(`(` + strings.Join(issuedPrefixes, "|") + `)[\w+/=-]{20,}`)
	tenantPath   = regexp.MustCompile(`^tenants\.(?:.*(\.overrides\..*|\.plan)|.*)$`)
)

// Secrets are those that a server was given, which no pattern could find.
type Secrets []string

// sought is longest first, since one may begin with another.
func (s Secrets) sought() []string {
	long := slices.DeleteFunc(slices.Clone(s), func(secret string) bool { return len(secret) < shortestSecret })
	slices.SortFunc(long, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return long
}

// In reports whether a file holds one of the secrets, or one that Falaj issued.
func (s Secrets) In(content []byte) bool {
	holds := func(text string) bool { return bytes.Contains(content, []byte(text)) }
	return slices.ContainsFunc(s.sought(), holds) || slices.ContainsFunc(issuedPrefixes, holds) && issuedSecret.Match(content)
}

// Redact returns a copy that may leave the deployment. It goes through every text of the release,
// so that a member added later is covered too.
//
// A URL keeps only its scheme and host, since a token may be anywhere in the rest. A secret
// goes wherever it was pasted, and so does the id of a tenant with an override.
func (r Release) Redact(secrets Secrets) (redacted Release, err error) {
	encoded, err := json.Marshal(r)
	if err != nil {
		return Release{}, err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	var tree any
	if err = decoder.Decode(&tree); err == nil {
		encoded, err = json.Marshal(secrets.redactTree(tree))
	}
	if err == nil {
		err = json.Unmarshal(encoded, &redacted)
	}
	if err != nil {
		return Release{}, err
	}
	// The digest of a subject would let a reader test guesses at what was left out of it.
	redactRun(redacted.Run, Subject{Settings: redacted.Settings}.Digest())
	for _, version := range redacted.Publications() {
		redactRun(version.Basis.Run, "")
		for _, raise := range version.Basis.Raises {
			for i, path := range raise.Paths {
				raise.Paths[i] = tenantPath.ReplaceAllString(path, "tenants."+Redacted+"$1")
			}
		}
	}
	return redacted, nil
}

func redactRun(run *Run, subject string) {
	if run == nil {
		return
	}
	run.Subject = subject
	hide := func(remark Remark) {
		if remark.Args["Caller"] == "override" {
			remark.Args["Name"] = Redacted
		}
	}
	for _, scenario := range run.Scenarios {
		for _, finding := range scenario.Findings {
			hide(finding.Remark)
		}
		for _, remark := range scenario.Remarks {
			hide(remark)
		}
	}
}

func (s Secrets) redactTree(tree any) any {
	switch tree := tree.(type) {
	case string:
		return s.RedactText(tree)
	case []any:
		for i := range tree {
			tree[i] = s.redactTree(tree[i])
		}
	case map[string]any:
		for name := range tree {
			tree[name] = s.redactTree(tree[name])
		}
	}
	return tree
}

// RedactText cuts the URLs in a text to their hosts, and takes out the secrets and those that Falaj issued.
func (s Secrets) RedactText(text string) string {
	for _, secret := range s.sought() {
		text = strings.ReplaceAll(text, secret, Redacted)
	}
	return issuedSecret.ReplaceAllString(anyURL.ReplaceAllStringFunc(text, redactURL), "${1}"+Redacted)
}

// redactURL leaves a URL that the policy file still accepts where it stood.
func redactURL(found string) string {
	address := strings.TrimRight(found, `.,;:!)>"'،؛؟»`)
	scheme, rest, _ := strings.Cut(address, "://")
	end := strings.IndexAny(rest+"/", `/?#\`)
	host, rest := rest[strings.LastIndexByte(rest[:end], '@')+1:end], rest[end:]
	// With a slash in a password, what looks like the host is part of the credentials.
	if _, err := url.Parse("//" + host); err != nil || strings.Contains(rest, "@") {
		host = Redacted
	}
	if strings.Contains(rest, "{operation}") {
		rest = "/" + Redacted + "/{operation}"
	} else if rest != "" && rest != "/" {
		rest = "/" + Redacted
	}
	return scheme + "://" + host + rest + found[len(address):]
}
