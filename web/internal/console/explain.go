package console

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/explain"
)

// The post changes nothing. It exists so that a pasted key travels in a body, and is answered by
// a redirect to the same question without the key.
func (c *console) explainRoutes() []route {
	return []route{get("/explain", support, c.showExplain), post("/explain", support, c.showExplain)}
}

func explainURL(text, at string) string {
	query := url.Values{"q": {text}}
	if at != "" {
		query.Set("at", at)
	}
	return withQuery("/explain", query)
}

func (c *console) showExplain(v *visit) error {
	text, at := v.form().Values.Get("q"), v.form().Values.Get("at")
	if text == "" && at == "" {
		return v.render(http.StatusOK, page.Explain(page.ExplainData{}))
	}
	question, err := explain.Read(v.ctx, c.Node, text, at)
	if question.HeldSecret && (question.Text != text || question.At != at) {
		v.request.URL.RawQuery = "" // The page's link to the other language would repeat it.
	}
	if err == nil && (v.request.Method == http.MethodPost || v.request.URL.RawQuery == "") {
		return v.redirect(explainURL(question.Text, question.At), "")
	}
	data := page.ExplainData{Form: ui.Form{Values: url.Values{"q": {question.Text}, "at": {question.At}}}}
	var answer *explain.Answer
	if err == nil {
		answer, err = explain.Ask(v.ctx, c.Node, question)
	}
	if err != nil {
		return v.showUnexplained(data, question, err)
	}
	data.Answer = v.explainAnswer(answer, question.At)
	if err := v.addExplainChart(data.Answer, answer); err != nil {
		return err
	}
	return v.render(http.StatusOK, page.Explain(data))
}

// showUnexplained puts a bad time beside its field. That nothing matches is an answer of its own.
func (v *visit) showUnexplained(data page.ExplainData, question explain.Question, err error) error {
	if badTime, ok := errors.AsType[locales.TimeError](err); ok {
		field := "at"
		if question.At == "" {
			field = "q"
		}
		data.Form.Fail(field, v.text(string(badTime), nil))
		return v.render(http.StatusUnprocessableEntity, page.Explain(data))
	}
	refused, ok := v.refusal(err)
	if !ok {
		return err
	}
	data.Answer = &page.ExplainAnswer{Badges: []page.ExplainBadge{{Key: "explain.badge.unknown"}}, Lead: ui.Text(refused.message)}
	if question.HeldSecret && question.Text == "" {
		data.Answer.Notes = ui.Text(v.text("explain.form.withheld", nil))
	}
	return v.render(refused.status, page.Explain(data))
}

func (v *visit) explainAnswer(a *explain.Answer, at string) *page.ExplainAnswer {
	narrative := a.Narrate(v.printer)
	view := &page.ExplainAnswer{
		Badges: explainBadges(a), Lead: explainParagraph(narrative.Lead), Links: v.explainLinks(a),
		ChoicesHeading: ui.Heading{Title: v.text("explain.title.choose", nil)}, MoreChoices: a.MoreChoices,
		Replies: v.explainReplies(a), TimelineCut: a.TimelineCut,
	}
	if a.Outcome != explain.Ambiguous {
		view.Notes = explainParagraph(narrative.Notes)
		view.ChoicesHeading = ui.Heading{Title: v.text("explain.title.tenants_at_address", nil), Lead: v.text("explain.title.tenants_at_address_help", nil)}
	}
	for _, detail := range narrative.Details {
		view.Details = append(view.Details, explainParagraph(detail))
	}
	for _, choice := range a.Choices {
		view.Choices = append(view.Choices, page.ExplainChoice{
			Name: cmp.Or(choice.Tenant.Name, choice.Tenant.ID), Query: choice.Query(), URL: explainURL(choice.Query(), at),
		})
	}
	if a.Request != nil {
		at = a.Request.At.In(v.now.Location()).Format(explainMinute)
	}
	for _, finding := range a.Findings {
		view.Findings = append(view.Findings, v.explainFinding(finding, at))
	}
	for _, entry := range a.Timeline {
		view.Timeline = append(view.Timeline, v.explainEntry(entry))
	}
	return view
}

