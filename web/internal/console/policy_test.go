package console

import (
	"cmp"
	"crypto/ed25519"
	"encoding/base64"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
)

const (
	readsForm = "/policy/classes/reads/edit"
	readsRate = "classes.reads.limits.tenant.rate"
)

// policyHas checks the live settings, given as paths and values in turn.
func (s *site) policyHas(pathsAndValues ...string) {
	s.t.Helper()
	for i := 0; i < len(pathsAndValues); i += 2 {
		if got := s.Publisher.Live().Settings[pathsAndValues[i]].String(); got != pathsAndValues[i+1] {
			s.t.Errorf("%s is %q, want %q", pathsAndValues[i], got, pathsAndValues[i+1])
		}
	}
}

// policyProvider starts an identity provider that answers every path with its key set, since a
// published policy's keys are fetched at once.
func (s *site) policyProvider() (address string) {
	key := base64.RawURLEncoding.EncodeToString(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)).Public().(ed25519.PublicKey))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"keys": [{"kty": "OKP", "crv": "Ed25519", "kid": "1", "x": "` + key + `"}]}`))
	}))
	s.t.Cleanup(server.Close)
	return server.URL
}

// policyCalls makes calls in the class reads, and returns the last one's status.
func (s *site) policyCalls(key string, count int) (status int) {
	for range count {
		status = s.Call(key, http.MethodGet, "/v1/items/1").Code
	}
	return status
}

var (
	policyFormTag = regexp.MustCompile(`(?s)<form class="stack (?:editor|form)" method="post" action="([^"]*)">(.*?)</form>`)
	policyControl = regexp.MustCompile(`(?s)<input([^>]*)>|<textarea([^>]*)>\n(.*?)</textarea>|<select([^>]*)>(.*?)</select>`)
	policyOption  = regexp.MustCompile(`<option value="([^"]*)" selected`)
)

func policyAttribute(tag, name string) string {
	_, rest, _ := strings.Cut(tag, " "+name+`="`)
	value, _, _ := strings.Cut(rest, `"`)
	return html.UnescapeString(value)
}

// submit posts a page's main form as a browser would, with some fields changed.
func (c *client) submit(shown reply, fields ...string) reply {
	c.site.t.Helper()
	form := policyFormTag.FindStringSubmatch(shown.body)
	if form == nil {
		c.site.t.Fatalf("%s has no form\n%s", shown.asked, shown.body)
	}
	values := url.Values{}
	for _, control := range policyControl.FindAllStringSubmatch(form[2], -1) {
		tag := control[1] + control[2] + control[4]
		value := policyAttribute(tag, "value") + html.UnescapeString(control[3])
		if chosen := policyOption.FindStringSubmatch(control[5]); chosen != nil {
			value = chosen[1]
		}
		if kind := policyAttribute(tag, "type"); kind != "radio" && kind != "checkbox" || strings.Contains(tag, " checked") {
			values.Add(policyAttribute(tag, "name"), value)
		}
	}
	for i := 0; i < len(fields); i += 2 {
		values.Set(fields[i], fields[i+1])
	}
	return c.send(http.MethodPost, html.UnescapeString(form[1]), values)
}

// edit opens a form and submits it.
func (c *client) edit(path string, fields ...string) reply {
	c.site.t.Helper()
	return c.submit(c.get(path).is(http.StatusOK), fields...)
}

func (c *client) publish(review reply) reply {
	c.site.t.Helper()
	return c.submit(review, "do", "publish")
}

// besideField returns the error shown with a control.
func (r reply) besideField(name string) string {
	r.t.Helper()
	return r.find(`(?s)id="field--` + regexp.QuoteMeta(name) + `-notes" class="notes"><p class="error">.*?</span><span>([^<]*)`)
}

