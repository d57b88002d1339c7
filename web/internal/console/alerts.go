package console

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/enforce/alert"
	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/notice"
)

func (c *console) alertRoutes() []route {
	return []route{
		get("/alerts", support, c.showAlerts),
		post("/alerts/acknowledge", admin, c.acknowledgeAlerts),
		get("/alerts/resolved", support, c.showResolvedAlerts),
		get("/alerts/rules", support, func(v *visit) error { return v.render(http.StatusOK, c.alertRulesPage(ui.Form{})) }),
		post("/alerts/rules/:rule", admin, c.saveAlertRule),
		get("/alerts/channels", support, func(v *visit) error { return c.showAlertChannels(v, http.StatusOK, delivery.Tried{}) }),
		post("/alerts/channels", admin, onlyOnce(c.addAlertChannel)),
		post("/alerts/channels/:id/test", admin, c.testAlertChannel),
		post("/alerts/channels/:id/remove", admin, c.removeAlertChannel),
	}
}

// alertCounts has what this instance knows if the store does not answer in time.
func (v *visit) alertCounts() alert.Counts {
	ctx, cancel := context.WithTimeout(v.ctx, countTimeout)
	defer cancel()
	counts, _ := v.console.Alerts.Counts(ctx)
	return counts
}

func (c *console) wordAlerts(v *visit, alerts []alert.Alert) (shown []page.Alert) {
	writer := notice.Writer{Printer: v.printer, Policy: c.Gate.Live().Policy}
	for _, a := range alerts {
		words := writer.Words(&a)
		shown = append(shown, page.Alert{
			ID: a.ID, Title: words.Title, Detail: words.Detail, Advice: words.Advice, Link: ui.Link{Label: words.Action, URL: words.Path},
			Critical: a.Critical(), Fired: a.Fired, Resolved: a.Resolved, Acknowledged: a.Acknowledged, AcknowledgedBy: a.AcknowledgedBy.Name,
		})
	}
	return shown
}

func (c *console) showAlerts(v *visit) error {
	data := page.AlertsData{Filter: v.form()}
	chosen := alert.Rule(data.Filter.Values.Get("rule"))
	found, err := c.Alerts.Firing(v.ctx, chosen, v.pageRequest())
	if errors.Is(err, records.ErrNotFound) {
		return err
	}
	if data.Unread = err != nil; data.Unread {
		c.Log.Error("the alerts cannot be read", "cause", err)
	}
	counts, channels := v.alertCounts(), c.Deliveries.Channels()
	for _, terms := range alert.Rules() {
		if firing := counts.Firing[terms.Rule]; firing > 0 || terms.Rule == chosen {
			data.Counts = append(data.Counts, page.AlertCount{Rule: string(terms.Rule), Firing: firing})
		}
	}
	data.Alerts, data.Pages, data.Unacknowledged = c.wordAlerts(v, found.Items), v.pages(found.Next), counts.Unacknowledged > 0
	data.NoChannels, data.NoMail = channels == nil, !c.SendsMail && slices.ContainsFunc(channels, (*delivery.Destination).IsMail)
	return v.render(http.StatusOK, page.Alerts(data))
}

func (c *console) acknowledgeAlerts(v *visit) (err error) {
	rule, done, back := v.query().Get("rule"), "alerts.acknowledged_done", "/alerts"
	if typed := v.form().Values; typed.Has("id") {
		err = c.Alerts.Acknowledge(v.ctx, v.actor(), typed.Get("id"))
	} else {
		done, err = "alerts.acknowledged_all_done", c.Alerts.AcknowledgeAll(v.ctx, v.actor(), alert.Rule(rule))
	}
	if err != nil {
		return err
	}
	if rule != "" {
		back = withQuery(back, url.Values{"rule": {rule}})
	}
	return v.redirect(back, v.text(done, nil))
}

func (c *console) showResolvedAlerts(v *visit) error {
	found, err := c.Alerts.Resolved(v.ctx, v.pageRequest())
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, page.AlertsResolved(c.wordAlerts(v, found.Items), v.pages(found.Next)))
}

