package access

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// The length of a password, in characters.
const (
	MinPasswordLength = 12
	MaxPasswordLength = 256
)

const (
	// The cost of a new hash. Each stored hash names its own, so these can rise.
	argonKiB    = 19 * 1024
	argonPasses = 2
	argonLanes  = 1
	hashBytes   = 32
	// hashFormat is the PHC string: cost, salt, key.
	hashFormat = "$argon2id$v=19$m=%d,t=%d,p=%d$%s"

	// Hashing shares its cores and memory with the gateway, so few run at once. Those beyond the
	// waiting room get ErrBusy.
	maxHashing       = 2
	maxHashesWaiting = 64
)

// ErrBusy is returned while too many passwords are waiting to be checked.
var ErrBusy = records.Conflict("sign_in_busy", nil)

var errHashUnreadable = errors.New("a stored password hash is unreadable: run falaj user reset for that user")

type hasher struct {
	admitted, running chan struct{}
}

func newHasher() *hasher {
	return &hasher{make(chan struct{}, maxHashing+maxHashesWaiting), make(chan struct{}, maxHashing)}
}

type argonCost struct {
	kib, passes uint32
	lanes       uint8
}

func (h *hasher) derive(ctx context.Context, password string, salt []byte, cost argonCost) ([]byte, error) {
	select {
	case h.admitted <- struct{}{}:
		defer func() { <-h.admitted }()
	default:
		return nil, ErrBusy
	}
	select {
	case h.running <- struct{}{}:
		defer func() { <-h.running }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// Keyboards compose the same Arabic or accented letters in different ways.
	return argon2.IDKey([]byte(norm.NFKC.String(password)), salt, cost.passes, cost.kib, cost.lanes, hashBytes), nil
}

// hash checks the length of a new password and returns it in its stored form.
func (h *hasher) hash(ctx context.Context, password string) (string, error) {
	if length := utf8.RuneCountInString(password); length < MinPasswordLength || length > MaxPasswordLength {
		return "", records.Invalid("password_length", records.Args{"Min": MinPasswordLength, "Max": MaxPasswordLength})
	}
	salt := []byte(rand.Text())
	key, err := h.derive(ctx, password, salt, argonCost{argonKiB, argonPasses, argonLanes})
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(hashFormat, argonKiB, argonPasses, argonLanes, encode(salt)+"$"+encode(key)), err
}

// matches does the same work for an empty hash, which matches nothing, so that the time taken
// does not tell whether a user exists.
func (h *hasher) matches(ctx context.Context, hash, password string) (bool, error) {
	cost, saltAndKey := argonCost{argonKiB, argonPasses, argonLanes}, "$"
	if hash != "" {
		if _, err := fmt.Sscanf(hash, hashFormat, &cost.kib, &cost.passes, &cost.lanes, &saltAndKey); err != nil {
			return false, errHashUnreadable
		}
	}
	encodedSalt, want, _ := strings.Cut(saltAndKey, "$")
	salt, err := base64.RawStdEncoding.DecodeString(encodedSalt)
	if err != nil || cost.passes == 0 || cost.lanes == 0 {
		return false, errHashUnreadable
	}
	key, err := h.derive(ctx, password, salt, cost)
	if err != nil {
		return false, err
	}
	return subtle.ConstantTimeCompare([]byte(base64.RawStdEncoding.EncodeToString(key)), []byte(want)) == 1, nil
}
