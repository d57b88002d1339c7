package history

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/falaj-gateway/falaj/enforce"
)

// An id is the prefix and, in base 32, a tag and an encrypted stub. The tag is the stub's CBC-MAC,
// which is sound at one fixed length, and is also the counter-mode nonce, as in SIV.
const (
	idPrefix  = "req_"
	tagBytes  = 8
	stubBytes = 27
	idLength  = len(idPrefix) + (tagBytes+stubBytes)*8/5
)

// The errors of Request.
var (
	// ErrMalformedID means that the text does not have the shape of a request id.
	ErrMalformedID = errors.New("not a request id: one is req_ followed by 56 letters and digits")
	// ErrForeignID means that the id is mistyped, forged, or from another deployment.
	ErrForeignID = errors.New("this deployment did not issue that request id: check that it was copied exactly")
)

var idEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// Ids outlive releases and hold positions in these lists, so they are only ever appended to.
// A code that is not listed is found in the id's episode.
var (
	idKinds = [4]Kind{Admitted, Refused, Observed, wideRefusal: Refused}
	idCodes = [64]enforce.Reason{
		enforce.Admitted, enforce.RateLimited, enforce.ConcurrencyLimited, enforce.CapacityExhausted,
		enforce.AdmissionUnavailable, enforce.Unauthenticated, enforce.TenantMismatch,
		enforce.TenantSuspended, enforce.BadRequest, enforce.BodyTooLarge, enforce.BoundsExceeded,
		enforce.QuotaExhausted, enforce.BudgetExhausted, enforce.TestKeyRefused, enforce.ModelNotPriced,
		enforce.IdempotencyKeyRequired, enforce.IdempotencyKeyReused, enforce.OperationInProgress,
		enforce.OperationUncertain, enforce.OperationCompleted, enforce.UpstreamUnavailable, enforce.NotEnforceable,
	}
)

// stub is what an id says about its request.
type stub struct {
	atMillis int64
	kind     Kind
	code     enforce.Reason
	// locator is an admitted request's trace. Otherwise it is the episode's id, or zero if memory
	// was full.
	locator   uint64
	remaining int64
	wait      time.Duration
	// serial ends in the seat of the run that gave the id.
	serial uint32
}

// longWait marks a wait that is too long for milliseconds, and is in seconds.
const longWait = 1 << 31

// wideRefusal stands in the place of a kind, for a refusal with no wait whose remainder, such as a
// budget's in millionths, takes the wait's bytes too.
const wideRefusal = 3

func (s *stub) put(b []byte) {
	kind, code := slices.Index(idKinds[:], s.kind), max(slices.Index(idCodes[:], s.code), 0)
	wait := (max(s.wait, 0) + time.Millisecond - 1).Milliseconds()
	if wait >= longWait {
		wait = longWait | min((wait+999)/1000, longWait-1)
	}
	binary.LittleEndian.PutUint64(b, uint64(s.atMillis))
	b[6] = byte(kind<<6 | code)
	binary.LittleEndian.PutUint64(b[7:], s.locator)
	binary.LittleEndian.PutUint32(b[15:], uint32(min(max(s.remaining, 0), math.MaxUint32)))
	binary.LittleEndian.PutUint32(b[19:], uint32(wait))
	binary.LittleEndian.PutUint32(b[23:], s.serial)
	if s.kind == Refused && wait == 0 && s.remaining > math.MaxUint32 {
		b[6] |= wideRefusal << 6
		binary.LittleEndian.PutUint64(b[15:], uint64(s.remaining))
	}
}

func readStub(b []byte) stub {
	wait := time.Duration(binary.LittleEndian.Uint32(b[19:]))
	if wait >= longWait {
		wait = (wait - longWait) * 1000
	}
	remaining := int64(binary.LittleEndian.Uint32(b[15:]))
	if b[6]>>6 == wideRefusal {
		remaining, wait = int64(binary.LittleEndian.Uint64(b[15:])), 0
	}
	return stub{
		atMillis:  int64(binary.LittleEndian.Uint64(b) & (1<<48 - 1)),
		kind:      idKinds[b[6]>>6],
		code:      idCodes[b[6]&63],
		locator:   binary.LittleEndian.Uint64(b[7:]),
		remaining: remaining,
		wait:      wait * time.Millisecond,
		serial:    binary.LittleEndian.Uint32(b[23:]),
	}
}

type sealer struct {
	mac, stream cipher.Block
}

// sealSpace is working memory. Whatever is passed to a cipher.Block escapes to the heap, so each
// shard keeps one.
type sealSpace struct {
	plain, pad [2 * aes.BlockSize]byte
	tag        [aes.BlockSize]byte
}

func newSealer(secret []byte) (sealer, error) {
	keys, err := hkdf.Key(sha256.New, secret, nil, "falaj request id 1", 32)
	if err != nil {
		return sealer{}, err
	}
	mac, macErr := aes.NewCipher(keys[:16])
	stream, streamErr := aes.NewCipher(keys[16:])
	return sealer{mac: mac, stream: stream}, errors.Join(macErr, streamErr)
}

func (s sealer) computeTag(w *sealSpace) {
	s.mac.Encrypt(w.tag[:], w.plain[:aes.BlockSize])
	subtle.XORBytes(w.tag[:], w.tag[:], w.plain[aes.BlockSize:])
	s.mac.Encrypt(w.tag[:], w.tag[:])
}

func (s sealer) computePad(w *sealSpace, tag [tagBytes]byte) {
	first, second := w.pad[:aes.BlockSize], w.pad[aes.BlockSize:]
	clear(w.pad[:])
	copy(first, tag[:])
	copy(second, tag[:])
	second[tagBytes] = 1
	s.stream.Encrypt(first, first)
	s.stream.Encrypt(second, second)
}

type sealed [tagBytes + stubBytes]byte

func (s sealer) seal(w *sealSpace, request *stub) (id sealed) {
	request.put(w.plain[:])
	s.computeTag(w)
	s.computePad(w, [tagBytes]byte(w.tag[:]))
	copy(id[:], w.tag[:tagBytes])
	subtle.XORBytes(id[tagBytes:], w.plain[:stubBytes], w.pad[:])
	return id
}

func (id *sealed) text() string {
	var text [idLength]byte
	idEncoding.Encode(text[copy(text[:], idPrefix):], id[:])
	return string(text[:])
}

// open forgives what copying does to an id: letter case, line breaks, direction marks, and
// punctuation around it.
func (s sealer) open(text string) (stub, error) {
	text = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
	text = strings.TrimFunc(text, func(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) })
	if len(text) != idLength || !strings.HasPrefix(text, idPrefix) {
		return stub{}, ErrMalformedID
	}
	id, err := idEncoding.DecodeString(text[len(idPrefix):])
	if err != nil || len(id) != len(sealed{}) {
		return stub{}, ErrForeignID
	}
	var w sealSpace
	s.computePad(&w, [tagBytes]byte(id))
	subtle.XORBytes(w.plain[:], id[tagBytes:], w.pad[:])
	s.computeTag(&w)
	if subtle.ConstantTimeCompare(w.tag[:tagBytes], id[:tagBytes]) != 1 {
		return stub{}, ErrForeignID
	}
	return readStub(w.plain[:]), nil
}
