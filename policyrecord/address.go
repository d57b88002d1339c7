package policyrecord

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// parseWebAddress reads an http or https URL with no query or fragment. Its problems never
// repeat the text, where a password or token may hide.
func parseWebAddress(text string) (*url.URL, *Problem) {
	u, err := url.Parse(text)
	switch {
	case err == nil && u.User != nil:
		return nil, problem("url_password", nil)
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, problem("bad_url", nil)
	case strings.ContainsAny(text, "?#"):
		return nil, problem("url_query", nil)
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return nil, problem("bad_url", nil)
	}
	if !strings.HasPrefix(u.Host, "[") {
		if u.Host, err = idna.Punycode.ToASCII(strings.ToLower(strings.TrimRight(u.Host, ":"))); err != nil {
			return nil, problem("bad_url", nil)
		}
	}
	return u, nil
}

// parseBaseURL gives a URL that a path or a fragment can be appended to.
func parseBaseURL(text string) (string, *Problem) {
	u, p := parseWebAddress(text)
	if p != nil {
		return "", p
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// parseEndpoint gives a URL to fetch. Some providers tell their key sets apart by a query.
func parseEndpoint(text string) (string, *Problem) {
	base, query, _ := strings.Cut(text, "?")
	u, p := parseWebAddress(base)
	switch {
	case strings.Contains(text, "#") || query != "" && !validPart(query):
		return "", problem("bad_url", nil)
	case p != nil:
		return "", p
	}
	u.RawQuery = query
	return u.String(), nil
}

// parseOrigin gives an origin exactly as a browser sends it, so that it can be compared as text.
func parseOrigin(text string) (string, *Problem) {
	if text == "*" {
		return text, nil
	}
	u, p := parseWebAddress(text)
	if p != nil || strings.Trim(u.Path, "/") != "" || strings.Contains(u.Host, "*") {
		return "", problem("bad_origin", nil)
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort), nil
}

func parseNetwork(text string) (string, *Problem) {
	prefix, ok := ReadNetwork(text)
	switch {
	case !ok:
		return "", problem("bad_network", Args{"Value": quoted(text)})
	case prefix.IsSingleIP():
		return prefix.Addr().String(), nil
	}
	return prefix.String(), nil
}

// readPrefix reads a network or one address. IPv4 in its IPv6 form becomes IPv4, as peers do.
func readPrefix(text string) (netip.Prefix, bool) {
	prefix, err := netip.ParsePrefix(text)
	if address, addressErr := netip.ParseAddr(text); addressErr == nil {
		prefix, err = address.Prefix(address.BitLen())
	}
	if err == nil && prefix.Addr().Is4In6() {
		const mappedBits = 96
		prefix, err = prefix.Addr().Unmap().Prefix(prefix.Bits() - mappedBits)
	}
	return prefix.Masked(), err == nil
}

// ReadNetwork reads a network or one address, as the policy file spells them.
func ReadNetwork(text string) (netip.Prefix, bool) { return readPrefix(plainDigits(text)) }
