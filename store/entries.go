package store

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// The section of a records.Store holds its keys and values in turn, each written as a piece is.

const (
	// A restore commits after this many entries or bytes.
	loadEntries = 8192
	loadBytes   = 4 << 20
	// maxEntryBytes is far above any record.
	maxEntryBytes = 256 << 20
)

func dumpRecords(ctx context.Context, store records.Store, to io.Writer) (count int64, err error) {
	var head []byte
	err = store.View(ctx, func(r records.Reader) error {
		return r.Scan(records.Span{}, func(key string, value []byte) (bool, error) {
			count++
			head = append(binary.AppendUvarint(head[:0], uint64(len(key))), key...)
			head = binary.AppendUvarint(head, uint64(len(value)))
			_, errHead := to.Write(head)
			_, errValue := to.Write(value)
			return true, cmp.Or(errHead, errValue)
		})
	})
	return count, err
}

func loadRecords(ctx context.Context, store records.Store, section io.Reader) error {
	from := bufio.NewReader(section)
	for more := true; more; {
		var fields [][]byte
		for size := 0; len(fields) < 2*loadEntries && size < loadBytes || len(fields)%2 == 1; {
			field, err := readField(from)
			if more = !errors.Is(err, io.EOF) || len(fields)%2 == 1; !more {
				break
			}
			if err != nil {
				return err
			}
			fields, size = append(fields, field), size+len(field)
		}
		err := store.Update(ctx, nil, func(tx records.Tx) (err error) {
			for i := 0; i < len(fields) && err == nil; i += 2 {
				err = tx.Put(string(fields[i]), fields[i+1])
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func countEntries(section io.Reader) (int64, error) {
	from := bufio.NewReader(section)
	for fields := int64(0); ; fields++ {
		length, err := binary.ReadUvarint(from)
		if errors.Is(err, io.EOF) && fields%2 == 0 {
			return fields / 2, nil
		}
		if err == nil && length <= maxEntryBytes {
			_, err = from.Discard(int(length))
		}
		if errors.Is(err, ErrCutShort) {
			return 0, err
		}
		if err != nil || length > maxEntryBytes {
			return 0, ErrDamaged
		}
	}
}

// readField returns io.EOF only before a field's first byte.
func readField(from *bufio.Reader) ([]byte, error) {
	length, err := binary.ReadUvarint(from)
	if err != nil {
		return nil, err
	}
	if length > maxEntryBytes {
		return nil, ErrDamaged
	}
	field := make([]byte, length)
	if _, err := io.ReadFull(from, field); err != nil {
		return nil, unreadable(err)
	}
	return field, nil
}

func isEmpty(ctx context.Context, store records.Store) (empty bool, err error) {
	empty = true
	err = store.View(ctx, func(r records.Reader) error {
		return r.Scan(records.Span{}, func(string, []byte) (bool, error) {
			empty = false
			return false, nil
		})
	})
	return empty, err
}
