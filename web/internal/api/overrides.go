package api

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func (a *api) overrideCalls() {
	register(a, holdable(operation("PUT /tenants/{id}/overrides/{class}", admin, "put-override", "Give a tenant its own limits in a class")), a.putOverride)
	perform(a, operation("DELETE /tenants/{id}/overrides/{class}", admin, "remove-override", "Return a tenant to its plan's limits in a class"), a.removeOverride)
}

// statedLimits is limits by scope, each as the policy file spells it.
type statedLimits map[policyrecord.Scope]json.RawMessage

// Schema names the fields, and leaves their values to the policy's own parser.
func (statedLimits) Schema(huma.Registry) *huma.Schema {
	limit := &huma.Schema{Type: huma.TypeObject, Description: "As in the policy file.", Properties: map[string]*huma.Schema{}}
	for _, field := range policyrecord.LimitFields() {
		limit.Properties[field.Path] = &huma.Schema{}
	}
	scopes := &huma.Schema{Type: huma.TypeObject, AdditionalProperties: false, Properties: map[string]*huma.Schema{}}
	for _, scope := range policyrecord.CallerScopes() {
		scopes.Properties[string(scope)] = limit
	}
	return scopes
}

func (s statedLimits) parse() (policyrecord.Limits, error) {
	limits := policyrecord.Limits{}
	var problems policyrecord.Problems
	for _, scope := range slices.Sorted(maps.Keys(s)) {
		var limit policyrecord.Limit
		err := limit.UnmarshalJSON(s[scope])
		wrong, invalid := errors.AsType[policyrecord.Problems](err)
		if err != nil && !invalid {
			return nil, err
		}
		for _, p := range wrong {
			p.Path = string(scope) + "." + p.Path
			problems = append(problems, p)
		}
		limits[scope] = limit
	}
	return limits, problems.Err()
}

type overrideView struct {
	Class   string       `json:"class"`
	Limits  statedLimits `json:"limits"`
	Reason  string       `json:"reason"`
	Expires time.Time    `json:"expires,omitzero"`
	Expired bool         `json:"expired" doc:"An expired override stays listed for a day."`
}

func (c *call) viewOverride(o tenant.Override) overrideView {
	limits := statedLimits{}
	for scope, limit := range o.Limits {
		limits[scope], _ = limit.MarshalJSON() // A limit always encodes.
	}
	return overrideView{o.Class, limits, o.Reason, o.Expires.UTC(), !o.Active(c.now)}
}

// OverridePath is embedded in the input of a call on one override.
type OverridePath struct {
	TenantPath
	Class string `path:"class"`
}

type newOverride struct {
	Limits  statedLimits `json:"limits"`
	Reason  string       `json:"reason,omitempty"`
	Expires time.Time    `json:"expires,omitzero" doc:"By default, never."`
}

// TenantMembers lets a tenant's members stand beside others.
type TenantMembers = tenantView

type overriddenView struct {
	TenantMembers
	Holding
}

type overriddenOutput struct {
	Status   int
	Location string `header:"Location" doc:"With 202, the draft that the override is held as."`
	Body     overriddenView
}

func (a *api) putOverride(c *call, in *struct {
	OverridePath
	Urgent
	Body newOverride
}) (*overriddenOutput, error) {
	limits, err := in.Body.Limits.parse()
	if err != nil {
		return nil, err
	}
	override := tenant.Override{Class: in.Class, Limits: limits, Reason: in.Body.Reason, Expires: in.Body.Expires}
	result, err := a.desk().SetOverride(c, c.actor(), in.ID, override, in.option())
	outcome, err := a.published(c, result, false, err)
	if err != nil {
		return nil, err
	}
	view, err := a.getTenant(c, &in.TenantPath)
	return &overriddenOutput{outcome.Status, outcome.Location, overriddenView{view, outcome.Body.Holding}}, err
}

func (a *api) removeOverride(c *call, in *OverridePath) error {
	return a.Tenants.RemoveOverride(c, c.actor(), in.ID, in.Class)
}
