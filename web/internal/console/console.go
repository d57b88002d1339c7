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
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/access"
)

// Options is what the console shows and calls. All are required unless they say otherwise.
type Options struct {
	Clock     clockwork.Clock
	Logger    *slog.Logger
	Catalogue *locales.Catalogue
	Records   records.Store
	Access    *access.Directory
	// Deployment gives the live policy's name, and the zone in which times are shown.
	Deployment func() (name string, zone *time.Location)
	// Banners, if set, gives the notices at the top of every signed-in page. It is called once
	// for each such page, with a context that has the page's ui.Frame.
	Banners func(context.Context, *locales.Printer) []ui.Banner
	// ClientAddress, if set, finds the caller behind trusted proxies. The default is the peer.
	ClientAddress func(*http.Request) netip.Addr
}

type console struct {
	Options
	echo        *echo.Echo
	crossOrigin *http.CrossOriginProtection
}

// New returns the console, to be served at the root of the admin port.
func New(options Options) http.Handler {
	c := &console{Options: options, echo: echo.New(), crossOrigin: http.NewCrossOriginProtection()}
	if c.ClientAddress == nil {
		c.ClientAddress = peerAddress
	}
	c.echo.HTTPErrorHandler = c.showError
	c.echo.Use(securityHeaders, middleware.RecoverWithConfig(middleware.RecoverConfig{LogErrorFunc: withStack}))
	c.echo.GET(ui.AssetPrefix+"*", echo.WrapHandler(http.HandlerFunc(ui.ServeAsset)))
	for _, r := range c.routes() {
		c.echo.Add(r.method, r.path, c.guarded(r))
	}
	return c.echo
}

func peerAddress(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // Callers on a Unix socket share the zero address.
	return peer.Addr()
}
