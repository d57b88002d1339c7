package console

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/access"
)

const (
	sessionCookie  = "session"
	signOnCookie   = "sign_on"
	languageCookie = "language"
	flashCookie    = "flash"

	languageParam = "lang"

	// maxFlashBytes keeps a flash within what browsers store. A longer one is cut.
	maxFlashBytes = 2000
)

// secure reports whether the browser is on HTTPS. Anyone may claim so, since that only makes
// their own cookies stricter.
func (v *visit) secure() bool {
	return v.request.TLS != nil || strings.HasPrefix(v.request.Header.Get("X-Forwarded-Proto"), "https")
}

// cookieName includes the port, because browsers share cookies among all the ports of a host.
func (v *visit) cookieName(purpose string) string {
	name := "falaj_" + purpose
	if port := (&url.URL{Host: v.request.Host}).Port(); port != "" {
		name += "_" + port
	}
	if v.secure() {
		return "__Host-" + name
	}
	return name
}

func (v *visit) cookie(purpose string) string {
	cookie, err := v.request.Cookie(v.cookieName(purpose))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie uses SameSite=Lax so that a link from a ticket or a provider arrives signed in.
func (v *visit) setCookie(purpose, value string, lifetime time.Duration) {
	v.echo.SetCookie(&http.Cookie{
		Name: v.cookieName(purpose), Value: value, Path: "/", MaxAge: int(lifetime / time.Second),
		HttpOnly: true, Secure: v.secure(), SameSite: http.SameSiteLaxMode,
	})
}

func (v *visit) clearCookie(purpose string) { v.setCookie(purpose, "", -time.Second) }

func (v *visit) keepSession(session access.Session) {
	v.setCookie(sessionCookie, session.Secret, session.Expires.Sub(v.now))
}

// chooseLanguage prefers the URL's choice, which it remembers, then the cookie, then the browser.
func (v *visit) chooseLanguage() locales.Language {
	if asked := locales.Language(v.request.URL.Query().Get(languageParam)); slices.Contains(locales.Languages(), asked) {
		v.setCookie(languageCookie, string(asked), 365*24*time.Hour)
		return asked
	}
	return locales.Choose(v.cookie(languageCookie), locales.Choose(v.request.Header.Get("Accept-Language"), locales.English))
}

func (v *visit) setFlash(text string) {
	if text != "" {
		v.setCookie(flashCookie, base64.RawURLEncoding.EncodeToString([]byte(text[:min(len(text), maxFlashBytes)])), time.Minute)
	}
}

func (v *visit) takeFlash() string {
	text, err := base64.RawURLEncoding.DecodeString(v.cookie(flashCookie))
	if err != nil || len(text) == 0 {
		return ""
	}
	v.clearCookie(flashCookie)
	return strings.ToValidUTF8(string(text), "")
}
