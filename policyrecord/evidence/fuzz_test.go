package evidence

import (
	"bytes"
	"slices"
	"testing"
)

func FuzzZip(f *testing.F) {
	whole := bundle(testKey(1), "a: 1\n")
	signed := unzipped(whole)
	f.Add(whole)
	f.Add(zipped(signed))
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := VerifyZip(bytes.NewReader(data), int64(len(data)), PublicKeyOf(testKey(1)))
		if err != nil || !v.Intact {
			return
		}
		found := unzipped(data)
		for _, file := range signed {
			if !slices.ContainsFunc(found, func(p packed) bool { return p.content == file.content }) {
				t.Fatalf("intact without %s", file.name)
			}
		}
	})
}

// FuzzManifest signs nothing, so only the manifest as it was made may be intact.
func FuzzManifest(f *testing.F) {
	files := unzipped(bundle(testKey(1), "a: 1\n"))
	at := slices.IndexFunc(files, func(p packed) bool { return p.name == ManifestName })
	signed := files[at].content
	f.Add(signed)
	f.Add(`{"format": 1, "files": [{"name": "policy.yaml", "bytes": 9223372036854775807}, {"name": "../a", "bytes": -1}]}`)
	f.Fuzz(func(t *testing.T, manifest string) {
		files[at].content = manifest
		data := zipped(files)
		if v, err := VerifyZip(bytes.NewReader(data), int64(len(data)), PublicKeyOf(testKey(1))); (err == nil && v.Intact) != (manifest == signed) {
			t.Fatal(told(v, err))
		}
	})
}
