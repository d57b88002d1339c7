package console

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

const awkwardOperation = "../a b/<i>&"

// spendingSite has 32 settled messages, most of them overruns, three uncertain operations and a pending one.
func spendingSite(t *testing.T) *site {
	s := newSiteWith(t, nodetest.ChargingPolicy)
	s.namedTenant("noor", "مؤسسة النور للتجارة", "")
	acme, noor := s.AddTenant("acme", ""), s.AddKey("noor", "")
	for i := range 32 {
		s.Charge(noor, "sms", "order-"+strconv.Itoa(1000+i), []string{"0.20", "0.30", "0.30", "0.35"}[i%4], "SM"+strconv.Itoa(7000+i))
	}
	s.Charge(noor, "sms", "8f14e45f-ceea-467f-a0e6-1c2b3d4e5f60", nodetest.Lost, "SM9001")
	s.clock.Advance(time.Hour)
	s.Charge(acme, "calls", awkwardOperation, nodetest.Lost, "")
	s.Charge("", "otp", "code-1", nodetest.Lost, "")
	s.Charge(acme, "calls", "job-77", "pending", "")
	s.clock.Advance(time.Hour)
	return s
}

func TestResolvingAnOperation(t *testing.T) {
	s := spendingSite(t)
	c, analyst := s.as("admin", admin), s.as("analyst", support)
	at := func(action string) string { return page.SpendingOperationURL("acme", awkwardOperation, action) }
	queue := analyst.get(page.SpendingQueueURL).is(http.StatusOK, "Look up", "job-77", "No tenant").lacks("<i>", "/settle")
	if strings.Index(queue.body, "8f14e45f") > strings.Index(queue.body, "&lt;i&gt;") || queue.find(`reconciled:</span>\s*(\d+)`) != "3" {
		t.Error("the queue is not oldest first, or the navigation does not count it")
	}
	analyst.post(at("/release"), "note", "x").is(http.StatusForbidden)
	c.get(at("")).is(http.StatusOK, `value="1.00"`, "It answered 502.")
	c.post(at("/settle"), "amount", "1,5", "note", "kept").is(http.StatusUnprocessableEntity, "thousands or decimals", `value="kept"`)
	c.post(at("/settle"), "amount", "1.5", "note", " ").is(http.StatusUnprocessableEntity, "Say how you know")
	for range 2 {
		c.post(at("/settle"), "amount", "١٫٥ ر.س", "note", "In the provider's log", "queue", "true").goesTo(page.SpendingQueueURL)
	}
	log := must(records.AuditLog(t.Context(), s.Records, "tenant/acme", records.PageRequest{})).Items
	if log[0].Action != "operation_settled" || log[1].Action == log[0].Action || log[0].Detail["operation_cost"] != "1.50 SAR" {
		t.Errorf("the audit log has %v", log)
	}
	c.post(at("/release"), "note", "late").is(http.StatusConflict, "already settled")
	c.post(at("/correct"), "amount", "1.25", "note", "invoice").goesTo(at(""))
	c.get(at("")).is(http.StatusOK, "SAR 1.25", "Overrun", "Corrected")
	c.get(page.SpendingOperationURL("acme", "none", "")).is(http.StatusNotFound)
}

func TestADisputeAndAnEarlierCurrencyAreShown(t *testing.T) {
	s := newSiteWith(t, nodetest.ChargingPolicy)
	c, key := s.as("analyst", support), s.AddTenant("acme", "")
	s.Dispute(key, "acme", "early")
	c.get(page.SpendingOperationURL("acme", "early", "")).is(http.StatusOK, "Disputed", "Cost in the answer", "SAR 0.30")
	s.Charge(key, "sms", "riyals", nodetest.Lost, "")
	s.Set("deployment.currency", "AED")
	s.Charge(key, "calls", "dirhams", nodetest.Lost, "")
	c.get(page.SpendingURL).is(http.StatusOK, "AED 1.00", "SAR 0.25").lacks("1.25")
}

func TestListingOperations(t *testing.T) {
	c := spendingSite(t).as("analyst", support)
	c.get(page.SpendingURL).is(http.StatusOK, "does not cap a provider", "SAR 9.20", "SAR 5.55", "too low", "Too little data").lacks("Draft this estimate")
	c.get(page.SpendingOperationsURL+"?overrun=true").is(http.StatusOK, "order-1001").lacks("order-1000", "job-77")
	c.get(page.SpendingOperationsURL+"?tenant=-").is(http.StatusOK, "No tenant").lacks("order-1001")
	c.get(page.SpendingOperationsURL+"?to=soon").is(http.StatusUnprocessableEntity, `aria-invalid`)
	c.get(page.SpendingOperationsURL+".csv?state=pending").is(http.StatusOK, "\ufeffreserved_at,", `"acme","job-77","calls",,reserved,pending,1.00,,`).lacks("order-")
}

func TestBrowserReconciling(t *testing.T) {
	for _, language := range locales.Languages() {
		t.Run(string(language), func(t *testing.T) {
			s, b := spendingSite(t), browsertest.Start(t)
			p := s.Catalogue.Printer(language)
			b.Visit(s.URL + "/sign-in?lang=" + string(language))
			b.Visit(s.signInURL("admin", admin, page.SpendingURL))
			b.Check("spending")
			b.Follow(`[action="/spending/estimate"] button`)
			s.shows(b, "main", "0.35")

			b.Visit(s.URL + page.SpendingQueueURL)
			b.Check("spending-queue")
			b.Click("tbody tr:nth-child(2) button")
			b.Fill(":popover-open [name=note]", "In the provider's log")
			b.Follow(":popover-open .primary")
			s.shows(b, ".notice.good", "1.00")
			b.Follow("tbody a")
			b.Check("spending-operation")
			b.Visit(s.URL + page.SpendingOperationsURL + "?tenant=acme")
			b.Check("spending-operations")

			b.Follow(`.tabs [href="/spending/statements"]`)
			upload := func(file string) {
				browsertest.Eval[bool](b, `((list) => { list.items.add(new File([`+string(must(json.Marshal(file)))+`], "january.csv"));
					return !!(document.querySelector("[name=file]").files = list.files) })(new DataTransfer())`)
				b.Follow(mainButton)
			}
			upload("Sid,Price,Date\nSM1,$1,2027-01-02")
			s.shows(b, "[role=alert]", "SAR")
			b.Check("spending-statements")
			upload("Sid,Price,Date\nSM7000,-0.20,2027-01-02\nSM7001,-0.45,2027-01-02\nSM9001,-0.30,2027-01-02\nSM5,-1,2027-01-02\nSM5,-1,2027-01-02")
			b.Check("spending-statement")
			b.Click("[name=open_charged]")
			b.Follow(mainButton)
			s.shows(b, "tbody", p.Text("spending.apply.applied", locales.Args{"Number": 1}))
			if backlog := must(s.Ledger.Backlog(t.Context())); backlog.Uncertain.Count != 1 {
				t.Errorf("%d operations are still uncertain, want the one with no tenant", backlog.Uncertain.Count)
			}
		})
	}
}
