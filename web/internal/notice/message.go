package notice

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/alert"
	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/locales"
)

// maxSubjectLength is in characters, and within what the queue takes.
const maxSubjectLength = 250

// Message words a notice in a channel's format.
func (w Writer) Message(n alert.Notice, channel delivery.Channel) delivery.Message {
	w.forChat = channel.Format == alert.Slack
	headline, paragraphs := w.tell(n, channel.Console)
	switch channel.Format {
	case alert.Mail:
		return w.mail(headline, paragraphs)
	case alert.Slack:
		// These three signs begin all of Slack's mentions and links. Other chats take a bare @ for a mention.
		text := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "＠").Replace(headline + "\n" + strings.Join(paragraphs, "\n"))
		return asJSON(map[string]any{"text": text, "mrkdwn": false, "link_names": false, "unfurl_links": false, "unfurl_media": false})
	}
	type data struct {
		Deployment string     `json:"deployment"`
		Title      string     `json:"title"`
		Rule       alert.Rule `json:"rule,omitempty"`
		Count      int64      `json:"count"`
		Alerts     []Alert    `json:"alerts"`
	}
	alerts := []Alert{}
	for _, a := range n.Alerts {
		alerts = append(alerts, w.View(a))
	}
	return asJSON(struct {
		Type      string    `json:"type"`
		Timestamp time.Time `json:"timestamp"`
		Data      data      `json:"data"`
	}{"alert." + string(n.Event), n.At, data{w.Policy.Deployment.Name, headline, n.Rule, n.Count, alerts}})
}

func asJSON(body any) delivery.Message {
	payload, _ := json.Marshal(body) // Plain values always encode.
	return delivery.Message{Payload: payload}
}

func (w Writer) mail(subject string, paragraphs []string) delivery.Message {
	if letters := []rune(subject); len(letters) > maxSubjectLength {
		subject = string(letters[:maxSubjectLength]) + "…"
	}
	m := delivery.Message{Subject: subject, Payload: []byte(strings.Join(paragraphs, "\n\n") + "\n")}
	if w.Language.Direction() == "rtl" {
		m.ContentType = delivery.RightToLeft
	}
	return m
}

func (w Writer) tell(n alert.Notice, console string) (headline string, paragraphs []string) {
	var title string
	path := "/alerts"
	switch {
	case n.Event == alert.Test:
		paragraphs = []string{w.Text("alerts.notice.test_body", nil)}
	case n.Count > 1:
		title = w.Count("alerts.notice.digest", n.Count, locales.Args{"Rule": w.Text("alerts.rule."+string(n.Rule), nil)})
		var lines []string
		for i := range n.Alerts {
			lines = append(lines, "• "+w.Words(&n.Alerts[i]).Title)
		}
		if more := n.Count - int64(len(n.Alerts)); more > 0 {
			lines = append(lines, w.Count("alerts.notice.more", more, nil))
		}
		if paragraphs = []string{strings.Join(lines, "\n")}; n.Event == alert.Firing {
			path += "?rule=" + string(n.Rule)
		}
	case n.Event == alert.Firing:
		words := w.Words(&n.Alerts[0])
		title, paragraphs, path = words.Title, []string{words.Detail, words.Advice}, words.Path
	default:
		a := &n.Alerts[0]
		title = w.Words(a).Title
		paragraphs = []string{w.Text("alerts.notice.lasted", locales.Args{"Fired": w.moment(a.Fired), "Resolved": w.moment(a.Resolved)})}
	}
	if n.Event == alert.Resolved {
		path = "/alerts/resolved"
	}
	paragraphs = append(paragraphs, w.zone(n.At))
	if console != "" {
		paragraphs = append(paragraphs, console+path)
	}
	args := locales.Args{"Deployment": w.id(cmp.Or(w.Policy.Deployment.Name, "falaj")), "Title": title}
	return w.Text("alerts.notice."+string(n.Event), args), paragraphs
}

func (w Writer) zone(at time.Time) string {
	return w.Text("alerts.notice.zone", locales.Args{"Zone": w.Zone(at.In(w.Policy.Deployment.Zone))})
}
