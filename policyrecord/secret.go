package policyrecord

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// An address that Falaj fetches may name secrets, which stay names until the moment of a request.
// Only variables with the prefix can be named: whoever edits the policy chooses where they are sent,
// and must not reach the rest of the process's environment that way.
const secretSyntax = `\$\{` + SecretVariables + `[A-Z0-9_]+\}`

// SecretVariables begins the name of every variable that a policy can name.
const SecretVariables = "FALAJ_SECRET_"

var (
	secretForm = regexp.MustCompile(secretSyntax)
	// secretUser is a user and password of which nothing secret is written out. Some providers take a key as the user.
	secretUser   = regexp.MustCompile(`^(?:[\w.~-]*:` + secretSyntax + `|` + secretSyntax + `(?::(?:` + secretSyntax + `)?)?)@$`)
	addressParts = regexp.MustCompile(`(?s)^([^/?#]*//)([^/?#]*@)?([^/?#]*)(.*)$`)
)

func (t Type) holdsSecrets() bool { return t == TypeEndpoint || t == TypeStatusURL }

func secretName(written string) string { return written[len("${") : len(written)-len("}")] }

// blankSecrets gives an address that url.Parse can read, with the same scheme and host.
func blankSecrets(address string) string { return secretForm.ReplaceAllString(address, "x") }

// parseFetched reads an address that may name secrets anywhere but in its scheme and host.
func (f Field) parseFetched(text string) (string, *Problem) {
	parts := addressParts.FindStringSubmatch(text)
	if parts == nil {
		parts = []string{text, "", "", text, ""}
	}
	origin, user, rest := parts[1]+parts[3], parts[2], parts[4]
	switch {
	case strings.Contains(origin, "${"):
		return "", problem("secret_in_host", nil)
	case strings.Contains(blankSecrets(text), "${"):
		return "", problem("secret_name", nil)
	case user != "" && f.Path == "identity.lookup.url": // Its Authorization is the caller's.
		return "", problem("url_password", nil)
	case user != "" && !secretUser.MatchString(user):
		return "", problem("secret_written_out", nil)
	}
	canonical, p := f.parseTyped(origin + blankSecrets(rest))
	switch {
	case p != nil || !secretForm.MatchString(text):
		return canonical, p
	case strings.ContainsFunc(rest, invisible):
		return "", problem("bad_url", nil)
	}
	origin, p = parseBaseURL(origin)
	return strings.Replace(origin, "//", "//"+user, 1) + rest, p
}

// FillSecrets returns an address with the value of each secret that it names, escaped. The result
// is for one request: it must not be stored, shown or logged.
func FillSecrets(address string, getenv func(name string) string) (filled string, err error) {
	filled = secretForm.ReplaceAllStringFunc(address, func(written string) string {
		value := getenv(secretName(written))
		if value == "" {
			err = cmp.Or(err, fmt.Errorf("%s is not set in this process's environment", secretName(written)))
		}
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	})
	if err != nil {
		return "", err
	}
	return filled, nil
}

func (p *Policy) unsetSecrets() (problems Problems) {
	if p.setup == nil || p.setup.Getenv == nil {
		return nil
	}
	for path, value := range p.Settings {
		for _, written := range slices.Compact(secretForm.FindAllString(value.Text, -1)) {
			if name := secretName(written); p.setup.Getenv(name) == "" {
				problems = append(problems, problem("secret_unset", Args{"Name": name}).at(path)...)
			}
		}
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return ComparePaths(a.Path, b.Path) })
	return problems
}
