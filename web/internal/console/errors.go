package console

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/access"
	"github.com/falaj-gateway/falaj/web/internal/failure"
)

// refusal is an error that the reader can act on, in their language.
type refusal struct {
	status        int
	code, message string
}

func (v *visit) refusal(err error) (refusal, bool) {
	var coded *records.Error
	var throttled *access.ThrottledError
	switch {
	case errors.As(err, &throttled):
		when := v.printer.Relative(throttled.Until, v.now)
		return refusal{failure.Status(err), "", v.printer.Text("access.throttled", locales.Args{"When": when})}, true
	case !errors.As(err, &coded):
		return refusal{}, false
	}
	return refusal{failure.Status(err), coded.Code, v.text(coded.MessageKey(), coded.Args)}, true
}

// fieldsByCode says beside which field an error's message belongs.
type fieldsByCode map[string]string

// refuse shows the posted form again, with its input and with err beside its field or at the top.
// A fault of ours is shown there too, so that an outage loses nobody's typing.
func (v *visit) refuse(err error, fields fieldsByCode, show func(ui.Form) templ.Component) error {
	if errors.Is(err, access.ErrSignedOut) {
		return err
	}
	if held, sent := v.sendToHeld(err); held {
		return sent
	}
	refused, ok := v.refusal(err)
	if !ok {
		status, key := v.fault(err)
		refused = refusal{status: status, message: v.text(key+".detail", nil)}
	}
	form := v.form()
	form.Fail(fields[refused.code], refused.message)
	return v.render(refused.status, show(form))
}

// showError answers for a handler that returned an error, and for a path that has no handler.
func (c *console) showError(err error, e echo.Context) {
	v := c.anonymousVisit(e)
	if !errors.Is(err, records.ErrUnreachable) {
		_ = v.resume() // If the store is failing, the page is shown as to a visitor.
	}
	if held, _ := v.sendToHeld(err); held {
		return
	}
	var problem page.Problem
	if refused, ok := v.refusal(err); ok {
		problem = page.Problem{Status: refused.status, Title: v.text("ui.error.refused.title", nil), Detail: refused.message}
		if refused.status == http.StatusNotFound {
			problem.Title = v.text("ui.error.404.title", nil)
		}
	} else {
		status, key := v.fault(err)
		problem = page.Problem{Status: status, Title: v.text(key+".title", nil), Detail: v.text(key+".detail", nil)}
	}
	if v.request.Method == http.MethodPost {
		problem.Back = v.here()
	}
	if e.Response().Committed {
		return
	}
	if err := v.render(problem.Status, page.Error(problem)); err != nil {
		c.Log.Debug("the console's error page was not sent", "cause", err)
	}
}

// fault gives the status and the message for an error that has no code, and logs it if it is ours.
func (v *visit) fault(err error) (status int, key string) {
	var known *echo.HTTPError
	if errors.As(err, &known) {
		switch known.Code {
		case http.StatusMethodNotAllowed:
			return known.Code, "ui.error.404"
		case http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusRequestEntityTooLarge:
			return known.Code, "ui.error." + strconv.Itoa(known.Code)
		}
	}
	if errors.Is(err, errCrossSite) {
		return http.StatusForbidden, "ui.error.cross_site"
	}
	if v.ctx.Err() == nil {
		v.console.Log.Error("a console request failed", "method", v.request.Method, "route", v.echo.Path(), "cause", err)
	}
	if errors.Is(err, records.ErrOutcomeUnknown) {
		return failure.Status(err), "ui.error.unconfirmed"
	}
	if errors.Is(err, records.ErrUnreachable) {
		return failure.Status(err), "ui.error.unreachable"
	}
	return http.StatusInternalServerError, "ui.error.500"
}

func withStack(_ echo.Context, panicked error, stack []byte) error {
	// The cause is not wrapped, so that no panic can pass for a refusal.
	return fmt.Errorf("panic: %s\n%s", panicked.Error(), stack)
}
