package send

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/enforce/delivery"
)

const (
	// timeout bounds a whole attempt. It is real time.
	timeout        = 15 * time.Second
	maxDetailBytes = 200
)

// Sender is safe for concurrent use.
type Sender struct {
	// mail is nil if there is no server for it.
	mail *mailServer
	// roots are the system's if nil.
	roots *x509.CertPool

	mu sync.Mutex
	// transport's connections were all made under allowed.
	transport *http.Transport
	allowed   []netip.Prefix
}

// New takes the mail server's URL, or nothing if no mail is to be sent.
func New(smtpURL string) (s *Sender, err error) {
	if s = new(Sender); smtpURL != "" {
		s.mail, err = parseMailServer(smtpURL)
	}
	return s, err
}

// Send makes one attempt.
func (s *Sender) Send(ctx context.Context, attempt delivery.Attempt) delivery.Outcome {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if mailbox, isMail := strings.CutPrefix(attempt.URL, delivery.MailScheme); isMail {
		return s.sendMail(ctx, mailbox, attempt)
	}
	return s.post(ctx, attempt)
}

// Close drops the connections that are kept for reuse.
func (s *Sender) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.transport != nil {
		s.transport.CloseIdleConnections()
	}
}

// unanswered is the outcome of an attempt that ended in an error.
func unanswered(ctx context.Context, err error) delivery.Outcome {
	if refused, ok := errors.AsType[*notAllowedError](err); ok {
		return delivery.Outcome{Cause: delivery.NotAllowed, Detail: refused.address.String()}
	}
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	network, isNetwork := errors.AsType[net.Error](err)
	outcome := delivery.Outcome{Cause: delivery.Unreachable, Detail: detailOf(err)}
	switch {
	case unresolved:
		outcome.Cause = delivery.Unresolved
	case untrusted:
		outcome.Cause = delivery.Untrusted
	case ctx.Err() != nil || isNetwork && network.Timeout():
		return delivery.Outcome{Cause: delivery.TimedOut}
	}
	return outcome
}

func detailOf(err error) string {
	text := err.Error()
	return strings.ToValidUTF8(text[:min(len(text), maxDetailBytes)], "")
}
