package inspect

import (
	"bytes"
	"regexp"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/graphql"
	"github.com/falaj-gateway/falaj/web/internal/jsonscan"
)

const (
	// maxParts bounds the work of reading headers. Servers allow 1,000 to about 4,000.
	maxParts = 10_000
	// maxBoundaryBytes is well above the 70 of RFC 2046.
	maxBoundaryBytes = 256
)

// These match in lower case.
var (
	fileName = regexp.MustCompile(`[;:\s]filename[*\d]*\s*=\s*("")?`)
	textType = regexp.MustCompile(`^\s*(text/plain|application/([\w.-]+\+)?json)\s*(;|$)`)
	// oddName is a name that partNames does not decode: continued, in another charset, or an encoded word.
	oddName = regexp.MustCompile(`[;:\s]name(\*\d|\*\s*=\s*"?([^u"\s]|utf-?[^-8])|\s*=\s*"?[^";]*=\?)`)
)

// partHeaders is what the headers of a part say.
type partHeaders struct {
	// isFile and isBlank: a form's file input that was left empty sends a part with a blank file name.
	isFile, isBlank bool
	// isTyped is set if it has a Content-Type, which is enough for some servers to store it as a file.
	isTyped bool
	// isEncoded is set if its content is not the text itself; isOdd, if servers would read it differently.
	isEncoded, isOdd bool
}

func parsePartHeaders(block, newline []byte) (h partHeaders) {
	lines := bytes.ToLower(bytes.TrimSuffix(block, newline))
	h.isOdd = bytes.Count(block, newline) != bytes.Count(block, []byte{'\n'})
	for line := range bytes.Lines(lines) {
		line = bytes.TrimSuffix(line, newline)
		name, value, ok := bytes.Cut(line, []byte{':'})
		h.isOdd = h.isOdd || !ok || jsonscan.IsSpace(line[0]) || bytes.IndexByte(line, '\r') >= 0
		switch value = bytes.TrimSpace(value); string(bytes.TrimSpace(name)) {
		case "content-disposition":
			names := fileName.FindAllSubmatch(line, 2)
			h.isFile, h.isBlank = h.isFile || len(names) > 0, !h.isFile && len(names) == 1 && names[0][1] != nil
			h.isOdd = h.isOdd || oddName.Match(line)
		case "content-type":
			h.isTyped, h.isFile = true, h.isFile || !textType.Match(value)
			h.isOdd = h.isOdd || bytes.Contains(value, []byte("multipart/"))
			h.isEncoded = h.isEncoded || charsetsOf(string(value)) != charsets{}
		case "content-transfer-encoding", "content-encoding":
			h.isEncoded = h.isEncoded || string(value) != "binary" && string(value) != "8bit" && string(value) != "7bit"
		}
	}
	return h
}

// multipartReader counts files and reads fields. Servers differ on what else is a delimiter, so the
// boundary must occur only as a whole line, after the same line break throughout.
type multipartReader struct {
	parameters
	scanner *multipartScanner
	// guessed is set if the Content-Type named no boundary. A body that has fields is then unreadable,
	// and any other is no multipart body at all.
	guessed bool
	// occurrences counts the boundary wherever it is, with seam for the ends of chunks; delimiters,
	// where it should be.
	occurrences, delimiters int
	seam, newline           []byte
	closed                  bool
	parts, files            int64

	part partHeaders
	size int64
	// tail is the last of a part's content, held back since it may be the delimiter's line break.
	tail []byte
	// operations is the part that holds a GraphQL request, if keepsOperations asks for it.
	operations                                   []byte
	keepsOperations, hasOperations, inOperations bool
}

func newMultipartReader(t *tally, boundary string) *multipartReader {
	m := &multipartReader{parameters: parameters{tally: t}, guessed: boundary == ""}
	m.scanner = newMultipartScanner(boundary, m)
	return m
}

func (m *multipartReader) require(regular bool) {
	if !regular && !m.guessed {
		m.tally.giveUp()
	}
}

