package redis

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"math"
	"unsafe"
)

// Programs and answers are MessagePack, which Redis's Lua reads and writes in one call. These few
// cases of it are written out here because they must not allocate.

func appendNumbers(to []byte, numbers ...int64) []byte {
	for _, number := range numbers {
		switch {
		case 0 <= number && number <= math.MaxInt8:
			to = append(to, byte(number))
		case 0 <= number && number <= math.MaxUint16:
			to = append(to, 0xcd, byte(number>>8), byte(number))
		default:
			to = binary.BigEndian.AppendUint64(append(to, 0xcb), math.Float64bits(float64(number)))
		}
	}
	return to
}

func appendText(to []byte, text string) []byte {
	return append(binary.BigEndian.AppendUint32(append(to, 0xdb), uint32(len(text))), text...)
}

func flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// view returns bytes as a string, which is valid until they are written again.
func view(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

var errGarbled = errors.New("a value in Redis is not one that this version of Falaj wrote")

// answer reads an array of whole numbers, strings and booleans.
type answer struct {
	rest string
	// err is set once anything unexpected is read, after which all values are zero.
	err error
}

func newAnswer(text string) answer {
	a := answer{rest: text}
	switch a.unsigned(1) {
	case 0xdc:
		a.take(2)
	case 0xdd:
		a.take(4)
	}
	return a
}

func (a *answer) take(length int) string {
	if length > len(a.rest) {
		a.rest, a.err = "", errGarbled
		return ""
	}
	taken := a.rest[:length]
	a.rest = a.rest[length:]
	return taken
}

func (a *answer) unsigned(length int) (number int64) {
	for _, each := range []byte(a.take(length)) {
		number = number<<8 | int64(each)
	}
	return number
}

func (a *answer) number() int64 {
	switch kind := a.unsigned(1); {
	case kind <= math.MaxInt8:
		return kind
	case 0xcc <= kind && kind <= 0xcf:
		return a.unsigned(1 << (kind - 0xcc))
	}
	a.rest, a.err = "", errGarbled
	return 0
}

// text reads a string, or else a boolean.
func (a *answer) text() (text string, isTrue bool) {
	switch kind := a.unsigned(1); {
	case kind == 0xc2 || kind == 0xc3:
		return "", kind == 0xc3
	case kind&0xe0 == 0xa0:
		return a.take(int(kind & 0x1f)), false
	case 0xd9 <= kind && kind <= 0xdb:
		return a.take(int(a.unsigned(1 << (kind - 0xd9)))), false
	}
	a.rest, a.err = "", errGarbled
	return "", false
}
