package forward

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/textproto"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/falaj-gateway/falaj/web/internal/socket"
)

// readerBytes is each connection's read buffer. net/http bounds trailers by it.
const readerBytes = 8 << 10

var (
	errHeadTooLarge = fmt.Errorf("the upstream's headers are larger than %d KiB", maxHeadBytes>>10)
	errHungUp       = errors.New("the upstream closed the connection without answering")

	messages = sync.Pool{New: func() any { return new(bytes.Buffer) }}
)

// http1Conn is an HTTP/1.1 connection, and the leg of the request that has it.
type http1Conn struct {
	pool      *pool
	origin    origin
	tcp       *socket.Conn
	raw       syscall.RawConn
	stream    net.Conn // tcp, or TLS over it
	reader    *bufio.Reader
	onSocket  func(uintptr) bool // checkAndWrite, bound once
	idleSince time.Time          // zero until the connection is reused
	spoiled   bool               // not to be reused

	trip    *trip
	message *bytes.Buffer // what start is writing
	wrote   bool
	heard   bool
	inHead  bool
	head    []byte // what was read for the current headers
}

func newHTTP1Conn(p *pool, o origin, tcp *socket.Conn, stream net.Conn) *http1Conn {
	c := &http1Conn{pool: p, origin: o, tcp: tcp, stream: stream}
	c.raw, _ = tcp.SyscallConn() // fails only for a nil connection
	c.reader = bufio.NewReaderSize(c, readerBytes)
	c.onSocket = c.checkAndWrite
	return c
}

func (c *http1Conn) start(t *trip) error {
	c.trip = t
	c.message = messages.Get().(*bytes.Buffer)
	c.message.Write(appendHead(c.message.AvailableBuffer(), &t.out))
	c.message.Write(t.out.body)
	c.pool.turns.GiveWay()
	if c.idleSince.IsZero() {
		c.write()
	} else {
		_ = c.raw.Read(c.onSocket) // after a write, next meets the same error
	}
	recycleMessage(c.message)
	c.message = nil
	if !c.wrote {
		return errStale
	}
	return nil
}

// checkAndWrite writes the request unless the upstream has closed the idle
// connection or sent something unasked. Returning false makes the runtime wait
// until there is something to read, and then call again. That saves the read
// that would find nothing, so the check costs no extra system call.
func (c *http1Conn) checkAndWrite(fd uintptr) (done bool) {
	if c.wrote || !socket.Quiet(fd) {
		return true
	}
	c.write()
	return c.spoiled || c.trip.out.streamed
}

// write leaves a failure for next to report: there may be an early answer to read.
func (c *http1Conn) write() {
	c.wrote = true
	_, err := c.stream.Write(c.message.Bytes())
	c.spoiled = err != nil
}

func recycleMessage(b *bytes.Buffer) {
	if b.Cap() <= 4*bufferBytes {
		b.Reset()
		messages.Put(b)
	}
}

func appendHead(b []byte, q *request) []byte {
	b = append(append(append(b, q.method...), ' '), q.target...)
	b = appendField(append(b, " HTTP/1.1\r\n"...), "Host", q.host)
	for _, f := range q.fields {
		for _, value := range f.values {
			b = appendField(b, f.name, value)
		}
	}
	if q.takesTrailers {
		b = appendField(appendField(b, "TE", "trailers"), "Connection", "TE")
	}
	if q.upgrade != "" {
		b = appendField(appendField(b, "Upgrade", q.upgrade), "Connection", "Upgrade")
	}
	if len(q.trailerNames) > 0 {
		b = appendField(b, "Trailer", strings.Join(q.trailerNames, ", "))
	}
	switch {
	case q.length < 0:
		b = appendField(b, "Transfer-Encoding", "chunked")
	case q.length > 0 || q.statesLength:
		b = append(strconv.AppendInt(append(b, "Content-Length: "...), q.length, 10), "\r\n"...)
	}
	return append(b, "\r\n"...)
}

func appendField(b []byte, name, value string) []byte {
	return append(append(append(append(b, name...), ": "...), value...), "\r\n"...)
}