func TestPolicyPagesAreReadOnlyForSupport(t *testing.T) {
	s := newSite(t)
	s.Set("classes.reads.owner", "<b>team</b>")
	c := s.as("admin", admin)
	c.submit(c.edit(readsForm, "limits.tenant.rate", "9"), "do", "draft").goesTo("/policy/drafts/1")
	staff := s.as("support", support)
	for path, text := range map[string]string{
		"/policy":                  "600 a minute, up to 50 at once, for each tenant, in this deployment",
		"/policy/classes/reads":    "&lt;b&gt;team&lt;/b&gt;",
		"/policy/classes/default":  "No rate limit applies.",
		"/policy/deployment":       "Trusted proxies",
		"/policy/identity":         "Unknown callers",
		"/policy/versions":         "Version 2",
		"/policy/versions/1":       "GET /v1/items weight=2",
		"/policy/drafts":           "Draft 1",
		"/policy/drafts/1":         "9 a minute",
		"/policy/drafts/1/records": "9 a minute",
		"/policy/drafts/1/trial":   "observe mode",
	} {
		staff.get(path).is(http.StatusOK, text).lacks("/edit", "/new/", "/restore", `method="post" action="/policy`, "<b>")
	}
	for _, path := range []string{
		"classes/none", "classes/none/edit", "classes/reads.owner/edit", "plans/none/edit", "versions/0", "versions/9", "drafts/9",
		"deployment/edit?draft=9", "echo?limit=classes.reads", "echo?limit=classes.reads.limits", "echo",
	} {
		c.get("/policy/" + path).is(http.StatusNotFound)
	}
}

func TestAnEditIsReviewedAndAppliesToTheNextRequest(t *testing.T) {
	s := newSite(t)
	key, c := s.AddTenant("acme", ""), s.as("admin", admin)
	s.policyCalls(key, 30)
	review := c.edit(readsForm, "limits.tenant.rate", "٨").is(http.StatusOK,
		"<del>5 a minute, up to 5 at once<", "<ins>8 a minute, up to 8 at once<", "Looser", "1 tenant would have been refused less often")
	c.submit(review, "do", "edit", "note", "kept").is(http.StatusOK, `value="٨"`, `value="kept"`)
	c.submit(review, "do", "publish", "note", strings.Repeat("x", 5000)).is(http.StatusUnprocessableEntity, "xxxxx").besideField("note")
	if s.policyCalls(key, 1) != http.StatusTooManyRequests {
		t.Fatal("the review changed the limit")
	}
	c.submit(review, "do", "publish", "note", "For the sale").goesTo("/policy/classes/reads")
	if third, fourth := s.policyCalls(key, 3), s.policyCalls(key, 1); third != http.StatusOK || fourth != http.StatusTooManyRequests {
		t.Errorf("with 5 of 8 used, the third and fourth calls got %d and %d", third, fourth)
	}
	c.get("/policy/versions/2").is(http.StatusOK, "Version 2 is live.", "For the sale", "<bdi>admin</bdi>")
	c.publish(review).is(http.StatusOK, "nothing to change")
	c.edit(readsForm, "limits.tenant.rate", "2").is(http.StatusOK).lacks("Looser")
}

