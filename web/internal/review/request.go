package review

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/route"
	"github.com/falaj-gateway/falaj/web/internal/gateway"
	"github.com/falaj-gateway/falaj/web/internal/inspect"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// Meeting is what a request would meet under the live policy, whatever is left of its allowances.
type Meeting struct {
	Version uint64
	// Method and Path are the request as it was understood.
	Method, Path string
	// Own is set for a path that the gateway answers itself, under no class.
	Own bool
	// Refusal is why the request would be refused before any limit is counted, if it would.
	Refusal enforce.Reason
	// Problem says what is wrong with the path. Where nothing is enforced, such a request passes.
	Problem *policyrecord.Problem
	// Classes has the likeliest first, and more than one if servers read the request differently.
	Classes []ClassMet
	// Across are the limits of the tenant's plan and of the deployment.
	Across []*enforce.Limit
}

// ClassMet is a class that a request is in, with the class's own limits for its caller.
type ClassMet struct {
	enforce.Match
	Limits []*enforce.Limit
}

// Question is a request as a person describes it. Only Target is needed.
type Question struct {
	// Method is GET by default. Target is a path, a whole address, or a request line.
	Method, Target string
	// Host beats that of Target.
	Host string
	// With only a Tenant the caller has a key, with only a Credential it is a tenant with no plan,
	// and with neither it proves no tenant.
	Tenant, Credential string
}

var (
	methodForm = regexp.MustCompile(`^[A-Z][A-Z_-]{0,31}$`)
	// targetForm takes a path, a whole address, or a request line as a log has it.
	targetForm = regexp.MustCompile(`(?s)^(?:([A-Z]+) +)?(?:(?i:https?)://([^/?#]*))?([^?#]*?)(?:\?([^#]*?))?(?:#.*?)?(?: HTTP/[\d.]+)?$`)
)

// Request says what a request would meet. An error is a *records.Error.
func Request(n *node.Node, q Question) (Meeting, error) {
	parts := targetForm.FindStringSubmatch(strings.Trim(q.Target, " \t\r\n\u00a0\u200e\u200f\u2066\u2068\u2069"))
	version := n.Gate.Live()
	m := Meeting{
		Version: version.Number, Method: cmp.Or(parts[1], strings.ToUpper(locales.Typed(q.Method)), http.MethodGet),
		Path: "/" + strings.TrimPrefix(parts[3], "/"),
	}
	if !methodForm.MatchString(m.Method) {
		return Meeting{}, records.Invalid("tester_method", nil)
	}
	of, credential, err := q.caller(n.Tenants)
	if err != nil {
		return Meeting{}, err
	}
	hosts, err := q.hosts(parts[2])
	if err != nil {
		return Meeting{}, err
	}
	if m.Own = strings.HasPrefix(m.Path, gateway.OwnPrefix); m.Own {
		return m, nil
	}
	matches := m.classify(version, enforce.Target{Path: m.Path, Hosts: hosts, Credential: credential}, parts[4])
	for _, match := range matches {
		met := ClassMet{Match: match}
		for _, limit := range version.Limits(match.Class().Name, of, n.Clock.Now()) {
			if limit.Level == policyrecord.LevelClass {
				met.Limits = append(met.Limits, limit)
			} else if !slices.ContainsFunc(m.Across, func(known *enforce.Limit) bool { return known.Name == limit.Name }) {
				m.Across = append(m.Across, limit)
			}
		}
		m.Classes = append(m.Classes, met)
	}
	m.Refusal = m.refusal(version, matches, of)
	return m, nil
}

func (q Question) caller(tenants *tenant.Directory) (*tenant.Tenant, policyrecord.Credential, error) {
	id, credential := locales.Typed(q.Tenant), policyrecord.Credential(q.Credential)
	switch of := tenants.Tenant(id); {
	case credential != "" && !slices.Contains(policyrecord.Credentials(), q.Credential):
		return nil, "", records.Invalid("tester_credential", nil)
	case of != nil:
		return of, cmp.Or(credential, policyrecord.CredentialKey), nil
	case id != "":
		return nil, "", records.NotFound("tenant_not_found", records.Args{"Tenant": id})
	case credential != "":
		return &tenant.Tenant{}, credential, nil
	}
	return nil, "", nil
}

// hosts forgives a whole address whose host no route could name, such as [::1].
func (q Question) hosts(ofTarget string) ([]string, error) {
	typed := locales.Typed(q.Host)
	host, problems := policyrecord.ParseHost((&url.URL{Host: cmp.Or(typed, ofTarget)}).Hostname())
	switch {
	case problems == nil:
		return []string{host}, nil
	case typed != "":
		return nil, records.Invalid("tester_host", nil)
	}
	return nil, nil
}

func (m *Meeting) classify(version *enforce.Version, target enforce.Target, query string) []enforce.Match {
	var err error
	if target.Methods, err = inspect.Methods(&http.Request{Method: m.Method, URL: &url.URL{RawQuery: query}}, nil, nil, nil); err != nil {
		m.Problem = &policyrecord.Problem{Code: "route.ambiguous"} // With no body, there can only be too many overrides.
		return nil
	}
	matches, err := version.Classify(target, nil)
	if cause, refused := errors.AsType[*route.Error](err); refused {
		m.Problem = &policyrecord.Problem{Code: "route." + cause.Code, Args: cause.Args}
	}
	return matches
}

// refusal follows the order of enforce.Gate.Admit.
func (m *Meeting) refusal(version *enforce.Version, matches []enforce.Match, of *tenant.Tenant) enforce.Reason {
	switch {
	case m.Problem != nil && !version.ObservesAll:
		return enforce.BadRequest
	case of == nil:
		reason, _ := version.Unverified(matches)
		return reason
	// A path that cannot be read has no matches here, and passes in the default class.
	case of.Suspended && (enforce.Suspends(matches) || m.Problem != nil && !classIn(version.Policy, "").IsExempt(policyrecord.ExemptSuspension)):
		return enforce.TenantSuspended
	}
	return enforce.Admitted
}
