package console

import (
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/tenant"
)

const (
	importWait = 30 * time.Minute
	// maxWaitingImports bounds the files that wait to be confirmed; one more pushes out the oldest.
	maxWaitingImports = 4
)

// waitingImport is a file between its preview and its confirmation. It stays in memory, as digests,
// because a page could carry it only by showing its keys or by storing them.
type waitingImport struct {
	id, user, name string
	file           *tenant.ImportFile
	preview        tenant.ImportResult
	expires        time.Time
}

type waitingImports struct {
	clock clockwork.Clock

	mu    sync.Mutex
	files []*waitingImport
}

// add keeps a file and returns its id.
func (w *waitingImports) add(file waitingImport) string {
	id := rand.Text()
	file.id, file.expires = id, w.clock.Now().Add(importWait)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.files = append(slices.Delete(w.files, 0, max(0, len(w.files)+1-maxWaitingImports)), &file)
	w.clock.AfterFunc(importWait, func() { w.remove(id) })
	return id
}

// find returns a file that the user uploaded and that still waits, or nil.
func (w *waitingImports) find(id, user string) *waitingImport {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, file := range w.files {
		if file.id == id && file.user == user && w.clock.Now().Before(file.expires) {
			return file
		}
	}
	return nil
}

func (w *waitingImports) remove(id string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.files = slices.DeleteFunc(w.files, func(file *waitingImport) bool { return file.id == id })
}
