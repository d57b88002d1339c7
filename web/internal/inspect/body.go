package inspect

import (
	"errors"
	"io"
	"net/http"
	"sync"

	"github.com/falaj-gateway/falaj/web/internal/jsonscan"
)

// peekBytes is how much of a body is read before admission.
const peekBytes = 16 << 10

var peekBuffers = sync.Pool{New: func() any { return new([peekBytes]byte) }}

// guardedBody replays the bytes read before admission, and then scans the others as they pass.
// It is not itself pooled, because a transport may still hold it after the handler has returned.
type guardedBody struct {
	source io.ReadCloser
	err    error // what follows the peeked bytes, once the source has ended or failed

	formats   formats
	form      formOverrides
	json      jsonscan.Scanner
	members   jsonOverrides
	multipart *multipartScanner
	found     overrides

	mu     sync.Mutex // Close may be called during a Read
	buffer *[peekBytes]byte
	peeked []byte
	closed bool
}

func searchBody(r *http.Request, formats formats, found *overrides) error {
	body := &guardedBody{source: r.Body, formats: formats, found: *found}
	body.members.found = &body.found
	body.json = jsonscan.Scanner{Sink: &body.members, Persistent: true}
	if formats.multipart {
		body.multipart = newMultipartScanner(boundaryOf(contentTypeOf(r)), &partOverrides{overrideField{found: &body.found}})
	}
	r.Body = body
	err := body.peek(r.ContentLength)
	*found = body.found
	return err
}

func (b *guardedBody) peek(contentLength int64) error {
	b.buffer = peekBuffers.Get().(*[peekBytes]byte)
	room := b.buffer[:]
	if 0 < contentLength && contentLength < peekBytes {
		room = room[:contentLength]
	}
	size := 0
	for size < len(room) && b.err == nil {
		var n int
		n, b.err = b.source.Read(room[size:])
		size += n
	}
	b.peeked = room[:size]
	if b.err != nil && !errors.Is(b.err, io.EOF) {
		return b.err
	}
	b.scan(b.peeked)
	if b.err != nil || int64(size) == contentLength {
		b.end()
	}
	if b.found.opened > b.found.closed {
		b.err = ErrLateOverride
		return b.err
	}
	return nil
}

func (b *guardedBody) scan(chunk []byte) {
	if b.formats.form {
		b.form.scan(chunk, &b.found)
	}
	if b.formats.json {
		b.json.Scan(chunk)
	}
	if b.formats.multipart {
		if b.multipart.scan(chunk); b.multipart.overflowed {
			b.found.opened++ // never closed: the rest of these headers could name anything
		}
	}
}

func (b *guardedBody) end() {
	b.form.scan([]byte(formEnd), &b.found)
	b.members.end(nil)
	if b.formats.multipart {
		b.multipart.end()
	}
}

// Read withholds the whole chunk in which a late field's name ends, and so all of its value.
func (b *guardedBody) Read(p []byte) (int, error) {
	if n, err := b.replay(p); n > 0 || err != nil || len(p) == 0 {
		return n, err
	}
	if b.err != nil {
		return 0, b.err
	}
	var n int
	n, b.err = b.source.Read(p)
	opened := b.found.opened
	b.scan(p[:n])
	if b.found.opened > opened {
		n, b.err = 0, ErrLateOverride
	}
	return n, b.err
}

func (b *guardedBody) replay(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return 0, http.ErrBodyReadAfterClose
	}
	n := copy(p, b.peeked)
	if b.peeked = b.peeked[n:]; len(b.peeked) == 0 {
		b.releaseLocked()
	}
	return n, nil
}

func (b *guardedBody) Close() error {
	b.mu.Lock()
	b.closed = true
	b.releaseLocked()
	b.mu.Unlock()
	return b.source.Close()
}

func (b *guardedBody) releaseLocked() {
	if b.buffer != nil {
		peekBuffers.Put(b.buffer)
		b.buffer, b.peeked = nil, nil
	}
}
