package evidence

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"
)

// VerifyFolder checks an unzipped bundle against a key. An error means that it is no bundle at all.
func VerifyFolder(folder fs.FS, key PublicKey) (Verification, error) {
	var entries []entry
	seen := 0
	err := fs.WalkDir(folder, ".", func(name string, found fs.DirEntry, err error) error {
		if seen++; seen > maxEntries {
			return errTooMany
		}
		if err == nil && !found.IsDir() {
			entries = append(entries, entryOf(name, found.Type(), func() (io.ReadCloser, error) { return folder.Open(name) }))
		}
		return err
	})
	if err != nil {
		return Verification{}, err
	}
	return verify(entries, key)
}

// entryOf never follows a link, whose content is whatever the reader's machine has there.
func entryOf(name string, mode fs.FileMode, open func() (io.ReadCloser, error)) entry {
	if !mode.IsRegular() {
		open = func() (io.ReadCloser, error) { return nil, errNotFile }
	}
	return entry{name, open}
}

// VerifyZip is VerifyFolder for a zip, as exported or as someone zipped it again.
func VerifyZip(file io.ReaderAt, size int64, key PublicKey) (Verification, error) {
	const listingBytes = 8 << 20
	rationed := &rationedReader{file, listingBytes}
	archive, err := zip.NewReader(rationed, size)
	switch {
	case errors.Is(err, errTooMany) || archive != nil && len(archive.File) > maxEntries:
		return Verification{}, errTooMany
	case err != nil && !errors.Is(err, zip.ErrInsecurePath): // Nothing is extracted, and such a file is named below.
		return Verification{}, errors.New("it is not a zip file, or was cut short: get the bundle again")
	}
	rationed.left = math.MaxInt64
	if err := checkLayout(file, archive.File); err != nil {
		return Verification{}, err
	}
	var entries []entry
	for _, f := range archive.File {
		// Some zippers on Windows write backslashes, and tar begins each name with a dot.
		name := strings.TrimPrefix(strings.ReplaceAll(f.Name, `\`, "/"), "./")
		if isFolder := name == "" || strings.HasSuffix(name, "/"); !isFolder || f.UncompressedSize64 > 0 {
			entries = append(entries, entryOf(name, f.Mode(), f.Open))
		}
	}
	return verify(entries, key)
}

// rationedReader keeps a zip's listing, which is read whole, from filling memory.
type rationedReader struct {
	from io.ReaderAt
	left int64
}

func (r *rationedReader) ReadAt(into []byte, offset int64) (int, error) {
	if r.left -= int64(len(into)); r.left < 0 {
		return 0, errTooMany
	}
	return r.from.ReadAt(into, offset)
}

// The marks that begin a file's own header, and the listing at the zip's end.
const (
	zipFileMark    = "PK\x03\x04"
	zipListingMark = "PK\x01\x02"
)

// checkLayout refuses a zip that holds anything but its listed files, end to end and under their
// listed names. Some unzippers go by the files' own headers, and would find what we did not check.
func checkLayout(file io.ReaderAt, listed []*zip.File) error {
	type placed struct {
		*zip.File
		data int64
	}
	files := make([]placed, len(listed))
	for i, f := range listed {
		data, err := f.DataOffset()
		if err != nil {
			return fmt.Errorf("the zip is damaged at %q: get the bundle again", f.Name)
		}
		files[i] = placed{f, data}
	}
	slices.SortFunc(files, func(a, b placed) int { return cmp.Compare(a.data, b.data) })
	var end int64
	for _, f := range files {
		name, data := nextZipHeader(file, end)
		if name != f.Name || data != f.data {
			return errUnlisted(cmp.Or(name, f.Name))
		}
		end = data + int64(f.CompressedSize64)
	}
	if name, data := nextZipHeader(file, end); data >= 0 && len(files) > 0 {
		return errUnlisted(cmp.Or(name, files[len(files)-1].Name))
	}
	return nil
}

func errUnlisted(name string) error {
	return fmt.Errorf("the zip's listing and its content disagree at %q, so it was altered or damaged: get the bundle again", name)
}

// nextZipHeader reads the header that follows a file's data, and returns the name in it and where
// its own data begins. That is -1 at the listing, and 0 where there is no header.
func nextZipHeader(file io.ReaderAt, end int64) (name string, data int64) {
	const fixedBytes, longestTrailer = 30, 24
	next := make([]byte, longestTrailer+fixedBytes)
	_, _ = file.ReadAt(next, end) // What is not read stays zero, and is no header.
	for _, trailer := range []int64{0, 12, 16, 20, longestTrailer} {
		header := next[trailer:]
		if bytes.HasPrefix(header, []byte(zipListingMark)) {
			return "", -1
		} else if bytes.HasPrefix(header, []byte(zipFileMark)) {
			named, at := make([]byte, binary.LittleEndian.Uint16(header[26:])), end+trailer+fixedBytes
			n, _ := file.ReadAt(named, at)
			return string(named[:n]), at + int64(len(named)) + int64(binary.LittleEndian.Uint16(header[28:]))
		}
	}
	return "", 0
}
