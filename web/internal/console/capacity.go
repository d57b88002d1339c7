package console

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/views/ui"
)

func (c *console) capacityRoutes() []route {
	routes := []route{get(page.CapacityURL, support, c.showCapacities)}
	for _, at := range []string{page.CapacityURL + "/classes/:class", page.CapacityOfURL(capacity.Deployment)} {
		// A file that is somewhat too large is still read, so that the form can say so and keep its input.
		add := post(at, admin, c.addEvidence)
		add.maxBodyBytes += 4 * capacity.MaxAttachmentBytes
		routes = append(routes, get(at, support, c.showCapacity), add,
			get(at+"/evidence/:evidence/report", support, c.downloadReport), post(at+"/evidence/:evidence/withdraw", admin, c.withdrawEvidence))
	}
	return routes
}

func (c *console) showCapacities(v *visit) error {
	survey, err := c.SurveyCapacity(v.ctx)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, page.Capacities(phrase.Standings(v.printer, survey)))
}

// capacityPage returns the page of the class in the path, or of the deployment, for any form.
func (c *console) capacityPage(v *visit) (func(ui.Form) templ.Component, error) {
	survey, err := c.SurveyCapacity(v.ctx)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(survey, func(r evidence.Raise) bool { return r.Class == v.param("class") })
	if at < 0 {
		return nil, echo.ErrNotFound
	}
	data := page.CapacityData{
		Standing: phrase.Standings(v.printer, survey[at:at+1])[0], Class: c.Publisher.Live().Policy.Classes[v.param("class")],
		Lifetime: capacity.Lifetime, MaxMiB: capacity.MaxAttachmentBytes >> 20,
	}
	demand := survey[at].After
	if draft := draftInQuery(v); draft != 0 {
		// A draft that is gone, or cannot be published, leaves the page as it is without one.
		_, result, _ := c.Publisher.PreviewDraft(v.ctx, v.actor(), draft)
		for i, raise := range phrase.Raises(v.printer, result.Verdict.Raises) {
			if raise.Class == v.param("class") {
				data.Draft, data.Raise, demand = draft, raise, result.Verdict.Raises[i].After
			}
		}
	}
	if data.Class != nil {
		data.Probe = probeCommand(data.Class, demand, v.absolute(""))
	}
	return func(form ui.Form) templ.Component { return page.Capacity(data, form) }, nil
}

// draftInQuery is the draft that evidence is wanted for, or zero.
func draftInQuery(v *visit) uint64 {
	id, _ := strconv.ParseUint(v.query().Get("draft"), 10, 64)
	return id
}

func (c *console) showCapacity(v *visit) error {
	show, err := c.capacityPage(v)
	if draft := draftInQuery(v); draft != 0 && errors.Is(err, echo.ErrNotFound) { // A class that is not live has only its record's evidence.
		return v.redirect(page.PolicyDraftURL(draft)+"/records", v.text("capacity.state_in_draft", nil))
	}
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, show(ui.Form{}))
}

func (c *console) addEvidence(v *visit) error {
	show, err := c.capacityPage(v)
	if err != nil {
		return err
	}
	form := v.form()
	stated, problems := policyrecord.ParseEvidence(form.Values.Get)
	for _, problem := range problems {
		form.Fail(problem.Path, phrase.Problem(v.printer, problem))
	}
	if form.Failed() {
		return v.render(http.StatusUnprocessableEntity, show(form))
	}
	var report *capacity.File
	if sent, header, err := v.request.FormFile("report"); err == nil {
		defer func() { _ = sent.Close() }()
		report = &capacity.File{Name: header.Filename}
		if report.Content, err = io.ReadAll(sent); err != nil {
			return err
		}
	}
	if _, err := c.Capacity.AddNote(v.ctx, v.actor(), v.param("class"), stated, report); err != nil {
		return v.refuse(err, fieldsByCode{"evidence_bare": "note", "attachment_name": "report", "attachment_size": "report", "attachments_full": "report"}, show)
	}
	next := page.CapacityOfURL(v.param("class"))
	if draft := draftInQuery(v); draft != 0 {
		next = page.PolicyDraftURL(draft)
	}
	return v.redirect(next, v.text("capacity.added", nil))
}

func evidenceID(v *visit) uint64 {
	id, _ := strconv.ParseUint(v.param("evidence"), 10, 64) // No stored evidence has the id zero.
	return id
}

func (c *console) downloadReport(v *visit) error {
	report, err := c.Capacity.Report(v.ctx, evidenceID(v))
	if err != nil {
		return err
	}
	v.echo.Response().Header().Set("Content-Disposition", report.Disposition())
	return v.echo.Blob(http.StatusOK, capacity.FileType, report.Content)
}

func (c *console) withdrawEvidence(v *visit) (err error) {
	if v.param("evidence") == string(evidence.Observed) {
		err = c.Capacity.ForgetPeak(v.ctx, v.actor(), v.param("class"))
	} else {
		err = c.Capacity.Withdraw(v.ctx, v.actor(), evidenceID(v))
	}
	if err != nil {
		return err
	}
	return v.redirect(page.CapacityOfURL(v.param("class")), v.text("capacity.withdrawn", nil))
}
