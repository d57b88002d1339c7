package probe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/gateway"
	"github.com/falaj-gateway/falaj/web/internal/identity"
	"github.com/falaj-gateway/falaj/web/internal/inspect"
)

const maxURLBytes = 1500

func (o Options) request(ctx context.Context) (*http.Request, error) {
	target, err := url.Parse(o.URL)
	if err != nil || target.Hostname() == "" || target.Scheme != "http" && target.Scheme != "https" || len(o.URL) > maxURLBytes {
		return nil, errors.New("the target is not a URL: give one such as https://staging.example.com/v1/items/1")
	}
	if target.User != nil {
		return nil, errors.New("the target has a user or password in it: give credentials with --header")
	}
	target.Path = cmp.Or(target.Path, "/")
	request, err := http.NewRequestWithContext(ctx, strings.ToUpper(o.Method), target.String(), bytes.NewReader(o.Body))
	if err != nil {
		return nil, errors.New("--method is not an HTTP method: give one such as GET or POST")
	}
	request.Header.Set("User-Agent", "falaj-probe")
	for name, values := range o.Header {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(strings.Join(values, "")) {
			return nil, errors.New(`a --header cannot be sent: write it as "Name: value"`)
		}
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	return request, nil
}

// allowedBy returns what the request weighs in the class, if the policy lets it be probed.
func (o Options) allowedBy(policy *policyrecord.Policy, request *http.Request) (weight int64, err error) {
	class := policy.Classes[o.Class]
	switch {
	case class == nil:
		return 0, fmt.Errorf("the policy has no class %q: use one of %s", o.Class, strings.Join(policy.ClassNames(), ", "))
	case class.Spend != nil:
		return 0, fmt.Errorf("%s is a paid class, which is never load tested: add a note or a report as its evidence", o.Class)
	case !o.Live && isUpstream(policy, request):
		return 0, fmt.Errorf("%s is the policy's own upstream, which serves real callers: name a staging server, or add --live to load it anyway", request.Host)
	}
	readings, err := read(policy, class, request)
	if err != nil {
		return 0, fmt.Errorf("the gateway would refuse that request as malformed: %w", err)
	}
	for _, r := range readings {
		own := slices.IndexFunc(r.matches, func(m enforce.Match) bool { return m.Class() == class })
		if own >= 0 && r.whole && (weight == 0 || r.matches[own].Weight < weight) {
			weight = r.matches[own].Weight
		}
		for _, match := range r.matches {
			// A guess that matches no route says nothing, even if the default class is paid.
			if match.Class().Spend != nil && (match.Route != "" || own >= 0 && r.whole) {
				return 0, fmt.Errorf("%s %s may fall in the paid class %s, which is never load tested: choose another route", request.Method, request.URL.EscapedPath(), match.Class().Name)
			}
		}
	}
	if weight == 0 {
		return 0, fmt.Errorf("%s %s is not a route of %s: change the URL's path, --method or --class", request.Method, request.URL.EscapedPath(), o.Class)
	}
	return weight, nil
}

// reading is the classes that a request is in under one guess at how it would reach the gateway.
type reading struct {
	matches []enforce.Match
	// whole is set if the path was taken as it is, or without the base path of the class's upstream.
	whole bool
}

// read tries every host and credential that a route could ask for, since staging has its own, and
// every ending of the path, since staging may have any base path.
func read(policy *policyrecord.Policy, class *policyrecord.Class, request *http.Request) (readings []reading, err error) {
	version, err := enforce.Prepare(0, policy)
	if err != nil {
		return nil, err
	}
	peeked := request.Clone(request.Context())
	peeked.Body, _ = request.GetBody() // It reads from memory.
	methods, err := inspect.Methods(peeked, identity.Extensions(peeked.Header, nil), func() bool { return true }, nil)
	if err != nil {
		return nil, err
	}
	hosts, base, path := []string{""}, "", request.URL.EscapedPath()
	for _, other := range policy.Classes {
		for _, route := range other.Routes {
			hosts = append(hosts, strings.Replace(route.Host, "*", "any", 1))
		}
	}
	if class.Upstream != nil {
		base = strings.TrimSuffix(class.Upstream.EscapedPath(), "/")
	}
	for _, host := range slices.Compact(slices.Sorted(slices.Values(hosts))) {
		for _, credential := range []policyrecord.Credential{"", policyrecord.CredentialKey, policyrecord.CredentialJWT, policyrecord.CredentialCookie} {
			for at := range len(path) {
				if path[at] != '/' {
					continue
				}
				matches, err := version.Classify(enforce.Target{Methods: methods, Path: path[at:], Hosts: []string{host}, Credential: credential}, nil)
				if err != nil && at == 0 {
					return nil, err
				}
				readings = append(readings, reading{matches, at == 0 || path[:at] == base})
			}
		}
	}
	return readings, nil
}

// isUpstream goes by name, and resolves none: staging often shares an address with production.
func isUpstream(policy *policyrecord.Policy, request *http.Request) bool {
	upstreams := []*url.URL{policy.Deployment.Upstream}
	for _, class := range policy.Classes {
		upstreams = append(upstreams, class.Upstream)
	}
	return slices.ContainsFunc(upstreams, func(upstream *url.URL) bool {
		return upstream != nil && (place(upstream.Host) == place(request.URL.Host) || place(upstream.Host) == place(request.Host))
	})
}

// place spells a host and port one way. The web's two usual ports count as one.
func place(hostPort string) [2]string {
	name, port := gateway.HostName(hostPort), strings.TrimLeft((&url.URL{Host: hostPort}).Port(), "0")
	if address, err := netip.ParseAddr(name); err == nil {
		if name = address.Unmap().String(); address.IsLoopback() || address.IsUnspecified() {
			name = "localhost"
		}
	}
	if port == "80" || port == "443" {
		port = ""
	}
	return [2]string{name, port}
}
