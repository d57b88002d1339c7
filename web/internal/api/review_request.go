package api

import (
	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/web/internal/overview"
	"github.com/falaj-gateway/falaj/web/internal/review"
)

type testRequestInput struct {
	Method     string `query:"method" doc:"GET by default."`
	Path       string `query:"path" required:"true" doc:"As a caller would send it. A whole address will do."`
	Tenant     string `query:"tenant" doc:"A tenant's id. With neither this nor a credential, the caller proves no tenant."`
	Host       string `query:"host" doc:"By default that of the path, if it is a whole address."`
	Credential string `query:"credential" enum:"key,jwt,cookie" doc:"What proves the caller; key if only a tenant is given. Without a tenant, the caller is one with no plan."`
}

type meetingView struct {
	Version uint64            `json:"policy_version"`
	Method  string            `json:"method"`
	Path    string            `json:"path"`
	Own     bool              `json:"own" doc:"The gateway answers this path itself, under no class."`
	Refusal string            `json:"refusal,omitempty" enum:"bad_request,unauthenticated,tenant_suspended" doc:"Why the request is refused before any limit is counted."`
	Problem *fault            `json:"problem,omitempty" doc:"What is wrong with the path. Where nothing is enforced, such a request passes."`
	Classes []classMetView    `json:"classes" nullable:"false" doc:"More than one if servers read the request differently. It then meets the limits of each."`
	Across  []tenantLimitView `json:"across_classes" nullable:"false" doc:"The limits of the plan and the deployment. No limit here says what remains."`
}

type classMetView struct {
	Class  string            `json:"class"`
	Route  string            `json:"route,omitempty" doc:"Absent if no route matches."`
	Weight int64             `json:"weight"`
	Limits []tenantLimitView `json:"limits" nullable:"false"`
}

func (a *api) testRequest(c *call, in *testRequestInput) (meetingView, error) {
	met, err := review.Request(a.Node, review.Question{Method: in.Method, Target: in.Path, Tenant: in.Tenant, Host: in.Host, Credential: in.Credential})
	viewLimit := func(limit *enforce.Limit) tenantLimitView { return c.viewStanding(overview.Standing{Limit: limit}) }
	view := meetingView{
		Version: met.Version, Method: met.Method, Path: met.Path, Own: met.Own, Refusal: string(met.Refusal), Across: each(met.Across, viewLimit),
		Classes: each(met.Classes, func(class review.ClassMet) classMetView {
			return classMetView{class.Class().Name, class.Route, class.Weight, each(class.Limits, viewLimit)}
		}),
	}
	if met.Problem != nil {
		view.Problem = &fault{Code: met.Problem.Code, Message: phrase.Problem(c.printer, *met.Problem)}
	}
	return view, err
}
