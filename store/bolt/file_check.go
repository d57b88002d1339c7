package bolt

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"go.etcd.io/bbolt"
)

// checkFile refuses a file that is cut short, not ours, or unsafe to write to.
func checkFile(tx *bbolt.Tx, wanted int) (err error) {
	file, err := os.Open(tx.DB().Path())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if size < tx.Size() {
		return damage{"its end is missing"}
	}
	if err := checkFormat(tx, wanted); err != nil {
		return err
	}
	return checkFreePages(tx, file)
}

func formatOf(tx *bbolt.Tx) (int, error) {
	bucket := tx.Bucket([]byte(formatBucket))
	if bucket == nil {
		return 0, ErrForeign
	}
	version, err := strconv.Atoi(string(bucket.Get([]byte(formatKey))))
	if err != nil || version < 1 {
		return 0, damage{"its format number is unreadable"}
	}
	return version, nil
}

func checkFormat(tx *bbolt.Tx, wanted int) error {
	version, err := formatOf(tx)
	switch {
	case err != nil:
		return err
	case version > wanted:
		return fmt.Errorf("%w (format %d; this release reads up to %d)", ErrNewer, version, wanted)
	case version < wanted:
		return fmt.Errorf("%w (format %d)", ErrOlder, version)
	}
	return nil
}

// checkFreePages reads the list of free pages, which bbolt trusts: a commit writes wherever the
// list says. tx.Check would notice a bad one too, but it reads the whole file, on a goroutine that
// guard cannot cover. The offsets are those of bbolt's file format 2.
func checkFreePages(tx *bbolt.Tx, file *os.File) error {
	const (
		headerBytes    = 16
		freelistInMeta = headerBytes + 32
		longList       = 0xffff
	)
	pageBytes := int64(tx.DB().Info().PageSize)
	pages := uint64(tx.Size() / pageBytes)
	read := func(offset int64, into any) bool {
		return binary.Read(io.NewSectionReader(file, offset, tx.Size()-offset), binary.NativeEndian, into) == nil
	}
	var listPage uint64
	var header struct {
		ID           uint64
		Flags, Count uint16
		Overflow     uint32
	}
	lastCommit := int64(tx.ID() - 1)
	ok := read(lastCommit%2*pageBytes+freelistInMeta, &listPage) && read(int64(listPage)*pageBytes, &header) &&
		header.ID == listPage && listPage+uint64(header.Overflow) < pages
	start, count := int64(listPage)*pageBytes+headerBytes, uint64(header.Count)
	if count == longList { // The true count takes the place of the first entry.
		ok = ok && read(start, &count)
		start += 8
	}
	free := make([]uint64, min(count, pages))
	ok = ok && read(start, free)
	previous := uint64(1) // The first two pages are never free.
	for _, page := range free {
		ok, previous = ok && previous < page && page < pages, page
	}
	if !ok {
		return damage{"its list of free pages is wrong"}
	}
	return nil
}

// refuseOtherBuckets finds a file that was made for another purpose.
func refuseOtherBuckets(tx *bbolt.Tx, own ...string) error {
	return tx.ForEach(func(name []byte, _ *bbolt.Bucket) error {
		if string(name) != formatBucket && !slices.Contains(own, string(name)) {
			return ErrForeign
		}
		return nil
	})
}
