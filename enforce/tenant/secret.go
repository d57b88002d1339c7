package tenant

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	// IssuedPrefix opens every key that Falaj issues.
	IssuedPrefix = "flj_"
	// TestPrefix opens those of them that are test keys.
	TestPrefix = IssuedPrefix + "test_"
	// MinSecretBytes and MaxSecretBytes bound a key that is imported by its secret. A longer
	// credential is never taken for a key.
	MinSecretBytes = 8
	MaxSecretBytes = 1024

	// 43 letters and digits hold just over 256 bits, and 12 of them 71.
	secretLength = 43
	keyIDLength  = 12
)

// Digest is the SHA-256 of a whole key.
type Digest [sha256.Size]byte

// DigestOf hashes a key that is to be imported, ignoring the white space and direction marks that
// pasting leaves around it. It refuses what could never arrive in a header.
func DigestOf(secret string) (Digest, error) {
	secret = trim(secret)
	if len(secret) < MinSecretBytes || len(secret) > MaxSecretBytes {
		return Digest{}, records.Invalid("key_length", records.Args{"Min": MinSecretBytes, "Max": MaxSecretBytes})
	}
	if strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return Digest{}, records.Invalid("key_characters", nil)
	}
	return sum(secret), nil
}

// ParseDigest reads a digest written as 64 hexadecimal digits.
func ParseDigest(text string) (Digest, error) {
	decoded, err := hex.DecodeString(trim(text))
	if err != nil || len(decoded) != sha256.Size {
		return Digest{}, records.Invalid("key_digest", nil)
	}
	if Digest(decoded) == sum("") { // What sha256sum prints for an unset variable.
		return Digest{}, records.Invalid("key_digest_empty", nil)
	}
	return Digest(decoded), nil
}

func (d Digest) storeKey() string { return keyDigestPrefix + hex.EncodeToString(d[:]) }

func newSecret(test bool) string {
	if test {
		return TestPrefix + randomText(secretLength)
	}
	return IssuedPrefix + randomText(secretLength)
}

func newKeyID() string { return "key_" + randomText(keyIDLength) }

func randomText(length int) string {
	const alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	text := make([]byte, 0, length)
	for len(text) < length {
		var random [64]byte
		_, _ = rand.Read(random[:]) // It never fails.
		for _, b := range random {
			// Dropping what falls outside the alphabet keeps its letters equally likely.
			if i := int(b % 64); i < len(alphabet) && len(text) < length {
				text = append(text, alphabet[i])
			}
		}
	}
	return string(text)
}
