package evidence

import (
	"archive/zip"
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func testKey(seed byte) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize))
}

type packed struct{ name, content string }

func bundle(key ed25519.PrivateKey, policy string) []byte {
	var out bytes.Buffer
	p := Pack(&out, Release{Summary: Summary{Name: "إصدار يناير", Made: time.Unix(1_800_000_000, 0)}}, key)
	for _, f := range []packed{{"policy.yaml", policy}, {"attachments/a.pdf", "%PDF\r\n"}} {
		must(0, p.Add(f.name, []byte(f.content)))
	}
	must(0, p.Sign())
	return out.Bytes()
}

func unzipped(data []byte) (files []packed) {
	for _, f := range must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
		files = append(files, packed{f.Name, string(must(io.ReadAll(must(f.Open()))))})
	}
	return files
}

func zipped(files []packed) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range files {
		must(io.WriteString(must(w.Create(f.name)), f.content))
	}
	must(0, w.Close())
	return out.Bytes()
}

func told(v Verification, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var lines []string
	for _, f := range v.Faults {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(f.File, " ", f.Kind, " ", f.Cause)))
	}
	if v.Intact {
		lines = append(lines, "intact "+v.Manifest.Release)
	}
	return strings.Join(lines, "; ")
}

func check(data []byte) string {
	return told(VerifyZip(bytes.NewReader(data), int64(len(data)), PublicKeyOf(testKey(1))))
}

const intact = "intact إصدار يناير"

