package console

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/approval"
	"github.com/falaj-gateway/falaj/web/internal/review"
)

func (c *console) approvalRoutes() []route {
	return []route{
		get(page.ApprovalURL, support, c.showApproval),
		post(page.ApprovalURL+"/suite", admin, c.runLiveSuite),
		post(page.ApprovalURL+"/emergencies/:number/renew", admin, c.renewEmergency),
		post(page.ApprovalURL+"/emergencies/:number/keep", admin, c.keepEmergency),
		post(page.ApprovalURL+"/emergencies/:number/end", admin, c.endEmergency),
		post("/policy/drafts/:number/suite", admin, c.runDraftSuite),
		post("/policy/drafts/:number/approve", admin, c.approveDraft),
	}
}

// sendToHeld takes the reader to the draft that their change was held as, if that is what err says.
func (v *visit) sendToHeld(err error) (held bool, sent error) {
	kept, held := errors.AsType[*publish.Held](err)
	if !held {
		return false, nil
	}
	return true, v.redirect(page.PolicyDraftURL(kept.Draft.ID), "")
}

// maxPendingBanners is how many held drafts, and how many emergencies, get a banner each.
const maxPendingBanners = 2

func (v *visit) approvalBanners() (banners []ui.Banner) {
	pending := v.console.Publisher.Pending()
	for _, e := range pending.Emergencies[:min(len(pending.Emergencies), maxPendingBanners)] {
		banners = append(banners, ui.Banner{
			Tone: ui.Warning, Text: v.text("approval.banner.emergency", locales.Args{"Until": e.Expires, "Reason": e.Reason}),
			Link: ui.Link{Label: v.text("approval.banner.emergency_link", nil), URL: page.ApprovalURL},
		})
	}
	link := ui.Link{Label: v.text("approval.banner.held_link", nil), URL: "/policy/drafts"}
	if len(pending.Held) > maxPendingBanners {
		return append(banners, ui.Banner{Tone: ui.Warning, Text: v.text("approval.banner.held_many", locales.Args{"Number": int64(len(pending.Held))}), Link: link})
	}
	for _, draft := range pending.Held {
		if link.URL = page.PolicyDraftURL(draft.ID); link.URL != v.request.URL.Path {
			banners = append(banners, ui.Banner{Tone: ui.Warning, Text: v.text("approval.banner.held", locales.Args{"Number": draft.ID}), Link: link})
		}
	}
	return banners
}

func (c *console) policyGate(reviewed review.Review) page.PolicyGate {
	verdict := reviewed.Verdict
	gate := page.PolicyGate{
		Basis: verdict.Basis, TwoPerson: verdict.Needs == policyrecord.TwoPerson, Paths: verdict.Paths,
		Subject: verdict.Subject.Digest(), Proposer: verdict.Proposer,
	}
	for _, lack := range verdict.Missing {
		gate.Missing = append(gate.Missing, string(lack))
	}
	for _, step := range reviewed.Tenants {
		gate.Tenants = append(gate.Tenants, page.PolicyTenantStep{Tenant: c.policyTenant(step.Tenant), Action: step.Action, Detail: step.Detail})
	}
	return gate
}

func (c *console) suiteOn(v *visit, subject evidence.Subject) (page.Suite, error) {
	progress, run, err := approval.Of(c.Node).Suite(v.ctx, subject)
	suite := page.Suite{State: string(progress.State), Busy: progress.Busy(), Cause: progress.Cause, Run: run, Currency: subject.Settings["deployment.currency"].Text}
	for _, step := range progress.Steps {
		suite.Steps = append(suite.Steps, page.SuiteStep(step))
	}
	return suite, err
}

func (c *console) showApproval(v *visit) error {
	show, err := c.approvalPage(v)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, show(ui.Form{}))
}

func (c *console) approvalPage(v *visit) (func(ui.Form) templ.Component, error) {
	pending := c.Publisher.Pending()
	data := page.ApprovalData{Approval: string(c.Publisher.Live().Policy.Deployment.Approval)}
	for _, draft := range pending.Held {
		data.Held = append(data.Held, c.policyDraft(draft))
	}
	for _, e := range pending.Emergencies {
		data.Emergencies = append(data.Emergencies, page.Emergency{
			ID: e.ID, Version: e.Version, Actor: actorView(e.Actor), Reason: e.Reason, Declared: e.Declared, Expires: e.Expires, Undoes: e.Undoes(),
		})
	}
	var err error
	data.Suite, err = c.suiteOn(v, approval.Of(c.Node).Live())
	return func(form ui.Form) templ.Component { return page.Approval(data, form) }, err
}

func (c *console) runLiveSuite(v *visit) error {
	desk := approval.Of(c.Node)
	if _, err := desk.Start(v.actor(), desk.Live()); err != nil {
		return err
	}
	return v.redirect(page.ApprovalURL+"#suite", "")
}

func (c *console) runDraftSuite(v *visit) error {
	id, err := policyNumber(v.param("number"))
	if err != nil {
		return err
	}
	_, result, err := c.Publisher.PreviewDraft(v.ctx, v.actor(), id)
	if err == nil {
		_, err = approval.Of(c.Node).Start(v.actor(), result.Verdict.Subject, result.Verdict.Classes...)
	}
	if err != nil {
		return c.reviewDraft(v, err)
	}
	return v.redirect(page.PolicyDraftURL(id)+"#suite", "")
}

func (c *console) approveDraft(v *visit) error {
	id, err := policyNumber(v.param("number"))
	if err != nil {
		return err
	}
	if err := c.Publisher.Approve(v.ctx, v.actor(), id, v.form().Values.Get("subject")); err != nil {
		return c.reviewDraft(v, err)
	}
	return v.redirect(page.PolicyDraftURL(id), v.text("approval.approved", nil))
}

func (v *visit) urgency() publish.Urgency {
	return publish.Urgency{Reason: v.form().Values.Get("emergency"), For: v.form().Values.Get("for")}
}

func (c *console) renewEmergency(v *visit) error {
	id, err := policyNumber(v.param("number"))
	if err != nil {
		return err
	}
	renewed, failed := c.Publisher.RenewEmergency(v.ctx, v.actor(), id, v.urgency())
	if failed == nil {
		return v.redirect(page.ApprovalURL, v.text("approval.emergency.lasts", locales.Args{"Until": renewed.Expires}))
	}
	show, err := c.approvalPage(v)
	if err != nil {
		return err
	}
	return v.refuse(failed, nil, func(form ui.Form) templ.Component {
		form.ID = strconv.FormatUint(id, 10)
		return show(form)
	})
}

func (c *console) keepEmergency(v *visit) error {
	id, err := policyNumber(v.param("number"))
	if err != nil {
		return err
	}
	draft, err := c.Publisher.KeepEmergency(v.ctx, v.actor(), id)
	if err != nil {
		return err
	}
	return v.redirect(page.PolicyDraftURL(draft.ID), "")
}

func (c *console) endEmergency(v *visit) error {
	id, err := policyNumber(v.param("number"))
	if err == nil {
		_, err = c.Publisher.EndEmergency(v.ctx, v.actor(), id)
	}
	if err != nil {
		return err
	}
	return v.redirect(page.ApprovalURL, v.text("approval.emergency.ended", nil))
}
