package console

import (
	"cmp"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/explain"
)

func explainParty(f explain.Finding) page.ExplainBadge {
	return page.ExplainBadge{Key: "explain.party." + string(f.Party)}
}

// explainFinding links each key, user and address to the same question about it alone.
func (v *visit) explainFinding(f explain.Finding, at string) page.ExplainFinding {
	view := page.ExplainFinding{
		Code: f.Label(), Party: explainParty(f), First: f.First, Last: f.Last,
		Class: f.Class, Version: f.Version, Recorded: f.Recorded.First,
	}
	for _, check := range f.Recorded.Checks {
		view.Checks = append(view.Checks, v.explainCheck(check, f.Currency))
	}
	list := func(name string, tallies []history.Tally) {
		items := make([]page.ExplainTally, len(tallies))
		for i, tally := range tallies {
			items[i] = page.ExplainTally{ID: tally.Name, Name: f.KeyNames[tally.Name], Count: tally.Count}
			switch {
			case name == "routes":
			case f.Tenant == "" || name == "keys" || name == "spent_keys":
				items[i].URL = explainURL(tally.Name, at)
			default:
				items[i].URL = explainURL(f.Tenant+"/"+tally.Name, at)
			}
		}
		view.Tallies = append(view.Tallies, page.ExplainTallies{Key: "explain.facts." + name, Items: items})
	}
	if f.Spenders != nil && f.Party == history.PartyCustomer {
		list("spent_keys", f.Spenders.Keys)
		list("spent_users", f.Spenders.Users)
	}
	list("routes", f.Routes)
	list("keys", f.Keys)
	list("users", f.Users)
	list("addresses", f.Addresses)
	return view
}

func (v *visit) explainCheck(check enforce.Check, currency string) page.ExplainCheck {
	view := page.ExplainCheck{
		Limit: check.Limit.Effective, Ceiling: check.Limit.Ceiling, Remaining: check.Remaining, Busy: check.Busy,
		Result: page.ExplainBadge{Tone: ui.Danger, Key: "explain.checks.refused"},
	}
	if check.Wait > 0 {
		view.Wait = explain.WaitInWords(v.printer, check.Wait)
	}
	if breach := explain.BreachIn(&check); breach != nil {
		view.Title = v.text("explain.checks.bound", nil)
		view.Text = explain.Paragraph{explain.BoundStated(v.printer, *breach), explain.BoundSeen(v.printer, *breach)}.Text(v.printer)
	} else if short := explain.ShortfallIn(&check, currency); short != nil {
		view.Title, view.Text = v.text("explain.checks.budget."+string(check.Limit.Level), nil), short.Stated(v.printer).Text(v.printer)
	} else if path := check.Limit.Unenforceable(); path != "" {
		view.Title, view.Text = v.text("reason."+string(enforce.NotEnforceable), nil), explain.SettingStated(path).Text(v.printer)
	} else if check.Limit.Name == enforce.IdentityDown || check.Limit.Name == enforce.IdentityThrottled {
		view.Title, view.Text = v.text("explain.party.identity_source", nil), v.text("reason."+history.Cause{Limit: check.Limit.Name}.Label(), nil)
	} else if check.Limit.Name == enforce.LedgerDown {
		view.Title, view.Text = v.text("explain.party.store", nil), v.text("reason."+history.LabelLedgerDown, nil)
	}
	if view.Title == "" && !check.OverRate && !check.OverSlots {
		view.Result = page.ExplainBadge{Tone: ui.Good, Key: "explain.checks.passed"}
	} else if check.Limit.Observed {
		view.Result = page.ExplainBadge{Tone: ui.Warning, Key: "explain.checks.observed"}
	}
	if limit := check.Limit; limit.Multiplier != 0 {
		key := "explain.checks.raised"
		if limit.Lowered() {
			key = "explain.checks.lowered"
		}
		view.Title = v.printer.Text(key, locales.Args{"Subject": phrase.Subject(v.printer, limit.Level, limit.Scope), "Multiplier": limit.Multiplier.String()})
	}
	if quota := explain.QuotaIn(&check); quota != nil {
		view.Title, view.Text = v.text("explain.checks.quota", nil), phrase.Quota(v.printer, *quota)
	}
	return view
}

func (v *visit) explainEntry(e explain.Entry) page.ExplainEntry {
	view := page.ExplainEntry{At: e.At}
	switch {
	case e.Spell != nil:
		view.Sentence = ui.CountedSentence("explain.timeline."+string(e.Spell.Kind), e.Spell.Count, nil)
		view.Tone, view.Label, view.Until = ui.Danger, v.text("reason."+e.Spell.Label(), nil), e.Spell.Last
		if e.Spell.Kind == history.Observed {
			view.Tone = ui.Warning
		}
	case e.Policy != nil:
		view.Tone = ui.Info
		view.Policy = &page.ExplainPolicy{
			Number: e.Policy.Number, Restores: e.Policy.Restores, Actor: actorView(e.Policy.Actor), Note: e.Policy.Note,
			PolicyDiff: page.PolicyDiff{Before: e.Before, After: e.Policy.Settings, Changes: e.Changes},
		}
	case e.Audit != nil:
		view.Tone = ui.Info
		view.Audit = &page.AuditEntry{Actor: actorView(e.Audit.Actor), ActionKey: e.Audit.MessageKey(), Detail: e.Audit.Detail}
	default:
		key := "explain.event."
		if e.Event.Replica != "" { // The others went on serving.
			key = "explain.replica_event."
		}
		view.Sentence = ui.Sentence(key+string(e.Event.Kind), locales.Args{
			"From": ui.Time(e.Event.From), "To": ui.Time(e.Event.To), "Replica": ui.Name(e.Event.Replica),
		})
		if !e.Event.Gap() {
			view.Until = e.Event.To
		}
		if e.Event.Gap() || e.Event.Kind == history.OutageBegan {
			view.Tone = ui.Warning
		}
	}
	return view
}

// addExplainChart draws a tenant's whole traffic, since admissions are not counted by key, user or address.
func (v *visit) addExplainChart(view *page.ExplainAnswer, a *explain.Answer) error {
	const bars, leastBars = 100, 12
	selection := history.Selection{Tenant: a.Subject.TenantID(), Range: a.Range}
	switch of := a.Subject.Tenant; {
	case a.Outcome == history.PastRetention:
		return nil
	case of != nil:
		view.ChartLead = v.text("explain.title.chart_tenant", locales.Args{"Tenant": cmp.Or(of.Name, of.ID)})
	case len(a.Findings) > 0 && len(a.Choices) == 0:
		view.ChartLead, selection.Unverified = v.text("explain.title.chart_unverified", nil), true
	default:
		return nil
	}
	series, err := v.console.History.Series(v.ctx, selection, max(time.Minute, a.To.Sub(a.From)/bars))
	if err == nil && series.Step >= time.Hour && len(series.Points) < leastBars { // Old traffic is kept by the hour.
		selection.Range = history.Range{From: a.From.Add(-leastBars * time.Hour), To: a.To.Add(leastBars * time.Hour)}
		series, err = v.console.History.Series(v.ctx, selection, time.Hour)
	}
	view.Chart = new(trafficChart(series))
	return err
}
