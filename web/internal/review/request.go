package review

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/route"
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

// ownPrefix opens the paths that the gateway answers itself.
const ownPrefix = "/.falaj/"

var (
	methodForm = regexp.MustCompile(`^[A-Z][A-Z_-]{0,31}$`)
	// targetForm takes a path, a whole address, or a request line as a log has it.
	targetForm = regexp.MustCompile(`(?s)^(?:([A-Z]+) +)?(?:(?i:https?)://[^/?#]*)?([^?#]*?)(?:\?([^#]*?))?(?:#.*?)?(?: HTTP/[\d.]+)?$`)
)

// Request says what a request would meet. The method defaults to GET, and with no tenant the
// caller has no key. An error is a *records.Error.
func Request(n *node.Node, method, target, tenantID string) (Meeting, error) {
	parts := targetForm.FindStringSubmatch(strings.Trim(target, " \t\r\n\u00a0\u200e\u200f\u2066\u2068\u2069"))
	version := n.Gate.Live()
	m := Meeting{
		Version: version.Number, Method: cmp.Or(parts[1], strings.ToUpper(locales.Typed(method)), http.MethodGet),
		Path: "/" + strings.TrimPrefix(parts[2], "/"),
	}
	if !methodForm.MatchString(m.Method) {
		return Meeting{}, records.Invalid("tester_method", nil)
	}
	tenantID = locales.Typed(tenantID)
	of := n.Tenants.Tenant(tenantID)
	if of == nil && tenantID != "" {
		return Meeting{}, records.NotFound("tenant_not_found", records.Args{"Tenant": tenantID})
	}
	if m.Own = strings.HasPrefix(m.Path, ownPrefix); m.Own {
		return m, nil
	}
	matches := m.classify(version, parts[3])
	for _, match := range matches {
		met := ClassMet{Match: match}
		m.Across = nil
		for _, limit := range version.Limits(match.Class().Name, of, n.Clock.Now()) {
			if limit.Level == policyrecord.LevelClass {
				met.Limits = append(met.Limits, limit)
			} else {
				m.Across = append(m.Across, limit)
			}
		}
		m.Classes = append(m.Classes, met)
	}
	m.Refusal = m.refusal(version.Policy, of)
	return m, nil
}

func (m *Meeting) classify(version *enforce.Version, query string) []enforce.Match {
	methods, err := inspect.Methods(&http.Request{Method: m.Method, URL: &url.URL{RawQuery: query}}, nil, nil)
	if err != nil { // With no body, there can only be too many overrides.
		m.Problem = &policyrecord.Problem{Code: "route.ambiguous"}
		return nil
	}
	matches, err := version.Classify(methods, m.Path, nil)
	if cause, refused := errors.AsType[*route.Error](err); refused {
		m.Problem = &policyrecord.Problem{Code: "route." + cause.Code, Args: cause.Args}
	}
	return matches
}

// refusal follows the order of enforce.Gate.Admit.
func (m *Meeting) refusal(policy *policyrecord.Policy, of *tenant.Tenant) enforce.Reason {
	enforcing := policy.Deployment.Mode == policyrecord.Enforce
	for _, class := range policy.Classes {
		enforcing = enforcing || class.Mode == policyrecord.Enforce
	}
	if m.Problem != nil && enforcing {
		return enforce.BadRequest
	}
	if of != nil && of.Suspended {
		return enforce.TenantSuspended
	}
	for _, met := range m.Classes {
		if of == nil && needsKey(policy, met.Class()) {
			return enforce.Unauthenticated
		}
	}
	return enforce.Admitted
}
