package api

import (
	"cmp"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/web/internal/review"
)

func (a *api) reviewCalls() {
	answer(a, takingFile(operation("POST /policy/preview", admin, "preview-policy",
		"What making a policy live would change, and whom it would have refused in the last 24 hours")), a.previewPolicy)
	answer(a, operation("GET /policy/drafts/{draft}/preview", support, "preview-draft",
		"What publishing a draft would change, and whom it would have refused in the last 24 hours"), a.previewDraft)
	a.trialCalls()
	answer(a, operation("GET /policy/test", support, "test-request", "The class, route, weight and limits that a request meets"), a.testRequest)
}

type previewView struct {
	Against   uint64       `json:"against_version" doc:"The live version."`
	Changes   []changeView `json:"changes" nullable:"false"`
	Loosens   bool         `json:"loosens" doc:"Some change may let more through."`
	Conflicts []string     `json:"conflicts" nullable:"false" doc:"Settings that were changed elsewhere since the base. They keep a draft from being published."`
	Warnings  []fault      `json:"warnings" nullable:"false" doc:"What is valid but probably not meant. None keeps the policy from being published."`
	Impact    impactView   `json:"impact"`
	Approval  *verdictView `json:"approval,omitempty" doc:"For a change that loosens an enforced limit."`
}

type impactView struct {
	From       time.Time          `json:"from"`
	To         time.Time          `json:"to"`
	Total      estimateView       `json:"total" doc:"Of all tenants, listed or not."`
	Keyless    int64              `json:"keyless" doc:"Requests that passed with no valid key, and would have got 401."`
	Worse      int                `json:"tenants_refused_more" doc:"At most, as is the next."`
	Better     int                `json:"tenants_refused_less"`
	Tenants    []tenantImpactView `json:"tenants" nullable:"false" doc:"At most 100, the worst affected first."`
	BlindSpots []string           `json:"blind_spots" nullable:"false" enum:"routes,bounds,identity,spending,bursts,concurrency,scopes" doc:"Parts of the change that are not estimated."`
	Incomplete bool               `json:"incomplete" doc:"The record has a gap in this time."`
}

type estimateView struct {
	Requests     int64 `json:"requests"`
	Live         int64 `json:"refused_live" doc:"Really refused for their rate, from the record."`
	Proposed     int64 `json:"refused_proposed" doc:"If each minute's requests were spread evenly."`
	ProposedMost int64 `json:"refused_proposed_most" doc:"If they came all at once."`
	Observed     int64 `json:"observed_proposed" doc:"Over a changed limit that only observes."`
	ObservedMost int64 `json:"observed_proposed_most"`
}

type tenantImpactView struct {
	Tenant   string       `json:"tenant"`
	Estimate estimateView `json:"estimate"`
}

func (a *api) viewPreview(c *call, reviewed review.Review) previewView {
	impact := reviewed.Impact
	return previewView{
		Against: reviewed.Against, Changes: each(reviewed.Changes, viewChange), Loosens: reviewed.Loosens(),
		Conflicts: append([]string{}, reviewed.Conflicts...),
		Warnings:  each(reviewed.Warnings, c.viewWarning), Approval: a.viewVerdict(c, reviewed.Verdict),
		Impact: impactView{
			From: impact.From.UTC(), To: impact.To.UTC(), Total: estimateView(impact.Estimate), Keyless: impact.Keyless,
			Worse: impact.Worse, Better: impact.Better, Incomplete: len(impact.Gaps) > 0,
			Tenants:    each(impact.Tenants, func(i history.Impact) tenantImpactView { return tenantImpactView{i.Tenant, estimateView(i.Estimate)} }),
			BlindSpots: each(impact.BlindSpots, func(spot history.BlindSpot) string { return string(spot) }),
		},
	}
}

type previewPolicyInput struct {
	Base    uint64 `query:"base" doc:"The version that the policy was copied from; by default the live one. Tenants are taken as they are now, not as the file lists them."`
	RawBody []byte `contentType:"application/yaml"`
}

func (a *api) previewPolicy(c *call, in *previewPolicyInput) (previewView, error) {
	file, err := parsePolicy(in.RawBody)
	if err != nil {
		return previewView{}, err
	}
	reviewed, err := review.Edit(c, a.Node, c.actor(), publish.Edit{Base: cmp.Or(in.Base, a.Publisher.Live().Number), Settings: file.Settings})
	return a.viewPreview(c, reviewed), err
}

func (a *api) previewDraft(c *call, in *DraftPath) (previewView, error) {
	reviewed, err := review.Draft(c, a.Node, c.actor(), in.Draft)
	return a.viewPreview(c, reviewed), err
}
