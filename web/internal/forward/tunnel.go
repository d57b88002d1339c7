package forward

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"time"
)

// tunnel relays a 101 and then bytes both ways, until either side hangs up.
func (t *trip) tunnel(res *http.Response) {
	upstream := t.leg.(*http1Conn) // an upgrade is offered on nothing else
	upstream.trip = nil

	header := t.caller.Header()
	addEndToEnd(header, res.Header)
	header.Set("Connection", "Upgrade")
	header.Set("Upgrade", res.Header.Get("Upgrade"))
	t.caller.WriteHeader(http.StatusSwitchingProtocols)

	t.beforeWrite()
	caller, buffered, err := t.control.Hijack()
	if err != nil {
		t.breakOff(err)
	}
	hangUp := func() {
		upstream.abort()
		_ = caller.Close()
	}
	defer context.AfterFunc(t.forwarder.pool.life, hangUp)()

	// Both readers may already hold bytes that followed the headers.
	var sending sync.WaitGroup
	sending.Go(func() {
		// An upstream that has closed may have left last words, such as a close
		// frame. The other direction delivers them, and then ends by itself.
		err := pipe(upstream.stream, buffered, t.forwarder.stall)
		if err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
			hangUp()
		}
	})
	_ = pipe(caller, upstream.reader, t.forwarder.stall)
	hangUp()
	sending.Wait()
}

// pipe copies until from ends, for whatever reason. It returns only an error of
// writing, which may take no longer than stall.
func pipe(to net.Conn, from io.Reader, stall time.Duration) error {
	buffer := buffers.Get().(*[bufferBytes]byte)
	defer buffers.Put(buffer)
	for ended := false; !ended; {
		n, err := from.Read(buffer[:])
		ended = err != nil
		if n > 0 {
			_ = to.SetWriteDeadline(time.Now().Add(stall))
			if _, err := to.Write(buffer[:n]); err != nil {
				return err
			}
		}
	}
	return nil
}
