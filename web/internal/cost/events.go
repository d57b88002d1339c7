package cost

import "bytes"

const (
	// maxFieldBytes is enough for the names of fields and of events that mean something here.
	maxFieldBytes = 32
	// searchBytes bounds the search for a line's end, of which there are two kinds to look for.
	searchBytes = 1024
)

// lineFeed joins the lines of an event's data.
var lineFeed = []byte{'\n'}

type lineState uint8

const (
	inFieldName lineState = iota
	inData
	inEventName
	inOtherField
)

// splitter cuts server-sent events, or lines of JSON, into the events of a stream.
type splitter struct {
	stream *stream
	// byLine makes each line the data of an event.
	byLine bool

	state       lineState
	field, name []byte
	// afterCR is set if a line feed would complete the last line's end.
	afterCR bool
}

func (s *splitter) write(p []byte) {
	for len(p) > 0 {
		if s.afterCR && p[0] == '\n' {
			s.afterCR, p = false, p[1:]
			continue
		}
		piece := p[:min(len(p), searchBytes)]
		size := len(piece)
		if at := bytes.IndexByte(piece, '\n'); at >= 0 {
			piece = piece[:at]
		}
		if at := bytes.IndexByte(piece, '\r'); at >= 0 {
			piece = piece[:at]
		}
		s.take(piece)
		if p, s.afterCR = p[len(piece):], false; len(piece) < size {
			s.endLine()
			p, s.afterCR = p[1:], p[0] == '\r'
		}
	}
}

// take is given the next piece of a line.
func (s *splitter) take(piece []byte) {
	if s.byLine {
		s.state = inData
	}
	if s.state == inFieldName {
		field, value, ends := bytes.Cut(piece, []byte{':'})
		if s.field, piece = keepField(s.field, field), value; !ends {
			return
		}
		switch string(s.field) {
		case "data":
			s.state = inData
		case "event":
			s.state, s.name = inEventName, s.name[:0]
		default:
			s.state = inOtherField
		}
	}
	switch s.state {
	case inData:
		s.stream.data(piece)
	case inEventName:
		s.name = keepField(s.name, piece)
	}
}

func keepField(text, more []byte) []byte {
	return append(text, more[:min(len(more), maxFieldBytes-len(text))]...)
}

func (s *splitter) endLine() {
	switch {
	case s.byLine || s.state == inFieldName && len(s.field) == 0:
		s.endEvent(false)
	case s.state == inData:
		s.stream.data(lineFeed)
	}
	s.state, s.field = inFieldName, s.field[:0]
}

func (s *splitter) endEvent(unfinished bool) {
	s.stream.endEvent(bytes.TrimSpace(s.name), unfinished)
	s.name = s.name[:0]
}
