package store

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/falaj-gateway/falaj/store/format"
)

// A backup is a line such as "falaj backup 1", with its format, and then one Zstandard stream of pieces, each a uvarint
// length and that many bytes. A section is a piece with its name, pieces of content, and an empty
// piece. An empty name ends the sections, and the SHA-256 of the pieces ends the stream.
const (
	backupHeading = "falaj backup "
	pieceBytes    = 256 << 10
	// aboutName is the last section, which holds an About as JSON.
	aboutName = "about"
)

// sections is the order of a backup's sections. Each store is read at a later moment than the one
// before, so the tenants and policy versions that history and the ledger name are all in the records.
var sections = []string{historyName, ledgerName, deliveriesName, recordsName, countersName, aboutName}

// The reasons for which a backup is refused. Each reads on from the file's name.
var (
	ErrNotBackup = errors.New("is not a Falaj backup: give a file that falaj backup made, as it made it")
	ErrNewer     = errors.New("was made by a newer release of Falaj: upgrade Falaj to restore it")
	ErrCutShort  = errors.New("is cut short: copy it again, or use another backup")
	ErrDamaged   = errors.New("is damaged: copy it again, or use another backup")
)

// About describes a backup. Its JSON is stored, and is only ever added to.
type About struct {
	// Taken is when the backup began. Whatever was stored before then is in it.
	Taken time.Time `json:"taken"`
	// Version is that of the program that made it.
	Version string `json:"version"`
	// Format is that of its heading.
	Format int `json:"format"`
	// Mark was left in the stores that it was taken from.
	Mark string `json:"mark"`
	// Entries counts those of each store but history.
	Entries map[string]int64 `json:"entries"`
	// CountersMissing is set if the counters could not all be read.
	CountersMissing bool `json:"counters_missing,omitempty"`
}

func writePiece(to io.Writer, piece []byte) error {
	_, err := to.Write(binary.AppendUvarint(nil, uint64(len(piece))))
	if err == nil {
		_, err = to.Write(piece)
	}
	return err
}

// pieceWriter cuts a section's content into pieces, and calls rest after each.
type pieceWriter struct {
	to   io.Writer
	rest func() error
}

func (w pieceWriter) Write(content []byte) (int, error) {
	for piece := range slices.Chunk(content, pieceBytes) {
		if err := errors.Join(writePiece(w.to, piece), w.rest()); err != nil {
			return 0, err
		}
	}
	return len(content), nil
}

// writeArchive has write give the content of each section in turn.
func writeArchive(to io.Writer, version int, rest func() error, write func(section string, to io.Writer) error) error {
	if _, err := fmt.Fprintf(to, "%s%d\n", backupHeading, version); err != nil {
		return err
	}
	packer, err := zstd.NewWriter(to, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return err
	}
	sum := sha256.New()
	pieces := io.MultiWriter(packer, sum)
	content := bufio.NewWriterSize(pieceWriter{pieces, rest}, pieceBytes)
	for _, section := range sections {
		if err := writePiece(pieces, []byte(section)); err != nil {
			return err
		}
		if err := write(section, content); err != nil {
			return err
		}
		if err := errors.Join(content.Flush(), writePiece(pieces, nil)); err != nil {
			return err
		}
	}
	if err := writePiece(pieces, nil); err != nil {
		return err
	}
	if _, err := packer.Write(sum.Sum(nil)); err != nil {
		return err
	}
	return packer.Close()
}

// pieceReader reads a section's content, up to its empty piece.
type pieceReader struct {
	from  *bufio.Reader
	sum   hash.Hash
	piece bytes.Buffer
	ended bool
}

func (r *pieceReader) next() error {
	length, err := binary.ReadUvarint(r.from)
	if err == nil && length > pieceBytes {
		return ErrDamaged
	}
	if r.piece.Reset(); err == nil {
		_, err = io.CopyN(&r.piece, r.from, int64(length))
	}
	if err != nil {
		return unreadable(err)
	}
	r.ended = length == 0
	return writePiece(r.sum, r.piece.Bytes())
}

func (r *pieceReader) Read(into []byte) (int, error) {
	if r.piece.Len() == 0 && !r.ended {
		if err := r.next(); err != nil {
			return 0, err
		}
	}
	return r.piece.Read(into)
}

func unreadable(cause error) error {
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		return ErrCutShort
	}
	return fmt.Errorf("%w (%w)", ErrDamaged, cause)
}

func readHeading(from *bufio.Reader) (version int, err error) {
	line, err := from.ReadSlice('\n')
	number, ours := strings.CutPrefix(string(line), backupHeading)
	version, _ = strconv.Atoi(strings.TrimSuffix(number, "\n"))
	switch {
	case errors.Is(err, io.EOF) && (ours || strings.HasPrefix(backupHeading, number)):
		return 0, ErrCutShort
	case !ours || version < 1:
		return 0, ErrNotBackup
	case version > format.Released().Newest():
		return 0, ErrNewer
	}
	return version, nil
}

// readArchive gives read the content of each store's section, which it need not finish. What it
// has given is to be trusted only if it returns no error.
func readArchive(from io.Reader, read func(section string, from io.Reader) error) (about About, err error) {
	packed := bufio.NewReaderSize(from, 64<<10)
	version, err := readHeading(packed)
	if err != nil {
		return about, err
	}
	unpacker, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(64<<20))
	if err != nil {
		return about, err
	}
	defer unpacker.Close()
	pieces := &pieceReader{from: bufio.NewReader(unpacker), sum: sha256.New()}
	for _, section := range append(slices.Clone(sections), "") {
		if err := pieces.next(); err != nil {
			return about, err
		}
		if string(pieces.piece.Next(pieceBytes)) != section {
			return about, ErrDamaged
		}
		if section == aboutName {
			err = readAbout(pieces, &about)
		} else if section != "" {
			err = read(section, pieces)
		}
		if err == nil {
			_, err = io.Copy(io.Discard, pieces)
		}
		if err != nil {
			return about, err
		}
	}
	sum, err := io.ReadAll(io.LimitReader(pieces.from, sha256.Size+1))
	switch {
	case err != nil:
		return about, unreadable(err)
	case !bytes.Equal(sum, pieces.sum.Sum(nil)) || about.Format != version:
		return about, ErrDamaged
	}
	return about, nil
}

func readAbout(from io.Reader, about *About) error {
	content, err := io.ReadAll(io.LimitReader(from, pieceBytes))
	if err == nil && json.Unmarshal(content, about) != nil {
		return ErrDamaged
	}
	return err
}

// Verify reads a whole backup, and describes it if it is sound: its checksum is right, and each
// store has as many whole entries as were written.
func Verify(from io.Reader) (About, error) {
	found := map[string]int64{}
	about, err := readArchive(from, func(section string, from io.Reader) (err error) {
		if section != historyName && section != countersName {
			found[section], err = countEntries(from)
		}
		return err
	})
	if err == nil && !maps.Equal(found, about.Entries) {
		err = ErrDamaged
	}
	return about, err
}

// VerifyFile is Verify, with errors that name the file.
func VerifyFile(path string) (About, error) {
	file, about, err := openVerified(path)
	if err != nil {
		return About{}, err
	}
	return about, file.Close()
}

func openVerified(path string) (*os.File, About, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, About{}, fmt.Errorf("%s cannot be read (%w): name a file that falaj backup made", path, errors.Unwrap(err))
	}
	about, err := Verify(file)
	if err != nil {
		_ = file.Close()
		return nil, About{}, fmt.Errorf("%s %w", path, err)
	}
	return file, about, nil
}
