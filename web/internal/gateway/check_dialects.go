package gateway

import (
	"bytes"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// CheckPrefix is followed by a dialect's name.
const CheckPrefix = OwnPrefix + "check/"

// The headers that carry what a proxy would lose of a refusal, and Envoy's list of headers to remove.
const (
	statusHeader      = "Falaj-Status"
	bodyHeader        = "Falaj-Body"
	envoyRemoveHeader = "X-Envoy-Auth-Headers-To-Remove"
)

// lengthHeader is how nginx and Caddy tell of a body: a zero, followed by whatever announced one.
const lengthHeader = "X-Forwarded-Length"

// dialect is the way in which one proxy describes a request, and must be answered.
type dialect string

const (
	nginx   dialect = "nginx"
	traefik dialect = "traefik"
	caddy   dialect = "caddy"
	envoy   dialect = "envoy"
)

// dialectOf reads the target as it was sent, neither decoded nor cleaned: Envoy puts the caller's
// own path behind the configured one, and "/../nginx" there must not choose another dialect.
func dialectOf(target string) (d dialect, callersTarget string, known bool) {
	rest, found := strings.CutPrefix(target, CheckPrefix)
	if callers, is := strings.CutPrefix(rest, string(envoy)); found && is {
		return envoy, callers, strings.HasPrefix(callers, "/")
	}
	name, _, _ := strings.Cut(rest, "?") // Caddy leaves the caller's query on.
	d = dialect(name)
	return d, "", found && (d == nginx || d == traefik || d == caddy)
}

// original turns a check into the request that it asks about. That has no body to read, but an
// unknown length if it may have come with one. It returns false if the proxy did not describe a
// request, once and legibly.
func (d dialect) original(check *http.Request, target string) (*http.Request, bool) {
	only := func(name string) string {
		if values := check.Header[name]; len(values) == 1 {
			return values[0]
		}
		return ""
	}
	r := *check
	r.Body, r.ContentLength, r.RequestURI = http.NoBody, 0, target
	hasBody := check.ContentLength != 0 // Traefik and Envoy send the body, or its beginning.
	if d == nginx || d == caddy {
		length := only(lengthHeader)
		hasBody = length == "" || strings.Trim(length, "0") != ""
	}
	if hasBody {
		r.ContentLength = -1
	}
	if d != envoy {
		r.Method, r.RequestURI = only("X-Forwarded-Method"), only("X-Forwarded-Uri")
	}
	if d == traefik { // The others keep the caller's Host.
		r.Host = only("X-Forwarded-Host")
	}
	// The path stays as it was sent, for classification to judge.
	path, query, _ := strings.Cut(r.RequestURI, "?")
	r.URL = &url.URL{Path: path, RawQuery: query}
	return &r, httpguts.ValidHeaderFieldName(r.Method) && strings.HasPrefix(path, "/")
}

// admit adds what the proxy needs to rid the request of the caller's own claims.
func (d dialect) admit(answer http.Header, unwanted []string) {
	switch d {
	case envoy:
		if len(unwanted) > 0 {
			answer.Set(envoyRemoveHeader, strings.ToLower(strings.Join(unwanted, ",")))
		}
	case caddy: // Its versions differ on what a header that is absent stands for.
		for _, name := range [...]string{
			tenantHeader, userHeader, kindHeader, testHeader, "Authorization", "X-Api-Key",
			policyHeader, standingHeader, limitHeader, remainingHeader, resetHeader,
		} {
			if answer[name] == nil {
				answer.Set(name, "")
			}
		}
	}
}

// refusalWriter gets a refusal past a proxy that would replace it. nginx relays no body, and takes
// any status but 401 and 403 for a fault; Envoy takes a 5xx for one, and may then let the request
// through. Their configurations put the refusal together again.
type refusalWriter struct {
	http.ResponseWriter
	dialect dialect
}

func (w refusalWriter) WriteHeader(status int) {
	if w.dialect == nginx || w.dialect == envoy && status >= http.StatusInternalServerError {
		w.Header().Set(statusHeader, strconv.Itoa(status))
		status = http.StatusForbidden
	}
	if w.dialect != nginx {
		w.ResponseWriter.WriteHeader(status)
	}
}

// Write is given the whole body at once.
func (w refusalWriter) Write(body []byte) (int, error) {
	if w.dialect != nginx {
		return w.ResponseWriter.Write(body)
	}
	w.Header().Set(bodyHeader, string(bytes.ReplaceAll(body, []byte("\n"), []byte(" "))))
	w.ResponseWriter.WriteHeader(http.StatusForbidden)
	return len(body), nil
}
