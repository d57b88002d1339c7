package console

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"
	"unicode"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/access"
)

// visit is one request, as a handler sees it.
type visit struct {
	ctx     context.Context
	request *http.Request
	printer *locales.Printer
	// now is read once, and is in the deployment's zone.
	now        time.Time
	deployment string
	// user is the zero User for a visitor who has not signed in.
	user access.User

	console *console
	echo    echo.Context
}

// sessionPatience keeps a silent PostgreSQL from holding every page for its own, longer timeouts.
const sessionPatience = 3 * time.Second

// visit returns a usable, anonymous visit even with an error, so that the error can be shown.
func (c *console) visit(e echo.Context) (*visit, error) {
	v := c.anonymousVisit(e)
	return v, v.resume()
}

func (c *console) anonymousVisit(e echo.Context) *visit {
	deployment := c.Gate.Live().Policy.Deployment
	name, zone := deployment.Name, deployment.Zone
	v := &visit{ctx: e.Request().Context(), request: e.Request(), now: c.Clock.Now().In(zone), deployment: name, console: c, echo: e}
	v.printer = c.Catalogue.Printer(v.chooseLanguage())
	return v
}

// resume finds the user of the visit's session, if it has one.
func (v *visit) resume() error {
	secret := v.cookie(sessionCookie)
	if secret == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(v.ctx, sessionPatience)
	defer cancel()
	user, err := v.console.Access.SessionUser(ctx, secret)
	if errors.Is(err, access.ErrSignedOut) {
		return nil
	}
	v.user = user
	return err
}

func (v *visit) signedIn() bool { return v.user.Name != "" }

func (v *visit) actor() records.Actor { return v.user.Actor() }

// param returns a path parameter. echo leaves it escaped only if the path has an unusual spelling.
func (v *visit) param(name string) string {
	value := v.echo.Param(name)
	if unescaped, err := url.PathUnescape(value); err == nil && v.request.URL.RawPath != "" {
		return unescaped
	}
	return value
}

// form returns what was posted, or for a GET the query, ready to be shown again.
func (v *visit) form() ui.Form {
	if v.request.Method == http.MethodPost {
		return ui.Form{Values: v.request.PostForm}
	}
	return ui.Form{Values: v.query()}
}

// upload returns the file that was posted in a field. readForm has bounded it, and keeps it in
// memory, so the only failure is that there is none.
func (v *visit) upload(field string) (name string, data []byte, sent bool) {
	file, header, err := v.request.FormFile(field)
	if err != nil {
		return "", nil, false
	}
	defer func() { _ = file.Close() }()
	data, err = io.ReadAll(file)
	return header.Filename, data, err == nil
}

// query returns a copy of the URL's query, without the choice of language.
func (v *visit) query() url.Values {
	query := v.request.URL.Query()
	query.Del(languageParam)
	return query
}

// pageRequest and pages are the two halves of paging through a list by cursor.
func (v *visit) pageRequest() records.PageRequest {
	return records.PageRequest{Cursor: v.query().Get("cursor")}
}

func (v *visit) pages(next string) (pages ui.Pages) {
	query := v.query()
	if query.Has("cursor") {
		query.Del("cursor")
		pages.First = withQuery(v.request.URL.Path, query)
	}
	if next != "" {
		query.Set("cursor", next)
		pages.Next = withQuery(v.request.URL.Path, query)
	}
	return pages
}

// text translates a message for a flash or a form, where markup cannot isolate its arguments.
func (v *visit) text(key string, args locales.Args) string {
	shown := make(locales.Args, len(args))
	for name, value := range args {
		switch value := value.(type) {
		case string:
			shown[name] = locales.Isolate(value)
		case int64:
			shown[name] = v.printer.Number(value)
		case time.Time:
			shown[name] = v.printer.DateTime(value.In(v.now.Location()))
		default:
			shown[name] = value
		}
	}
	return v.printer.Text(key, shown)
}

// render answers with a whole page.
func (v *visit) render(status int, page templ.Component) error {
	frame := v.frame()
	frame.Flash = v.takeFlash()
	// No link can bring back what was posted, or what only the answer to a post shows.
	if v.request.Method == http.MethodPost && (status < http.StatusBadRequest || len(v.request.PostForm) > 0) {
		frame.OtherLanguageURL = ""
	}
	if v.signedIn() {
		frame.Banners, frame.Uncertain = v.banners(), v.uncertainCount()
		frame.Alerts = v.alertCounts().Unacknowledged
	}
	return v.write(status, frame, page)
}

// write answers with any component, such as the fragment for a ui.Echo. It renders to memory
// first, so that a failure is an error page rather than half a page.
func (v *visit) write(status int, frame *ui.Frame, component templ.Component) error {
	var body bytes.Buffer
	if err := component.Render(ui.WithFrame(v.ctx, frame), &body); err != nil {
		return err
	}
	v.echo.Response().Header().Set("Content-Language", string(v.printer.Language))
	return v.echo.HTMLBlob(status, body.Bytes())
}

func (v *visit) frame() *ui.Frame {
	query := v.query()
	query.Set(languageParam, string(ui.OtherLanguage(v.printer.Language)))
	return &ui.Frame{
		Printer: v.printer, Now: v.now, Deployment: v.deployment, Path: v.request.URL.Path,
		OtherLanguageURL: withQuery(v.pagePath(), query), User: v.user.Name, Admin: v.user.Role == admin,
	}
}

// redirect sends the browser to a page of the console, which shows the flash if there is one.
func (v *visit) redirect(to, flash string) error {
	v.setFlash(flash)
	return v.echo.Redirect(http.StatusSeeOther, localURL(to))
}

// here is a URL that brings the reader back to this page.
func (v *visit) here() string { return withQuery(v.pagePath(), v.query()) }

// pagePath is the request's path or, for a post, the nearest one above it that can be opened.
func (v *visit) pagePath() string {
	at := v.request.URL.Path
	if v.request.Method == http.MethodGet {
		return at
	}
	pages := map[string]bool{}
	for _, r := range v.console.echo.Routes() {
		pages[r.Path] = pages[r.Path] || r.Method == http.MethodGet
	}
	for at = path.Clean("/" + at); at != "/"; at = path.Dir(at) {
		match := v.console.echo.NewContext(nil, nil)
		v.console.echo.Router().Find(http.MethodGet, at, match)
		// echo lets a final parameter take several segments; a page's path never does.
		if pages[match.Path()] && strings.Count(match.Path(), "/") == strings.Count(at, "/") {
			break
		}
	}
	return at
}

// absolute is the full URL of a path, as this browser reaches the console.
func (v *visit) absolute(path string) string {
	if v.secure() {
		return "https://" + v.request.Host + path
	}
	return "http://" + v.request.Host + path
}

func withQuery(path string, query url.Values) string {
	return localURL((&url.URL{Path: path, RawQuery: query.Encode()}).String())
}

// localURL returns target if no browser could take it for another site, and otherwise the overview.
func localURL(target string) string {
	if !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "//") ||
		strings.ContainsFunc(target, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return "/"
	}
	return target
}
