package api

import (
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/web/internal/approval"
)

func (a *api) approvalCalls() {
	answer(a, operation("GET /policy/drafts/{draft}/approval", support, "get-draft-approval", "What a draft raises, its evidence, and what it lacks"), a.getApproval)
	answer(a, operation("POST /policy/drafts/{draft}/approve", admin, "approve-draft", "Agree to a draft, as the user who made this token"), a.approveDraft)
	answer(a, operation("GET /policy/drafts/{draft}/suite", support, "get-draft-suite", "The acceptance suite's progress and results on a draft"), a.getDraftSuite)
	answer(a, starting(operation("POST /policy/drafts/{draft}/suite", admin, "run-draft-suite", "Start the acceptance suite on a draft")), a.runDraftSuite)
	answer(a, operation("GET /policy/suite", support, "get-suite", "The acceptance suite's progress and results on the live policy"), a.getSuite)
	answer(a, starting(operation("POST /policy/suite", admin, "run-suite", "Start the acceptance suite on the live policy")), a.runSuite)
}

func starting(op huma.Operation) huma.Operation {
	op.DefaultStatus = http.StatusAccepted
	return op
}

func (a *api) desk() *approval.Desk { return approval.Of(a.Node) }

// verdictView is what the gate makes of a change.
type verdictView struct {
	Needs     string              `json:"needs" enum:"two_person,evidence,none" doc:"The live policy's approval."`
	Ground    string              `json:"ground,omitempty" enum:"first_policy,no_raise,return,unchecked,proven,emergency" doc:"What lets it go live. Absent while anything is missing."`
	Paths     []string            `json:"paths" nullable:"false" doc:"The settings that loosen an enforced limit."`
	Missing   []lackView          `json:"missing" nullable:"false"`
	Subject   string              `json:"subject" doc:"The digest of what the suite must pass on, and admins approve."`
	Raises    []evidence.Raise    `json:"raises,omitempty" doc:"Each class's demand beside the capacity shown."`
	Run       *evidence.Run       `json:"run,omitempty"`
	Proposer  string              `json:"proposer,omitempty" doc:"The user whose change it is, if known."`
	Approvals []evidence.Approval `json:"approvals,omitempty"`
	Reason    string              `json:"reason,omitempty" doc:"An emergency's."`
	Expires   time.Time           `json:"expires,omitzero" doc:"When an emergency is undone."`
}

type lackView struct {
	Code    string `json:"code" enum:"suite,suite_failed,capacity,second_admin"`
	Message string `json:"message" doc:"What is missing, and how to supply it."`
}

// viewVerdict is nil for a change that raises nothing.
func (a *api) viewVerdict(c *call, v publish.Verdict) *verdictView {
	if len(v.Paths) == 0 {
		return nil
	}
	return new(a.viewWholeVerdict(c, v))
}

func (a *api) viewWholeVerdict(c *call, v publish.Verdict) verdictView {
	digest := v.Subject.Digest()
	progress := a.desk().Progress(digest)
	return verdictView{
		Needs: string(v.Needs), Ground: string(v.Ground), Paths: append([]string{}, v.Paths...), Subject: digest, Raises: v.Raises, Run: v.Run,
		Proposer: v.Proposer, Approvals: v.Approvals, Reason: v.Reason, Expires: v.Expires,
		Missing: each(v.Missing, func(lack publish.Lack) lackView {
			if ofSuite := lack == publish.SuiteNotRun || lack == publish.SuiteFailed; ofSuite && progress.State != approval.Idle {
				return lackView{string(lack), c.text("approval.run."+string(progress.State), map[string]any{"Cause": progress.Cause})}
			}
			return lackView{string(lack), phrase.Lack(c.printer, string(lack), v.Raises)}
		}),
	}
}

func (a *api) getApproval(c *call, in *DraftPath) (verdictView, error) {
	_, result, err := a.Publisher.PreviewDraft(c, c.actor(), in.Draft)
	return a.viewWholeVerdict(c, result.Verdict), err
}

type draftApproval struct {
	Subject string `json:"subject" doc:"The subject that was reviewed. If the draft or the live policy has changed since, the answer is 409."`
}

func (a *api) approveDraft(c *call, in *struct {
	DraftPath
	Body draftApproval
}) (verdictView, error) {
	if err := a.Publisher.Approve(c, c.actor(), in.Draft, in.Body.Subject); err != nil {
		return verdictView{}, err
	}
	return a.getApproval(c, &in.DraftPath)
}

type suiteView struct {
	Subject  string                 `json:"subject"`
	State    string                 `json:"state" enum:"idle,waiting,running,broken" doc:"Of a run on the replica that answers."`
	Cause    string                 `json:"cause,omitempty" doc:"Why a broken run could not finish."`
	Progress []scenarioProgressView `json:"progress,omitempty" doc:"While it is running."`
	Passed   bool                   `json:"passed" doc:"The latest run that ended did."`
	Run      *evidence.Run          `json:"run,omitempty" doc:"That run."`
}

type scenarioProgressView struct {
	Scenario string `json:"scenario"`
	State    string `json:"state" enum:"waiting,running,passed,failed,not_applicable,unprotected"`
}

func (a *api) viewSuite(c *call, subject evidence.Subject) (suiteView, error) {
	progress, run, err := a.desk().Suite(c, subject)
	return suiteView{
		Subject: subject.Digest(), State: string(progress.State), Cause: progress.Cause, Passed: run != nil && run.Passed(), Run: run,
		Progress: each(progress.Steps, func(s approval.Step) scenarioProgressView { return scenarioProgressView{string(s.Scenario), s.State} }),
	}, err
}

func (a *api) startSuite(c *call, subject evidence.Subject, focus ...string) (suiteView, error) {
	if _, err := a.desk().Start(c.actor(), subject, focus...); err != nil {
		return suiteView{}, err
	}
	return a.viewSuite(c, subject)
}

func (a *api) getSuite(c *call, _ *struct{}) (suiteView, error) {
	return a.viewSuite(c, a.desk().Live())
}
func (a *api) runSuite(c *call, _ *struct{}) (suiteView, error) {
	return a.startSuite(c, a.desk().Live())
}

func (a *api) getDraftSuite(c *call, in *DraftPath) (suiteView, error) {
	_, result, err := a.Publisher.PreviewDraft(c, c.actor(), in.Draft)
	if err != nil {
		return suiteView{}, err
	}
	return a.viewSuite(c, result.Verdict.Subject)
}

func (a *api) runDraftSuite(c *call, in *DraftPath) (suiteView, error) {
	_, result, err := a.Publisher.PreviewDraft(c, c.actor(), in.Draft)
	if err != nil {
		return suiteView{}, err
	}
	return a.startSuite(c, result.Verdict.Subject, result.Verdict.Classes...)
}
