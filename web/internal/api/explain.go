package api

import (
	"errors"
	"net/http"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/explain"
)

func (a *api) explainCalls() {
	answer(a, operation("GET /requests/{request_id}", support, "explain-request", "What became of one request, and why"), a.explainRequest)
	answer(a, operation("GET /explain", support, "explain", "Why a tenant, user, key or address was refused at some time"), a.explainByQuery)
	answer(a, operation("POST /explain", support, "explain-privately", "The same, for a question that may hold a key's secret"), a.explainByBody)
}

func (a *api) explainRequest(c *call, in *struct {
	RequestID string `path:"request_id"`
}) (explanationView, error) {
	return a.explanation(c, explain.ReadRequestID(a.Node, in.RequestID))
}

// ExplainQuestion is the query of one call and the body of the other.
type ExplainQuestion struct {
	Text string `query:"q" json:"q" required:"true" doc:"A request id, or a tenant's id or name, a key's id, a user, TENANT/USER, an address or TENANT/ADDRESS. A time may follow."`
	At   string `query:"at" json:"at,omitempty" doc:"A time, a date or both, in the deployment's zone, or RFC 3339. By default the last hour, and then the last day."`
}

func (a *api) explainByBody(c *call, in *struct{ Body ExplainQuestion }) (explanationView, error) {
	return a.explainByQuery(c, &in.Body)
}

func (a *api) explainByQuery(c *call, in *ExplainQuestion) (explanationView, error) {
	question, err := explain.Read(c, a.Node, in.Text, in.At)
	if badTime, ok := errors.AsType[locales.TimeError](err); ok {
		return explanationView{}, &problem{
			Status: http.StatusUnprocessableEntity, Code: "time_invalid", Title: c.text("api.title.422", nil), Detail: c.text(string(badTime), nil),
		}
	}
	if err != nil {
		return explanationView{}, err
	}
	return a.explanation(c, question)
}

func (a *api) explanation(c *call, question explain.Question) (explanationView, error) {
	found, err := explain.Ask(c, a.Node, question)
	if err != nil {
		return explanationView{}, err
	}
	view := viewExplanation(found)
	narrative := found.Narrate(c.printer)
	view.Answer, view.Notes = narrative.Lead.Text(c.printer), narrative.Notes.Text(c.printer)
	view.Details = each(narrative.Details, func(detail explain.Paragraph) string { return detail.Text(c.printer) })
	for _, language := range locales.Languages() {
		if reply := found.Reply(a.Catalogue.Printer(language)); reply != "" {
			view.Replies[string(language)] = reply
		}
	}
	return view, nil
}
