package evidence

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// Bounds on what is verified. A real bundle is far below each.
const (
	maxEntries       = 20_000
	maxManifestBytes = 4 << 20
	maxBundleBytes   = 512 << 20
)

// Verification is what checking a bundle found.
type Verification struct {
	// Intact says that the given key signed the manifest, and that the files are exactly those in it.
	Intact bool `json:"intact"`
	// Key is the fingerprint of the given key.
	Key string `json:"key_sha256"`
	// Manifest is set only if that key signed it.
	Manifest *Manifest `json:"manifest"`
	Faults   []Fault   `json:"faults"`
	// Ignored lists the notes that a file manager left about the folder.
	Ignored []string `json:"ignored"`
}

// Fault is what is wrong with one file.
type Fault struct {
	File string    `json:"file"`
	Kind FaultKind `json:"kind"`
	// Cause is set where more is known.
	Cause Cause `json:"cause,omitempty"`
}

// FaultKind says how a file differs from the manifest.
type FaultKind string

// The kinds of fault.
const (
	Altered    FaultKind = "altered"
	Missing    FaultKind = "missing"
	Added      FaultKind = "added"
	Duplicated FaultKind = "duplicated"
	// OtherKey is for a manifest that names a key other than the given one.
	OtherKey FaultKind = "other_key"
)

// Cause tells more of a fault.
type Cause string

// The causes.
const (
	// LineEnds is for a file that is whole but for its line ends, as Git on Windows leaves it.
	LineEnds Cause = "line_ends"
	// Unreadable is for a file that is damaged, encrypted, compressed in an unknown way, or a link.
	Unreadable Cause = "unreadable"
	// Unsigned is for a manifest and signature that do not match. Either may be the altered one.
	Unsigned Cause = "signature"
)

// entry is a file of a zip or a folder, under a path with forward slashes.
type entry struct {
	name string
	open func() (io.ReadCloser, error)
}

// start returns at most that many of the file's first bytes.
func (e entry) start(limit int64) ([]byte, error) {
	file, err := e.open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// verifier takes each file out of unchecked as it is accounted for.
type verifier struct {
	Verification
	unchecked map[string]entry
}

func verify(entries []entry, key PublicKey) (Verification, error) {
	root, err := rootOf(entries)
	if err != nil {
		return Verification{}, err
	}
	v := verifier{Verification{Key: key.Fingerprint(), Faults: []Fault{}, Ignored: []string{}}, map[string]entry{}}
	for _, e := range entries {
		name, inside := strings.CutPrefix(e.name, root)
		if _, repeated := v.unchecked[name]; isFolderNote(e) {
			v.Ignored = append(v.Ignored, e.name)
		} else if !inside {
			v.fault(strings.Repeat("../", strings.Count(root, "/"))+e.name, Added, "")
		} else if repeated {
			v.fault(name, Duplicated, "")
		} else {
			v.unchecked[name] = e
		}
	}
	if manifest, readable := v.readManifest(key); readable {
		if err := v.compare(manifest.Files); err != nil {
			return Verification{}, err
		}
	}
	slices.SortFunc(v.Faults, func(a, b Fault) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Kind, b.Kind)) })
	v.Faults = slices.Compact(v.Faults)
	v.Intact = v.Manifest != nil && len(v.Faults) == 0
	return v.Verification, nil
}

func (v *verifier) fault(file string, kind FaultKind, cause Cause) {
	v.Faults = append(v.Faults, Fault{file, kind, cause})
}

func (v *verifier) take(name string) (entry, bool) {
	e, found := v.unchecked[name]
	if delete(v.unchecked, name); !found {
		v.fault(name, Missing, "")
	}
	return e, found
}

// rootOf finds the folder that someone wrapped around a bundle, as a prefix of its files' names.
func rootOf(entries []entry) (string, error) {
	var roots []string
	for _, e := range entries {
		if folder, name := path.Split(e.name); name == ManifestName || name == SignatureName {
			roots = append(roots, folder)
		}
	}
	depth := func(folder string) int { return strings.Count(folder, "/") }
	slices.SortFunc(roots, func(a, b string) int { return cmp.Or(cmp.Compare(depth(a), depth(b)), cmp.Compare(a, b)) })
	if roots = slices.Compact(roots); len(roots) > 1 && depth(roots[0]) == depth(roots[1]) {
		return "", fmt.Errorf("it holds more than one bundle, in %q and %q: verify each folder by itself", roots[0], roots[1])
	} else if len(roots) > 0 {
		return roots[0], nil
	}
	for _, e := range entries {
		if strings.EqualFold(path.Ext(e.name), ".zip") && !isFolderNote(e) {
			return "", fmt.Errorf("it has no %s, but holds the zip %q: verify that one", ManifestName, e.name)
		}
	}
	return "", fmt.Errorf("%s and %s are missing, so it is not a release's bundle, or nothing vouches for it", ManifestName, SignatureName)
}