func (m *multipartReader) scan(chunk []byte) {
	delimiter := m.scanner.delimiter
	overlap := len(delimiter) - 1
	m.seam = append(m.seam, chunk[:min(len(chunk), overlap)]...)
	m.occurrences += bytes.Count(m.seam, delimiter) + bytes.Count(chunk, delimiter)
	last := m.seam
	if len(chunk) > overlap {
		last = chunk
	}
	m.seam = append(m.seam[:0], last[max(0, len(last)-overlap):]...)
	m.scanner.scan(chunk)
	m.require(!m.scanner.overflowed)
}

func (m *multipartReader) finish() {
	if rest := m.scanner.end(); rest != nil {
		m.readDelimiter(rest)
		m.require(m.closed)
	}
	m.require(m.occurrences == m.delimiters && m.delimiters > 0)
}

// readDelimiter returns the headers that follow one.
func (m *multipartReader) readDelimiter(text []byte) (headers []byte) {
	m.require(!m.closed)
	m.delimiters++
	if text = text[len(m.scanner.delimiter):]; bytes.HasPrefix(text, []byte("--")) {
		m.closed = true
		m.require(len(text) == len("--") || jsonscan.IsSpace(text[2]))
		return nil
	}
	if m.newline == nil {
		if m.newline = []byte("\r\n"); bytes.HasPrefix(text, []byte{'\n'}) {
			m.newline = m.newline[1:]
		}
	}
	headers, regular := bytes.CutPrefix(text, m.newline)
	m.require(regular)
	return headers
}

func (m *multipartReader) beginPart(text []byte) {
	m.part, m.size, m.tail, m.inOperations = partHeaders{}, 0, m.tail[:0], false
	if m.guessed {
		if bytes.Contains(bytes.ToLower(text), []byte("content-disposition")) {
			m.tally.giveUp()
		}
		return
	}
	headers := m.readDelimiter(text)
	if headers == nil {
		return
	}
	if m.parts++; m.parts > maxParts {
		m.require(false)
		return
	}
	m.part = parsePartHeaders(headers, m.newline)
	m.require(!m.part.isOdd)
	if m.part.isFile && !m.part.isBlank {
		m.countFile()
	}
	for name := range partNames(headers) {
		m.name(name)
		if m.keepsOperations {
			m.nameGraphQL(name)
		}
	}
	m.require(!m.part.isEncoded || !m.wantsValue() && !m.inOperations)
}

// nameGraphQL allows one operations part, and none that a server might run in its place.
func (m *multipartReader) nameGraphQL(name []byte) {
	for _, rival := range [...]string{"query", "variables", "extensions", "_json"} {
		m.require(!follow(rival, name).reaches())
	}
	if follow("operations", name).reaches() {
		m.require(!m.hasOperations)
		m.hasOperations, m.inOperations = true, true
	}
}

func (m *multipartReader) countFile() {
	m.files++
	m.tally.check(policyrecord.BoundFiles, m.tally.class.Bounds.Files, m.files)
}

func (m *multipartReader) content(data []byte) {
	held := len(m.newline)
	if len(data) < held {
		m.tail = append(m.tail, data...)
		data, m.tail = m.tail, nil
	}
	cut := max(0, len(data)-held)
	m.take(m.tail)
	m.take(data[:cut])
	m.tail = append(m.tail[:0], data[cut:]...)
}

func (m *multipartReader) take(data []byte) {
	if len(data) == 0 {
		return
	}
	if m.part.isBlank && m.size == 0 {
		m.countFile()
	}
	m.size += int64(len(data))
	if m.part.isFile || m.part.isTyped {
		m.tally.check(policyrecord.BoundFileSize, m.tally.class.Bounds.FileBytes, m.size)
	}
	if m.inOperations && len(m.operations) <= graphql.MaxBytes {
		m.operations = append(m.operations, data...)
	}
	// An uploaded file that is not JSON is one record, whatever commas it has.
	if m.part.isFile && m.isList && !m.begun {
		start := bytes.TrimLeft(data, " \t\r\n")
		m.isList = len(start) == 0 || start[0] == '[' || start[0] == '{'
	}
	m.write(data)
}

func (m *multipartReader) endPart() {
	m.require(m.closed || bytes.Equal(m.tail, m.newline))
	m.end()
}
