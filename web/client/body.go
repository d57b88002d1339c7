package client

import (
	"bytes"
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	maxKeptBytes = 64 << 10
	keepTimeout  = time.Second
)

// keep moves an answer's body into memory, which frees its connection for the next attempt. A
// body that is long or slow is cut.
func keep(response *http.Response) []byte {
	body := response.Body
	defer body.Close()
	defer time.AfterFunc(keepTimeout, func() { body.Close() }).Stop()
	kept, _ := io.ReadAll(io.LimitReader(body, maxKeptBytes))
	response.Body = io.NopCloser(bytes.NewReader(kept))
	return kept
}

// afterBody calls done once, when the answer's body has ended or been closed.
func afterBody(response *http.Response, done func()) {
	if response.Body == nil || response.Body == http.NoBody {
		response.Body = http.NoBody
		done()
		return
	}
	watched := &watchedBody{response.Body, sync.OnceFunc(done)}
	if upgraded, is := response.Body.(io.Writer); is { // The body of a 101 is its connection.
		response.Body = struct {
			io.ReadCloser
			io.Writer
		}{watched, upgraded}
		return
	}
	response.Body = watched
}

type watchedBody struct {
	io.ReadCloser
	done func()
}

func (b *watchedBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if err != nil {
		b.done()
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.done()
	return b.ReadCloser.Close()
}
