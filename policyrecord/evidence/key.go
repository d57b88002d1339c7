package evidence

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// PublicKey checks the bundles of one deployment.
type PublicKey ed25519.PublicKey

func (k PublicKey) der() []byte {
	der, _ := x509.MarshalPKIXPublicKey(ed25519.PublicKey(k)) // It fails only for a type that it does not know.
	return der
}

// PEM writes the key as openssl does.
func (k PublicKey) PEM() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: k.der()}))
}

// Fingerprint is the SHA-256 of the key's DER form, in hexadecimal.
func (k PublicKey) Fingerprint() string { return digest(k.der()) }

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

var pemArmour = regexp.MustCompile(`-----(?:BEGIN|END) PUBLIC KEY-----|[\s\p{Z}\p{Cf}]`)

// ParsePublicKey reads what PEM wrote, or its middle line alone. Line breaks do not matter, since
// a key is often pasted from a message.
func ParsePublicKey(data []byte) (PublicKey, error) {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // What it cannot decode is no key either.
	if strings.Contains(string(data), "PRIVATE KEY") {
		return nil, errors.New("it is a private key")
	}
	text := string(pemArmour.ReplaceAll(data, nil))
	if raw, err := hex.DecodeString(text); err == nil && len(raw) == sha256.Size {
		return nil, errors.New("it looks like the key's fingerprint")
	}
	der, _ := base64.StdEncoding.DecodeString(text)
	parsed, err := x509.ParsePKIXPublicKey(der)
	if err != nil {
		return nil, errors.New("it is not a public key in PEM form")
	}
	key, ok := parsed.(ed25519.PublicKey)
	if !ok {
		return nil, errors.New("it is not an Ed25519 key")
	}
	return PublicKey(key), nil
}
