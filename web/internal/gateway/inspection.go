package gateway

import (
	"io"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// inspect looks inside the request, as far as its classes ask. A body is read only for a request
// that would otherwise be admitted; for any other, the refusal is decided and it returns false.
func (x *exchange) inspect(live *enforce.Version) (undecided bool) {
	g, r, asked := x.gateway, x.request, &x.asked
	matches, _ := live.Classify(asked.Target, x.matches[:0]) // The gate refuses what cannot be classified.
	var classes []*policyrecord.Class
	var needsBody bool
	asked.Findings = x.findings[:0]
	for _, match := range matches {
		if class := match.Class(); class.Inspects() {
			finding, needs := g.inspector.Head(r, class)
			asked.Findings, classes, needsBody = append(asked.Findings, finding), append(classes, class), needsBody || needs
		}
	}
	x.readKey(classes)
	if !needsBody {
		return true
	}
	asked.Foresee = true
	x.decide()
	if asked.Foresee = false; x.decision.Reason != enforce.Admitted {
		return false
	}

	body := &patientBody{ReadCloser: r.Body, exchange: x}
	r.Body = body
	x.releaseBody = g.inspector.Body(r.Context(), r, asked.Owner(), classes, asked.Findings)
	body.exchange = nil
	x.limitReading(time.Time{})
	delete(r.Header, "Expect") // Reading has answered it.
	x.arrived = g.clock.Now()
	x.refreshCaller()
	return true
}

// patientBody waits for a slow upload for as long as it makes progress, while it has an exchange.
type patientBody struct {
	io.ReadCloser
	exchange *exchange
	extended time.Time
}

func (b *patientBody) Read(into []byte) (int, error) {
	if b.exchange != nil {
		if now := time.Now(); now.Sub(b.extended) > time.Second {
			b.extended = now
			b.exchange.limitReading(now.Add(peekTimeout))
		}
		return b.exchange.noteEnd(b.ReadCloser.Read(into))
	}
	return b.ReadCloser.Read(into)
}