func TestVerifyNamesEveryAlteredMissingOrAddedFile(t *testing.T) {
	type edit func([]packed) []packed
	add := func(name, content string) edit {
		return func(files []packed) []packed { return append(files, packed{name, content}) }
	}
	drop := func(name string) edit {
		return func(files []packed) []packed {
			return slices.DeleteFunc(files, func(f packed) bool { return f.name == name })
		}
	}
	replace := func(name, old, with string) edit {
		return func(files []packed) []packed {
			at := slices.IndexFunc(files, func(f packed) bool { return f.name == name })
			files[at].content = strings.ReplaceAll(files[at].content, old, with)
			return files
		}
	}
	under := func(folder, slash string) edit {
		return func(files []packed) []packed {
			for i := range files {
				files[i].name = folder + strings.ReplaceAll(files[i].name, "/", slash)
			}
			return files
		}
	}
	signedBy := func(seed byte, policy string) edit {
		return func([]packed) []packed { return unzipped(bundle(testKey(seed), policy)) }
	}
	const policy, fork = "rate: 5/min\n", "\x00\x05\x16\x07"
	ours, theirs := PublicKeyOf(testKey(1)).Fingerprint(), PublicKeyOf(testKey(2)).Fingerprint()
	for _, c := range []struct {
		name  string
		edits []edit
		want  string
	}{
		{"as it is", nil, intact},
		{"one byte", []edit{replace("policy.yaml", "5", "9")}, "policy.yaml altered"},
		{"longer", []edit{replace("policy.yaml", "\n", "\n\n")}, "policy.yaml altered"},
		{"all at once", []edit{replace("policy.yaml", policy, ""), drop("attachments/a.pdf"), add("b.txt", "")}, "attachments/a.pdf missing; b.txt added; policy.yaml altered"},
		{"twice", []edit{add("policy.yaml", "rate: 9/min\n")}, "policy.yaml duplicated"},
		{"twice by another spelling", []edit{add(`attachments\a.pdf`, "x"), add("./policy.yaml", "x"), add("Policy.yaml", "x")}, "Policy.yaml added; attachments/a.pdf duplicated; policy.yaml duplicated"},
		{"two manifests", []edit{add(ManifestName, "{}")}, "manifest.json duplicated"},
		{"out of the folder", []edit{add("../x", "x")}, "../x added"},
		{"manifest edited to suit", []edit{replace("policy.yaml", "5", "9"), replace(ManifestName, digest([]byte(policy)), digest([]byte("rate: 9/min\n")))}, "manifest.json altered signature"},
		{"signed again", []edit{signedBy(2, "rate: 9/min\n"), add("key.pem", PublicKeyOf(testKey(2)).PEM())}, "key.pem added; manifest.json other_key"},
		{"signed again, naming our key", []edit{signedBy(2, policy), replace(ManifestName, theirs, ours)}, "manifest.json altered signature"},
		{"no signature", []edit{drop(SignatureName)}, "manifest.sig missing"},
		{"no manifest", []edit{drop(ManifestName)}, "manifest.json missing"},
		{"neither", []edit{drop(ManifestName), drop(SignatureName)}, "error: manifest.json and manifest.sig are missing"},
		{"a manifest that promises a flood", []edit{replace(ManifestName, `"bytes": 12`, `"bytes": 9000000000000000000`)}, "error: its manifest.json lists more than 512 MiB"},
		{"through Git on Windows", []edit{replace("policy.yaml", "\n", "\r\n"), replace(ManifestName, "\n", "\r\n")}, "manifest.json altered line_ends; policy.yaml altered line_ends"},
		{"zipped by macOS", []edit{under("إصدار/", "/"), add("إصدار/", ""), add("__MACOSX/إصدار/._manifest.json", fork), add("إصدار/.DS_Store", "\x00\x00\x00\x01Bud1")}, intact},
		{"zipped by PowerShell", []edit{under(`a\b\`, `\`), add(`a\b\attachments\`, "")}, intact},
		{"a document dressed as a note", []edit{add("__MACOSX/report.html", fork), add("._report.html", "<p>")}, "._report.html added; __MACOSX/report.html added"},
		{"beside the folder", []edit{under("a/", "/"), add("policy.yaml", "x")}, "../policy.yaml added"},
		{"two bundles", []edit{under("a/", "/"), add("b/manifest.json", "{}")}, "error: it holds more than one bundle"},
		{"a zip of the zip", []edit{func([]packed) []packed { return []packed{{"r.zip", "PK"}} }}, `error: it has no manifest.json, but holds the zip "r.zip"`},
	} {
		files := unzipped(bundle(testKey(1), policy))
		for _, change := range c.edits {
			files = change(files)
		}
		if got := check(zipped(files)); got != c.want && (!strings.HasPrefix(c.want, "error") || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// Whatever byte of the zip changes, the result is the same files or a complaint.
func TestNoChangedByteOfAZipPassesForOtherContent(t *testing.T) {
	original := bundle(testKey(1), "rate: 5/min\n")
	for i := range original {
		changed := slices.Clone(original)
		changed[i] ^= 0x11
		if check(changed) == intact && !slices.Equal(unzipped(changed), unzipped(original)) {
			t.Errorf("byte %d changed the files unnoticed", i)
		}
	}
	if got := check(original[:len(original)-30]); !strings.Contains(got, "cut short") {
		t.Errorf("a short download gave %q", got)
	}
}

func TestVerifyFindsWhatTheZipsListingHides(t *testing.T) {
	original := bundle(testKey(1), "rate: 5/min\n")
	hidden := zipped([]packed{{"hidden.html", "<p>"}})
	for name, data := range map[string][]byte{
		"hidden.html": slices.Concat(hidden[:bytes.Index(hidden, []byte(zipListingMark))], original),
		"policy.html": bytes.Replace(original, []byte("policy.yaml"), []byte("policy.html"), 1),
	} {
		if got := check(data); !strings.Contains(got, "disagree at \""+name) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

type endless struct{ read *int64 }

func (e endless) Read(into []byte) (int, error) {
	*e.read += int64(len(into))
	return len(into), nil
}

func TestVerifyIsBounded(t *testing.T) {
	for bomb, most := range map[string]int64{"policy.yaml": 25, ManifestName: maxManifestBytes, SignatureName: 65, "added": 0} {
		var read int64
		entries := []entry{{bomb, func() (io.ReadCloser, error) { return io.NopCloser(endless{&read}), nil }}}
		for _, f := range unzipped(bundle(testKey(1), "rate: 5/min\n")) {
			if f.name != bomb {
				entries = append(entries, entry{f.name, func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(f.content)), nil }})
			}
		}
		if v := must(verify(entries, PublicKeyOf(testKey(1)))); v.Intact || len(v.Faults) != 1 || read > most {
			t.Errorf("an endless %s: read %d bytes, and found %v", bomb, read, v.Faults)
		}
	}
	for _, many := range [][]packed{slices.Repeat([]packed{{name: "a/"}}, maxEntries+1), slices.Repeat([]packed{{name: strings.Repeat("a", 60_000)}}, 150)} {
		if got := check(zipped(many)); !strings.Contains(got, errTooMany.Error()) {
			t.Errorf("a listing of %d gave %.100q", len(many), got)
		}
	}
}

func TestVerifyFolder(t *testing.T) {
	folder := fstest.MapFS{}
	for _, f := range unzipped(bundle(testKey(1), "rate: 5/min\n")) {
		folder[f.name] = &fstest.MapFile{Data: []byte(f.content)}
	}
	if got := told(VerifyFolder(folder, PublicKeyOf(testKey(1)))); got != intact {
		t.Fatal(got)
	}
	folder["real"], folder["policy.yaml"] = folder["policy.yaml"], &fstest.MapFile{Data: []byte("real"), Mode: fs.ModeSymlink}
	if got := told(VerifyFolder(folder, PublicKeyOf(testKey(1)))); got != "policy.yaml altered unreadable; real added" {
		t.Fatal(got)
	}
}

func TestParsePublicKey(t *testing.T) {
	key := PublicKeyOf(testKey(1))
	for _, text := range []string{
		key.PEM(), strings.ReplaceAll(key.PEM(), "\n", " "), "\u200f" + base64.StdEncoding.EncodeToString(key.der()),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(key.PEM(), "\n", "\r\n"))),
	} {
		if got, err := ParsePublicKey([]byte(text)); err != nil || !bytes.Equal(got, key) {
			t.Errorf("%q: %v", text, err)
		}
	}
	for text, want := range map[string]string{"": "PEM", key.PEM()[:60]: "PEM", key.Fingerprint(): "fingerprint", "-----BEGIN PRIVATE KEY-----": "private"} {
		if _, err := ParsePublicKey([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestOpenSSLChecksTheSignature(t *testing.T) {
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("openssl is not installed")
	}
	folder, data := t.TempDir(), bundle(testKey(1), "rate: 5/min\n")
	must(0, os.CopyFS(folder, must(zip.NewReader(bytes.NewReader(data), int64(len(data))))))
	for seed, good := range map[byte]bool{1: true, 2: false} {
		must(0, os.WriteFile(filepath.Join(folder, "key.pem"), []byte(PublicKeyOf(testKey(seed)).PEM()), 0o600))
		command := exec.Command("openssl", "pkeyutl", "-verify", "-pubin", "-inkey", "key.pem", "-rawin", "-in", ManifestName, "-sigfile", SignatureName)
		command.Dir = folder
		if out, err := command.CombinedOutput(); (err == nil) != good {
			t.Errorf("with key %d: %v: %s", seed, err, out)
		}
	}
}