const explainMinute = "2006-01-02 15:04"

func explainParagraph(paragraph explain.Paragraph) templ.Component {
	var parts []templ.Component
	for _, sentence := range paragraph {
		parts = append(parts, explainSentence(sentence), ui.Text(" "))
	}
	return templ.Join(parts...)
}

func explainSentence(sentence explain.Sentence) templ.Component {
	args := make(locales.Args, len(sentence.Args))
	for name, value := range sentence.Args {
		switch value := value.(type) {
		case explain.Sentence:
			args[name] = explainSentence(value)
		case explain.Name:
			args[name] = ui.Name(string(value))
		case explain.ID:
			args[name] = ui.ID(string(value))
		default:
			args[name] = value
		}
	}
	if sentence.Count != nil {
		return ui.CountedSentence(sentence.Key, *sentence.Count, args)
	}
	return ui.Sentence(sentence.Key, args)
}

// explainBadges gives the outcome, and then whose limits or faults were behind it.
func explainBadges(a *explain.Answer) []page.ExplainBadge {
	tones := map[history.Outcome]ui.Tone{
		history.FoundRefusals: ui.Danger, history.NoRefusals: ui.Good, explain.Admitted: ui.Good,
		explain.OnlyObserved: ui.Info, history.Pending: ui.Info, history.GapInRecord: ui.Warning, history.Inconclusive: ui.Warning,
	}
	badges := []page.ExplainBadge{{Tone: tones[a.Outcome], Key: "explain.badge." + string(a.Outcome)}}
	if a.Traffic.Late > 0 && a.Traffic.Refused == 0 {
		badges[0].Key = "explain.badge.failed"
	}
	for _, finding := range a.Findings {
		if party := explainParty(finding); a.Outcome == history.FoundRefusals && finding.Kind != history.Observed && !slices.Contains(badges, party) {
			badges = append(badges, party)
		}
	}
	return badges
}

func (v *visit) explainLinks(a *explain.Answer) (links []ui.Link) {
	link := func(key, target string) {
		links = append(links, ui.Link{Label: v.text("explain.link."+key, nil), URL: target})
	}
	subject, zone := a.Subject.Query(), v.now.Location()
	if !a.OtherTime.IsZero() {
		link("other_time", explainURL(subject, a.OtherTime.In(zone).Format(explainMinute)))
	}
	if length := a.To.Sub(a.From); subject != "" && a.Outcome != history.PastRetention && length < 2*time.Hour {
		link("whole_day", explainURL(subject, a.From.Add(length/2).In(zone).Format(time.DateOnly)))
	}
	if a.Subject.Tenant != nil {
		link("tenant", page.TenantURL(a.Subject.Tenant.ID))
	}
	if at := slices.IndexFunc(a.Findings, func(f explain.Finding) bool { return f.Uncertain != nil || f.Code == enforce.OperationUncertain }); at >= 0 {
		link("uncertain", uncertainURL(&a.Findings[at]))
	}
	return links
}

// uncertainURL lists the uncertain operations behind a finding: the tenant's, unless the budget is shared.
func uncertainURL(f *explain.Finding) string {
	query := url.Values{"state": {"uncertain"}}
	if f.Code != enforce.CapacityExhausted && f.Tenant != "" {
		query.Set("tenant", f.Tenant)
	}
	return withQuery(page.SpendingOperationsURL, query)
}

func (v *visit) explainReplies(a *explain.Answer) (replies []page.ExplainReply) {
	first := v.printer.Language
	if a.Subject.Tenant != nil {
		first = cmp.Or(locales.Language(a.Subject.Tenant.Language), first)
	}
	for _, language := range []locales.Language{first, ui.OtherLanguage(first)} {
		if text := a.Reply(v.console.Catalogue.Printer(language)); text != "" {
			replies = append(replies, page.ExplainReply{Language: language, Text: text})
		}
	}
	return replies
}
