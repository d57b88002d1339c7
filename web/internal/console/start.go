package console

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/access"
	"github.com/falaj-gateway/falaj/web/internal/review"
)

// The first run stores no progress: each step is done when the policy, the tenants or the history
// say so, whichever way that came about.
func (c *console) startRoutes() []route {
	step := func(name string, handle func(*visit, startState) error) func(*visit) error {
		return func(v *visit) error {
			state, err := c.readStartState(v, name)
			if err != nil {
				return err
			}
			return handle(v, state)
		}
	}
	return []route{
		get("/start", support, step("", resumeStart)),
		get("/start/zone", support, step("zone", showStartZone)),
		post("/start/zone", admin, step("zone", c.chooseStartZone)),
		get("/start/paths", support, step("paths", c.showStartPaths)),
		get("/start/class", support, step("class", showStartClass)),
		post("/start/class", admin, step("class", c.makeStartClass)),
		get("/start/key", support, step("key", showStartKey)),
		post("/start/key", admin, onlyOnce(step("key", c.issueStartKey))),
		get("/start/enforce", support, step("enforce", c.showStartEnforce)),
		post("/start/enforce", admin, step("enforce", c.startEnforcing)),
		get("/start/refusal", support, step("refusal", c.showStartRefusal)),
	}
}

const (
	startZonePath = "deployment.timezone"
	startModePath = "deployment.mode"
	// startLookedAt bounds the tenants searched for a key, and the refusals for one of a tenant.
	startLookedAt = 10
)

// firstPage is where a link leads once it has been spent.
func (c *console) firstPage(kind access.LinkKind) string {
	if kind == access.SetupPath && len(c.Publisher.Live().Policy.Classes) == 1 {
		return "/start"
	}
	return "/"
}

type startState struct {
	page.StartGuide
	live  *publish.Live
	paths []page.StartPath
	// refused is nil until a tenant has had a 429.
	refused *page.StartRefused
}

func (s startState) enforced() bool { return s.live.Policy.Deployment.Mode == policyrecord.Enforce }

func (c *console) readStartState(v *visit, current string) (s startState, err error) {
	s.live = c.Publisher.Live()
	if s.paths, err = c.startPaths(v); err != nil {
		return s, err
	}
	keyed, err := c.anyKeyWorks(v)
	if err != nil {
		return s, err
	}
	latest, err := c.History.Rejections(v.ctx, history.Filter{Kind: history.Refused, Code: enforce.RateLimited}, "", startLookedAt)
	if i := slices.IndexFunc(latest.Items, func(r history.Rejection) bool { return r.Tenant != "" }); i >= 0 {
		s.refused = &page.StartRefused{Tenant: latest.Items[i].Tenant, Class: latest.Items[i].Class, At: latest.Items[i].Last}
	}
	classed := len(s.live.Policy.Classes) > 1
	s.StartGuide = page.StartGuide{Current: current, Steps: []page.StartStep{
		{Name: "zone", Done: !s.live.Settings[startZonePath].IsZero()},
		{Name: "paths", Done: classed || len(s.paths) > 0},
		{Name: "class", Done: classed},
		{Name: "key", Done: keyed},
		{Name: "enforce", Done: s.enforced()},
		{Name: "refusal", Done: s.refused != nil},
	}}
	return s, err
}

func (c *console) anyKeyWorks(v *visit) (bool, error) {
	first, err := c.Tenants.List(v.ctx, records.PageRequest{Limit: startLookedAt})
	for _, each := range first.Items {
		keys, err := c.Tenants.Keys(v.ctx, each.ID)
		if works := slices.ContainsFunc(keys, func(key tenant.Key) bool { return key.Works(v.now) }); works || err != nil {
			return works, err
		}
	}
	return false, err
}

func resumeStart(v *visit, s startState) error {
	next := s.Steps[len(s.Steps)-1]
	if i := slices.IndexFunc(s.Steps, func(step page.StartStep) bool { return !step.Done }); i >= 0 {
		next = s.Steps[i]
	}
	return v.redirect("/start/"+next.Name, "")
}

// publishStart publishes a step's settings, with a note that says where they came from.
func (c *console) publishStart(v *visit, s startState, settings policyrecord.Settings) error {
	_, err := c.Publisher.Publish(v.ctx, v.actor(), publish.Edit{Base: s.live.Number, Settings: settings, Note: v.text("start.title", nil)})
	return err
}

