package explain

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// maxQuestionBytes is room for a whole pasted response. A longer text is refused.
const maxQuestionBytes = 64 << 10

// Question is what someone asked, as it was understood.
type Question struct {
	// Text and At ask the same question again, on any day, and hold no secret. If Read failed they
	// are what was typed, unless that may be a secret, and belong in a form but not in a URL.
	Text, At string
	// HeldSecret says that what was typed must not be shown.
	HeldSecret bool

	requestID string
	// subjects has more than one if the text could mean several; more says that it has not all.
	subjects []Subject
	more     bool
	// span is zero for "lately".
	span history.Range
	// now is in the deployment's zone.
	now time.Time
}

// Read understands a text, which is a request id or a subject with an optional time after it, and
// a time given apart, which the text's own overrules. Its error is a locales.TimeError, a
// records.Error, or a fault.
func Read(ctx context.Context, n *node.Node, text, at string) (Question, error) {
	q := Question{now: n.Clock.Now().In(n.Gate.Live().Policy.Deployment.Zone)}
	if len(text)+len(at) > maxQuestionBytes {
		return q, records.Invalid("explain_too_long", nil)
	}
	text, at = locales.Typed(text), locales.Typed(at)
	subject, inText := splitSubject(n, text, q.now)
	keyID, err := keyOfSecret(ctx, n, text)
	if err != nil {
		return q, err
	}
	keyAsTime, err := keyOfSecret(ctx, n, at)
	if err != nil {
		return q, err
	}
	q.Text, q.At = text, at
	owner, _, narrowed := strings.Cut(subject, "/")
	narrowed = narrowed && n.Tenants.Tenant(owner) != nil
	if keyID != "" || mayHoldSecret(text) {
		q.Text, q.At, q.HeldSecret = keyID, cmp.Or(inText, at), true
	}
	if _, err := readPeriod(q.At, q.now); err != nil && (mayHoldSecret(q.At) || keyAsTime != "") {
		q.At, q.HeldSecret = "", true
	}
	if id := requestIDIn(text); id != "" && n.Tenants.Tenant(subject) == nil {
		q.Text, q.At, q.requestID = id, "", id
		if narrowed {
			return q, checkOwner(ctx, n, owner, id)
		}
		return q, nil
	}

	// A day in one box and a time in the other are one moment.
	asked, err := readPeriod(strings.TrimSpace(inText+" "+at), q.now)
	if err != nil {
		asked, err = readPeriod(cmp.Or(inText, at), q.now)
	}
	if err != nil {
		return q, err
	}
	if keyID != "" && narrowed {
		keyID = owner + "/" + keyID
	}
	q.span = asked.span
	if err := q.findSubjects(ctx, n, cmp.Or(keyID, subject)); err != nil {
		return q, err
	}
	q.Text, q.At = subject, asked.text
	if len(q.subjects) == 1 {
		q.Text = q.subjects[0].Query()
	}
	return q, nil
}

// checkOwner refuses a request that is on record as another tenant's.
func checkOwner(ctx context.Context, n *node.Node, owner, id string) error {
	request, err := n.History.Request(ctx, id)
	if request.Episode != nil && request.Episode.Tenant != owner && request.Episode.Tenant != "" {
		return errOtherTenant()
	}
	return requestError(err)
}

// ReadRequestID is Read for a text that can only be a request id.
func ReadRequestID(n *node.Node, text string) Question {
	id := cmp.Or(requestIDIn(text), "req_")
	return Question{Text: id, requestID: id, now: n.Clock.Now().In(n.Gate.Live().Policy.Deployment.Zone)}
}

var (
	wholeRequestID = regexp.MustCompile(`req_[a-z0-9]{56}`)
	partRequestID  = regexp.MustCompile(`\breq_[a-z0-9]{8,}`)
)

// requestIDIn finds an id in a header, a body or a sentence, even one that a mail program wrapped.
// It returns a part of one too, so that the answer can say that it was cut short.
func requestIDIn(text string) string {
	text = strings.ToLower(text)
	return cmp.Or(wholeRequestID.FindString(text),
		wholeRequestID.FindString(strings.ReplaceAll(text, " ", "")), partRequestID.FindString(text))
}

// keyOfSecret returns the id of the key whose secret is in the text, alone or in a header or a
// command.
func keyOfSecret(ctx context.Context, n *node.Node, text string) (string, error) {
	for word := range strings.FieldsSeq(text) {
		bare := strings.Trim(word, "\"'`,;.()<>{}“”‘’«»،")
		afterName := strings.Trim(bare[strings.IndexAny(bare, ":=/")+1:], `"'`)
		for _, secret := range []string{word, bare, afterName} {
			if id, err := n.Tenants.KeyIDOf(ctx, secret); id != "" || err != nil {
				return id, err
			}
		}
	}
	return "", nil
}

// mayHoldSecret errs towards yes: an imported key can have any shape, and a mistyped
// one is not known to be a key.
func mayHoldSecret(text string) bool {
	const longestName = 19
	for word := range strings.FieldsSeq(text) {
		if _, err := tenant.DigestOf(word); err == nil && !strings.Contains(word, "@") &&
			(len(word) > longestName || strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsLetter)) {
			return true
		}
	}
	return strings.Contains(text, tenant.IssuedPrefix)
}

func requestError(err error) error {
	switch {
	case errors.Is(err, history.ErrMalformedID):
		return records.Invalid("request_id_malformed", nil)
	case errors.Is(err, history.ErrForeignID):
		return records.NotFound("request_id_unknown", nil)
	}
	return err
}
