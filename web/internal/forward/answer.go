package forward

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpguts"
)

// inform relays an interim answer, with only its own headers.
func (t *trip) inform(status int, from http.Header) {
	t.voice.Lock()
	defer t.voice.Unlock()
	if t.concluded || !t.in.ProtoAtLeast(1, 1) {
		return
	}
	header := t.caller.Header()
	kept := maps.Clone(header)
	clear(header)
	addEndToEnd(header, from)

	t.boundWrite()
	t.caller.WriteHeader(status)
	t.alarms.download.stop()
	_ = t.control.SetWriteDeadline(time.Time{}) // the final answer may be long in coming

	clear(header)
	maps.Copy(header, kept)
}

// relay sends the final answer to the caller.
func (t *trip) relay(res *http.Response) {
	bodyless := t.in.Method == http.MethodHead ||
		res.StatusCode == http.StatusNoContent || res.StatusCode == http.StatusNotModified

	header := t.caller.Header()
	addEndToEnd(header, res.Header)
	if header["Content-Type"] == nil {
		header["Content-Type"] = nil // a present key stops net/http from guessing one
	}
	if !bodyless && (res.ContentLength < 0 || len(res.Trailer) > 0) {
		delete(header, "Content-Length") // HTTP/1.1 has trailers only after a chunked body
		for name := range res.Trailer {
			header.Add("Trailer", name)
		}
	}
	t.caller.WriteHeader(res.StatusCode)
	t.unflushed = true

	if !bodyless {
		if t.isSubscription(res) {
			defer t.watchSubscription()()
		}
		if err := t.copyBody(res); err != nil {
			t.breakOff(err)
		}
	}
	t.whole = true
	if len(res.Trailer) > 0 {
		t.flush() // or net/http would give a short answer a length, and no trailers
		for name, values := range res.Trailer {
			if httpguts.ValidTrailerHeader(name) {
				delete(header, name) // a header of the same name would be repeated
				header[http.TrailerPrefix+name] = values
			}
		}
	}
}

var errStopping = errors.New("the gateway is stopping")

func (t *trip) isSubscription(res *http.Response) bool {
	if res.ContentLength >= 0 || t.in.Method != http.MethodGet || t.caller.Once() {
		return false
	}
	kind, _, _ := strings.Cut(res.Header.Get("Content-Type"), ";")
	return strings.EqualFold(strings.TrimSpace(kind), "text/event-stream")
}

func (t *trip) watchSubscription() (unwatch func()) {
	aborted := make(chan struct{})
	stop := context.AfterFunc(t.forwarder.subscribing, func() {
		t.abort(CallerGone, errStopping)
		close(aborted)
	})
	return func() {
		if !stop() {
			<-aborted // The trip is about to be reused.
		}
	}
}

// largeBuffers save system calls on an answer that is known to be long. A stream
// of events, which may idle for hours, keeps to a small one.
var largeBuffers = sync.Pool{New: func() any { return new([4 * bufferBytes]byte) }}

func (t *trip) copyBody(res *http.Response) error {
	if res.ContentLength > bufferBytes {
		buffer := largeBuffers.Get().(*[4 * bufferBytes]byte)
		defer largeBuffers.Put(buffer)
		return t.copyThrough(buffer[:], res.Body)
	}
	buffer := buffers.Get().(*[bufferBytes]byte)
	defer buffers.Put(buffer)
	return t.copyThrough(buffer[:], res.Body)
}

func (t *trip) copyThrough(buffer []byte, body io.Reader) error {
	for {
		n, err := body.Read(buffer)
		if n > 0 {
			t.unflushed = true
			t.beforeWrite()
			_, err := t.caller.Write(buffer[:n])
			t.afterWrite(err)
			if err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// beforeWait runs when the body's next bytes have yet to come from the upstream.
// Flushing only then delays nothing, and an answer that arrived in one piece
// leaves in one write, with no need to watch for a hang-up.
func (t *trip) beforeWait() {
	t.flush()
	t.bounded = false
	if t.unwatch == nil {
		t.unwatch = context.AfterFunc(t.in.Context(), func() { t.abort(CallerGone, context.Canceled) })
	}
}

func (t *trip) flush() {
	if t.unflushed {
		t.unflushed = false
		t.beforeWrite()
		t.afterWrite(t.control.Flush())
	}
}

// boundWrite limits how long the next write to the caller may block. A deadline
// will not do on HTTP/2, where it resets the stream even if nothing is being written.
func (t *trip) boundWrite() {
	if t.in.ProtoMajor == 1 {
		_ = t.control.SetWriteDeadline(time.Now().Add(t.forwarder.stall))
	} else {
		t.alarms.download.set(t.forwarder.stall)
	}
}

func (t *trip) beforeWrite() {
	t.boundWrite()
	t.bounded = true
	if !t.upload.complete.Load() {
		t.alarms.upload.set(t.forwarder.stall)
	}
}

func (t *trip) afterWrite(err error) {
	t.alarms.download.stop()
	if err != nil {
		t.abort(CallerGone, err)
	}
}

func (t *trip) downloadStalled() { _ = t.control.SetWriteDeadline(longAgo) }

// breakOff ends an answer so that the caller can tell it is incomplete.
func (t *trip) breakOff(err error) {
	if t.failure() == nil {
		t.forwarder.log.Warn("the upstream's answer broke off", "upstream", t.out.origin.host, "cause", err)
		t.flush()
	}
	if !t.in.ProtoAtLeast(1, 1) {
		t.resetCaller()
	}
	panic(http.ErrAbortHandler)
}

// resetCaller is for HTTP/1.0, where an orderly close is how a whole body ends.
func (t *trip) resetCaller() {
	conn, _, err := t.control.Hijack()
	if err != nil {
		return
	}
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	if tcp, ok := conn.(interface{ SetLinger(int) error }); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}