// refuseStart is visit.refuse for a step, whose problems go beside the control that fieldOf names.
func (v *visit) refuseStart(err error, fieldOf func(path string) string, show func(ui.Form) templ.Component) error {
	problems, invalid := errors.AsType[policyrecord.Problems](err)
	if !invalid {
		return v.refuse(err, nil, show)
	}
	form := v.form()
	for _, problem := range problems {
		form.Fail(fieldOf(problem.Path), phrase.Problem(v.printer, problem))
	}
	return v.render(http.StatusUnprocessableEntity, show(form))
}

func showStartZone(v *visit, s startState) error {
	values := url.Values{"language": {string(v.printer.Language)}, "zone": {s.live.Settings[startZonePath].Text}}
	return v.render(http.StatusOK, page.StartZone(s.StartGuide, ui.Form{Values: values}))
}

func (c *console) chooseStartZone(v *visit, s startState) error {
	typed, settings := v.form().Values, s.live.Settings.Clone()
	settings[startZonePath] = policyrecord.Value{Text: cmp.Or(strings.TrimSpace(typed.Get("zone")), "UTC")}
	if err := c.publishStart(v, s, settings); err != nil {
		return v.refuseStart(err, func(string) string { return "zone" }, func(form ui.Form) templ.Component { return page.StartZone(s.StartGuide, form) })
	}
	return v.redirect("/start?"+url.Values{languageParam: {typed.Get("language")}}.Encode(), "")
}

func (c *console) showStartPaths(v *visit, s startState) error {
	return v.render(http.StatusOK, page.StartPaths(s.StartGuide, s.paths, c.firstCall()))
}

func showStartKey(v *visit, s startState) error {
	return v.render(http.StatusOK, page.StartKey(s.StartGuide, ui.Form{Values: url.Values{"id": {"first-tenant"}}}))
}

// issueStartKey also serves someone who has lost the first key: a tenant that exists gets another.
func (c *console) issueStartKey(v *visit, s startState) (err error) {
	typed := v.form().Values
	id := locales.Typed(typed.Get("id"))
	if c.Tenants.Tenant(id) == nil {
		_, err = c.Tenants.Create(v.ctx, v.actor(), tenant.Profile{ID: id, Name: typed.Get("name")})
	}
	var secret string
	if err == nil {
		_, secret, err = c.Tenants.IssueKey(v.ctx, v.actor(), id, tenant.KeySpec{Name: v.text("start.title", nil)})
	}
	if err != nil {
		fields := fieldsByCode{"tenant_id": "id", "name_invalid": "name"}
		return v.refuse(err, fields, func(form ui.Form) templ.Component { return page.StartKey(s.StartGuide, form) })
	}
	if s, err = c.readStartState(v, s.Current); err != nil {
		return err
	}
	return v.render(http.StatusOK, page.StartKeyIssued(s.StartGuide, secret, c.keyedCall(s.live.Policy, secret)))
}

func enforcing(settings policyrecord.Settings) policyrecord.Settings {
	settings = settings.Clone()
	settings[startModePath] = policyrecord.Value{Text: string(policyrecord.Enforce)}
	return settings
}

func (c *console) enforceStep(v *visit, s startState) (func(ui.Form) templ.Component, error) {
	var impact review.Impact
	var err error
	if proposed, problems := policyrecord.Build(enforcing(s.live.Settings)); !s.enforced() && problems == nil {
		impact, err = review.Estimate(v.ctx, c.Node, proposed)
	}
	return func(form ui.Form) templ.Component {
		return page.StartEnforce(s.StartGuide, s.enforced(), impact.Keyless, form)
	}, err
}

func (c *console) showStartEnforce(v *visit, s startState) error {
	show, err := c.enforceStep(v, s)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, show(ui.Form{}))
}

func (c *console) startEnforcing(v *visit, s startState) error {
	failed := c.publishStart(v, s, enforcing(s.live.Settings))
	if failed == nil {
		return v.redirect("/start/refusal", v.text("start.enforce.done", nil))
	}
	show, err := c.enforceStep(v, s)
	if err != nil {
		return err
	}
	return v.refuseStart(failed, func(string) string { return "" }, show)
}

func (c *console) showStartRefusal(v *visit, s startState) error {
	return v.render(http.StatusOK, page.StartRefusal(s.StartGuide, c.overLimitCalls(s.live.Policy), s.refused))
}
