package bolt

import (
	"io"
	"os"
	"sync"
	"sync/atomic"

	"go.etcd.io/bbolt"
)

// Every page that bbolt reads stays in the process's resident memory, until the whole file is
// there. Unmapping them frees nothing by itself, since the system's cache keeps what it has room
// for, but it keeps the figure that operators and their limits go by near what Falaj needs.
const (
	// mappedRoomBytes is how far mapped memory may grow before a file that is being read unmaps its own.
	mappedRoomBytes = 16 << 20
	// lookEveryBytes is how much is read between two looks at that.
	lookEveryBytes = 4 << 20
	// seekBytes is what finding a key may map: Linux takes sixteen pages at a time.
	seekBytes = 64 << 10
)

// mapping bounds how much of one file stays mapped.
type mapping struct {
	readBytes atomic.Int64
	// floorBytes is the least that the process has had mapped since this file last unmapped.
	floorBytes atomic.Int64
}

// pageMeter counts one transaction's reading. The transaction keeps the map from moving.
type pageMeter struct {
	mapping *mapping
	tx      *bbolt.Tx
	// unreported spares each step of a scan a write that other cores would see.
	unreported int
}

func (m *mapping) meter(tx *bbolt.Tx) pageMeter { return pageMeter{mapping: m, tx: tx} }

func (p *pageMeter) read(bytes int) {
	if p.unreported += bytes; p.unreported < seekBytes {
		return
	}
	m := p.mapping
	total := m.readBytes.Add(int64(p.unreported))
	if p.unreported = 0; total < lookEveryBytes || !m.readBytes.CompareAndSwap(total, 0) {
		return
	}
	switch mapped, floor := mappedBytes(), m.floorBytes.Load(); {
	case mapped > floor+mappedRoomBytes:
		p.unmap()
	case mapped < floor:
		m.floorBytes.Store(mapped)
	}
}

func (p *pageMeter) unmap() {
	unmapPages(p.tx)
	p.mapping.floorBytes.Store(mappedBytes())
}

// readAhead brings the file into the system's cache in one pass, beside the walk. bbolt turns
// read-ahead off, so after a reboot the walk would otherwise wait for the disk at every page. If a
// page cannot be read, the walk says so.
func readAhead(tx *bbolt.Tx) (wait func()) {
	var reading sync.WaitGroup
	path, size := tx.DB().Path(), tx.Size()
	reading.Go(func() {
		if file, err := os.Open(path); err == nil {
			_, _ = io.CopyN(io.Discard, file, size)
			_ = file.Close()
		}
	})
	return reading.Wait
}
