package crowd

import (
	"net/http"
	"net/netip"
	"time"
)

// Streams shares places among peers for HTTP/2 requests, of which one connection can carry hundreds.
// A stream keeps its place until its caller has taken the answer, or has left it unread for stall.
func Streams(places *Shares, stall time.Duration, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor != 2 {
			next.ServeHTTP(w, r)
			return
		}
		place, ok := places.Take(func() Holder {
			peer, _ := netip.ParseAddrPort(r.RemoteAddr)
			return Holder{Network: Network(peer.Addr())}
		})
		if !ok { // With no body, since flow control could hold one back for ever.
			w.Header().Set(reasonHeader, reason)
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		defer place.Leave()
		answer := &streamWriter{ResponseWriter: w}
		// Left to net/http, the last bytes would wait uncounted. An answer with none is not flushed,
		// since gRPC needs its headers to end the stream.
		if next.ServeHTTP(answer, r); answer.unflushed {
			control := http.NewResponseController(w)
			_ = control.SetWriteDeadline(time.Now().Add(stall))
			_ = control.Flush()
		}
	})
}

type streamWriter struct {
	http.ResponseWriter
	unflushed bool
}

func (w *streamWriter) Write(data []byte) (int, error) {
	w.unflushed = w.unflushed || len(data) > 0
	return w.ResponseWriter.Write(data)
}

func (w *streamWriter) FlushError() error {
	w.unflushed = false
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *streamWriter) Flush()                      { _ = w.FlushError() }
func (w *streamWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
