package api

import (
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/web/release"
)

func (a *api) releaseCalls() {
	answer(a, operation("GET /releases", support, "list-releases", "The releases, newest first"), a.listReleases)
	answer(a, creating(operation("POST /releases", admin, "make-release", "Release the live version, running the acceptance suite if need be")), a.makeRelease)
	answer(a, operation("GET /releases/key", support, "get-release-key", "The public key that checks this deployment's bundles"), a.getReleaseKey)
	answer(a, operation("GET /releases/{release}", support, "get-release", "A release, with all that it pins"), a.getRelease)
	export := operation("GET /releases/{release}/bundle", support, "export-release", "A release as a signed zip")
	export.Responses = map[string]*huma.Response{"200": {
		Description: "The reports in both languages, release.json, policy.yaml, the attachments, and a signed manifest.",
		Content:     map[string]*huma.MediaType{release.ContentType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}},
	}}
	register(a, export, a.exportRelease)
}

type releaseView struct {
	Number    uint64             `json:"number"`
	Name      string             `json:"name"`
	Note      string             `json:"note"`
	Version   uint64             `json:"policy_version"`
	Binary    string             `json:"binary"`
	Made      time.Time          `json:"made"`
	By        records.Actor      `json:"by"`
	Suite     string             `json:"suite" enum:"passed,failed,nothing_applied,not_run"`
	Emergency bool               `json:"emergency" doc:"One of its versions went live as an emergency, or one was still in force."`
	Headline  string             `json:"headline,omitempty" doc:"This and all below are absent from a list."`
	Points    []releasePointView `json:"points,omitempty"`
	Record    any                `json:"record,omitempty" doc:"The bundle's release.json."`
}

type releasePointView struct {
	Concern string `json:"concern" enum:"good,warning,danger"`
	Label   string `json:"label"`
	Text    string `json:"text"`
}

func viewReleaseSummary(s evidence.Summary) releaseView {
	return releaseView{
		Number: s.Number, Name: s.Name, Note: s.Note, Version: s.Version, Binary: s.Binary, Made: s.Made,
		By: records.Actor{Kind: records.ActorKind(s.By.Kind), Name: s.By.Name}, Suite: string(s.Outcome), Emergency: s.Emergency,
	}
}

func (c *call) viewRelease(r evidence.Release, err error) (releaseView, error) {
	if err != nil {
		return releaseView{}, err
	}
	view, words := viewReleaseSummary(r.Summary), phrase.Release(c.printer, r)
	view.Headline, view.Record = words.Headline.Text, r
	view.Points = each(words.Points, func(p phrase.Point) releasePointView { return releasePointView{string(p.Concern), p.Label, p.Text} })
	return view, nil
}

func (a *api) listReleases(c *call, in *struct {
	Name string `query:"name" doc:"Only the release of this name, in any Arabic spelling."`
	Paging
}) (list[releaseView], error) {
	if in.Name == "" {
		page, err := release.Of(a.Node).List(c, in.request())
		return listOf(page.Items, page.Next, viewReleaseSummary), err
	}
	var found []evidence.Summary
	named, err := release.Of(a.Node).Named(c, in.Name)
	if named.Number != 0 {
		found = append(found, named)
	}
	return listOf(found, "", viewReleaseSummary), err
}

type releaseRequest struct {
	Name    string `json:"name"`
	Note    string `json:"note,omitempty"`
	Version uint64 `json:"policy_version,omitempty" doc:"If given, nothing is released unless this version is the live one."`
}

func (a *api) makeRelease(c *call, in *struct{ Body releaseRequest }) (releaseView, error) {
	return c.viewRelease(release.Of(a.Node).Make(c, c.actor(), release.Request(in.Body)))
}

type releaseKeyView struct {
	Algorithm string `json:"algorithm" enum:"Ed25519"`
	PEM       string `json:"pem"`
	SHA256    string `json:"sha256" doc:"The fingerprint: the digest of the key's DER form."`
}

func (a *api) getReleaseKey(c *call, _ *struct{}) (releaseKeyView, error) {
	key, err := release.Of(a.Node).PublicKey(c)
	if err != nil {
		return releaseKeyView{}, err
	}
	return releaseKeyView{"Ed25519", key.PEM(), key.Fingerprint()}, nil
}

type releaseInput struct {
	Release uint64 `path:"release" doc:"The release's number."`
}

func (a *api) getRelease(c *call, in *releaseInput) (releaseView, error) {
	return c.viewRelease(release.Of(a.Node).Get(c, in.Release))
}

func (a *api) exportRelease(c *call, in *releaseInput) (*huma.StreamResponse, error) {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		_, w := humago.Unwrap(ctx)
		if err := release.Of(a.Node).Send(c, w, in.Release); err != nil {
			refused := c.problemOf(err)
			writeJSON(w, refused.Status, problemType, refused)
		}
	}}, nil
}
