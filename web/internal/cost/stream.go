package cost

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// maxHeldBytes is the largest event that is held, so that it can be passed over without a scan.
const maxHeldBytes = 2 << 10

// progress is how far a stream's usage has come.
type progress uint8

const (
	unreported progress = iota
	// promised usage is still to come, whatever numbers the stream opened with.
	promised
	// running usage is final if the stream ends properly with no other.
	running
	final
)

// stream adds up what a stream's events report.
type stream struct {
	event *reportReader
	// held is the current event's data, until there is so much that it is scanned as it comes.
	held     []byte
	scanning bool
	// costWord and referenceWord are in every event that has a value at the path.
	costWord, referenceWord []byte

	sum      report
	progress progress
	// costs counts the events that stated one; costIsLast is set if the latest event did.
	costs      int
	costIsLast bool
	// done is set by the event that says there are no more; failed, by an error or half an event.
	done, failed bool
}

// wordOf is the last name in a path. One of indexes alone has none.
func wordOf(path string) []byte {
	for _, name := range slices.Backward(strings.Split(path, ".")) {
		if strings.Trim(name, "0123456789") != "" {
			return []byte(name)
		}
	}
	return nil
}

func (s *stream) data(piece []byte) {
	if !s.scanning && len(s.held)+len(piece) <= maxHeldBytes {
		s.held = append(s.held, piece...)
		return
	}
	s.startScanning()
	s.event.scanner.Scan(piece)
}

func (s *stream) startScanning() {
	if !s.scanning {
		s.scanning = true
		s.event.reset()
		s.event.scanner.Scan(s.held)
	}
}

// endEvent is told the event's name, and whether the body ended before the event did.
func (s *stream) endEvent(name []byte, unfinished bool) {
	s.failed = s.failed || string(name) == "error"
	switch data := bytes.TrimSpace(s.held); {
	case !s.scanning && len(data) == 0:
	case !s.scanning && string(data) == "[DONE]":
		s.done = true
	case !s.scanning && !unfinished && !s.mayMatter(data):
		s.costIsLast = false
	default:
		s.startScanning()
		s.event.scanner.End()
		s.add(name, unfinished)
	}
	s.held, s.scanning = s.held[:0], false
}

// mayMatter errs only towards a scan: text that holds these words is told apart there.
func (s *stream) mayMatter(data []byte) bool {
	has := func(word string) bool { return bytes.Contains(data, []byte(word)) }
	switch root := &s.event.root; {
	case has(`\u`), has(`\/`), has(`rror"`), // An escape could spell any name.
		root.cost.on && bytes.Contains(data, s.costWord),
		root.reference.on && s.sum.reference == "" && bytes.Contains(data, s.referenceWord):
		return true
	case !s.event.readsUsage:
		return false
	case s.progress == unreported && has(`ponse"`), s.progress == running && has("message_stop"):
		return true
	}
	for {
		_, rest, found := bytes.Cut(data, []byte(`usage"`))
		if data = rest; !found || !bytes.HasPrefix(bytes.TrimLeft(rest, ": "), []byte("null")) {
			return found
		}
	}
}

func (s *stream) add(name []byte, unfinished bool) {
	e, scanner := &s.event.report, &s.event.scanner
	if scanner.Broken {
		s.failed = s.failed || unfinished && scanner.Opened
		if !unfinished {
			s.costIsLast = false
			s.sum.costIsFault = s.sum.costIsFault || e.hasCost
			s.sum.usage.unreadable = s.sum.usage.unreadable || e.usage.present
		}
		return
	}
	kind := cmp.Or(e.kind, string(name))
	s.failed = s.failed || e.hasError || kind == "error"
	s.done = s.done || kind == "message_stop"
	s.sum.reference = cmp.Or(s.sum.reference, e.reference)
	if s.costIsLast = e.hasCost; e.hasCost {
		s.sum.cost, s.sum.hasCost, s.sum.costIsFault = e.cost, true, e.costIsFault
		s.costs++
	}
	if e.usage.present {
		s.sum.usage.overwrite(&e.usage)
		s.sum.model, s.progress = cmp.Or(e.model, s.sum.model), progressOf(e, kind)
	} else if e.inResponse && s.progress == unreported {
		s.progress = promised
	}
}

// progressOf judges an event that has usage.
func progressOf(e *report, kind string) progress {
	switch {
	case kind == "response.completed" || kind == "response.incomplete" || kind == "response.failed":
		return final
	case e.inResponse, kind == "message_start", kind == "message_delta" && !e.usage.hasOutput():
		return promised
	case e.goesOn, e.hasChoice && !e.finishes: // Some servers count as they go.
		return running
	}
	return final
}