// Every field is given a value through its form, and must then survive the form untouched.
func TestEveryFieldCanBeEdited(t *testing.T) {
	s := newSite(t)
	c := s.as("admin", admin)
	provider := s.policyProvider()
	typed := map[string]string{
		"timezone": "Asia/Dubai", "currency": "AED", "upstream": "http://127.0.0.1:9001", "docs_url": "https://docs.example.com/limits",
		"trusted_proxies": "10.0.0.0/8\n192.168.0.0/16", "cors_origins": "https://app.example.com", "routes": "GET /a weight=2\nGET /b",
		"algorithm": "leaky_bucket", "action": "fallback", "jwks_url": provider + "/keys/", "url": provider + "/me?a=b",
		"algorithms": "ES384\nEdDSA", "cookies": "session\n__Host-id", "default_plan": "pro", "exempt": "ip\nplan", "from": "body.user.phone", "region": "EG",
		"path": "data.items", "param": "page[size]", "graphql": "true", "status_url": provider + "/status/{operation}",
		"adaptive": "true", "breaker": "true", "background": "false", "high": "80.5", "low": "60", "stale": "5m", "min": "0.7",
	}
	byType := map[policyrecord.Type]string{
		policyrecord.TypeText: "نص & <more>", policyrecord.TypeCount: "7", policyrecord.TypeRate: "30/10min", policyrecord.TypeDuration: "1500ms",
		policyrecord.TypeSize: "1500kB", policyrecord.TypeMoney: "0.125", policyrecord.TypeBudget: "1000.50/day", policyrecord.TypeQuota: "9/day",
		policyrecord.TypePrices: "a/b* input=1.00 output=2.00 max_output=9", policyrecord.TypeStatuses: "4xx\n503", policyrecord.TypeBodyPath: "a.b",
		policyrecord.TypeMultiplier: "1.2", policyrecord.TypeShare: "20%",
	}
	// A paid class cannot observe or fall back, so spending has a class of its own.
	const paid = "classes.reports"
	s.Set(paid+".mode", "enforce")
	for record, path := range map[page.PolicyRecord]string{
		"": "/policy/deployment/edit", page.PolicyIdentity: "/policy/identity/edit", "plans.pro": "/policy/plans/pro/edit", "classes.reads": readsForm,
		paid: "/policy/classes/reports/edit",
	} {
		var fields, want, signal []string
		all := page.PolicyFields(record, []string{"free", "pro"})
		if record == "" || record == "classes.reads" {
			all, signal = append(all, page.PolicySignalFields(record, "cpu")...), []string{page.PolicySignalControl, "cpu"}
		}
		for _, field := range all {
			if strings.Contains(field.Path, ".spend.") != (record == paid) {
				continue
			}
			value := cmp.Or(typed[field.Name()], byType[field.Type])
			if field.Path == "classes.reads.upstream" {
				value = "http://127.0.0.1:9002"
			} else if value == "" {
				value = field.Allowed[len(field.Allowed)-1]
			}
			fields, want = append(fields, page.PolicyControl(field.Path), value), append(want, field.Path, value)
		}
		c.publish(c.edit(path, append(signal, fields...)...).is(http.StatusOK, "What changes")).is(http.StatusSeeOther)
		s.policyHas(want...)
		form := c.get(path)
		for i := 0; i < len(fields); i += 2 {
			form.is(http.StatusOK, `name="`+fields[i]+`"`)
		}
		c.submit(form).is(http.StatusOK, "nothing to change")
	}
	for _, field := range policyrecord.Fields() {
		path := strings.NewReplacer("classes.*.spend", paid+".spend", "classes.*", "classes.reads", "plans.*", "plans.pro", "signals.*", "signals.cpu").Replace(field.Path)
		if _, stated := s.Publisher.Live().Settings[path]; !stated && !strings.HasPrefix(path, "tenants.") {
			t.Errorf("no form sets %s", field.Path)
		}
	}
}

func TestFeaturesAreTurnedOnAndOff(t *testing.T) {
	const identityForm = "/policy/identity/edit"
	s := newSite(t)
	c := s.as("admin", admin)
	lookup := s.policyProvider() + "/me"
	s.policyCalls(s.AddTenant("acme", ""), 1)
	c.edit(identityForm, "jwt.issuer", "https://id.example.com").is(http.StatusUnprocessableEntity).besideField("jwt.jwks_url")
	c.edit(readsForm, "bounds.graphql.depth", "5").is(http.StatusUnprocessableEntity).besideField("bounds.graphql.depth")
	c.submit(c.edit(identityForm, "lookup.url", lookup).is(http.StatusOK, "source of identity changes"), "do", "draft").is(http.StatusSeeOther)
	c.edit(identityForm+"?draft=1", "lookup.cache", "5", "unverified", "pass").goesTo("/policy/drafts/1")
	c.publish(c.get("/policy/drafts/1")).goesTo("/policy")
	s.policyHas("identity.lookup.url", lookup, "identity.lookup.cache", "5m", "identity.unverified", "pass")
	c.publish(c.edit(identityForm, "lookup.url", "", "lookup.cache", "")).goesTo("/policy/identity")
	c.publish(c.edit(readsForm, "bounds.body", "٢", "exempt", "plan").is(http.StatusOK, "<ins>2 MB", "Bounds change too")).is(http.StatusSeeOther)
	s.policyHas("identity.lookup.url", "", "classes.reads.bounds.body", "2MB", "classes.reads.exempt", "plan")
	c.publish(c.edit(readsForm, "bounds.body", "", "exempt", "").is(http.StatusOK, "Looser")).is(http.StatusSeeOther)
	s.policyHas("classes.reads.bounds.body", "", "classes.reads.exempt", "")
}

