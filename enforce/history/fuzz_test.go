package history

import (
	"errors"
	"testing"
)

// FuzzRequestID holds that an id opens to what it was sealed from, and no other text opens at all.
func FuzzRequestID(f *testing.F) {
	s, err := newSealer([]byte("a secret for tests only"))
	if err != nil {
		f.Fatal(err)
	}
	known := stub{atMillis: 1_800_000_000_000, kind: Refused, code: idCodes[1], locator: 7, remaining: 3}
	id := s.seal(new(sealSpace), &known)
	f.Add(id.text(), []byte("twenty-seven bytes of a stub"))
	f.Add("«REQ_\u200f"+id.text()[4:]+"».", []byte{})
	f.Fuzz(func(t *testing.T, text string, content []byte) {
		if got, err := s.open(text); err == nil && got != known || err != nil && !errors.Is(err, ErrMalformedID) && !errors.Is(err, ErrForeignID) {
			t.Fatalf("%q opens to %+v, %v", text, got, err)
		}
		want := readStub(append(content[:len(content):len(content)], make([]byte, stubBytes)...))
		want.remaining = max(want.remaining, 0)
		id := s.seal(new(sealSpace), &want)
		if got, err := s.open(id.text()); err != nil || got != want {
			t.Fatalf("%+v opens to %+v, %v", want, got, err)
		}
	})
}
