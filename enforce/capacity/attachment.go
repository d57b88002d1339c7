package capacity

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"mime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// Bounds on attachments. Those that are kept for good do not count.
const (
	MaxAttachmentBytes = 5 << 20
	MaxAttachments     = 40
	maxNameLength      = 120
)

// File is a report to attach.
type File struct {
	Name    string
	Content []byte
}

// FileType is what every attachment is served as, so that no browser shows or runs one.
const FileType = "application/octet-stream"

// Disposition is the Content-Disposition of a download.
func (f File) Disposition() string {
	return mime.FormatMediaType("attachment", map[string]string{"filename": f.Name})
}

// describe keeps the last part of the name, as text with nothing invisible in it.
func (f File) describe() (*evidence.Attachment, error) {
	name := strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Cf) {
			return -1
		}
		return r
	}, f.Name[strings.LastIndexAny(f.Name, `/\`)+1:]))
	switch {
	case strings.Trim(name, ".") == "" || utf8.RuneCountInString(name) > maxNameLength:
		return nil, records.Invalid("attachment_name", records.Args{"Max": maxNameLength})
	case len(f.Content) == 0 || len(f.Content) > MaxAttachmentBytes:
		return nil, records.Invalid("attachment_size", records.Args{"Max": MaxAttachmentBytes >> 20})
	}
	digest := sha256.Sum256(f.Content)
	return &evidence.Attachment{Name: name, Bytes: int64(len(f.Content)), SHA256: hex.EncodeToString(digest[:])}, nil
}

// Attachment returns the content that has a digest.
func Attachment(r records.Reader, sha256 string) ([]byte, error) {
	content, err := r.Get(filePrefix + sha256)
	if err == nil && content == nil {
		err = records.NotFound("attachment_not_found", nil)
	}
	return content, err
}

// Keep stores the attachments of some evidence for good, even if it is withdrawn or expires. Call it
// in the audited transaction that stores a version or a release which cites them.
func Keep(tx records.Tx, cited ...evidence.Capacity) (err error) {
	for _, each := range cited {
		if each.Attachment != nil {
			err = errors.Join(err, tx.Put(keptPrefix+each.Attachment.SHA256, []byte{1}))
		}
	}
	return err
}

// remove deletes evidence, and its attachment unless that is kept or the remaining evidence has it too.
func remove(tx records.Tx, gone stored, remaining []stored) error {
	if err := tx.Delete(records.Numbered(evidencePrefix, gone.ID)); err != nil || gone.Attachment == nil {
		return err
	}
	digest := gone.Attachment.SHA256
	kept, err := tx.Get(keptPrefix + digest)
	if err != nil || kept != nil || slices.ContainsFunc(remaining, func(s stored) bool { return s.Attachment != nil && s.Attachment.SHA256 == digest }) {
		return err
	}
	return tx.Delete(filePrefix + digest)
}
