package inspect

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/cost"
	"github.com/falaj-gateway/falaj/web/internal/graphql"
)

// subject is a class that a body is read for.
type subject struct {
	*tally
	finding   *enforce.Finding
	mostBytes int64
	// reading is nil unless the current pass looks into the body for this class.
	reading *reading
}

// upload is the inspection of one body. A plain one is read as it arrives, so that it is refused at
// the byte that breaks a bound. A compressed or GraphQL one is read once it is whole, so that a slow
// caller ties up nothing but its own share of the room.
type upload struct {
	request     *http.Request
	contentType string
	encodings   []string
	subjects    []*subject
	body        *heldBody
	// fingerprint is nil for a request with no Idempotency-Key. It is given the body once, decompressed.
	fingerprint *fingerprint
}

func isGraphQL(s *subject) bool { return s.class.Bounds.GraphQL != nil }

// inspect returns errCrowded, or the error with which the body failed to arrive.
func (u *upload) inspect(ctx context.Context) error {
	compressed, hasGraphQL := len(u.encodings) > 0, slices.ContainsFunc(u.subjects, isGraphQL)
	if !compressed {
		u.startReadings()
	}
	for {
		chunk, err := u.body.fill()
		if !compressed && u.fingerprint != nil {
			u.fingerprint.write(chunk)
		}
		switch {
		case !u.take(chunk, u.body.size):
			return nil
		case err == nil:
			continue
		case !errors.Is(err, io.EOF):
			return err
		}
		break
	}
	u.endReadings()
	switch {
	case !compressed && !hasGraphQL || u.isDecided():
	case u.body.size == 0 || !compressed && u.body.size < chunkBytes:
		u.readWhole(hasGraphQL)
	case !u.body.inspector.turns.run(ctx, u.body.owner, func() { u.readWhole(hasGraphQL) }):
		return errCrowded
	}
	return nil
}

// takeFingerprint is for a class that keeps the request's key. One in observe mode goes on to be an
// operation whatever bound it breaks, so a subject with no bounds reads on in its place.
func (u *upload) takeFingerprint(class *policyrecord.Class) {
	u.fingerprint = newFingerprint(u.request)
	u.fingerprint.ignore(boundaryOf(u.contentType))
	if class.Mode == policyrecord.Observe {
		u.subjects = append(u.subjects, &subject{
			tally:   newTally(&policyrecord.Class{Mode: policyrecord.Observe}),
			finding: new(enforce.Finding), mostBytes: max(mostBodyBytes(class), DefaultBodyBytes),
		})
	}
}

func (u *upload) startReadings() {
	for _, s := range u.subjects {
		if s.hasParameters() || s.hasFiles() || pricesTokens(s.class) {
			s.reading = newReading(s.tally, u.contentType)
		}
		if pricesTokens(s.class) && !s.undecoded {
			s.reading.estimator = cost.NewEstimator(s.class.Spend, u.request.URL)
		}
	}
}

func (u *upload) endReadings() {
	for _, s := range u.subjects {
		if s.reading != nil && !s.failed() {
			s.reading.end()
		}
		s.reading = nil
	}
}

// take is given the next chunk and the body's size so far. It reports whether to go on.
func (u *upload) take(chunk []byte, size int64) bool {
	for _, s := range u.subjects {
		if s.check(policyrecord.BoundBody, &s.mostBytes, size); s.reading != nil && !s.failed() {
			s.reading.scan(chunk)
		}
	}
	return !u.isDecided()
}

// isDecided says whether the request will be refused, or no class has more to learn.
func (u *upload) isDecided() bool {
	decided := true
	for _, s := range u.subjects {
		if s.failed() && s.class.Mode != policyrecord.Observe {
			return true
		}
		decided = decided && s.failed()
	}
	return decided
}

func (u *upload) readWhole(hasGraphQL bool) {
	encodings := u.encodings
	if u.body.size == 0 {
		encodings = nil
	}
	if len(encodings) > 0 {
		u.readUndecoded()
		u.startReadings()
	}
	var mostBytes int64
	for _, s := range u.subjects {
		mostBytes = max(mostBytes, s.mostBytes)
	}
	var document *graphQLDocument
	if hasGraphQL {
		document = u.newGraphQLDocument()
	}
	err := decode(io.NewSectionReader(heldBytes{u.body}, 0, u.body.size), encodings, mostBytes, func(chunk []byte, size int64) bool {
		if document != nil {
			document.scan(chunk)
		}
		if len(encodings) > 0 && u.fingerprint != nil {
			u.fingerprint.write(chunk)
		}
		return u.take(chunk, size)
	})
	if u.isDecided() {
		return
	}
	if err != nil {
		for _, s := range u.subjects {
			if errors.Is(err, errTooLarge) {
				s.exceed(policyrecord.BoundBody, s.mostBytes, mostBytes+1)
			}
			s.giveUp()
		}
		return
	}
	u.endReadings()
	if document != nil {
		document.measure(u)
	}
}

// readUndecoded reads a compressed form as it was sent. PHP, Rails and Django pay no heed to
// Content-Encoding, and would find fields in a gzip comment. GraphQL has no second reading.
func (u *upload) readUndecoded() {
	if declared := formatsOf([]string{u.contentType}); !declared.form && !declared.multipart {
		return
	}
	var start [8]byte
	n, _ := heldBytes{u.body}.ReadAt(start[:], 0)
	size := max(0, u.body.size-checksumBytes(u.encodings[len(u.encodings)-1], start[:n]))
	for _, s := range u.subjects {
		s.unreadable, s.undecoded = s.unreadable || isGraphQL(s), true
	}
	u.startReadings()
	_ = decode(io.NewSectionReader(heldBytes{u.body}, 0, size), nil, 0, u.take) // The decoding meets any fault again.
	u.endReadings()
	for _, s := range u.subjects {
		s.undecoded = false
	}
}

// graphQLDocument collects a GraphQL request: the body, or the operations part of an upload.
type graphQLDocument struct {
	text  []byte
	parts *multipartReader
}

func (u *upload) newGraphQLDocument() *graphQLDocument {
	d := new(graphQLDocument)
	if formatsOf([]string{u.contentType}).multipart {
		d.parts = newMultipartReader(newTally(new(policyrecord.Class)), boundaryOf(u.contentType))
		d.parts.keepsOperations = true
	}
	return d
}

func (d *graphQLDocument) scan(chunk []byte) {
	if d.parts != nil {
		d.parts.scan(chunk)
	} else if len(d.text) <= graphql.MaxBytes {
		d.text = append(d.text, chunk...)
	}
}

func (d *graphQLDocument) measure(u *upload) {
	contentType, unreadable := u.contentType, false
	if d.parts != nil {
		d.parts.finish()
		contentType, d.text = "application/json", d.parts.operations
		unreadable = d.parts.tally.unreadable || d.parts.guessed || !d.parts.hasOperations
	}
	for _, s := range u.subjects {
		if isGraphQL(s) {
			s.unreadable = s.unreadable || unreadable
			measure(s.tally, u.request, contentType, d.text)
		}
	}
}
