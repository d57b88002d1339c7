package forward

import (
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"
)

// framed returns an HTTP/2 upstream that hands each complete request, numbered
// from 1, to reply. It closes the connection if reply returns false.
func framed(t *testing.T, seen *atomic.Int32, reply func(f *http2.Framer, stream uint32, number int32) bool) string {
	return scripted(t, h2, func(w wire, _ int) {
		_, _ = w.in.Discard(len(http2.ClientPreface))
		f := http2.NewFramer(w, w.in)
		_ = f.WriteSettings()
		for {
			frame, err := f.ReadFrame()
			if err != nil {
				return
			}
			request, ok := frame.(interface{ StreamEnded() bool })
			if ok && request.StreamEnded() && !reply(f, frame.Header().StreamID, seen.Add(1)) {
				return
			}
		}
	})
}

func TestHTTP2SendsAgainOnlyWhatIsSafe(t *testing.T) {
	t.Parallel()
	reset := func(code http2.ErrCode) func(*http2.Framer, uint32) bool {
		return func(f *http2.Framer, stream uint32) bool { return f.WriteRSTStream(stream, code) == nil }
	}
	hangUp := func(*http2.Framer, uint32) bool { return false }
	for _, c := range []struct {
		name, method, body string
		mishap             func(f *http2.Framer, stream uint32) bool
		resent             bool
	}{
		{"refused stream", "POST", "data", reset(http2.ErrCodeRefusedStream), true},
		{"GOAWAY before the stream", "POST", "data", func(f *http2.Framer, stream uint32) bool {
			return f.WriteGoAway(stream-2, http2.ErrCodeNo, nil) == nil
		}, true},
		{"GOAWAY after the stream", "POST", "data", func(f *http2.Framer, stream uint32) bool {
			_ = f.WriteGoAway(stream, http2.ErrCodeNo, []byte("graceful shutdown GOAWAY"))
			return false
		}, false},
		{"refused upload", "POST", strings.Repeat("x", bufferBytes+1), reset(http2.ErrCodeRefusedStream), false},
		{"protocol error", "GET", "", reset(http2.ErrCodeProtocol), false},
		{"closed on a GET", "GET", "", hangUp, true},
		{"closed on a POST", "POST", "", hangUp, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			var seen atomic.Int32
			g := newRig(t, h1, framed(t, &seen, func(f *http2.Framer, stream uint32, number int32) bool {
				if number == 2 {
					return c.mishap(f, stream)
				}
				const status200 = 0x88 // in HPACK's static table
				return f.WriteHeaders(http2.HeadersFrameParam{
					StreamID: stream, BlockFragment: []byte{status200}, EndHeaders: true, EndStream: true,
				}) == nil
			}))
			g.expect(g.request("GET", "/", nil), 200, "")
			g.expectResent(g.request(c.method, "/", strings.NewReader(c.body)), c.resent)
			equal(t, "sent twice", seen.Load() == 3, c.resent)
		})
	}
}

func TestHTTP2RefusalsAreRetriedOnlyAFewTimes(t *testing.T) {
	t.Parallel()
	var seen atomic.Int32
	g := newRig(t, h1, framed(t, &seen, func(f *http2.Framer, stream uint32, _ int32) bool {
		return f.WriteRSTStream(stream, http2.ErrCodeRefusedStream) == nil
	}))
	g.send(g.request("GET", "/", nil))
	g.expectFailure(Broken, true)
	equal(t, "attempts", seen.Load(), maxAttempts)
}
