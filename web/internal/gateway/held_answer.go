package gateway

import (
	"net/http"
	"slices"
	"time"
)

const (
	// maxHeldAnswersBytes bounds the answers that are in memory for operations and their replays.
	maxHeldAnswersBytes = 256 << 20
	// smallAnswerBytes of each are not counted. They are no more than its connection's buffers.
	smallAnswerBytes = 16 << 10

	// A caller has heldWriteTimeout to take each heldWriteBytes of such an answer.
	heldWriteTimeout = time.Minute
	heldWriteBytes   = 32 << 10
)

// makeRoom reports whether an answer of that length may be in memory until freeRoom.
func (x *exchange) makeRoom(length int) bool {
	if more := int64(length) - smallAnswerBytes - x.roomBytes; more > 0 {
		if !x.gateway.answers.Take(x.asked.Owner(), more) {
			return false
		}
		x.roomBytes += more
	}
	return true
}

func (x *exchange) freeRoom() {
	if x.roomBytes > 0 {
		x.gateway.answers.GiveBack(x.asked.Owner(), x.roomBytes)
		x.roomBytes = 0
	}
}

// writeHeld sends a whole answer from memory. No forwarder watches these writes, so a caller who
// stopped reading would otherwise keep its slots and the memory.
func (x *exchange) writeHeld(status int, body []byte) error {
	x.WriteHeader(status)
	control := http.NewResponseController(x.ResponseWriter)
	for piece := range slices.Chunk(body, heldWriteBytes) {
		_ = control.SetWriteDeadline(time.Now().Add(heldWriteTimeout)) // Not every server has deadlines.
		if _, err := x.Write(piece); err != nil {
			return err
		}
	}
	return nil
}
