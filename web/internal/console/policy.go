package console

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/falaj-gateway/falaj/views/page"
)

func (c *console) policyRoutes() []route {
	routes := []route{
		get("/policy", support, c.showPolicy),
		get("/policy/deployment", support, c.showDeployment),
		get("/policy/identity", support, c.showIdentity),
		get("/policy/classes/:name", support, c.showClass),
		get("/policy/test", support, c.showRouteTester),
		get("/policy/echo", admin, c.echoLimit),

		get("/policy/versions", support, c.showVersions),
		get("/policy/versions/:number", support, c.showVersion),
		get("/policy/versions/:number/policy.yaml", support, c.downloadVersion),
		get("/policy/versions/:number/restore", admin, c.showRestore),
		post("/policy/versions/:number/restore", admin, c.restoreVersion),

		get("/policy/drafts", support, c.showDrafts),
		get("/policy/drafts/:number", support, c.showDraft),
		post("/policy/drafts/:number", admin, c.concludeDraft),
		post("/policy/drafts/:number/discard", admin, c.discardDraft),
		get("/policy/drafts/:number/records", support, c.showDraftRecords),
		get("/policy/drafts/:number/trial", support, c.showTrial),
		post("/policy/drafts/:number/trial", admin, c.startTrial),
		post("/policy/drafts/:number/trial/stop", admin, c.stopTrial),
	}
	for _, form := range []struct{ path, section string }{
		{"/policy/deployment/edit", ""}, {"/policy/identity/edit", "identity"},
		{"/policy/classes/:name/edit", "classes"}, {"/policy/new/classes", "classes"},
		{"/policy/plans/:name/edit", "plans"}, {"/policy/new/plans", "plans"},
	} {
		edit := func(v *visit) error { return c.editRecord(v, form.section) }
		routes = append(routes, get(form.path, admin, edit), post(form.path, admin, edit))
	}
	return routes
}

// policyNumber reads the number of a version, a draft or a revision. Nothing has any other name.
func policyNumber(text string) (uint64, error) {
	number, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, echo.ErrNotFound
	}
	return number, nil
}

func (c *console) policyData() page.PolicyData {
	live := c.Publisher.Live()
	return page.PolicyData{Policy: live.Policy, Version: c.policyVersion(live.Version), Trial: c.draftOnTrial()}
}

func (c *console) showPolicy(v *visit) error {
	return v.render(http.StatusOK, page.Policy(c.policyData()))
}

func (c *console) showDeployment(v *visit) error {
	return v.render(http.StatusOK, page.PolicyDeployment(c.policyData()))
}

func (c *console) showIdentity(v *visit) error {
	return v.render(http.StatusOK, page.PolicyIdentityPage(c.policyData()))
}

func (c *console) showClass(v *visit) error {
	data := c.policyData()
	class := data.Policy.Classes[v.param("name")]
	if class == nil {
		return echo.ErrNotFound
	}
	// The policy is in memory, and its page is shown without the chart's steps while the store is down.
	data.Health, _ = v.healthOf(data.Policy, class.Name)
	data.Work = c.classWork(v, class.Name)
	return v.render(http.StatusOK, page.PolicyClass(data, class))
}
