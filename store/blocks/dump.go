package blocks

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/varint"
)

// A dump is a heading and then frames, the last of them empty. A frame is its length, a checksum
// of all frames so far, and entries: a shelf, a key and a value. The header comes first and names
// before episodes. An empty key stands for the shelf's sequence. Signatures are made anew.
const (
	dumpHeading = "falaj history 1\n"
	// A frame is ended once it passes frameBytes, and is loaded in one transaction.
	frameBytes     = 1 << 20
	mostFrameBytes = 64 << 20
)

// The errors of Load, and of starting on what an interrupted one left.
var (
	ErrNotEmpty   = errors.New("the history to restore into already has traffic: restore into an empty database or folder")
	ErrBadDump    = errors.New("the backup's history is damaged, cut short or from a newer release")
	ErrHalfLoaded = errors.New("a restore of this history did not finish: run it again")
)

type frameWriter struct {
	to    io.Writer
	frame []byte
	sum   uint32
	err   error
}

func (w *frameWriter) add(shelf Shelf, key, value []byte) (more bool) {
	w.frame = varint.AppendText(varint.AppendText(append(w.frame, byte(shelf)), string(key)), string(value))
	if len(w.frame) >= frameBytes {
		w.flush()
	}
	return w.err == nil
}

func (w *frameWriter) flush() {
	w.sum = crc32.Update(w.sum, crc32.IEEETable, w.frame)
	head := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(len(w.frame))), w.sum)
	if w.err == nil {
		_, w.err = w.to.Write(append(head, w.frame...))
	}
	w.frame = w.frame[:0]
}

// Dump writes the whole history, from one snapshot and a megabyte at a time, for Load on any engine.
// What running recorders have not written yet is marked as a gap by the first to start on the copy.
func (h *History) Dump(ctx context.Context, to io.Writer) error {
	if _, err := io.WriteString(to, dumpHeading); err != nil {
		return err
	}
	w := frameWriter{to: to}
	err := h.engine.View(ctx, func(tx Tx) error {
		for shelf := range Shelves {
			if sequence := tx.Sequence(shelf); sequence != 0 {
				w.add(shelf, nil, binary.BigEndian.AppendUint64(nil, sequence))
			}
			if shelf != Signatures {
				tx.Scan(Span{Shelf: shelf}, func(key, value []byte) bool { return w.add(shelf, key, value) })
			}
			if shelf == namesShelf && len(w.frame) > 0 { // An update cannot read the names that it writes.
				w.flush()
			}
		}
		return tx.Err()
	})
	if err != nil {
		return err
	}
	if len(w.frame) > 0 {
		w.flush()
	}
	w.flush()
	return w.err
}

type frameReader struct {
	from io.Reader
	sum  uint32
}

func (r *frameReader) read(length int) ([]byte, error) {
	data := make([]byte, length)
	if _, err := io.ReadFull(r.from, data); err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrBadDump, err)
	}
	return data, nil
}

func (r *frameReader) next() ([]byte, error) {
	head, err := r.read(8)
	if err != nil {
		return nil, err
	}
	length := binary.BigEndian.Uint32(head)
	if length > mostFrameBytes {
		return nil, ErrBadDump
	}
	frame, err := r.read(int(length))
	if r.sum = crc32.Update(r.sum, crc32.IEEETable, frame); err == nil && r.sum != binary.BigEndian.Uint32(head[4:]) {
		return nil, ErrBadDump
	}
	return frame, err
}

// Load reads what Dump wrote, and no further, into a history that has recorded no request and that
// no Recorder is using. After a failure no Recorder starts on it until a Load has succeeded.
func (h *History) Load(ctx context.Context, from io.Reader) error { return h.LoadOlder(ctx, from, nil) }

// LoadOlder is Load for a dump whose entries need a Rewrite, unless that is nil.
func (h *History) LoadOlder(ctx context.Context, from io.Reader, rewrite Rewrite) error {
	frames := frameReader{from: from}
	heading, err := frames.read(len(dumpHeading))
	if err == nil && string(heading) != dumpHeading {
		err = ErrBadDump
	}
	for more := true; more && err == nil; {
		_, err = h.update(ctx, func(t *transaction) (err error) {
			more, err = t.clearStep()
			return err
		})
	}
	var final header
	for more := true; more && err == nil; {
		var frame []byte
		if frame, err = frames.next(); err != nil {
			break
		}
		_, err = h.update(ctx, func(t *transaction) error {
			if more = len(frame) > 0; !more {
				final.NamesSum = t.header.NamesSum
				t.header = final
			}
			return t.loadFrame(frame, &final, rewrite)
		})
	}
	return err
}

// clearStep deletes some of what an earlier Load, or a run without traffic, has left.
func (t *transaction) clearStep() (more bool, err error) {
	if key, _ := t.first(namesShelf, nil); key != nil && !t.header.Loading {
		return false, ErrNotEmpty
	}
	t.header = header{Loading: true, NamesSum: rand.Uint64()}
	budget := pruneStepBytes
	for shelf := namesShelf; shelf < Shelves; shelf++ {
		t.deleteBefore(shelf, nil, &budget)
		t.SetSequence(shelf, 0)
	}
	return budget <= 0, nil
}

// loadFrame keeps the dump's header aside, to be stored last.
func (t *transaction) loadFrame(frame []byte, final *header, rewrite Rewrite) (err error) {
	var episodes []*history.Episode
	for r := (decoder{data: frame}); r.at < len(frame); {
		shelf, key, value := Shelf(r.unsigned()), []byte(r.text()), []byte(r.text())
		if rewrite != nil && shelf < Shelves && len(key) > 0 {
			if value, err = rewrite(shelf, key, value); err != nil {
				return err
			}
		}
		switch {
		case shelf >= Shelves:
			return ErrBadDump
		case len(key) == 0:
			t.SetSequence(shelf, binary.BigEndian.Uint64(value))
		case shelf == headerShelf:
			*final = decodeHeader(value)
		default:
			if shelf == episodesShelf {
				episodes = append(episodes, t.decodeEpisode(episodeIDIn(key), value))
			}
			if shelf == namesShelf {
				t.header.NamesSum += decodeName(value).hash()
			}
			t.Put(shelf, key, value)
		}
	}
	t.index(episodes)
	return nil
}
