package crowd

import (
	"net/http"

	"golang.org/x/sync/semaphore"
)

const (
	// A body of up to smallBytes waits for nothing.
	smallBytes     = 1 << 20
	maxUploadBytes = 128 << 20
)

// Uploads has long bodies take turns, since each is held in memory while it is worked on.
type Uploads struct{ room *semaphore.Weighted }

// NewUploads returns room for maxUploadBytes.
func NewUploads() Uploads { return Uploads{semaphore.NewWeighted(maxUploadBytes)} }

// Await waits for room for a body of which at most bound bytes will be read. It fails if the
// request ends first.
func (u Uploads) Await(r *http.Request, bound int64) (leave func(), err error) {
	bytes := min(bound, maxUploadBytes)
	if r.ContentLength >= 0 {
		bytes = min(bytes, r.ContentLength)
	}
	if bytes <= smallBytes {
		return func() {}, nil
	}
	return func() { u.room.Release(bytes) }, u.room.Acquire(r.Context(), bytes)
}
