package api

import (
	"cmp"

	"github.com/falaj-gateway/falaj/enforce/alert"
	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/web/internal/notice"
)

func (a *api) alertCalls() {
	answer(a, operation("GET /alerts", support, "list-alerts", "The firing alerts, the most urgent first"), a.listAlerts)
	answer(a, operation("GET /alerts/resolved", support, "list-resolved-alerts", "The resolved alerts, the latest first"), a.listResolvedAlerts)
	perform(a, operation("POST /alerts/{alert}/acknowledge", admin, "acknowledge-alert", "Mark a firing alert as seen"), a.acknowledgeAlert)
	perform(a, operation("POST /alerts/acknowledge", admin, "acknowledge-alerts", "Mark every firing alert as seen, or those of one rule"), a.acknowledgeAlerts)
	answer(a, operation("GET /alerts/rules", support, "list-alert-rules", "The rules, their thresholds and how many alerts each has"), a.listAlertRules)
	answer(a, operation("PUT /alerts/rules/{rule}", admin, "put-alert-rule", "Switch a rule on or off, or change its threshold"), a.putAlertRule)
	answer(a, operation("GET /alerts/channels", support, "list-alert-channels", "Where alerts are sent"), a.listAlertChannels)
	answer(a, creating(operation("POST /alerts/channels", admin, "add-alert-channel", "Add a channel, whose URL is never shown again")), a.addAlertChannel)
	answer(a, operation("POST /alerts/channels/{destination}/test", admin, "test-alert-channel", "Send a test now, and say how it went"), a.testAlertChannel)
	perform(a, operation("DELETE /alerts/channels/{destination}", admin, "remove-alert-channel", "Delete a channel and what waits for it"), a.removeAlertChannel)
}

func (a *api) alertWriter(c *call) notice.Writer {
	return notice.Writer{Printer: c.printer, Policy: a.Gate.Live().Policy}
}

// AlertFilter is embedded in the input of a call on several alerts.
type AlertFilter struct {
	Rule string `query:"rule" doc:"Only this rule's."`
}

func (a *api) listAlerts(c *call, in *struct {
	AlertFilter
	Paging
}) (list[notice.Alert], error) {
	page, err := a.Alerts.Firing(c, alert.Rule(in.Rule), in.request())
	return listOf(page.Items, page.Next, a.alertWriter(c).View), err
}

func (a *api) listResolvedAlerts(c *call, in *struct{ Paging }) (list[notice.Alert], error) {
	page, err := a.Alerts.Resolved(c, in.request())
	return listOf(page.Items, page.Next, a.alertWriter(c).View), err
}

func (a *api) acknowledgeAlert(c *call, in *struct {
	Alert string `path:"alert" doc:"The alert's id, which begins with alr_."`
}) error {
	return a.Alerts.Acknowledge(c, c.actor(), in.Alert)
}

func (a *api) acknowledgeAlerts(c *call, in *AlertFilter) error {
	return a.Alerts.AcknowledgeAll(c, c.actor(), alert.Rule(in.Rule))
}

type alertRuleView struct {
	Rule      string `json:"rule"`
	Off       bool   `json:"off"`
	Firing    int64  `json:"firing"`
	Threshold int64  `json:"threshold,omitempty" doc:"This and all below are absent for a rule with no threshold."`
	Unit      string `json:"unit,omitempty"`
	Default   int64  `json:"default,omitempty"`
	Min       int64  `json:"min,omitempty"`
	Max       int64  `json:"max,omitempty"`
}

func (a *api) viewAlertRule(t alert.Terms, counts alert.Counts) alertRuleView {
	setting := a.Alerts.Setting(t.Rule)
	return alertRuleView{string(t.Rule), setting.Off, counts.Firing[t.Rule], setting.Threshold, t.Unit, t.Default, t.Min, t.Max}
}

func (a *api) listAlertRules(c *call, _ *struct{}) (list[alertRuleView], error) {
	counts, err := a.Alerts.Counts(c)
	return listOf(alert.Rules(), "", func(t alert.Terms) alertRuleView { return a.viewAlertRule(t, counts) }), err
}

type alertRuleSettings struct {
	Off       *bool  `json:"off,omitempty" doc:"Switching a rule off resolves its alerts."`
	Threshold *int64 `json:"threshold,omitempty"`
}

func (a *api) putAlertRule(c *call, in *struct {
	Rule string `path:"rule"`
	Body alertRuleSettings
}) (alertRuleView, error) {
	rule := alert.Rule(in.Rule)
	if err := a.Alerts.Set(c, c.actor(), rule, in.Body.Off, in.Body.Threshold); err != nil {
		return alertRuleView{}, err
	}
	counts, err := a.Alerts.Counts(c)
	return a.viewAlertRule(rule.Terms(), counts), err
}

type alertChannelView struct {
	Format      string          `json:"format" enum:"webhook,slack,mail"`
	Language    string          `json:"language" enum:"en,ar"`
	ConsoleURL  string          `json:"console_url,omitempty"`
	Destination destinationView `json:"destination" doc:"Its id is the channel's."`
}

func viewAlertChannel(channel delivery.Channel, destination destinationView) alertChannelView {
	return alertChannelView{channel.Format, channel.Language, channel.Console, destination}
}

func (a *api) listAlertChannels(c *call, _ *struct{}) (list[alertChannelView], error) {
	reports, err := a.Deliveries.ChannelReports(c)
	return listOf(reports, "", func(r delivery.Report) alertChannelView { return viewAlertChannel(r.Channel, c.viewDestination(r)) }), err
}

type newAlertChannel struct {
	Format     string `json:"format" enum:"webhook,slack,mail"`
	Target     string `json:"target" doc:"A URL, or for mail an address."`
	Language   string `json:"language,omitempty" enum:"en,ar" doc:"en by default."`
	Name       string `json:"name,omitempty"`
	ConsoleURL string `json:"console_url,omitempty" doc:"Where its readers open the console. Without it, mail and chat messages have no link."`
}

func (a *api) addAlertChannel(c *call, in *struct{ Body newAlertChannel }) (alertChannelView, error) {
	channel := delivery.Channel{Format: in.Body.Format, Language: cmp.Or(in.Body.Language, "en"), Console: in.Body.ConsoleURL}
	added, err := a.Alerts.AddChannel(c, c.actor(), in.Body.Name, in.Body.Target, channel)
	if err != nil {
		return alertChannelView{}, err
	}
	destination, err := a.describeDestination(c, added, "")
	if channel.Format == alert.Webhook {
		destination.Secret = added.Secret
	}
	return viewAlertChannel(added.Channel, destination), err
}

type alertTestView struct {
	Delivered bool         `json:"delivered"`
	Attempt   *attemptView `json:"attempt"`
}

func (a *api) testAlertChannel(c *call, in *DestinationPath) (alertTestView, error) {
	to, err := a.Alerts.Channel(c, in.Destination)
	if err != nil {
		return alertTestView{}, err
	}
	tried := a.Alerts.Test(c, to)
	return alertTestView{tried.Cause == "", viewAttempt(tried)}, nil
}

func (a *api) removeAlertChannel(c *call, in *DestinationPath) error {
	return a.Alerts.RemoveChannel(c, c.actor(), in.Destination)
}
