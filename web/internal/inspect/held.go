package inspect

import (
	"errors"
	"io"
	"net/http"
	"os"
	"sync"
	"time"
)

const (
	chunkBytes = peekBytes
	// maxChunks is how much of one body is held in memory.
	maxChunks = 16
)

var errCrowded = errors.New("there is no room to hold the body")

type chunk = [chunkBytes]byte

// heldBody gives the bytes that were read for inspection, and then whatever the caller has left to
// send. Those held are the spool file's and then the chunks', so a failed write loses none.
type heldBody struct {
	inspector *Inspector
	owner     uint64
	source    io.ReadCloser
	err       error // what follows the held bytes, once the source has ended or failed

	mu     sync.Mutex // A transport may still be reading when the body is closed or released.
	file   *os.File
	chunks []*chunk
	// fileBytes is how many of size are in the file; charged, how many the spool's budget has given.
	size, fileBytes, charged int64
	replayed                 int64
	closed                   bool
}

// fill reads and holds the next bytes of the source. It returns errCrowded or the source's error.
func (h *heldBody) fill() ([]byte, error) {
	if h.size-h.fileBytes == int64(len(h.chunks))*chunkBytes && !h.grow() && !h.spill() {
		return nil, errCrowded
	}
	room := h.chunks[len(h.chunks)-1][(h.size-h.fileBytes)%chunkBytes:]
	var n int
	n, h.err = h.source.Read(room)
	h.size += int64(n)
	return room[:n], h.err
}

// budgetFor keeps first chunks, which every body needs, apart from those that only spare the disk.
func (h *heldBody) budgetFor(index int) *Budget {
	if index == 0 {
		return h.inspector.firstChunks
	}
	return h.inspector.laterChunks
}

func (h *heldBody) grow() bool {
	if h.file != nil || len(h.chunks) == maxChunks || !h.budgetFor(len(h.chunks)).Take(h.owner, chunkBytes) {
		return false
	}
	h.chunks = append(h.chunks, peekBuffers.Get().(*chunk))
	return true
}

// spill moves the chunks, all full, to the file, and keeps one to read into.
func (h *heldBody) spill() bool {
	if len(h.chunks) == 0 || !h.inspector.spool.Take(h.owner, h.size-h.charged) {
		return false
	}
	h.charged = h.size
	if h.file == nil {
		file, err := os.CreateTemp(h.inspector.folder, spoolPattern)
		if err != nil {
			h.inspector.spoolFailed(err)
			return false
		}
		h.file = file
		_ = os.Remove(file.Name()) // Windows removes no open file, so release tries again.
	}
	for i, full := range h.chunks {
		if _, err := h.file.WriteAt(full[:], h.fileBytes+int64(i)*chunkBytes); err != nil {
			h.inspector.spoolFailed(err)
			return false
		}
	}
	h.fileBytes = h.size
	h.dropChunks(1)
	return true
}

func (i *Inspector) spoolFailed(err error) {
	const quietSeconds = 60
	now := time.Now().Unix()
	if until := i.quietUntil.Load(); now >= until && i.quietUntil.CompareAndSwap(until, now+quietSeconds) {
		i.log.Error("a large request body cannot be held on disk, so such requests get 503; give the data folder free space, and its spool folder", "cause", err)
	}
}

func (h *heldBody) dropChunks(kept int) {
	for i := len(h.chunks) - 1; i >= kept; i-- {
		peekBuffers.Put(h.chunks[i])
		h.budgetFor(i).GiveBack(h.owner, chunkBytes)
		h.chunks[i], h.chunks = nil, h.chunks[:i]
	}
}

// heldBytes reads a body's held bytes again. Only inspection may, before they are replayed.
type heldBytes struct{ *heldBody }

func (h heldBytes) ReadAt(p []byte, at int64) (n int, err error) {
	if at < h.fileBytes {
		n, err = h.file.ReadAt(p[:min(int64(len(p)), h.fileBytes-at)], at)
	}
	for at += int64(n); err == nil && n < len(p); {
		if at >= h.size {
			return n, io.EOF
		}
		offset := at - h.fileBytes
		rest := h.chunks[offset/chunkBytes][offset%chunkBytes:]
		copied := copy(p[n:], rest[:min(int64(len(rest)), h.size-at)])
		n, at = n+copied, at+int64(copied)
	}
	return n, err
}

func (h *heldBody) Read(p []byte) (int, error) {
	if n, err := h.replay(p); n > 0 || err != nil || len(p) == 0 {
		return n, err
	}
	if h.err != nil {
		return 0, h.err
	}
	return h.source.Read(p)
}

// replay gives the room back with the last byte, since the upstream's answer may be long in coming.
func (h *heldBody) replay(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return 0, http.ErrBodyReadAfterClose
	}
	n, err := heldBytes{h}.ReadAt(p[:min(int64(len(p)), h.size-h.replayed)], h.replayed)
	if h.replayed += int64(n); h.replayed == h.size {
		h.freeLocked()
	}
	return n, err
}

func (h *heldBody) Close() error {
	h.release()
	return h.source.Close()
}

func (h *heldBody) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
	h.freeLocked()
}

func (h *heldBody) freeLocked() {
	h.dropChunks(0)
	if h.file != nil {
		_ = h.file.Close()
		_ = os.Remove(h.file.Name())
	}
	h.inspector.spool.GiveBack(h.owner, h.charged)
	h.file, h.charged = nil, 0
}