func TestAWarningDoesNotBlockPublication(t *testing.T) {
	s := newSite(t)
	c := s.as("admin", admin)
	c.publish(c.edit(readsForm, "limits.user.rate", "900/min").is(http.StatusOK, "900 a minute cannot be kept up")).is(http.StatusSeeOther)
	s.policyHas("classes.reads.limits.user.rate", "900/min")
}

func TestAnInvalidFormKeepsItsInput(t *testing.T) {
	s := newSite(t)
	c := s.as("admin", admin)
	refused := c.edit(readsForm, "limits.tenant.rate", "1,5", "plans.pro.tenant.rate", "70", "retry.attempts", "0",
		"outage.action", "reject", "outage.for", "5", "routes", "GET items", "owner", "typed with care").
		is(http.StatusUnprocessableEntity, `value="1,5"`, `value="70"`, "GET items</textarea>", "typed with care")
	for name, want := range map[string]string{
		"limits.tenant.rate": "thousands", "retry.attempts": "out of range", "outage.for": "no effect", "routes": "starts with a slash",
	} {
		if got := refused.besideField(name); !strings.Contains(got, want) {
			t.Errorf("beside %s: %q, want %q", name, got, want)
		}
	}
	c.edit("/policy/plans/free/edit", "limits.tenant.rate", "1").is(http.StatusUnprocessableEntity, "classes.reads.routes: ", "weighs 2")
	c.post(readsForm, "limits.tenant.rate", "9").is(http.StatusBadRequest)
	if s.Publisher.Live().Number != 1 {
		t.Error("an invalid form was published")
	}
}

func TestLimitsAreAddedClearedAndEchoed(t *testing.T) {
	s := newSite(t)
	c := s.as("admin", admin)
	form := c.get(readsForm).lacks(`name="plans.free.tenant.rate"`)
	form = c.submit(form, "limits.tenant.rate", "7", "do", "add", "limit", "plans.free.tenant").is(http.StatusOK)
	form = c.submit(form, "plans.free.tenant.burst", "3", "clear", "plans.pro.tenant").is(http.StatusOK, "7 a minute, up to 3 at once").lacks(`value="600"`)
	c.publish(c.submit(form)).is(http.StatusSeeOther)
	s.policyHas(readsRate, "7/min", "classes.reads.plans.free.tenant.burst", "3", "classes.reads.plans.pro.tenant.rate", "")

	for query, want := range map[string]string{
		"classes.new.plans.pro.key&limits.key.rate=٦٠٠&limits.key.rate:unit=h&plans.pro.key.burst=50": "600 an hour, up to 50 at once, for each key, in this deployment",
		"plans.pro.limits.user&limits.user.concurrency=2&limits.user.counted=instance":                "2 requests in progress at a time, for each user across all classes, on each instance",
		"deployment.limits.ip&deployment.limits.ip.rate=<b>":                                          "“&lt;b&gt;” is not a rate",
		"deployment.limits.ip": "No limit",
	} {
		c.get("/policy/echo?limit="+query).is(http.StatusOK, want)
	}
}

