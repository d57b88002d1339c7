package api

import (
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

func (a *api) capacityCalls() {
	attach := creating(operation("POST /capacity/reports", admin, "add-capacity-report", "Attach a report, sent as the body, as evidence of capacity"))
	attach.MaxBodyBytes = capacity.MaxAttachmentBytes + 1 // huma refuses a body that reaches its bound.
	download := operation("GET /capacity/evidence/{evidence}/report", support, "get-capacity-report", "The report that is attached to some evidence")
	download.Responses = map[string]*huma.Response{"200": {
		Description: "The file, as it was attached.",
		Content:     map[string]*huma.MediaType{capacity.FileType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}},
	}}
	answer(a, operation("GET /capacity", support, "list-capacity", "Each class's demand beside its capacity, and then the deployment's"), a.listCapacity)
	answer(a, creating(operation("POST /capacity/notes", admin, "add-capacity-note", "Add a note as evidence of capacity")), a.addCapacityNote)
	answer(a, attach, a.addCapacityReport)
	answer(a, creating(operation("POST /capacity/probes", admin, "add-capacity-probe", "Record what falaj probe measured")), a.addCapacityProbe)
	register(a, download, a.getCapacityReport)
	perform(a, operation("DELETE /capacity/evidence/{evidence}", admin, "withdraw-evidence", "Withdraw a note, a report or a probe"), a.withdrawEvidence)
	perform(a, operation("DELETE /capacity/peaks/{class}", admin, "withdraw-peak", "Start a class's observed peak afresh"), a.withdrawPeak)
}

type classCapacityView struct {
	Class     string              `json:"class" doc:"Empty for all classes together."`
	Demand    evidence.Load       `json:"demand" doc:"What the enforced limits allow. An absent member is unlimited."`
	Capacity  evidence.Load       `json:"capacity" doc:"The most that any evidence supports. An absent member is not shown."`
	Covered   bool                `json:"covered"`
	Shortfall evidence.Shortfall  `json:"shortfall,omitempty" enum:"unlimited,no_evidence,rate,concurrency"`
	Evidence  []evidence.Capacity `json:"evidence" nullable:"false"`
}

func (a *api) listCapacity(c *call, _ *struct{}) (list[classCapacityView], error) {
	survey, err := a.SurveyCapacity(c)
	return listOf(survey, "", func(r evidence.Raise) classCapacityView {
		return classCapacityView{r.Class, r.After, evidence.Most(r.Shown), r.Supported, r.Shortfall, append([]evidence.Capacity{}, r.Shown...)}
	}), err
}

// CapacityNote is a note's body, and a report's query.
type CapacityNote struct {
	Class       string `json:"class,omitempty" query:"class" doc:"Leave it out for all classes together."`
	Supports    string `json:"supports,omitempty" query:"supports" example:"900/s" doc:"A rate, in units of weight."`
	Concurrency int64  `json:"concurrency,omitempty" query:"concurrency" minimum:"1" maximum:"1000000000"`
	Note        string `json:"note,omitempty" query:"note"`
}

func (a *api) addNote(c *call, note CapacityNote, report *capacity.File) (evidence.Capacity, error) {
	typed := map[string]string{"supports": note.Supports, "note": note.Note}
	if note.Concurrency != 0 {
		typed["concurrency"] = strconv.FormatInt(note.Concurrency, 10)
	}
	stated, problems := policyrecord.ParseEvidence(func(name string) string { return typed[name] })
	if problems != nil {
		refused := c.refuse(http.StatusUnprocessableEntity, "request_invalid", nil)
		refused.Problems = c.problemOf(problems).Problems
		return evidence.Capacity{}, refused
	}
	return a.Capacity.AddNote(c, c.actor(), note.Class, stated, report)
}

func (a *api) addCapacityNote(c *call, in *struct{ Body CapacityNote }) (evidence.Capacity, error) {
	return a.addNote(c, in.Body, nil)
}

func (a *api) addCapacityReport(c *call, in *struct {
	CapacityNote
	Name    string `query:"name" required:"true" doc:"The file's name."`
	RawBody []byte `contentType:"application/octet-stream"`
}) (evidence.Capacity, error) {
	return a.addNote(c, in.CapacityNote, &capacity.File{Name: in.Name, Content: in.RawBody})
}

func (a *api) addCapacityProbe(c *call, in *struct{ Body capacity.Probe }) (evidence.Capacity, error) {
	return a.Capacity.AddProbe(c, c.actor(), in.Body)
}

// EvidencePath is the input of a call on one piece of stored evidence.
type EvidencePath struct {
	ID uint64 `path:"evidence"`
}

func (a *api) getCapacityReport(c *call, in *EvidencePath) (*huma.StreamResponse, error) {
	report, err := a.Capacity.Report(c, in.ID)
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		ctx.SetHeader("Content-Type", capacity.FileType)
		ctx.SetHeader("Content-Disposition", report.Disposition())
		_, _ = ctx.BodyWriter().Write(report.Content) // It fails only if the caller has gone.
	}}, err
}

func (a *api) withdrawEvidence(c *call, in *EvidencePath) error {
	return a.Capacity.Withdraw(c, c.actor(), in.ID)
}

func (a *api) withdrawPeak(c *call, in *struct {
	Class string `path:"class"`
}) error {
	return a.Capacity.ForgetPeak(c, c.actor(), in.Class)
}
