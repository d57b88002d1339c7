package console

import (
	"net/http"
	"strings"
	"testing"
)

func TestAClassBecomesPaidAndFreeAgain(t *testing.T) {
	s := newSite(t)
	s.Set("deployment.currency", "KWD")
	s.policyTraffic()
	c := s.as("admin", admin)
	for name, fields := range map[string][]string{
		"spend.reserve": {"spend.reserve", "1,250"},
		"spend.budget":  {"spend.reserve", "1", "spend.budget", "5 SAR"},
		"spend.models":  {"spend.models", "a input=1"},
		"mode":          {"spend.reserve", "1", "mode", "observe"},
	} {
		c.edit(readsForm, fields...).is(http.StatusUnprocessableEntity, fields[1]).besideField(name)
	}
	c.publish(c.edit(readsForm, "spend.reserve", "٠٫٢٥", "spend.budget", "300 kwd", "spend.budget:unit", "day", "spend.release_on", "none").
		is(http.StatusOK, "KWD 0.250", "KWD 300.000 a day", "replays only rates"))
	s.policyHas("classes.reads.spend.reserve", "0.25", "classes.reads.spend.budget", "300.00/day", "classes.reads.spend.release_on", "none")
	c.get("/policy/classes/reads").is(http.StatusOK, "Each request reserves KWD 0.250", "No status releases it", "does not cap a provider")

	live := s.Publisher.Live().Number
	if shown := c.edit(readsForm, "spend.reserve", "0.250 KWD"); strings.Contains(shown.body, `value="publish"`) || s.Publisher.Live().Number != live {
		t.Error("another spelling of the same form was taken for a change")
	}
	c.publish(c.edit(readsForm, "spend.reserve", "", "spend.budget", "", "spend.release_on", "").is(http.StatusOK, "Looser"))
	if s.Publisher.Live().Policy.Spends() {
		t.Error("the class is still paid")
	}
}

func TestAClassWithOnlyABudgetIsNotCalledUnlimited(t *testing.T) {
	s := newSite(t)
	s.Set("deployment.currency", "SAR", "classes.sms.routes", "POST /sms", "classes.sms.spend.reserve", "0.25", "classes.sms.spend.budget", "300/day")
	c := s.as("reader", support)
	for page, part := range map[string]string{"/policy": `(?s)>sms<(.*?)</tr>`, "/policy/classes/sms": `(?s)>Limits<(.*?)>Routes<`} {
		if shown := c.get(page).find(part); strings.Contains(shown, "No limit") || !strings.Contains(shown, "A budget of SAR 300.00 a day") {
			t.Errorf("%s has %s", page, shown)
		}
	}
}

func TestTheReviewSaysThatACurrencyIsNotConverted(t *testing.T) {
	const form, warning = "/policy/deployment/edit", "Nothing is converted."
	s := newSite(t)
	s.Set("deployment.currency", "SAR")
	c := s.as("admin", admin)
	if strings.Contains(c.edit(form, "deployment.currency", "KWD").is(http.StatusOK, `value="publish"`).body, warning) {
		t.Error("a policy that spends nothing was warned")
	}
	s.Set("classes.reads.spend.reserve", "0.25")
	c.edit(form, "deployment.currency", "KWD").is(http.StatusOK, "notice danger", warning)
}

func TestTheEditorRefusesCountingGloballyOnOneBinary(t *testing.T) {
	const counted = "limits.tenant.counted"
	refused := newSite(t).as("admin", admin).edit(readsForm, counted, "global").is(http.StatusUnprocessableEntity)
	if cause := refused.besideField(counted); !strings.Contains(cause, "--global-redis") {
		t.Errorf("the cause is %q", cause)
	}
}
