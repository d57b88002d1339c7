package forward

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// readGrace lets a read of an abandoned HTTP/1.1 upload end by itself.
	// Interrupting it spoils the body, and net/http could not then drain it.
	readGrace = 50 * time.Millisecond
	// drainTimeout bounds that draining, which follows the handler's return.
	drainTimeout = time.Second
)

var (
	errBodyTooLong   = errors.New("the body is longer than its Content-Length")
	errUploadStalled = fmt.Errorf("the caller stopped sending its body: %w", os.ErrDeadlineExceeded)
)

// upload is the progress of the caller's body.
type upload struct {
	buffer    *[bufferBytes]byte
	readBytes int64
	reading   atomic.Bool // waiting for the caller
	complete  atomic.Bool // read to its end

	// The rest is for a streamed body, which has a goroutine of its own.
	continued chan struct{} // the upstream said 100 Continue
	stop      chan struct{}
	done      chan struct{}
	delivered bool // written to its end; read it after done is closed
}

// readSmallBody reads a body that is not streamed, so that it can share one
// write with the headers. If it fails, the upstream has heard nothing.
func (t *trip) readSmallBody() error {
	if t.out.length == 0 || t.out.streamed {
		return nil
	}
	t.upload.buffer = buffers.Get().(*[bufferBytes]byte)
	for !t.upload.complete.Load() {
		if _, err := t.readBody(t.upload.buffer[t.upload.readBytes:]); err != nil {
			return err
		}
	}
	t.out.body = t.upload.buffer[:t.upload.readBytes]
	return nil
}

// readBody reads the next piece of the body, and marks the upload complete if
// it is the last. A body's final bytes are returned only once its end is
// certain, since with them the upstream would take the request as whole.
func (t *trip) readBody(p []byte) (int, error) {
	u := &t.upload
	t.alarms.upload.set(t.forwarder.stall)
	u.reading.Store(true)
	defer u.reading.Store(false)

	n, err := t.in.Body.Read(p)
	u.readBytes += int64(n)
	for length := t.out.length; err == nil && u.readBytes == length; {
		var extra int
		extra, err = t.in.Body.Read(make([]byte, 1))
		u.readBytes += int64(extra)
	}
	ended := errors.Is(err, io.EOF)
	switch length := t.out.length; {
	case length >= 0 && u.readBytes > length:
		err = errBodyTooLong
	case ended && u.readBytes < length:
		err = io.ErrUnexpectedEOF
	case ended:
		u.complete.Store(true)
		err = nil
	}
	if t.out.streamed {
		t.alarms.answer.set(t.timeout)
	}
	if err != nil {
		t.bodyFailed(err)
		return 0, err
	}
	return n, nil
}

// bodyFailed leaves the upstream connected until it answers, since it may
// already be working.
func (t *trip) bodyFailed(err error) {
	kind := BodyFailed
	if t.in.Context().Err() != nil || isStreamReset(err) {
		kind = CallerGone
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.blameLocked(kind, err)
	if t.concluded {
		t.abortLocked(kind, err)
	}
}

// uploadStalled drops a caller who owes more of its body. Once the answer has
// begun, progress in either direction puts this off.
func (t *trip) uploadStalled() {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.upload.complete.Load():
		return
	case t.concluded:
		t.abortLocked(BodyFailed, errUploadStalled)
	case t.upload.reading.Load():
		t.blameLocked(BodyFailed, errUploadStalled)
	default:
		return // the upstream is not reading, which is for the answer's alarm to judge
	}
	_ = t.control.SetReadDeadline(longAgo)
}

// startUpload streams the body while the handler's goroutine waits for the answer.
func (t *trip) startUpload(leg leg) {
	u := &t.upload
	u.buffer = buffers.Get().(*[bufferBytes]byte)
	u.continued, u.stop, u.done = make(chan struct{}, 1), make(chan struct{}), make(chan struct{})
	_ = t.control.EnableFullDuplex()
	go func() {
		defer close(u.done)
		if t.out.expectsContinue {
			t.awaitContinue()
		}
		u.delivered = t.pump(leg)
	}()
}

func (u *upload) proceed() {
	select {
	case u.continued <- struct{}{}:
	default:
	}
}

func (t *trip) awaitContinue() {
	select {
	case <-t.upload.stop:
	case <-t.upload.continued:
	case <-time.After(min(continueWait, t.timeout/2)):
	}
	// Left to the first read, net/http's own 100 could interleave with a 103.
	t.inform(http.StatusContinue, nil)
}

// pump reports whether the whole body was written. A failed write is not an
// error of the trip: the upstream may have answered early and closed.
func (t *trip) pump(leg leg) bool {
	u := &t.upload
	for {
		select {
		case <-u.stop:
			return false
		default:
		}
		n, err := t.readBody(u.buffer[:])
		switch {
		case err != nil:
			leg.breakBody()
			return false
		case u.complete.Load():
			return leg.endBody(u.buffer[:n], requestTrailer(t.in.Trailer)) == nil
		case n > 0 && leg.sendBody(u.buffer[:n]) != nil:
			return false
		}
	}
}

// stopUpload waits until nothing reads the caller's body, and reports whether
// the upstream was sent all of it.
func (t *trip) stopUpload(leg leg) bool {
	u := &t.upload
	abandoned := !u.complete.Load()
	if u.done != nil {
		close(u.stop)
		leg.stopBody()
		if abandoned {
			leg.abort()
			deadline := longAgo
			if t.in.ProtoMajor == 1 {
				deadline = time.Now().Add(readGrace)
			}
			_ = t.control.SetReadDeadline(deadline)
		}
		<-u.done
	}
	if abandoned && t.in.ProtoMajor == 1 {
		_ = t.control.SetReadDeadline(time.Now().Add(drainTimeout))
	}
	if u.buffer != nil {
		buffers.Put(u.buffer)
	}
	return !abandoned && (u.delivered || !t.out.streamed)
}

// closeAfterAnswer ends an HTTP/1.1 connection whose request may never be read
// to its end. A plain close would reset it, and a caller who is still sending
// could lose the answer. net/http closes gently when a MaxBytesReader on its own
// ResponseWriter overflows, and offers no other way to ask for that.
func closeAfterAnswer(w http.ResponseWriter) {
	for {
		wrapper, ok := w.(interface{ Unwrap() http.ResponseWriter })
		if !ok {
			break
		}
		w = wrapper.Unwrap()
	}
	_, _ = http.MaxBytesReader(w, io.NopCloser(strings.NewReader(".")), 0).Read(make([]byte, 1))
}
