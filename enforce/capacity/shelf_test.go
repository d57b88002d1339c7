package capacity_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

func (r *rig) note(class string, report *capacity.File) (evidence.Capacity, error) {
	return r.AddNote(r.t.Context(), actor(), class, policyrecord.Evidence{Concurrency: new(int64(30)), Note: "Tested."}, report)
}

func (r *rig) content(of evidence.Capacity) string {
	content, _ := records.Read(r.t.Context(), r.store, func(reader records.Reader) ([]byte, error) { return capacity.Attachment(reader, of.Attachment.SHA256) })
	return string(content)
}

func TestANoteCountsUntilItExpiresOrIsWithdrawn(t *testing.T) {
	r := newRig(t)
	first := must(r.note("reports", nil))
	must(r.note(capacity.Deployment, nil))
	r.shows(" note - 30, reports note - 30")
	must(0, r.Withdraw(t.Context(), actor(), first.ID))
	equal(t, codeOf(nil, r.Withdraw(t.Context(), actor(), first.ID)), "evidence_not_found")
	r.clock.Advance(capacity.Lifetime - time.Second)
	r.shows(" note - 30")
	r.clock.Advance(time.Second)
	r.shows("")
	log := must(records.AuditLog(t.Context(), r.store, capacity.Subject, records.PageRequest{})).Items
	equal(t, fmt.Sprint(len(log), log[0].Action, log[0].Detail), "3evidence_withdrawnmap[class:reports concurrency:30 evidence:1 note:Tested.]")
}

func TestAnAttachmentGoesWithItsLastEvidenceUnlessKept(t *testing.T) {
	r := newRig(t)
	attach := func(name, content string) evidence.Capacity {
		return must(r.note("reads", &capacity.File{Name: name, Content: []byte(content)}))
	}
	one, same, cited, old := attach("..\\..\\تقرير\u202e\r\n.pdf", "a"), attach("b", "a"), attach("c", "c"), attach("d", "d")
	equal(t, one.Attachment.Name, "تقرير.pdf")
	must(0, r.store.Update(t.Context(), []string{records.AuditLock}, func(tx records.Tx) error { return capacity.Keep(tx, cited) }))
	must(0, r.Withdraw(t.Context(), actor(), one.ID))
	equal(t, r.content(same), "a")
	must(0, r.Withdraw(t.Context(), actor(), same.ID))
	must(0, r.Withdraw(t.Context(), actor(), cited.ID))
	equal(t, r.content(same)+r.content(cited)+r.content(old), "cd")
	r.clock.Advance(capacity.Lifetime)
	must(r.note("reads", nil))
	equal(t, r.content(cited)+r.content(old), "c")
}

func TestEvidenceIsCheckedAndBounded(t *testing.T) {
	r, file := newRig(t), &capacity.File{Name: "a", Content: []byte("a")}
	equal(t, codeOf(r.note("gone", nil)), "evidence_class")
	equal(t, codeOf(r.AddNote(t.Context(), actor(), "reads", policyrecord.Evidence{Note: "Trust me."}, file)), "evidence_bare")
	equal(t, codeOf(r.AddNote(t.Context(), actor(), "reads", policyrecord.Evidence{Concurrency: new(int64(1))}, nil)), "evidence_bare")
	equal(t, codeOf(r.note("reads", &capacity.File{Name: "a"})), "attachment_size")
	equal(t, codeOf(r.note("reads", &capacity.File{Name: "a", Content: make([]byte, capacity.MaxAttachmentBytes+1)})), "attachment_size")
	for _, name := range []string{"", "a/..", strings.Repeat("a", 121)} {
		equal(t, codeOf(r.note("reads", &capacity.File{Name: name, Content: file.Content})), "attachment_name")
	}
	r.shows("")
	for range capacity.MaxForClass {
		must(r.note("reads", file))
		must(r.note("reports", file))
	}
	equal(t, codeOf(r.note("reads", nil)), "evidence_full")
	equal(t, codeOf(r.note("default", file)), "attachments_full")
	r.clock.Advance(capacity.Lifetime)
	must(r.note("reads", file))
}

func ramp() capacity.Probe {
	return capacity.Probe{Class: "reads", Target: "GET http://127.0.0.1:1/items", Weight: 2, ObjectiveMillis: 300, Steps: []evidence.Step{
		{PerSecond: 100, Sent: 1000, Millis: 10_000, P95Micros: 40_000, InProgress: 3, Held: true},
		{PerSecond: 200, Sent: 2000, Failed: 20, Millis: 11_000, P95Micros: 290_000, InProgress: 40, Held: true},
		{PerSecond: 300, Sent: 900, Millis: 10_000, P95Micros: 900_000, InProgress: 80},
	}}
}

func TestAProbeSupportsOnlyWhatItReached(t *testing.T) {
	r := newRig(t)
	for want, spoil := range map[string]func(*capacity.Probe){
		"evidence_class":       func(p *capacity.Probe) { p.Class = "gone" },
		"probe_terms":          func(p *capacity.Probe) { p.ObjectiveMillis = 301 },
		"probe_terms weight":   func(p *capacity.Probe) { p.Weight = 3 },
		"probe_unsound":        func(p *capacity.Probe) { p.Steps[2].Held = true },
		"probe_unsound failed": func(p *capacity.Probe) { p.Steps[1].Failed = 21 },
		"probe_shows_nothing":  func(p *capacity.Probe) { p.Steps[0].Held = false },
	} {
		spoiled := ramp()
		spoil(&spoiled)
		equal(t, codeOf(r.AddProbe(t.Context(), actor(), spoiled)), strings.Fields(want)[0])
	}
	must(r.AddProbe(t.Context(), actor(), ramp()))
	r.shows("reads probe 360/s 40") // 1,980 served in 11 seconds, at a weight of 2
	r.policy = edited("~spend.reserve=1")
	equal(t, codeOf(r.AddProbe(t.Context(), actor(), ramp())), "probe_paid")
}

func TestAMeasurementLapsesWithWhatItMeasured(t *testing.T) {
	r := newRig(t)
	must(r.AddProbe(t.Context(), actor(), ramp()))
	for edits, want := range map[string]string{
		"~objective.p95=1s ~routes=GET+/items+weight=3": "reads probe 360/s 40",
		"~objective.p95=299ms":                          "",
		"~upstream=http://127.0.0.1:2":                  "",
		"~routes=GET+/items":                            "",
	} {
		r.policy = edited(edits)
		r.shows(want)
	}
}
