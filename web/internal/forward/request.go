package forward

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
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
	target  string  // base path, path and query
	fields  []field // the end-to-end headers, less Host and Content-Length
	upgrade string  // the protocols offered, if any
	keyed   bool    // has an idempotency key

	length          int64 // of the body; negative if unknown, as in net/http
	statesLength    bool  // even if it is zero
	streamed        bool  // otherwise body holds all of it
	body            []byte
	expectsContinue bool
	takesTrailers   bool
	trailerNames    []string
}

type field struct {
	name   string
	values []string
}

// prepare does not rely on the server's validation: HTTP/2 lets spaces into the
// method, host and path, and the gateway adds headers of its own.
func (q *request) prepare(r *http.Request, upstream *url.URL) (err error) {
	q.origin = origin{secure: upstream.Scheme == "https", host: upstream.Host}
	q.method, q.host, q.length = r.Method, cmp.Or(r.Host, upstream.Host), r.ContentLength
	q.statesLength = q.method == http.MethodPost || q.method == http.MethodPut || q.method == http.MethodPatch
	switch {
	case strings.EqualFold(q.method, http.MethodConnect):
		return errConnect
	case !httpguts.ValidHeaderFieldName(q.method):
		return errMethod
	case !httpguts.ValidHostHeader(q.host):
		return errHost
	}
	if q.target, err = target(r, upstream); err != nil {
		return err
	}
	for name := range r.Trailer {
		if allowedRequestTrailer(name) {
			q.trailerNames = append(q.trailerNames, name)
			q.length = -1 // HTTP/1.1 has trailers only after a chunked body
		}
	}
	err = q.takeHeaders(r)
	q.streamed = q.length < 0 || q.length > bufferBytes || q.expectsContinue
	return err
}

// takeHeaders learns all that it needs in one pass, which is cheaper than a lookup for each.
func (q *request) takeHeaders(r *http.Request) error {
	var named map[string]bool
	for name, values := range r.Header {
		if !validField(name, values) {
			return fmt.Errorf("the header %q has a character that HTTP does not allow", name)
		}
		switch name {
		case "Host":
			continue
		case "Content-Length":
			q.statesLength = true
			continue
		case "Connection":
			named = namedHopByHop(values)
		case "Te":
			q.takesTrailers = httpguts.HeaderValuesContainsToken(values, "trailers")
		case "Expect":
			q.expectsContinue = q.length != 0 && r.ProtoAtLeast(1, 1) && httpguts.HeaderValuesContainsToken(values, "100-continue")
		case "Idempotency-Key", "X-Idempotency-Key":
			q.keyed = true
		}
		if !hopByHop(name) {
			q.fields = append(q.fields, field{name, values})
		}
	}
	if named != nil {
		q.fields = slices.DeleteFunc(q.fields, func(f field) bool { return named[f.name] })
		if named["Upgrade"] && q.length == 0 && r.ProtoMajor == 1 && r.ProtoMinor > 0 {
			q.upgrade = offeredUpgrade(r.Header["Upgrade"])
		}
	}
	return nil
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
func offeredUpgrade(upgrade []string) string {
	var offered []string
	for protocol := range elements(upgrade) {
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
