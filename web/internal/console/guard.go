package console

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/falaj-gateway/falaj/web/internal/access"
)

// Images may be data URLs for the sake of the authenticator's QR code.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; " +
	"img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func securityHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(e echo.Context) error {
		header := e.Response().Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		// With no-referrer, browsers would hide the Origin that the cross-site check needs over plain HTTP.
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		return next(e)
	}
}

var errCrossSite = errors.New("the request came from another site")

// guarded runs a route's handler only for a caller who may use it, with its form read.
func (c *console) guarded(r route) echo.HandlerFunc {
	return func(e echo.Context) error {
		v, err := c.visit(e)
		if err != nil {
			return err
		}
		if c.crossOrigin.Check(v.request) != nil {
			return errCrossSite
		}
		if r.who != anonymous {
			if !v.signedIn() {
				return v.redirect("/sign-in?"+url.Values{"next": {v.here()}}.Encode(), "")
			}
			if !v.user.Role.Covers(r.who) {
				return echo.ErrForbidden
			}
		}
		if r.method == http.MethodPost {
			leave, err := c.uploads.Await(v.request, r.maxBodyBytes)
			if err != nil {
				return err
			}
			defer leave()
			if err := readForm(e, r.maxBodyBytes); err != nil {
				return err
			}
		}
		if err = r.handle(v); errors.Is(err, access.ErrSignedOut) {
			return v.redirect("/sign-in", "")
		}
		return err
	}
}

// readForm keeps an upload in memory, which maxBytes bounds, so that no temporary file is left.
func readForm(e echo.Context, maxBytes int64) error {
	request := e.Request()
	request.Body = http.MaxBytesReader(e.Response().Writer, request.Body, maxBytes)
	err := request.ParseForm()
	if err == nil {
		err = request.ParseMultipartForm(maxBytes)
	}
	var tooLarge *http.MaxBytesError
	switch {
	case err == nil || errors.Is(err, http.ErrNotMultipart):
		return nil
	case errors.As(err, &tooLarge):
		return echo.ErrStatusRequestEntityTooLarge
	default:
		return echo.ErrBadRequest
	}
}