func (c *console) alertRulesPage(form ui.Form) templ.Component {
	var rules []page.AlertRule
	for _, terms := range alert.Rules() {
		setting := c.Alerts.Setting(terms.Rule)
		rules = append(rules, page.AlertRule{
			Name: string(terms.Rule), Unit: terms.Unit, Off: setting.Off, Threshold: setting.Threshold, Default: terms.Default, Min: terms.Min, Max: terms.Max,
		})
	}
	return page.AlertRules(rules, form)
}

func (c *console) saveAlertRule(v *visit) error {
	var off *bool
	var threshold *int64
	typed := v.form().Values
	if typed.Has("off") {
		off = new(typed.Get("off") == "true")
	}
	if typed.Has("threshold") {
		// What is no number reads as one that is out of range, and gets that message.
		number, _ := strconv.ParseInt(strings.TrimRight(locales.Typed(typed.Get("threshold")), " %٪"), 10, 64)
		threshold = &number
	}
	if err := c.Alerts.Set(v.ctx, v.actor(), alert.Rule(v.param("rule")), off, threshold); err != nil {
		return v.refuse(err, nil, c.alertRulesPage)
	}
	return v.redirect("/alerts/rules", v.text("alerts.rules.saved", nil))
}

func (c *console) alertChannelsData(v *visit) (page.AlertChannelsData, error) {
	data := page.AlertChannelsData{NoMail: !c.SendsMail}
	reports, err := c.Deliveries.ChannelReports(v.ctx)
	for _, r := range reports {
		data.Channels = append(data.Channels, page.AlertChannel{WebhookDestination: c.webhookDestination(r), Format: r.Channel.Format, Language: r.Channel.Language})
	}
	return data, err
}

func (c *console) showAlertChannels(v *visit, status int, failedTest delivery.Tried) error {
	data, err := c.alertChannelsData(v)
	if err != nil {
		return err
	}
	data.FailedTest = webhookAttempt(failedTest)
	return v.render(status, page.AlertChannels(data))
}

func (c *console) addAlertChannel(v *visit) error {
	typed := v.form().Values
	channel := delivery.Channel{Format: typed.Get("format"), Language: typed.Get("language"), Console: v.absolute("")}
	added, refused := c.Alerts.AddChannel(v.ctx, v.actor(), typed.Get("name"), typed.Get("target"), channel)
	switch {
	case refused == nil && channel.Format == alert.Webhook:
		return c.showSigningSecret(v, added)
	case refused == nil:
		return v.redirect("/alerts/channels", v.text("alerts.channels.added", nil))
	}
	data, err := c.alertChannelsData(v)
	if err != nil {
		return err
	}
	fields := fieldsByCode{
		"destination_url": "target", "destination_exists": "target", "alert_channel_mailbox": "target", "alert_channel_url": "target", "destination_name": "name",
	}
	return v.refuse(refused, fields, func(form ui.Form) templ.Component {
		if data.Add = form; strings.Contains(form.Values.Get("target"), "/") { // A URL is a secret, even a mistyped one.
			form.Values.Del("target")
		}
		return page.AlertChannels(data)
	})
}

func (c *console) testAlertChannel(v *visit) error {
	to, err := c.Alerts.Channel(v.ctx, v.param("id"))
	if err != nil {
		return err
	}
	if tried := c.Alerts.Test(v.ctx, to); tried.Cause != "" {
		return c.showAlertChannels(v, http.StatusUnprocessableEntity, tried)
	}
	return v.redirect("/alerts/channels", v.text("alerts.channels.tested", nil))
}

func (c *console) removeAlertChannel(v *visit) error {
	if err := c.Alerts.RemoveChannel(v.ctx, v.actor(), v.param("id")); err != nil {
		return err
	}
	return v.redirect("/alerts/channels", v.text("alerts.channels.removed", nil))
}
