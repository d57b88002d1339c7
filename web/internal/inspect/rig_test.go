package inspect

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/policyrecord"
)

type bounds = policyrecord.Bounds

func bounded(b bounds) *policyrecord.Class {
	return &policyrecord.Class{Name: "c", Mode: policyrecord.Enforce, Bounds: b}
}

func weighed(path string, most int64) *policyrecord.Class {
	class := bounded(bounds{Records: &policyrecord.RecordsBound{Path: path, Max: most}})
	class.Weigh = &policyrecord.Weigh{By: policyrecord.BoundRecords, Per: 1}
	return class
}

func paged(param string) *policyrecord.Class {
	return bounded(bounds{PageSize: &policyrecord.PageSizeBound{Param: param, Max: 100}})
}

func metered(in, name string) *policyrecord.Class {
	class := bounded(bounds{})
	class.Field = &policyrecord.FieldSource{In: in, Name: name, Region: "SA"}
	return class
}

func observed(class *policyrecord.Class) *policyrecord.Class {
	class.Mode = policyrecord.Observe
	return class
}

type rig struct {
	*Inspector
	t testing.TB
}

// newRig checks at the end that all room was given back.
func newRig(t testing.TB, memoryBytes, spoolBytes int64) rig {
	t.Helper()
	inspector, err := NewInspector(Options{Secret: []byte("secret"), Spool: t.TempDir(), MemoryBytes: memoryBytes, SpoolBytes: spoolBytes})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		for _, b := range []*Budget{inspector.firstChunks, inspector.laterChunks, inspector.spool} {
			if len(b.held) > 0 {
				t.Errorf("room is still held: %v", b.held)
			}
		}
	})
	return rig{inspector, t}
}

// start inspects a request as the gateway does.
func (r rig) start(request *http.Request, owner uint64, classes ...*policyrecord.Class) (findings []enforce.Finding, release func()) {
	needsBody := false
	for _, class := range classes {
		f, needs := r.Head(request, class)
		findings, needsBody = append(findings, f), needsBody || needs
	}
	if !needsBody {
		return findings, func() {}
	}
	return findings, r.Body(r.t.Context(), request, owner, classes, findings)
}

// sent is a request with a body.
type sent struct{ contentType, body, query, encoding string }

func (s sent) request(body io.Reader) *http.Request {
	request := post(s.contentType, body)
	request.URL.RawQuery = s.query
	if s.encoding != "" {
		request.Header.Set("Content-Encoding", s.encoding)
	}
	return request
}

// find inspects a request whole and a byte at a time, and checks that the verdict is the same and
// that the body comes out as it went in.
func (r rig) find(class *policyrecord.Class, s sent) enforce.Finding {
	r.t.Helper()
	var both [2]enforce.Finding
	for i, body := range []io.Reader{strings.NewReader(s.body), iotest.OneByteReader(strings.NewReader(s.body))} {
		request := s.request(body)
		findings, release := r.start(request, 1, class)
		if got, err := io.ReadAll(request.Body); string(got) != s.body || err != nil {
			r.t.Errorf("%.80q came out as %.80q, %v", s.body, got, err)
		}
		release()
		both[i] = findings[0]
	}
	if hasFailed(both[0]) != hasFailed(both[1]) || !hasFailed(both[0]) && both[0] != both[1] {
		r.t.Errorf("%.200q: %+v when whole, but %+v in pieces", s.body, both[0], both[1])
	}
	return both[0]
}

// verdict is "crowded", "unreadable", the bound that was broken, or else the work.
func verdict(f enforce.Finding) string {
	switch {
	case f.Crowded:
		return "crowded"
	case f.Unreadable:
		return "unreadable"
	case f.Breach.Bound != "":
		return string(f.Breach.Bound)
	}
	return fmt.Sprint(f.Work)
}

func (r rig) expect(class *policyrecord.Class, want string, requests ...sent) {
	r.t.Helper()
	for _, s := range requests {
		if got := verdict(r.find(class, s)); got != want {
			r.t.Errorf("%.300q: got %s, want %s", s, got, want)
		}
	}
}

func as(contentType string, bodies ...string) (requests []sent) {
	for _, body := range bodies {
		requests = append(requests, sent{contentType: contentType, body: body})
	}
	return requests
}

func queries(texts ...string) (requests []sent) {
	for _, text := range texts {
		requests = append(requests, sent{query: text})
	}
	return requests
}

func parts(each ...string) string { return strings.Join(each, "") + lastDelimiter }

// compress applies a list of encodings. "bare" is deflate without zlib's wrapping.
func compress(encodings, text string) string {
	for encoding := range strings.SplitSeq(encodings, ", ") {
		var out bytes.Buffer
		var w io.WriteCloser
		switch encoding {
		case "gzip":
			w = gzip.NewWriter(&out)
		case "deflate":
			w = zlib.NewWriter(&out)
		case "bare":
			w, _ = flate.NewWriter(&out, flate.BestSpeed)
		case "br":
			w = brotli.NewWriterLevel(&out, 2)
		case "zstd":
			w, _ = zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
		}
		_, _ = io.WriteString(w, text)
		_ = w.Close()
		text = out.String()
	}
	return text
}

func compressed(encodings, contentType, body string) sent {
	return sent{contentType: contentType, body: compress(encodings, body), encoding: strings.ReplaceAll(encodings, "bare", "deflate")}
}

// counted is a body of unstated length that says how much of it was read.
type counted struct {
	io.Reader
	readBytes int
}

func (c *counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.readBytes += n
	return n, err
}
