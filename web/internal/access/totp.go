package access

import (
	"bytes"
	"context"
	"encoding/base32"
	"image/png"
	"net/netip"
	"strings"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/hotp"
	"github.com/pquerna/otp/totp"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
)

const (
	stepSeconds     = 30
	totpSecretBytes = 20
	qrPixels        = 400
)

// ErrCodeWrong is returned for an authenticator code that is wrong, too old or already used.
var ErrCodeWrong = records.Invalid("code_wrong", nil)

// Enrolment is an authenticator secret on offer. Nothing is stored until EnableTOTP.
type Enrolment struct {
	Secret string
	// QRCode is a PNG image.
	QRCode []byte
}

// Enrol offers a secret to a user of a deployment: the one offered before, if that is sound, so
// that a mistyped code does not mean scanning again.
func Enrol(deployment, user, offered string) (Enrolment, error) {
	// A colon would end the issuer in the authenticator's label.
	issuer := strings.TrimSpace("Falaj " + strings.ReplaceAll(deployment, ":", " "))
	key, err := totp.Generate(totp.GenerateOpts{
		Issuer: issuer, AccountName: user, SecretSize: totpSecretBytes, Secret: decodeTOTPSecret(offered),
	})
	if err != nil {
		return Enrolment{}, err
	}
	return draw(key)
}

func draw(key *otp.Key) (Enrolment, error) {
	picture, err := key.Image(qrPixels, qrPixels)
	if err != nil {
		return Enrolment{}, err
	}
	var encoded bytes.Buffer
	err = png.Encode(&encoded, picture)
	return Enrolment{key.Secret(), encoded.Bytes()}, err
}

// decodeTOTPSecret returns nil for anything that Enrol would not have offered.
func decodeTOTPSecret(secret string) []byte {
	decoded, err := base32.StdEncoding.DecodeString(secret)
	if err != nil || len(decoded) != totpSecretBytes {
		return nil
	}
	return decoded
}

// matchStep finds the time step of a code, allowing a phone's clock one step either way.
func matchStep(secret, code string, now time.Time) (step int64, found bool) {
	code = strings.ReplaceAll(locales.Typed(code), " ", "")
	present := now.Unix() / stepSeconds
	for step := present + 1; step >= present-1; step-- {
		if hotp.Validate(code, uint64(step), secret) {
			return step, true
		}
	}
	return 0, false
}

// EnableTOTP turns the second factor on, once a code shows that the authenticator has the secret.
// It ends the user's sessions and returns a new one.
func (d *Directory) EnableTOTP(ctx context.Context, proof Proof, secret, code string) (Session, error) {
	return d.amend(ctx, proof, "user_totp_enabled", func() (func(*account), error) {
		step, found := matchStep(secret, code, d.clock.Now())
		if !found || decodeTOTPSecret(secret) == nil {
			return nil, ErrCodeWrong
		}
		return func(a *account) { a.TOTPSecret, a.TOTPStep = secret, step }, nil
	})
}

// DisableTOTP turns the second factor off. It ends the user's sessions and returns a new one.
func (d *Directory) DisableTOTP(ctx context.Context, proof Proof) (Session, error) {
	return d.amend(ctx, proof, "user_totp_disabled", func() (func(*account), error) {
		return func(a *account) { a.TOTPSecret, a.TOTPStep = "", 0 }, nil
	})
}

// SubmitCode trades a session that awaits a code for a full one. Wrong codes are throttled along
// with wrong passwords.
func (d *Directory) SubmitCode(ctx context.Context, waiting, code string, from netip.Addr) (Session, error) {
	a, _, err := d.resume(ctx, waiting, true)
	if err != nil {
		return Session{}, err
	}
	refund, err := d.takeGuess(ctx, a.Name, from)
	if err != nil {
		return Session{}, err
	}
	step, found := matchStep(a.TOTPSecret, code, d.clock.Now())
	if !found || !d.unsaved.spendStep(a, step) {
		d.logger.Warn("wrong authenticator code", "user", a.Name, "address", from)
		return Session{}, ErrCodeWrong
	}
	refund()
	if err := d.endSession(ctx, waiting, true); err != nil {
		return Session{}, err
	}
	return d.open(ctx, a, "totp", func(stored *account) error {
		if step <= stored.TOTPStep { // Another instance took the same code.
			return ErrCodeWrong
		}
		stored.TOTPStep = step
		return nil
	})
}
