package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// FuzzArchive changes a backup as it is stored, and also beneath its compression, whose checksum
// would hide most changes. Whatever is not the backup that was made gets one of the four refusals.
func FuzzArchive(f *testing.F) {
	var made bytes.Buffer
	err := writeArchive(&made, 1, func() error { return nil }, func(section string, to io.Writer) (err error) {
		content := "\x03key\x05value"
		if section == aboutName {
			content = fmt.Sprintf(`{"format": 1, "mark": "made", "entries": {%q: 1, %q: 1, %q: 1}}`, ledgerName, deliveriesName, recordsName)
		}
		_, err = io.WriteString(to, content)
		return err
	})
	heading, packed, _ := bytes.Cut(made.Bytes(), []byte("\n"))
	pieces, unpackErr := zstd.DecodeTo(nil, packed)
	if err := errors.Join(err, unpackErr); err != nil {
		f.Fatal(err)
	}
	f.Add(made.Bytes(), false)
	f.Add(pieces, true)
	f.Fuzz(func(t *testing.T, data []byte, beneath bool) {
		unchanged := bytes.Equal(data, made.Bytes())
		if beneath {
			unchanged, data = bytes.Equal(data, pieces), zstd.EncodeTo(fmt.Appendf(nil, "%s\n", heading), data)
		}
		about, err := Verify(bytes.NewReader(data))
		refused := errors.Is(err, ErrNotBackup) || errors.Is(err, ErrNewer) || errors.Is(err, ErrCutShort) || errors.Is(err, ErrDamaged)
		if unchanged && err != nil || err != nil && !refused || err == nil && (about.Mark != "made" || beneath && !unchanged) {
			t.Fatalf("%q gives %+v, %v", data, about, err)
		}
	})
}
