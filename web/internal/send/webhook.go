package send

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/falaj-gateway/falaj/enforce/delivery"
)

const (
	// maxAnswerBytes bounds an answer's headers, and what is read of its body to reuse the connection.
	maxAnswerBytes = 64 << 10
	// bodyPatience is how long that body is waited for. The status has settled the attempt by then.
	bodyPatience = 250 * time.Millisecond
	maxIdle      = 2048
	idleFor      = 30 * time.Second
)

// transportFor speaks HTTP/1.1 only, where a connection that hangs takes one attempt with it.
func (s *Sender) transportFor(allowed []netip.Prefix) *http.Transport {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.transport != nil {
		if slices.Equal(allowed, s.allowed) {
			return s.transport
		}
		s.transport.CloseIdleConnections()
	}
	s.allowed, s.transport = allowed, &http.Transport{
		DialContext:     (&net.Dialer{Timeout: timeout, Control: guard(allowed)}).DialContext,
		TLSClientConfig: &tls.Config{RootCAs: s.roots}, TLSHandshakeTimeout: timeout,
		MaxIdleConns: maxIdle, MaxIdleConnsPerHost: maxIdle, IdleConnTimeout: idleFor,
		MaxResponseHeaderBytes: maxAnswerBytes, DisableCompression: true,
	}
	return s.transport
}

func (s *Sender) post(ctx context.Context, attempt delivery.Attempt) delivery.Outcome {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	request, err := signed(ctx, attempt)
	if err != nil {
		return unanswered(ctx, errors.New("the destination's stored URL or secret is unusable")) // err may quote either.
	}
	response, err := s.transportFor(attempt.Allowed).RoundTrip(request)
	if err != nil {
		return unanswered(ctx, err)
	}
	defer response.Body.Close()
	defer time.AfterFunc(bodyPatience, cancel).Stop()
	outcome := delivery.Outcome{Status: response.StatusCode}
	if outcome.Status >= http.StatusOK { // After a 101 the body is the connection, which no context ends.
		_, _ = io.CopyN(io.Discard, response.Body, maxAnswerBytes)
	}
	switch {
	case outcome.Status/100 == 2:
		return outcome
	case outcome.Status/100 == 3:
		outcome.Cause = delivery.Redirected
	case outcome.Status == http.StatusGone:
		outcome.Cause = delivery.Gone
	default:
		outcome.Cause = delivery.Refused
	}
	outcome.RetryAfter = retryAfter(response.Header, attempt.Time)
	return outcome
}

func signed(ctx context.Context, attempt delivery.Attempt) (*http.Request, error) {
	signatures := make([]string, len(attempt.Secrets))
	for i, secret := range attempt.Secrets {
		signer, err := webhooks.NewWebhook(secret)
		if err != nil {
			return nil, err
		}
		if signatures[i], err = signer.Sign(attempt.ID, attempt.Time, attempt.Payload); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, attempt.URL, bytes.NewReader(attempt.Payload))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", cmp.Or(attempt.ContentType, "application/json"))
	request.Header.Set("User-Agent", "Falaj")
	request.Header.Set(webhooks.HeaderWebhookID, attempt.ID)
	request.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(attempt.Time.Unix(), 10))
	request.Header.Set(webhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	return request, nil
}

// retryAfter reads seconds or a date. A date is measured by the destination's own clock, if the
// answer shows it.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if theirs, err := http.ParseTime(header.Get("Date")); err == nil {
		now = theirs
	}
	return max(0, until.Sub(now))
}
