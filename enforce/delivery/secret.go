package delivery

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

const (
	secretMark                     = "whsec_"
	minSecretBytes, maxSecretBytes = 24, 64
	// rotationOverlap is how long the secret that was replaced goes on signing.
	rotationOverlap = 24 * time.Hour
)

// secretFrom checks a secret that a destination already knows, or makes one if there is none.
func secretFrom(given string) (string, error) {
	if given = strings.TrimFunc(given, invisible); given == "" {
		key := make([]byte, records.SecretBytes)
		_, _ = rand.Read(key) // It never fails.
		return secretMark + base64.StdEncoding.EncodeToString(key), nil
	}
	encoded, marked := strings.CutPrefix(given, secretMark)
	if key, err := base64.StdEncoding.DecodeString(encoded); !marked || err != nil || len(key) < minSecretBytes || len(key) > maxSecretBytes {
		return "", records.Invalid("destination_secret", nil)
	}
	return given, nil
}

// Rotate gives a destination a new secret. The one that it replaces signs too, for a day.
func (q *Queue) Rotate(ctx context.Context, actor records.Actor, id string) (*Destination, error) {
	secret, err := secretFrom("")
	if err != nil {
		return nil, err
	}
	return q.edit(ctx, actor, id, func(c *records.Change, d *Destination) error {
		if d.IsMail() {
			return records.Conflict("destination_unsigned", nil)
		}
		d.Secret, d.OldSecret, d.OldUntil = secret, d.Secret, c.Time.Add(rotationOverlap)
		return d.save(c, "destination_rotated", map[string]string{})
	})
}

func (d *Destination) secrets(now time.Time) []string {
	if now.Before(d.OldUntil) {
		return []string{d.Secret, d.OldSecret}
	}
	return []string{d.Secret}
}
