package blocks

import (
	"encoding/binary"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/varint"
)

func eventKey(id uint64) []byte { return binary.BigEndian.AppendUint64(nil, id) }

func (t *transaction) putEvents(events ...history.Event) {
	for _, e := range events {
		value := append(varint.Append(nil, e.From.UnixMilli(), e.To.UnixMilli()), e.Kind...)
		t.Put(eventsShelf, eventKey(e.ID), append(append(value, 0), e.Replica...))
	}
}

func decodeEvent(key, value []byte) history.Event {
	r := decoder{data: value}
	span := history.Range{From: time.UnixMilli(r.signed()).UTC(), To: time.UnixMilli(r.signed()).UTC()}
	kind, replica, _ := strings.Cut(string(r.data[r.at:]), "\x00")
	return history.Event{ID: binary.BigEndian.Uint64(key), Kind: history.EventKind(kind), Replica: replica, Range: span}
}

// Events implements history.Reader.
func (t *transaction) Events(span history.Range) (events []history.Event, err error) {
	if t.events == nil {
		t.Scan(Span{Shelf: eventsShelf}, func(key, value []byte) bool {
			t.events = append(t.events, decodeEvent(key, value))
			return true
		})
	}
	for _, event := range t.events {
		if event.Touches(span) {
			events = append(events, event)
		}
	}
	return events, t.Err()
}
