package evidence

import (
	"archive/zip"
	"crypto/ed25519"
	"encoding/json"
	"io"
	"time"
)

// The two files that vouch for all the others in a bundle.
const (
	ManifestName = "manifest.json"
	// SignatureName holds the 64 bytes of an Ed25519 signature over the manifest's file.
	SignatureName = "manifest.sig"
)

// manifestFormat is signed too, so that nothing else signed with the key can pass for a manifest.
const manifestFormat = "falaj-release-1"

// Manifest says which release a bundle is, and lists its files.
type Manifest struct {
	Format     string    `json:"format"`
	Deployment string    `json:"deployment"`
	Release    string    `json:"release"`
	Number     uint64    `json:"number"`
	Version    uint64    `json:"policy_version"`
	Made       time.Time `json:"made"`
	Outcome    Outcome   `json:"suite"`
	// Key is the fingerprint of the key that signed. The key itself is never in a bundle, where
	// whoever forged one could replace it.
	Key   string `json:"key_sha256"`
	Files []File `json:"files"`
}

// File is one file of a bundle.
type File struct {
	Name   string `json:"name"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// Packer writes a bundle. The same release, key and files give the same bytes.
type Packer struct {
	zip      *zip.Writer
	key      ed25519.PrivateKey
	manifest Manifest
}

// Pack begins the bundle of a release.
func Pack(to io.Writer, release Release, key ed25519.PrivateKey) *Packer {
	return &Packer{zip: zip.NewWriter(to), key: key, manifest: Manifest{
		Format: manifestFormat, Deployment: release.Deployment, Release: release.Name, Number: release.Number,
		Version: release.Version, Made: release.Made.UTC(), Outcome: release.Outcome, Key: PublicKeyOf(key).Fingerprint(),
	}}
}

// PublicKeyOf returns the key that checks what a private one signs.
func PublicKeyOf(key ed25519.PrivateKey) PublicKey {
	return PublicKey(key.Public().(ed25519.PublicKey))
}

// Add writes a file. Its name must be ASCII, which every unzipper keeps as it is.
func (p *Packer) Add(name string, content []byte) error {
	p.manifest.Files = append(p.manifest.Files, File{name, int64(len(content)), digest(content)})
	return p.write(name, content)
}

func (p *Packer) write(name string, content []byte) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: p.manifest.Made}
	header.SetMode(0o644)
	file, err := p.zip.CreateHeader(header)
	if err == nil {
		_, err = file.Write(content)
	}
	return err
}

// Sign ends the bundle with its manifest and signature.
func (p *Packer) Sign() error {
	manifest, err := json.MarshalIndent(p.manifest, "", "  ")
	if err != nil {
		return err
	}
	manifest = append(manifest, '\n')
	if err := p.write(ManifestName, manifest); err != nil {
		return err
	}
	if err := p.write(SignatureName, ed25519.Sign(p.key, manifest)); err != nil {
		return err
	}
	return p.zip.Close()
}
