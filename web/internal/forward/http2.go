package forward

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"net/url"
	"slices"
	"sync/atomic"

	"golang.org/x/net/http2"
)

// http2Stream is a leg on a shared connection that has a stream reserved for it.
type http2Stream struct {
	conn   *http.ClientConn
	reused bool
	ctx    context.Context
	cancel context.CancelFunc

	trip    *trip
	body    *io.PipeWriter // nil unless the body is streamed
	trailer http.Header
	// answers has room for all that may come, because the connection's reader
	// delivers interim answers and must never wait for one caller.
	answers chan http2Answer
	final   *http2Answer
	wrote   atomic.Bool
	heard   atomic.Bool
}

type http2Answer struct {
	res     *http.Response
	err     error
	interim bool
}

func newHTTP2Stream(conn *http.ClientConn, reused bool) *http2Stream {
	s := &http2Stream{conn: conn, reused: reused}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

func (s *http2Stream) start(t *trip) error {
	s.trip = t
	s.answers = make(chan http2Answer, maxInterim+2)
	req := s.request(&t.out).WithContext(httptrace.WithClientTrace(s.ctx, s.trace()))
	go func() {
		res, err := s.conn.RoundTrip(req)
		s.answers <- http2Answer{res: res, err: err}
	}()
	return nil
}

// request shares no memory with the trip, because net/http may go on reading a
// cancelled request after RoundTrip has returned.
func (s *http2Stream) request(q *request) *http.Request {
	req := &http.Request{
		Method: q.method,
		// An opaque URL is the one form that net/http does not respell.
		URL:           &url.URL{Scheme: "https", Host: q.origin.host, Opaque: "//" + q.host + q.target},
		Host:          q.host,
		Header:        make(http.Header, len(q.fields)+1),
		ContentLength: q.length,
	}
	if q.target == "*" {
		req.URL.Opaque = q.target
	}
	req.Header["User-Agent"] = nil // a present key stops net/http from adding its own
	for _, f := range q.fields {
		req.Header[f.name] = slices.Clone(f.values)
	}
	if q.takesTrailers {
		req.Header.Set("Te", "trailers")
	}
	if q.length < 0 {
		s.trailer = http.Header{}
		for _, name := range q.trailerNames {
			s.trailer[name] = nil
		}
		req.Trailer = s.trailer
	}
	if q.streamed {
		req.Body, s.body = io.Pipe()
	} else if q.length > 0 {
		req.Body = io.NopCloser(bytes.NewReader(bytes.Clone(q.body)))
	}
	return req
}

func (s *http2Stream) trace() *httptrace.ClientTrace {
	interim := 0
	return &httptrace.ClientTrace{
		WroteHeaderField:     func(string, []string) { s.wrote.Store(true) },
		GotFirstResponseByte: func() { s.heard.Store(true) },
		Got1xxResponse: func(status int, header textproto.MIMEHeader) error {
			if interim++; interim > maxInterim+1 {
				return errTooManyInterim
			}
			s.answers <- http2Answer{res: &http.Response{StatusCode: status, Header: http.Header(header)}, interim: true}
			return nil
		},
	}
}

func (s *http2Stream) next() (*http.Response, error) {
	answer := <-s.answers
	if !answer.interim {
		s.final = &answer
		if answer.err == nil {
			answer.res.Body = http2Body{answer.res.Body, s.trip}
		}
	}
	return answer.res, answer.err
}

// http2Body cannot tell whether a read will wait, so it assumes that each will.
type http2Body struct {
	io.ReadCloser
	trip *trip
}

func (b http2Body) Read(p []byte) (int, error) {
	b.trip.beforeWait()
	return b.ReadCloser.Read(p)
}

func (s *http2Stream) fate(err error) fate {
	var reset http2.StreamError
	switch {
	case s.answers == nil:
		return unsent
	case s.heard.Load() || s.ctx.Err() != nil: // once cancelled, the headers may yet be written
		return perhapsProcessed
	case !s.wrote.Load():
		return unsent
	case errors.As(err, &reset):
		if reset.Code == http2.ErrCodeRefusedStream {
			return turnedAway
		}
	case err.Error() == "http2: Transport received Server's graceful shutdown GOAWAY":
		// The stream is past the last that the upstream will process. net/http
		// does not export this error; a test holds its wording.
		return turnedAway
	case s.reused:
		return closedOnReuse
	}
	return perhapsProcessed
}

func isStreamReset(err error) bool {
	var reset http2.StreamError
	return errors.As(err, &reset)
}

func (s *http2Stream) sendBody(p []byte) error {
	_, err := s.body.Write(p)
	return err
}

func (s *http2Stream) endBody(p []byte, trailer http.Header) error {
	// Even an empty write waits for a read, so net/http is done with the trailers' names.
	if err := s.sendBody(p); err != nil {
		return err
	}
	if s.trailer != nil {
		maps.Copy(s.trailer, trailer)
	}
	return s.body.Close()
}

// breakBody resets the stream: HTTP/2 can end a request early in no other way.
func (s *http2Stream) breakBody() { s.stopBody() }

func (s *http2Stream) stopBody() { s.body.CloseWithError(io.ErrUnexpectedEOF) }

func (s *http2Stream) abort() { s.cancel() }

func (s *http2Stream) release(bool) {
	s.cancel()
	if s.answers == nil {
		s.conn.Release()
		return
	}
	for s.final == nil {
		_, _ = s.next()
	}
	if s.final.err == nil {
		_ = s.final.res.Body.Close()
	}
}
