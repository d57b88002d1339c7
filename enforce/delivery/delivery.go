package delivery

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// The keys of the deliveries' store. A PLACE is a delivery's At and Number, in that order.
const (
	totalsKey = "totals"
	// deliveryPrefix and an id hold a Delivery.
	deliveryPrefix = "delivery/"
	// payloadPrefix and a Number hold the bytes to send, until they are delivered.
	payloadPrefix = "payload/"
	// listPrefix, then DESTINATION/STATE/PLACE, holds an id. The waiting ones are the queue itself.
	listPrefix = "list/"
	// endedPrefix, then STATE/PLACE, holds the id of any destination's failed or delivered one.
	endedPrefix = "ended/"
	// standingPrefix and a destination's id hold its Standing.
	standingPrefix = "standing/"
	// callPrefix and a number hold the id of a destination that has something waiting. Each has one
	// entry, which moves to the end when more is handed over. So the leader finds all of them by
	// reading from the start, and what is new by reading on from where it stopped.
	callPrefix = "call/"
	// troubledPrefix and a destination's id exist while its Standing is Troubled.
	troubledPrefix = "troubled/"
)

// State is how far a delivery has come.
type State string

// The states.
const (
	Waiting   State = "waiting"
	Delivered State = "delivered"
	Failed    State = "failed"
)

// Delivery is one message to one destination, without its payload.
type Delivery struct {
	// ID is the webhook-id of every attempt.
	ID string `json:"id"`
	// Reference is the application's own id, if it gave one.
	Reference string    `json:"reference,omitempty"`
	Number    uint64    `json:"number"`
	State     State     `json:"state"`
	Accepted  time.Time `json:"accepted"`
	// At is when a waiting delivery is due, and when any other ended.
	At time.Time `json:"at"`
	// Attempts counts from the last replay, if there was one.
	Attempts    int    `json:"attempts,omitempty"`
	Last        Tried  `json:"last,omitzero"`
	Subject     string `json:"subject,omitempty"`
	ContentType string `json:"content_type,omitempty"`
	Bytes       int64  `json:"bytes"`
	// Digest tells a repeat from other contents under the same Reference.
	Digest string `json:"digest,omitempty"`
}

const (
	deliveryMark = "msg_"
	// tagLength is 100 bits of a digest.
	tagLength = 20
)

func tagOf(parts ...[]byte) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return strings.ToLower(base32.StdEncoding.EncodeToString(hash.Sum(nil))[:tagLength])
}

// deliveryID follows from the reference, so a repeat finds the first without an index.
func deliveryID(destination, reference string) string {
	return deliveryMark + strings.TrimPrefix(destination, destinationMark) + tagOf([]byte(reference))
}

// DestinationOf returns the id of the destination that a delivery's id names, or nothing if it is
// not of that form.
func DestinationOf(id string) string {
	tags, marked := strings.CutPrefix(id, deliveryMark)
	if !marked || len(tags) != destinationTagLength+tagLength || strings.Trim(tags, "abcdefghijklmnopqrstuvwxyz234567") != "" {
		return ""
	}
	return destinationMark + tags[:destinationTagLength]
}

// ErrNoDelivery is the error for a delivery that is not kept, or is not the caller's.
func ErrNoDelivery() error { return records.NotFound("delivery_not_found", nil) }

func listOf(destination string, state State) string {
	return listPrefix + destination + "/" + string(state) + "/"
}

func endedOf(state State) string { return endedPrefix + string(state) + "/" }

// entry is a line of one of the lists.
type entry struct {
	id     string
	at     time.Time
	number uint64
}

func (d *Delivery) entry() entry { return entry{d.ID, d.At, d.Number} }

func (e entry) place() string { return fmt.Sprintf("%016x%016x", e.at.UnixNano(), e.number) }

func (e entry) payloadKey() string { return records.Numbered(payloadPrefix, e.number) }

// scanEntries visits a list's entries in order, until visit returns false.
func scanEntries(r records.Reader, prefix string, visit func(entry) bool) error {
	return r.Scan(records.Span{Prefix: prefix}, func(key string, id []byte) (bool, error) {
		e := entry{id: string(id)}
		var nanos int64
		if _, err := fmt.Sscanf(key[strings.LastIndexByte(key, '/')+1:], "%16x%16x", &nanos, &e.number); err != nil {
			return false, records.Unreadable(key, err)
		}
		e.at = time.Unix(0, nanos).UTC()
		return visit(e), nil
	})
}
