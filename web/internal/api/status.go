package api

import (
	"net/netip"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/identity"
)

func (a *api) statusCalls() {
	answer(a, operation("GET /status", support, "get-status", "The live policy version, and what needs attention"), a.getStatus)
}

type statusView struct {
	Time             time.Time            `json:"time"`
	Deployment       string               `json:"deployment"`
	Mode             string               `json:"mode" enum:"enforce,observe"`
	PolicyVersion    uint64               `json:"policy_version"`
	Tenants          int                  `json:"tenants"`
	Outage           *outageView          `json:"outage,omitempty" doc:"Present while the counter store is down."`
	Restores         []restoreView        `json:"restores,omitempty" doc:"Those that no admin has acknowledged."`
	IdentitySources  []identitySourceView `json:"identity_sources" nullable:"false" doc:"Those that the policy configures."`
	UntrustedProxies []string             `json:"untrusted_proxies" nullable:"false" doc:"Private peers whose forwarding headers are ignored."`
	TrustLine        string               `json:"trust_line,omitempty" doc:"The line under deployment that would trust them."`
}

type identitySourceView struct {
	Source     string    `json:"source" enum:"jwt,lookup"`
	State      string    `json:"state" enum:"untried,up,down" doc:"How the last call to it went."`
	Since      time.Time `json:"since,omitzero"`
	Fault      string    `json:"fault,omitempty" enum:"unreachable,timeout,status,too_large,not_json,no_tenant,no_keys" doc:"Why it is down."`
	Detail     string    `json:"detail,omitempty"`
	KeysExpire time.Time `json:"keys_expire,omitzero" doc:"Until when the keys already fetched verify tokens."`
}

func viewIdentitySource(source identity.SourceStatus) identitySourceView {
	view := identitySourceView{Source: source.Source, State: string(source.State), Since: source.Since.UTC(), KeysExpire: source.KeysExpire.UTC()}
	if fault := source.LastFault; fault != nil && source.State == identity.StateDown {
		view.Fault, view.Detail = string(fault.Code), fault.Detail
	}
	return view
}

type outageView struct {
	Since   time.Time         `json:"since"`
	Classes []classOutageView `json:"classes" nullable:"false"`
}

type classOutageView struct {
	Class         string    `json:"class"`
	Action        string    `json:"action" enum:"fallback,reject" doc:"What the class is doing now."`
	FallbackUntil time.Time `json:"fallback_until,omitzero"`
}

func (a *api) getStatus(c *call, _ *struct{}) (statusView, error) {
	live := a.Gate.Live()
	deployment := live.Policy.Deployment
	peers := a.Gateway.Proxies.List(deployment.TrustedProxies)
	status := statusView{
		Time: c.now.UTC(), Deployment: deployment.Name, Mode: string(deployment.Mode), PolicyVersion: live.Number,
		Tenants: a.Tenants.Len(), UntrustedProxies: each(peers, netip.Addr.String),
		IdentitySources: each(a.Verifier.Status(), viewIdentitySource), Restores: each(a.Restores.Waiting(), viewRestore),
	}
	if len(peers) > 0 {
		status.TrustLine = identity.TrustLine(deployment.TrustedProxies, peers...)
	}
	if outage := a.Gate.Outage(c.now); outage != nil {
		status.Outage = &outageView{Since: outage.Since.UTC(), Classes: each(outage.Classes, viewClassOutage)}
	}
	return status, nil
}

func viewClassOutage(state enforce.ClassOutage) classOutageView {
	action := policyrecord.Fallback
	if state.FallbackUntil.IsZero() {
		action = policyrecord.Reject
	}
	return classOutageView{state.Class, string(action), state.FallbackUntil.UTC()}
}
