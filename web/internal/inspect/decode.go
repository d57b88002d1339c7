package inspect

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

const (
	maxEncodings = 3
	// maxZstdWindow is the most that HTTP allows, by RFC 9659.
	maxZstdWindow = 8 << 20
	// Decompressors and whole GraphQL bodies take megabytes, so few are in memory at once.
	maxTurns, maxOwnerTurns = 4, 2
)

var (
	errTooLarge = errors.New("the body is too large once decompressed")
	errTrailing = errors.New("bytes follow the end of the compressed body")
)

// encodingsOf lists a body's encodings in the order in which they were applied.
func encodingsOf(r *http.Request) (encodings []string, readable bool) {
	for name, values := range r.Header {
		if !sameHeader(name, "Content-Encoding") {
			continue
		}
		if name != "Content-Encoding" { // only some servers would decompress it
			return nil, false
		}
		for encoding := range strings.SplitSeq(strings.ToLower(strings.Join(values, ",")), ",") {
			switch encoding = strings.TrimSpace(encoding); encoding {
			case "", "identity":
			case "gzip", "x-gzip", "deflate", "br", "zstd":
				encodings = append(encodings, encoding)
			default:
				return nil, false
			}
		}
	}
	return encodings, len(encodings) <= maxEncodings
}

// isZlib tells the deflate that HTTP specifies from the bare stream that some clients send.
func isZlib(start []byte) bool {
	return len(start) >= 2 && start[0]&0x8f == 8 && (int(start[0])<<8|int(start[1]))%31 == 0
}

// checksumBytes is how many bytes at the end of a compressed body that starts so are its checksum.
func checksumBytes(encoding string, start []byte) int64 {
	switch {
	case strings.HasSuffix(encoding, "gzip"):
		return 8
	case encoding == "deflate" && isZlib(start), encoding == "zstd" && len(start) > 4 && start[4]&4 != 0:
		return 4
	}
	return 0
}

// layer undoes one encoding. It fails beyond mostBytes, so that a bomb inside a bomb stops too.
type layer struct {
	source               *bufio.Reader
	decoder              io.Reader
	readBytes, mostBytes int64
}

func newLayer(encoding string, source io.Reader, mostBytes int64) (l *layer, err error) {
	l = &layer{source: bufio.NewReader(source), mostBytes: mostBytes}
	switch start, _ := l.source.Peek(2); {
	case encoding == "br":
		l.decoder = brotli.NewReader(l.source)
	case encoding == "zstd": // With a concurrency of one it starts no goroutine, and needs no closing.
		l.decoder, err = zstd.NewReader(l.source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxZstdWindow))
	case encoding == "deflate" && isZlib(start):
		l.decoder, err = zlib.NewReader(l.source)
	case encoding == "deflate":
		l.decoder = flate.NewReader(l.source)
	default:
		l.decoder, err = gzip.NewReader(l.source)
	}
	return l, err
}

func (l *layer) Read(p []byte) (int, error) {
	if l.readBytes > l.mostBytes {
		return 0, errTooLarge
	}
	n, err := l.decoder.Read(p)
	l.readBytes += int64(n)
	if errors.Is(err, io.EOF) {
		if _, err = l.source.Peek(1); err == nil {
			err = errTrailing
		}
	}
	return n, err
}

// decode passes a body on in chunks, with the most bytes that any layer has given so far, until
// take returns false.
func decode(body io.Reader, encodings []string, mostBytes int64, take func(chunk []byte, size int64) bool) error {
	layers := make([]*layer, 0, maxEncodings)
	for i := len(encodings) - 1; i >= 0; i-- {
		l, err := newLayer(encodings[i], body, mostBytes)
		if err != nil {
			return err
		}
		layers, body = append(layers, l), l
	}
	buffer := peekBuffers.Get().(*chunk)
	defer peekBuffers.Put(buffer)
	for {
		n, err := body.Read(buffer[:])
		var size int64
		for _, l := range layers {
			size = max(size, l.readBytes)
		}
		if !take(buffer[:n], size) || errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// turns lets a few bodies be decoded at once. They are whole by then, so no turn waits on a caller.
type turns struct {
	all chan struct{}
	// byOwner keeps one owner's queue from standing in front of everyone else.
	byOwner [61]chan struct{}
}

func newTurns() *turns {
	t := &turns{all: make(chan struct{}, maxTurns)}
	for i := range t.byOwner {
		t.byOwner[i] = make(chan struct{}, maxOwnerTurns)
	}
	return t
}

// run reports whether work's turn came before the context ended.
func (t *turns) run(ctx context.Context, owner uint64, work func()) bool {
	for _, queue := range [...]chan struct{}{t.byOwner[owner%uint64(len(t.byOwner))], t.all} {
		select {
		case queue <- struct{}{}:
			defer func() { <-queue }()
		case <-ctx.Done():
			return false
		}
	}
	work()
	return true
}