// isFolderNote knows what macOS and Windows leave in a folder. It goes by content as well as name,
// so that no document can be slipped in as one.
func isFolderNote(e entry) bool {
	var magic string
	switch name := path.Base(e.name); {
	case strings.HasPrefix(name, "._"):
		magic = "\x00\x05\x16\x07"
	case name == ".DS_Store":
		magic = "\x00\x00\x00\x01Bud1"
	case name == "Thumbs.db":
		magic = "\xd0\xcf\x11\xe0"
	default:
		return false
	}
	start, _ := e.start(int64(len(magic)))
	return string(start) == magic
}

// readManifest returns even a manifest that the key did not sign, so that the files that differ
// from it can be named too.
func (v *verifier) readManifest(key PublicKey) (manifest Manifest, readable bool) {
	text, hasText := v.read(ManifestName, maxManifestBytes)
	signature, hasSignature := v.read(SignatureName, ed25519.SignatureSize+1)
	readable = json.Unmarshal(text, &manifest) == nil && manifest.Format == manifestFormat
	signs := func(text []byte) bool { return ed25519.Verify(ed25519.PublicKey(key), text, signature) }
	switch {
	case !hasText || !hasSignature:
	case signs(text) && readable:
		v.Manifest = &manifest
	case signs(text):
		v.fault(ManifestName, Altered, Unreadable)
	case signs(bytes.ReplaceAll(text, []byte("\r"), nil)):
		v.fault(ManifestName, Altered, LineEnds)
	case readable && manifest.Key != v.Key:
		v.fault(ManifestName, OtherKey, "")
	default:
		v.fault(ManifestName, Altered, Unsigned)
	}
	return manifest, readable
}

func (v *verifier) read(name string, limit int64) ([]byte, bool) {
	e, found := v.take(name)
	if !found {
		return nil, false
	}
	content, err := e.start(limit)
	if err != nil {
		v.fault(name, Altered, Unreadable)
	}
	return content, err == nil
}

// compare never opens a file that is not listed.
func (v *verifier) compare(listed []File) error {
	room := int64(maxBundleBytes)
	for _, file := range listed {
		if file.Bytes < 0 || file.Bytes > room {
			return fmt.Errorf("its %s lists more than %d MiB, which no bundle holds", ManifestName, maxBundleBytes>>20)
		}
		room -= file.Bytes
	}
	for _, file := range listed {
		if e, found := v.take(file.Name); found {
			if same, cause := matches(e, file); !same {
				v.fault(file.Name, Altered, cause)
			}
		}
	}
	for name := range v.unchecked {
		v.fault(name, Added, "")
	}
	return nil
}

// matches reads at most twice the listed size, which is the most that other line ends can make it.
func matches(e entry, want File) (bool, Cause) {
	file, err := e.open()
	if err != nil {
		return false, Unreadable
	}
	defer file.Close()
	whole, bare := sha256.New(), sha256.New()
	_, err = io.Copy(io.MultiWriter(whole, withoutReturns{bare}), io.LimitReader(file, 2*want.Bytes+1))
	switch {
	case err != nil:
		return false, Unreadable
	case hex.EncodeToString(whole.Sum(nil)) == want.SHA256:
		return true, ""
	case hex.EncodeToString(bare.Sum(nil)) == want.SHA256:
		return false, LineEnds
	}
	return false, ""
}

type withoutReturns struct{ to io.Writer }

func (w withoutReturns) Write(data []byte) (int, error) {
	_, err := w.to.Write(bytes.ReplaceAll(data, []byte("\r"), nil))
	return len(data), err
}

var (
	errTooMany = fmt.Errorf("it holds more than %d files, which no bundle does", maxEntries)
	errNotFile = errors.New("not a plain file")
)
