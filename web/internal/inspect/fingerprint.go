package inspect

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"net/http"
	"slices"

	"github.com/falaj-gateway/falaj/web/internal/identity"
)

// fingerprint hashes what makes two requests the same operation: methods, path, query and body.
// The ledger stores fingerprints, so a change here would refuse the retries of stored operations.
type fingerprint struct {
	hash hash.Hash
	// delimiter is a multipart body's, which a client picks anew for each attempt. Each part is then
	// hashed on its own, in part, and pending is the bytes that may be the start of a delimiter.
	delimiter, pending []byte
	part               hash.Hash
}

// newFingerprint takes the overrides in headers. Those in the query or the body are hashed with them.
func newFingerprint(r *http.Request) *fingerprint {
	found := overrides{real: r.Method}
	found.addHeaders(r.Header, identity.Extensions(r.Header, nil))
	slices.Sort(found.methods[:found.count])
	head := make([]byte, 0, 128)
	for _, text := range [...]string{r.Method, found.methods[0], found.methods[1], found.methods[2], SentPath(r), r.URL.RawQuery} {
		head = append(binary.AppendUvarint(head, uint64(len(text))), text...)
	}
	f := &fingerprint{hash: sha256.New()}
	f.hash.Write(head)
	return f
}

// ignore leaves a multipart boundary out, if there is one.
func (f *fingerprint) ignore(boundary string) {
	if boundary != "" && len(boundary) <= maxBoundaryBytes {
		f.delimiter, f.part = []byte("--"+boundary), sha256.New()
	}
}

func (f *fingerprint) write(chunk []byte) {
	if f.part == nil {
		f.hash.Write(chunk)
		return
	}
	f.pending = append(f.pending, chunk...)
	rest := f.pending
	for at := bytes.Index(rest, f.delimiter); at >= 0; at = bytes.Index(rest, f.delimiter) {
		f.endPart(rest[:at])
		rest = rest[at+len(f.delimiter):]
	}
	settled := max(0, len(rest)-len(f.delimiter)+1)
	f.part.Write(rest[:settled])
	f.pending = append(f.pending[:0], rest[settled:]...)
}

func (f *fingerprint) endPart(last []byte) {
	f.part.Write(last)
	f.hash.Write(f.part.Sum(nil))
	f.part.Reset()
}

// sum is never zero, which stands for no key.
func (f *fingerprint) sum() [16]byte {
	if f.part != nil {
		f.endPart(f.pending)
	}
	sum := [16]byte(f.hash.Sum(nil))
	if sum == [16]byte{} {
		sum[0] = 1
	}
	return sum
}
