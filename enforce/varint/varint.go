// Package varint writes and reads the numbers and texts of which binary records are made.
package varint

import (
	"encoding/binary"
	"errors"
)

// Append appends signed numbers.
func Append(b []byte, numbers ...int64) []byte {
	for _, number := range numbers {
		b = binary.AppendVarint(b, number)
	}
	return b
}

// AppendUnsigned appends unsigned numbers.
func AppendUnsigned(b []byte, numbers ...uint64) []byte {
	for _, number := range numbers {
		b = binary.AppendUvarint(b, number)
	}
	return b
}

// AppendText appends a text after its length, which is unsigned.
func AppendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

// ErrCutShort is the failure of a Reader that was asked for more than it has.
var ErrCutShort = errors.New("it ends too soon")

// Reader reads a record's fields in order. Once it has failed it yields zeros, so that only its
// end needs a check.
type Reader struct {
	Rest []byte
	// Err is the first failure.
	Err error
}

// Fail ends the reading, unless err is nil.
func (r *Reader) Fail(err error) {
	if err != nil && r.Err == nil {
		r.Rest, r.Err = nil, err
	}
}

// More says whether anything is left to read.
func (r *Reader) More() bool { return len(r.Rest) > 0 }

// Unsigned reads an unsigned number.
func (r *Reader) Unsigned() uint64 {
	number, length := binary.Uvarint(r.Rest)
	if length <= 0 {
		r.Fail(ErrCutShort)
		return 0
	}
	r.Rest = r.Rest[length:]
	return number
}

// Signed reads a signed number.
func (r *Reader) Signed() int64 {
	number := r.Unsigned()
	return int64(number>>1) ^ -int64(number&1)
}

// Take returns the next bytes, without copying them.
func (r *Reader) Take(length int64) (taken []byte) {
	if length < 0 || length > int64(len(r.Rest)) {
		r.Fail(ErrCutShort)
		return nil
	}
	taken, r.Rest = r.Rest[:length], r.Rest[length:]
	return taken
}
