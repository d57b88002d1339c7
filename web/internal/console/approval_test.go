package console

import (
	"net/http"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/web/internal/approval"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

// askToRaise leaves a held draft that raises the rate of reads, from admin@example.com.
func (s *site) askToRaise(needs policyrecord.Approval, supports string) {
	s.Set(policyrecord.ApprovalPath, string(needs), "classes.reads.evidence.supports", supports)
	live := s.Publisher.Live()
	edit := publish.Edit{Base: live.Number, Settings: live.Settings.Clone()}
	edit.Settings["classes.reads.limits.tenant.rate"] = policyrecord.Value{Text: "40/min"}
	author := records.Actor{Kind: records.ActorUser, Name: "admin@example.com"}
	if _, err := s.Publisher.Publish(s.t.Context(), author, edit); err == nil {
		s.t.Fatal("the raise went live")
	}
}

func TestARaiseIsReviewedRunApprovedAndPublished(t *testing.T) {
	s := newSite(t)
	first, second, reader := s.as("admin@example.com", admin), s.as("second@example.com", admin), s.as("reader", support)
	s.askToRaise(policyrecord.TwoPerson, "100/s")
	const draft = "/policy/drafts/1"
	reader.get("/tenants").is(http.StatusOK, "Draft 1 raises a limit", draft)
	reader.get(draft).is(http.StatusOK, "Demand and capacity").lacks("/suite", "/approve", "emergency")
	reader.post(draft + "/suite").is(http.StatusForbidden)
	first.get(draft).is(http.StatusOK, "has yet to pass", "has yet to approve").lacks("/approve")
	first.post(draft, "revision", "1", "do", "publish").goesTo(draft)

	first.post(draft + "/suite").goesTo(draft + "#suite")
	_, preview, _ := s.Publisher.PreviewDraft(t.Context(), operator, 1)
	subject := second.get(draft).find(`name="subject" value="(\w+)"`)
	first.post(draft+"/approve", "subject", subject).is(http.StatusConflict, "cannot approve it")
	second.post(draft+"/approve", "subject", subject).goesTo(draft)
	<-must(approval.Of(s.Node).Start(operator, preview.Verdict.Subject))
	first.get(draft).is(http.StatusOK, "has all its evidence", "A burst")
	first.post(draft, "revision", "1", "do", "publish", "note", "With a note").goesTo("/policy")
	reader.get("/policy/versions/3").is(http.StatusOK, "Proven raise", "second@example.com", "A burst", "Covered").lacks("Draft 1 raises")
	reader.get("/audit?lang=ar").is(http.StatusOK)
}

func TestADraftSaysThatItCameFromAFile(t *testing.T) {
	s := newSite(t)
	s.Set(policyrecord.ApprovalPath, "evidence")
	file, _ := policyrecord.Parse("policy.yaml", []byte(strings.Replace(nodetest.Policy, "rate: 5/min", "rate: 50/min", 1)))
	if _, err := s.Publisher.ApplyFile(t.Context(), operator, file); err == nil {
		t.Fatal("the raise went live")
	}
	s.as("reader", support).get("/policy/drafts/1").is(http.StatusOK, ". It comes from a policy file.")
}

func TestTheApprovalRuleIsNotFoldedAway(t *testing.T) {
	s := newSite(t)
	s.Set(policyrecord.ApprovalPath, "")
	form := s.as("admin@example.com", admin).get("/policy/deployment/edit").is(http.StatusOK)
	if before := form.find(`(?s)<main(.*?)name="deployment.approval"`); strings.Count(before, "<details") != strings.Count(before, "</details") {
		t.Error("the link to change the rule leads to a form that hides it")
	}
}

func TestAnOverrideIsHeldAndThenAnEmergency(t *testing.T) {
	s := newSite(t)
	c := s.as("admin@example.com", admin)
	s.AddTenant("acme", "free")
	s.Set(policyrecord.ApprovalPath, "evidence")
	c.post("/tenants/acme/overrides/reports", "limits.tenant.concurrency", "9", "reason", "Year end").goesTo("/policy/drafts/1")
	c.get("/policy/drafts/1").is(http.StatusOK, "Changes to tenants", "acme", "does not cover")
	c.post("/policy/drafts/1", "revision", "1", "do", "emergency", "emergency", "", "for", "4h").is(http.StatusUnprocessableEntity, "needs a reason")
	c.post("/policy/drafts/1", "revision", "1", "do", "emergency", "emergency", "<b>Audit</b>", "for", "4h").goesTo(page.ApprovalURL)
	c.get(page.ApprovalURL).is(http.StatusOK, "An emergency raise is live until", "tenants.acme.overrides.reports").lacks("<b>Audit")
	action := page.ApprovalURL + "/emergencies/1"
	c.post(action+"/renew", "emergency", "Kept input", "for", "99h").is(http.StatusUnprocessableEntity, "Kept input")
	c.post(action+"/renew", "emergency", "More", "for", "24h").goesTo(page.ApprovalURL)
	c.post(action + "/keep").goesTo("/policy/drafts/2")
	c.get("/policy/drafts/2").is(http.StatusOK, "makes emergency raise 1 permanent", "does not cover").find(`(\.) +<a[^>]*>Publishing this draft`)
	c.post(action + "/end").goesTo(page.ApprovalURL)
	if len(s.Tenants.Tenant("acme").Overrides) > 0 {
		t.Error("the override outlasted its emergency")
	}
	c.get("/audit?lang=ar").is(http.StatusOK)
}

// tourApproval watches the suite run on a held draft, which then goes live as an emergency.
func (s *site) tourApproval(b *browsertest.Browser, p *locales.Printer) {
	s.askToRaise(policyrecord.TwoPerson, "11/s")
	b.Visit(s.URL + "/policy/drafts/1")
	b.Follow("#suite button")
	b.WaitText("#suite", p.Text("approval.suite.again", nil))
	b.Click("main > details summary")
	b.Fill("[name=emergency]", "حملة الجمعة")
	b.Check("approval-draft")
	b.Follow("[value=emergency]")
	b.Check("approval")
}
