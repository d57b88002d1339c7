// Package console serves the screens for admins and support staff. Handlers parse, call and
// render; each screen has a file here, a page in views/page, and a line in routes.
//
// Invariants:
//   - Every route states who may call it, and is refused to anyone else before its handler runs.
//   - Changes are posts, which another site cannot make. The only GETs that change anything are
//     those that sign in with a secret in the URL, and the choice of language.
//   - No page may be cached or framed, or run a script or style that is not one of our assets.
//   - Redirects stay on this site, but for the one to the configured sign-on provider.
//   - Logs name a route's pattern, never its URL, which may hold a one-time link.
package console

import (
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/crowd"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

type console struct {
	*node.Node
	echo        *echo.Echo
	crossOrigin *http.CrossOriginProtection
	uploads     crowd.Uploads
}

// New returns the console, to be served at the root of the admin port.
func New(n *node.Node) http.Handler {
	c := &console{Node: n, echo: echo.New(), crossOrigin: http.NewCrossOriginProtection(), uploads: crowd.NewUploads()}
	c.echo.HTTPErrorHandler = c.showError
	c.echo.Use(securityHeaders, middleware.RecoverWithConfig(middleware.RecoverConfig{LogErrorFunc: withStack}))
	c.echo.GET(ui.AssetPrefix+"*", echo.WrapHandler(http.HandlerFunc(ui.ServeAsset)))
	for _, r := range c.routes() {
		c.echo.Add(r.method, r.path, c.guarded(r))
	}
	return c.echo
}
