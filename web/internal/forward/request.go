package forward

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"
)

var (
	errConnect    = errors.New("CONNECT is not forwarded")
	errMethod     = errors.New("the method is not a valid token")
	errHost       = errors.New("the host is not valid")
	errTarget     = errors.New("the path must begin with a slash and hold no space or control character")
	errLeavesBase = errors.New("a path with a .. segment could leave the upstream's base path")
)

// request is what the upstream will be sent. Once prepare has accepted it, every
// part can be written as it is.
type request struct {
	origin  origin
	method  string
	host    string
	target  string      // base path, path and query
	header  http.Header // the caller's; see forwards
	hop     hopByHop
	upgrade string // the protocols offered, if any

	length          int64 // of the body; negative if unknown, as in net/http
	streamed        bool  // otherwise body holds all of it
	body            []byte
	expectsContinue bool
	takesTrailers   bool
	trailerNames    []string
}

func (q *request) prepare(r *http.Request, upstream *url.URL) error {
	*q = request{
		origin:        origin{secure: upstream.Scheme == "https", host: upstream.Host},
		method:        r.Method,
		host:          r.Host,
		header:        r.Header,
		hop:           namedHopByHop(r.Header),
		length:        r.ContentLength,
		takesTrailers: httpguts.HeaderValuesContainsToken(r.Header["Te"], "trailers"),
	}
	if q.host == "" {
		q.host = upstream.Host
	}
	for name := range r.Trailer {
		if allowedRequestTrailer(name) {
			q.trailerNames = append(q.trailerNames, name)
			q.length = -1 // HTTP/1.1 has trailers only after a chunked body
		}
	}
	if q.length == 0 {
		q.upgrade = offeredUpgrade(r)
	} else {
		q.expectsContinue = r.ProtoAtLeast(1, 1) && httpguts.HeaderValuesContainsToken(r.Header["Expect"], "100-continue")
		q.streamed = q.length < 0 || q.length > bufferBytes || q.expectsContinue
	}

	var err error
	if q.target, err = target(r, upstream); err != nil {
		return err
	}
	return q.validate()
}

// validate does not rely on the server: HTTP/2 lets spaces into the method and
// host, and the gateway adds headers of its own.
func (q *request) validate() error {
	switch {
	case strings.EqualFold(q.method, http.MethodConnect):
		return errConnect
	case !httpguts.ValidHeaderFieldName(q.method):
		return errMethod
	case !httpguts.ValidHostHeader(q.host):
		return errHost
	}
	for name, values := range q.header {
		if !validField(name, values) {
			return fmt.Errorf("the header %q has a character that HTTP does not allow", name)
		}
	}
	return nil
}

// forwards reports whether one of the caller's headers is passed on as it is.
func (q *request) forwards(name string) bool {
	return name != "Host" && name != "Content-Length" && !q.hop.has(name)
}

// target returns the path and query as the caller spelt them, after the base path.
func target(r *http.Request, upstream *url.URL) (string, error) {
	sent := r.RequestURI
	if sent == "*" {
		return sent, nil
	}
	if _, rest, absolute := strings.Cut(sent, "://"); absolute && sent[0] != '/' {
		sent = "/"
		if i := strings.IndexAny(rest, "/?"); i >= 0 {
			sent += strings.TrimPrefix(rest[i:], "/")
		}
	}
	if !strings.HasPrefix(sent, "/") || strings.ContainsFunc(sent, func(c rune) bool { return c <= ' ' || c == 0x7f }) {
		return "", errTarget
	}
	base := strings.TrimSuffix(upstream.EscapedPath(), "/")
	if base != "" && climbs(r.URL.Path) {
		return "", errLeavesBase
	}
	return base + sent, nil
}

// climbs reports whether some server would find a .. segment in a decoded path.
func climbs(path string) bool {
	for segment := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '/' || c == '\\' }) {
		if segment == ".." || strings.HasPrefix(segment, "..;") {
			return true
		}
	}
	return false
}

// offeredUpgrade returns the protocols that the caller may switch to. Those that
// carry HTTP are left out, because later requests inside them would bypass
// admission. A server may always ignore an offer, so the request still works.
func offeredUpgrade(r *http.Request) string {
	if r.ProtoMajor != 1 || r.ProtoMinor == 0 || !httpguts.HeaderValuesContainsToken(r.Header["Connection"], "upgrade") {
		return ""
	}
	var offered []string
	for protocol := range elements(r.Header["Upgrade"]) {
		name, _, _ := strings.Cut(strings.ToLower(protocol), "/")
		if name != "http" && name != "tls" && !strings.HasPrefix(name, "h2") && httpguts.ValidHeaderFieldName(name) {
			offered = append(offered, protocol)
		}
	}
	return strings.Join(offered, ", ")
}

func (q *request) offered(protocol string) bool {
	return protocol != "" && httpguts.HeaderValuesContainsToken([]string{q.upgrade}, protocol)
}