func TestClassesAndPlansComeAndGo(t *testing.T) {
	s := newSite(t)
	c := s.as("admin", admin)
	for name, want := range map[string]string{"reads": "is taken", "default": "is taken", "a.b": "cannot be a name", "": "cannot be a name", "plan": "reserved"} {
		refused := c.edit("/policy/new/classes", "name", name, "routes", "GET /search").is(http.StatusUnprocessableEntity, "GET /search</textarea>")
		if got := refused.besideField("name"); !strings.Contains(got, want) {
			t.Errorf("the name %q: %q", name, got)
		}
	}
	c.publish(c.edit("/policy/new/classes", "name", "search", "routes", "GET /search", "limits.tenant.rate", "9")).goesTo("/policy/classes/search")
	c.publish(c.edit("/policy/new/plans", "name", "team")).goesTo("/policy")
	c.publish(c.edit("/policy/classes/default/edit", "limits.tenant.rate", "4")).goesTo("/policy/classes/default")
	s.policyHas("classes.search.limits.tenant.rate", "9/min", "classes.default.limits.tenant.rate", "4/min")

	s.AddTenant("acme", "team")
	c.edit("/policy/plans/team/edit", "delete", "true").is(http.StatusConflict, "cannot be removed while tenants are on it")
	c.publish(c.edit("/policy/plans/pro/edit", "delete", "true").is(http.StatusOK, "Deleted")).goesTo("/policy")
	deletion := c.edit("/policy/classes/search/edit", "delete", "true")
	c.submit(c.submit(deletion, "do", "edit").is(http.StatusOK, "GET /search</textarea>")).is(http.StatusOK, "nothing to change")
	c.publish(deletion).goesTo("/policy")
	if live := s.Publisher.Live().Policy; live.Classes["search"] != nil || live.Plans["pro"] != nil || len(live.Classes["reads"].Plans) > 0 {
		t.Errorf("after the deletions the policy is\n%s", live.Settings.YAML())
	}
}

func TestTwoAdminsLoseNothing(t *testing.T) {
	const choice = "choose:" + readsRate
	s := newSite(t)
	first, second := s.as("first", admin), s.as("second", admin)
	form := second.get(readsForm)
	first.publish(first.edit(readsForm, "limits.tenant.rate", "20", "owner", "First's team")).is(http.StatusSeeOther)
	second.publish(second.submit(form, "limits.tenant.concurrency", "4")).is(http.StatusSeeOther)
	s.policyHas(readsRate, "20/min", "classes.reads.owner", "First's team", "classes.reads.limits.tenant.concurrency", "4")

	// The same field, changed between the review and its publication, and again after a choice.
	review := second.edit(readsForm, "limits.tenant.rate", "30", "retry.attempts", "5")
	s.Set(readsRate, "40/min")
	asked := second.submit(review, "do", "publish", "note", "my note").is(http.StatusConflict, "30 a minute", "40 a minute", `value="5"`, `value="my note"`)
	review = second.submit(asked, choice, "mine").is(http.StatusOK, "<del>40 a minute", "<ins>30 a minute", `value="my note"`)
	s.Set(readsRate, "50/min")
	asked = second.publish(review).is(http.StatusConflict, "50 a minute")
	second.publish(second.submit(asked, choice, "theirs")).is(http.StatusSeeOther)
	s.policyHas(readsRate, "50/min", "classes.reads.retry.attempts", "5")

	form = second.get(readsForm)
	s.Set("classes.reads.limits.tenant.algorithm", "fixed_window", "classes.reads.plans.pro.tenant.burst", "")
	second.submit(form, "limits.tenant.burst", "9").
		is(http.StatusUnprocessableEntity, "after you opened this form").besideField("limits.tenant.burst")

	form = second.get(readsForm)
	first.publish(first.edit(readsForm, "delete", "true")).is(http.StatusSeeOther)
	asked = second.submit(form, "limits.tenant.rate", "60").is(http.StatusConflict, "Keep it, with its changes", "Delete it")
	second.publish(second.submit(asked, "choose:classes.reads", "mine")).is(http.StatusSeeOther)
	s.policyHas(readsRate, "60/min", "classes.reads.owner", "First's team")
}

