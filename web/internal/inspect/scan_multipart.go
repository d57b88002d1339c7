package inspect

import (
	"bytes"
	"iter"
	"mime"
	"regexp"
	"strings"
)

// maxPartHeaderBytes is far above a part's headers with the longest file name.
const maxPartHeaderBytes = 8 << 10

// Rack names a part by its Content-ID if it has no other name.
var partName = regexp.MustCompile(`(?i)(?:[;:\s]name\*?\s*=|content-id:)\s*(?:[\w-]+'\w*')?["']?([^"';\r\n]*)`)

// partNames gives each name that a server might find in a part's headers.
func partNames(headers []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var name token
		for _, match := range partName.FindAllSubmatch(headers, -1) {
			for _, c := range bytes.TrimSpace(match[1]) {
				if c != '\\' {
					name.addEscaped(c)
				}
			}
			if !yield(name.take()) {
				return
			}
		}
	}
}

// partSink follows the parts of a body.
type partSink interface {
	// beginPart is given the delimiter's line and the headers, with the blank line after them.
	beginPart(headers []byte)
	// content is given at most a line at a time, up to and with the line break before the next delimiter.
	content(data []byte)
	endPart()
}

// multipartScanner splits a body at every line that starts with its delimiter.
type multipartScanner struct {
	sink      partSink
	delimiter []byte
	// text is the current part's delimiter and headers while they are read;
	// otherwise the start of the current line.
	text []byte
	// inLongLine is set in a line of content whose start has been passed on.
	inHeaders, inPart, inLongLine bool
	// overflowed is set by headers longer than maxPartHeaderBytes, and ends the scan.
	overflowed bool
}

// boundaryOf is empty where servers might disagree on which boundary was stated.
func boundaryOf(contentType string) string {
	_, parameters, _ := mime.ParseMediaType(contentType)
	boundary := parameters["boundary"]
	mentions := func(text string) int { return strings.Count(strings.ToLower(text), "boundary") }
	if mentions(contentType) != mentions(boundary)+1 || strings.Contains(contentType, `\`) {
		return ""
	}
	return boundary
}

// newMultipartScanner takes any line that starts with "--" for a delimiter if it has no boundary.
func newMultipartScanner(boundary string, sink partSink) *multipartScanner {
	return &multipartScanner{sink: sink, delimiter: []byte("--" + boundary)}
}

func (s *multipartScanner) scan(chunk []byte) {
	for line := range bytes.Lines(chunk) {
		if s.overflowed {
			return
		}
		ends := line[len(line)-1] == '\n'
		if s.inLongLine {
			s.pass(line)
			s.inLongLine = !ends
			continue
		}
		room := min(len(line), maxPartHeaderBytes-len(s.text))
		s.text = append(s.text, line[:room]...)
		if room == len(line) && !ends {
			continue
		}
		if !s.inHeaders && bytes.HasPrefix(s.text, s.delimiter) {
			s.leavePart()
			s.inHeaders = true
		}
		switch {
		case !s.inHeaders:
			s.pass(s.text)
			s.pass(line[room:])
			s.text, s.inLongLine = s.text[:0], !ends
		case room < len(line):
			s.overflowed = true
		case bytes.HasSuffix(s.text, []byte("\n\r\n")) || bytes.HasSuffix(s.text, []byte("\n\n")):
			s.sink.beginPart(s.text)
			s.text, s.inHeaders, s.inPart = s.text[:0], false, true
		}
	}
}

func (s *multipartScanner) pass(data []byte) {
	if s.inPart && len(data) > 0 {
		s.sink.content(data)
	}
}

func (s *multipartScanner) leavePart() {
	if s.inPart {
		s.sink.endPart()
	}
	s.inPart = false
}

// end returns the last delimiter and what follows it, unless those began a part.
func (s *multipartScanner) end() (rest []byte) {
	if bytes.HasPrefix(s.text, s.delimiter) {
		rest = s.text
	} else {
		s.pass(s.text)
	}
	s.leavePart()
	return rest
}