func (c *http1Conn) sendBody(p []byte) error { return c.writeBody(p, false, nil) }

func (c *http1Conn) endBody(p []byte, trailer http.Header) error {
	return c.writeBody(p, true, trailer)
}

func (c *http1Conn) writeBody(p []byte, last bool, trailer http.Header) error {
	if c.trip.out.length < 0 {
		chunks := messages.Get().(*bytes.Buffer)
		defer recycleMessage(chunks)
		if len(p) > 0 {
			fmt.Fprintf(chunks, "%x\r\n", len(p))
			chunks.Write(p)
			chunks.WriteString("\r\n")
		}
		if last {
			chunks.WriteString("0\r\n")
			_ = trailer.Write(chunks)
			chunks.WriteString("\r\n")
		}
		p = chunks.Bytes()
	}
	_, err := c.stream.Write(p)
	return err
}

func (c *http1Conn) breakBody() {
	if secure, ok := c.stream.(*tls.Conn); ok {
		_ = secure.CloseWrite()
	}
	_ = c.tcp.CloseWrite()
}

func (c *http1Conn) stopBody() { _ = c.tcp.SetWriteDeadline(longAgo) }

func (c *http1Conn) next() (*http.Response, error) {
	waiting, _ := c.reader.Peek(c.reader.Buffered())
	c.head, c.inHead = append(c.head[:0], waiting...), true
	res, err := http.ReadResponse(c.reader, c.trip.in)
	c.inHead = false
	switch {
	case err == nil:
	case len(c.head) >= maxHeadBytes:
		return nil, errHeadTooLarge
	case !c.heard && errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errHungUp
	default:
		return nil, err
	}
	if res.Close {
		c.spoiled = true
		res.Header["Connection"] = connectionHeader(c.head)
	}
	return res, nil
}

// connectionHeader recovers a header that ReadResponse deletes if it includes
// "close", though it may also name headers that must not be relayed.
func connectionHeader(head []byte) []string {
	_, fields, _ := bytes.Cut(head, []byte("\n"))
	header, _ := textproto.NewReader(bufio.NewReaderSize(bytes.NewReader(fields), 512)).ReadMIMEHeader()
	return header["Connection"]
}

// Read fills c.reader.
func (c *http1Conn) Read(p []byte) (int, error) {
	if c.inHead && len(c.head) >= maxHeadBytes {
		return 0, errHeadTooLarge
	}
	if !c.inHead && c.trip != nil {
		c.trip.beforeWait()
	}
	n, err := c.stream.Read(p)
	if c.inHead {
		c.head = append(c.head, p[:n]...)
		c.heard = c.heard || n > 0
	}
	if err != nil {
		c.spoiled = true
	}
	return n, err
}

func (c *http1Conn) fate(error) fate {
	switch {
	case !c.wrote:
		return unsent
	case !c.heard && !c.idleSince.IsZero():
		return closedOnReuse
	}
	return perhapsProcessed
}

func (c *http1Conn) abort() { _ = c.tcp.Close() }

func (c *http1Conn) release(whole bool) {
	if !whole || c.spoiled || c.holdsSurplus() {
		c.pool.discard(c)
		return
	}
	if c.trip.out.streamed {
		_ = c.tcp.SetWriteDeadline(time.Time{})
	}
	if cap(c.head) > 2*readerBytes {
		c.head = nil
	}
	c.trip, c.wrote, c.heard = nil, false, false
	c.pool.put(c)
}

// holdsSurplus reports whether more was read than the answer. The next caller
// would receive it as its own.
func (c *http1Conn) holdsSurplus() bool {
	if c.reader.Buffered() > 0 {
		return true
	}
	if !c.origin.secure {
		return false
	}
	// With its deadline past, TLS gives up what it holds and leaves the socket alone.
	_ = c.tcp.SetReadDeadline(longAgo)
	_, err := c.stream.Read(c.head[:1])
	_ = c.tcp.SetReadDeadline(time.Time{})
	return !errors.Is(err, os.ErrDeadlineExceeded)
}