func TestADraftGathersEditsOfSeveralAdmins(t *testing.T) {
	const draft, draftForm = "/policy/drafts/1", readsForm + "?draft=1"
	s := newSite(t)
	first, second := s.as("first", admin), s.as("second", admin)
	first.submit(first.edit(readsForm, "limits.tenant.rate", "20"), "do", "draft", "note", "Sale").goesTo(draft)
	form, stale := second.get(draftForm), second.get(draft)
	first.edit(draftForm, "limits.tenant.rate", "25", "owner", "First").goesTo(draft)
	first.edit("/policy/new/plans?draft=1", "name", "team", "limits.tenant.rate", "99").goesTo(draft)
	first.edit("/policy/classes/reports/edit?draft=1", "delete", "true").goesTo(draft)
	asked := second.submit(form, "limits.tenant.rate", "30", "retry.attempts", "5").is(http.StatusConflict, "25 a minute", "<bdi>first</bdi>")
	second.submit(asked, "choose:"+readsRate, "mine").goesTo(draft)
	second.publish(stale).is(http.StatusConflict, "after you opened it")
	s.policyHas(readsRate, "5/min")

	s.Set("classes.reads.owner", "Live", "deployment.currency", "SAR")
	asked = first.get(draft).is(http.StatusOK, "<bdi>First</bdi>", "<bdi>Live</bdi>").lacks(`value="publish"`)
	first.publish(asked).is(http.StatusConflict, "nothing was published")
	first.submit(asked, "choose:classes.reads.owner", "theirs").goesTo(draft)
	first.submit(first.get(draft).is(http.StatusOK, `value="Sale"`), "do", "publish", "note", "Big sale").goesTo("/policy")
	s.policyHas(readsRate, "30/min", "classes.reads.owner", "Live", "classes.reads.retry.attempts", "5", "deployment.currency", "SAR",
		"plans.team.limits.tenant.rate", "99/min", "classes.reports.routes", "")
	if note := s.Publisher.Live().Note; note != "Big sale" {
		t.Errorf("the version's note is %q", note)
	}
	first.get("/policy/drafts").is(http.StatusOK, "There are no drafts")
}

func TestADraftThatNoLongerFitsCanBeMended(t *testing.T) {
	s := newSite(t)
	c := s.as("admin", admin)
	c.submit(c.edit("/policy/plans/free/edit", "limits.tenant.burst", "50"), "do", "draft").is(http.StatusSeeOther)
	s.Set("plans.free.limits.tenant.algorithm", "fixed_window")
	c.get("/policy/drafts/1").is(http.StatusOK, "A window has no burst").lacks(`value="publish"`)
	c.post("/policy/drafts/1/trial").is(http.StatusUnprocessableEntity, "A window has no burst")
	c.get("/policy/drafts/1/records").is(http.StatusOK, "/policy/plans/free/edit?draft=1")
	c.edit("/policy/plans/free/edit?draft=1", "limits.tenant.algorithm", "").goesTo("/policy/drafts/1")
	c.publish(c.get("/policy/drafts/1")).goesTo("/policy")
	s.policyHas("plans.free.limits.tenant.burst", "50", "plans.free.limits.tenant.algorithm", "")
}

