package api

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
	"github.com/falaj-gateway/falaj/web/internal/failure"
)

const problemType = "application/problem+json"

// problem is the body of every error.
type problem struct {
	Status   int     `json:"status"`
	Code     string  `json:"code" doc:"Stable, and the same in every language."`
	Title    string  `json:"title"`
	Detail   string  `json:"detail" doc:"The cause and the fix, in the language of Accept-Language."`
	Problems []fault `json:"problems,omitempty" nullable:"false" doc:"Each thing that is wrong with a policy or a request."`
}

type fault struct {
	Path    string `json:"path,omitempty" doc:"A setting, such as classes.reads.routes, or a part of the request, such as body.name."`
	Line    int    `json:"line,omitempty" doc:"The line of the policy that was sent."`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (p *problem) Error() string             { return p.Code }
func (p *problem) GetStatus() int            { return p.Status }
func (p *problem) ContentType(string) string { return problemType }

// refuse makes the problem whose message is "error.<code>". A handler may return it as its error.
func (c *call) refuse(status int, code string, args locales.Args) *problem {
	return &problem{Status: status, Code: code, Title: c.text("api.title."+strconv.Itoa(status), nil), Detail: c.text("error."+code, args)}
}

// problemOf words an error for the caller. One that is our own fault goes to the log instead.
func (c *call) problemOf(err error) *problem {
	if ready, ok := errors.AsType[*problem](err); ok {
		return ready
	}
	status := failure.Status(err)
	if problems, ok := errors.AsType[policyrecord.Problems](err); ok {
		refused := c.refuse(status, "policy_invalid", nil)
		refused.Problems = each(problems, func(p policyrecord.Problem) fault {
			return fault{Path: p.Path, Line: p.Line, Code: p.Code, Message: phrase.Problem(c.printer, p)}
		})
		return refused
	}
	if coded, ok := errors.AsType[*records.Error](err); ok {
		if coded.Code == "version_changed" { // Only If-Match asks for that check.
			status = http.StatusPreconditionFailed
		}
		return c.refuse(status, coded.Code, coded.Args)
	}
	if c.Err() == nil {
		c.log.Error("an admin API call failed", "token", c.token.Name, "cause", err)
	}
	if errors.Is(err, records.ErrOutcomeUnknown) {
		return c.refuse(status, "outcome_unknown", nil)
	}
	if errors.Is(err, records.ErrUnreachable) {
		return c.refuse(status, "store_unreachable", nil)
	}
	return c.refuse(http.StatusInternalServerError, "internal", nil)
}

// text writes a message. In a right-to-left one, it keeps each name from reordering the sentence.
func (c *call) text(key string, args locales.Args) string {
	shown := make(locales.Args, len(args))
	for name, value := range args {
		if text, ok := value.(string); ok && c.printer.Language.Direction() == "rtl" {
			value = locales.Isolate(text)
		}
		shown[name] = value
	}
	return c.printer.Text(key, shown)
}
