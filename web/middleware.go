package web

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

// Middleware admits each request to next, or writes its refusal. It also answers the paths under
// /.falaj/. A request is charged each time that it passes, so mount it once.
func (f *Falaj) Middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { f.serve(w, r, next) })
}

func (f *Falaj) serve(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if f.enter(w) {
		defer f.open.RUnlock()
		f.node.Gateway.Embed(w, r, next)
	}
}

// Echo is Middleware for echo v4: e.Use(falaj.Echo). An error that a handler returns goes to the
// HTTPErrorHandler here, once, since billing and settlement need the real status. Middleware
// further out gets no error, and reads the status from c.Response().
func (f *Falaj) Echo(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		call := &echoCall{context: c, next: next, outer: c.Response()}
		f.serve(committer{call.outer}, c.Request(), call)
		return nil
	}
}

// echoCall gives a handler a Response of its own. An answer may be held back or replaced, and the
// outer Response must say what was really sent.
type echoCall struct {
	context echo.Context
	next    echo.HandlerFunc
	outer   *echo.Response
	inner   echo.Response
}

func (call *echoCall) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := call.context
	defer c.SetRequest(c.Request())
	defer c.SetResponse(call.outer)
	c.SetRequest(r)
	call.inner = *echo.NewResponse(w, c.Echo())
	c.SetResponse(&call.inner)
	if err := call.next(c); err != nil {
		begun := c.Response().Committed && c.Response().Status < http.StatusBadRequest
		if c.Error(err); begun {
			panic(http.ErrAbortHandler) // A part of an answer must not pass for the whole.
		}
	}
	r.MultipartForm = c.Request().MultipartForm // Middleware further in may have parsed it in a copy.
}

// committer writes through an echo.Response, which would take a 1xx for the final status, and
// panic at a flush that its writer lacks.
type committer struct{ *echo.Response }

func (c committer) WriteHeader(status int) {
	if status < http.StatusOK && status != http.StatusSwitchingProtocols {
		c.Writer.WriteHeader(status)
	} else {
		c.Response.WriteHeader(status)
	}
}

// FlushError is what http.ResponseController calls to flush.
func (c committer) FlushError() error {
	if !c.Committed {
		c.Response.WriteHeader(http.StatusOK)
	}
	return http.NewResponseController(c.Writer).Flush()
}