func TestATrialRefusesNothing(t *testing.T) {
	const trial = "/policy/drafts/1/trial"
	s := newSite(t)
	key, c := s.AddTenant("acme", ""), s.as("admin", admin)
	for _, rate := range []string{"2", "3"} {
		c.submit(c.edit(readsForm, "limits.tenant.rate", rate), "do", "draft").is(http.StatusSeeOther)
	}
	c.post(trial).goesTo(trial)
	if s.policyCalls(key, 5) != http.StatusOK {
		t.Error("the trial refused a request")
	}
	c.get("/policy").is(http.StatusOK, "Draft 1 is on trial")
	c.get("/policy/drafts/2/trial").is(http.StatusOK, "ends the trial of draft 1")
	c.post("/policy/drafts/2/trial/stop").is(http.StatusSeeOther)
	c.get(trial).is(http.StatusOK, "/tenants/acme", `<dt>The draft would refuse</dt><dd class="figure"><bdi>3</bdi>`)
	c.post(trial + "/stop").goesTo(trial)
	c.get(trial).is(http.StatusOK, "Start the trial")
	c.post("/policy/drafts/1/discard").goesTo("/policy/drafts")
	c.get("/policy/drafts").is(http.StatusOK, "/policy/drafts/2").lacks("/policy/drafts/1")
}

func TestVersionsAreDownloadedAndRestored(t *testing.T) {
	s := newSite(t)
	c, original := s.as("admin", admin), s.Publisher.Live().Settings
	for i := range policyVersionsPerPage {
		s.Set(readsRate, policyrecord.Rate{Units: int64(10 + i), Period: time.Minute}.String())
	}
	list := c.get("/policy/versions").is(http.StatusOK, "Version 21", "Version 2<").lacks("Version 1<", "Plan <")
	c.get(list.find(`rel="next" href="([^"]*)"`)).is(http.StatusOK, "Version 1<")
	file, problems := policyrecord.Parse("download", []byte(c.get("/policy/versions/1/policy.yaml").is(http.StatusOK).body))
	if problems != nil || !file.Settings.Equal(original) {
		t.Fatalf("the download is not version 1: %v", problems)
	}

	review := c.get("/policy/versions/1/restore").is(http.StatusOK, "<del>29 a minute", "<ins>5 a minute")
	s.Set("classes.reads.owner", "Newcomer")
	review = c.submit(review, "note", "Back").is(http.StatusConflict, "Version 22 went live", "Newcomer", `value="Back"`)
	c.submit(review).goesTo("/policy/versions")
	if live := s.Publisher.Live(); live.Restores != 1 || live.Note != "Back" || !live.Settings.Equal(original) {
		t.Errorf("the live version is %+v", live.Version)
	}
	c.get("/policy/versions/1/restore").is(http.StatusOK, "nothing to publish")
}

func TestRouteTesterWords(t *testing.T) {
	s := newSite(t)
	s.AddTenant("acme", "pro")
	s.Set("classes.portal.routes", "GET /v1/items host=app.example.com\nGET /v1/items credential=jwt")
	c := s.as("support", support)
	for query, want := range map[string][]string{
		"path=/v1/items&tenant=acme":                   {`href="/policy/classes/reads"`, "600 a minute", "Class, for this plan", "10,000 an hour"},
		"path=https://App.example.com:8443/v1/items":   {`href="/policy/classes/portal"`, "gets 401"},
		"path=/v1/items&host=app.example.com":          {`href="/policy/classes/portal"`},
		"path=/v1/items&credential=jwt":                {`href="/policy/classes/portal"`},
		"path=/v1/items&credential=cookie":             {`href="/policy/classes/reads"`, "5 a minute"},
		"path=/other":                                  {"falls to the default class", "gets 401"},
		"path=/v1/../admin":                            {"Write the path that it leads to", "gets 400"},
		"method=post&path=/v1/reports%3F_method%3DGET": {"more than one way", "POST /v1/reports"},
		"path=/.falaj/ready":                           {"never forwarded"},
	} {
		c.get("/policy/test?"+query).is(http.StatusOK, want...)
	}
	c.get("/policy/test?path=/x&tenant=nobody").is(http.StatusNotFound, `value="/x"`).besideField("tenant")
	c.get("/policy/test?path=/x&host=a+b").is(http.StatusUnprocessableEntity).besideField("host")
	c.get("/policy/test?path=/x&method=G+T").is(http.StatusUnprocessableEntity).besideField("method")
}
