package api

import (
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
)

func (a *api) emergencyCalls() {
	answer(a, operation("GET /policy/emergencies", support, "list-emergencies", "The emergency raises in force, the first to expire first"), a.listEmergencies)
	answer(a, operation("POST /policy/emergencies/{emergency}/renew", admin, "renew-emergency", "Make an emergency raise last longer"), a.renewEmergency)
	register(a, holdable(operation("POST /policy/emergencies/{emergency}/keep", admin, "keep-emergency", "Make an emergency raise permanent, on evidence")), a.keepEmergency)
	register(a, operation("DELETE /policy/emergencies/{emergency}", admin, "end-emergency", "Undo an emergency raise now"), a.endEmergency)
}

// Urgent is embedded in the input of a call that may raise a limit.
type Urgent struct {
	Emergency string `query:"emergency" doc:"A reason for a raise to go live without its evidence, until it expires."`
	For       string `query:"for" doc:"How long an emergency lasts, such as 2h. The default and the most is 24h."`

	asked bool
}

// Resolve notes a reason that is present and empty, which is refused rather than taken for none.
func (u *Urgent) Resolve(ctx huma.Context) []error {
	r, _ := humago.Unwrap(ctx)
	u.asked = r.URL.Query().Has("emergency") || u.For != ""
	return nil
}

// option is nil unless an emergency was asked for.
func (u *Urgent) option() publish.Option {
	if !u.asked {
		return nil
	}
	return publish.InEmergency(publish.Urgency{Reason: u.Emergency, For: u.For})
}

type emergencyView struct {
	ID       uint64        `json:"id"`
	Version  uint64        `json:"version,omitempty" doc:"The version that it made, unless it changed only overrides."`
	Actor    records.Actor `json:"actor"`
	Reason   string        `json:"reason"`
	Declared time.Time     `json:"declared"`
	Renewed  time.Time     `json:"renewed,omitzero"`
	Expires  time.Time     `json:"expires"`
	Undoes   []string      `json:"undoes" nullable:"false" doc:"The settings and overrides that go back when it ends."`
}

func viewEmergency(e publish.Emergency) emergencyView {
	return emergencyView{e.ID, e.Version, e.Actor, e.Reason, e.Declared, e.Renewed, e.Expires, e.Undoes()}
}

func (a *api) listEmergencies(*call, *struct{}) (list[emergencyView], error) {
	return listOf(a.Publisher.Pending().Emergencies, "", viewEmergency), nil
}

// EmergencyPath is embedded in the input of a call on one emergency.
type EmergencyPath struct {
	Emergency uint64 `path:"emergency"`
}

type emergencyRenewal struct {
	Reason string `json:"reason"`
	For    string `json:"for,omitempty" doc:"From now, such as 2h. The default and the most is 24h."`
}

func (a *api) renewEmergency(c *call, in *struct {
	EmergencyPath
	Body emergencyRenewal
}) (emergencyView, error) {
	renewed, err := a.Publisher.RenewEmergency(c, c.actor(), in.Emergency, publish.Urgency(in.Body))
	return viewEmergency(renewed), err
}

func (a *api) keepEmergency(c *call, in *EmergencyPath) (*publicationOutput, error) {
	draft, err := a.Publisher.KeepEmergency(c, c.actor(), in.Emergency)
	if err != nil {
		return nil, err
	}
	return a.submit(c, func() (publish.Result, error) {
		return a.Publisher.PublishDraft(c, c.actor(), draft.ID, draft.Revision)
	})
}

func (a *api) endEmergency(c *call, in *EmergencyPath) (*publicationOutput, error) {
	result, err := a.Publisher.EndEmergency(c, c.actor(), in.Emergency)
	return a.published(c, result, false, err)
}
