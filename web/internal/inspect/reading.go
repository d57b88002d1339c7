package inspect

import (
	"bytes"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/cost"
	"github.com/falaj-gateway/falaj/web/internal/jsonscan"
)

// reading takes a decompressed body in every format that an upstream might, for one class. Any body
// is tried as JSON, since many handlers never look at its type.
type reading struct {
	tally    *tally
	declared formats
	charsets charsets
	// lines is counted only in what may be a form.
	size, lines int64

	// start holds the first bytes, until there are enough to tell the encoding.
	start []byte
	begun bool
	// wide turns UTF-16 or UTF-32 into UTF-8 for json.
	wide io.WriteCloser
	// first is the first byte that is not a space, unless the body is blank so far.
	first byte
	blank bool

	json      *jsonReader
	form      *formReader
	multipart *multipartReader
	// estimator is nil unless the class prices by model.
	estimator *cost.Estimator
}

const sniffBytes = 4

func newReading(t *tally, contentType string) *reading {
	r := &reading{
		tally: t, declared: formatsOf([]string{contentType}), charsets: charsetsOf(contentType), blank: true,
		json: newJSONReader(t, place{records: t.recordsAt, pageSize: t.pageSizeAt, field: t.fieldAt}),
	}
	// A browser's fetch sends a string as text/plain.
	if t.hasParameters() && (r.declared.form || strings.Contains(strings.ToLower(contentType), "text/plain")) {
		r.form = newFormReader(t)
	}
	if boundary := boundaryOf(contentType); boundary != "" && len(boundary) <= maxBoundaryBytes {
		r.multipart = newMultipartReader(t, boundary)
	}
	return r
}

func (r *reading) scan(chunk []byte) {
	r.size += int64(len(chunk))
	if !r.begun {
		n := min(len(chunk), sniffBytes-len(r.start))
		if r.start, chunk = append(r.start, chunk[:n]...), chunk[n:]; len(r.start) < sniffBytes {
			return
		}
		r.begin()
	}
	r.pass(chunk)
}

func (r *reading) begin() {
	r.begun = true
	if wide := wideEncoding(r.start); wide != nil {
		r.wide = transform.NewWriter(r, wide.NewDecoder())
	}
	if r.multipart == nil && bytes.HasPrefix(r.start, []byte("--")) {
		r.multipart = newMultipartReader(r.tally, "")
	}
	r.pass(bytes.TrimPrefix(r.start, []byte("\ufeff")))
}

// wideEncoding goes by a byte order mark, or by the zeros around JSON's first character.
func wideEncoding(start []byte) encoding.Encoding {
	switch {
	case len(start) < sniffBytes:
		return nil
	case start[0] == 0 && start[1] == 0:
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
	case start[2] == 0 && start[3] == 0:
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case start[0] == 0 || start[0] == 0xfe && start[1] == 0xff:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case start[1] == 0 || start[0] == 0xff && start[1] == 0xfe:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	}
	return nil
}

func (r *reading) pass(chunk []byte) {
	// Neither fails: a decoder puts U+FFFD for what it cannot read.
	if r.wide == nil {
		_, _ = r.Write(chunk)
	} else if !r.json.scanner.Broken {
		_, _ = r.wide.Write(chunk)
	}
	if r.form != nil {
		r.form.scan(chunk)
		r.lines += int64(bytes.Count(chunk, []byte{'\n'}))
	}
	if r.multipart != nil {
		r.multipart.scan(chunk)
	}
	if r.isOneFile() {
		r.tally.check(policyrecord.BoundFileSize, r.tally.class.Bounds.FileBytes, r.size)
	}
}

// Write reads UTF-8 as JSON.
func (r *reading) Write(text []byte) (int, error) {
	for i := 0; r.blank && i < len(text); i++ {
		r.first, r.blank = text[i], jsonscan.IsSpace(text[i])
	}
	if r.estimator != nil {
		r.estimator.Write(text)
	}
	if r.tally.hasParameters() && !r.json.scanner.Broken {
		r.json.scanner.Scan(text)
		r.tally.countRecords(r.json.records())
	}
	return len(text), nil
}

// isOneFile says whether the body is itself an upload, as in a PUT of an image.
func (r *reading) isOneFile() bool {
	return !r.declared.any() && (r.multipart == nil || r.multipart.guessed)
}

func (r *reading) end() {
	if !r.begun {
		r.begin()
	}
	if r.wide != nil {
		_ = r.wide.Close()
	}
	if r.blank {
		return
	}
	r.json.scanner.End()
	r.tally.countRecords(r.json.records())
	if r.form != nil {
		r.form.end()
	}
	if r.json.scanner.Broken && r.multipart == nil { // A reader of NDJSON may skip the line that is a form.
		r.tally.countRecords(r.lines)
	}
	if r.multipart != nil {
		r.multipart.finish()
	}
	if r.estimator != nil {
		r.tally.estimate = r.estimator.Estimate()
	}
	if !r.isSafe() {
		r.tally.giveUp()
	}
}

// isSafe says whether every parser that takes the body would find no more in it than was counted.
func (r *reading) isSafe() bool {
	t, json := r.tally, &r.json.scanner
	isMultipart := r.multipart != nil && !r.multipart.guessed
	isText := r.declared.any() || r.form != nil
	switch {
	case r.declared.multipart && !isMultipart:
		return false
	case !t.hasParameters() && r.estimator == nil:
		return true
	case r.charsets.unknown || r.charsets.wide && r.wide == nil:
		return false
	case r.estimator != nil && (t.estimate.Unreadable || isMultipart):
		return false
	case !json.Broken:
		return true
	// A lenient parser would read on, through comments, bare keys or a prefix such as )]}'.
	case r.declared.json && !isMultipart, json.Opened, isText && (r.wide != nil || strings.IndexByte("/#)", r.first) >= 0):
		return false
	case isMultipart || r.declared.form:
		return true
	}
	return !t.recordsAt.on && (r.form != nil || !t.needsFormat())
}
