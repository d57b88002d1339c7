// Package poll reads a signal from its URL.
//
// Invariants:
//   - A poll is one GET, bounded in time and size. It follows no redirect and uses no proxy.
//   - A reading is a finite number. Anything else is a fault, and never a zero.
package poll

import (
	"context"
	"io"
	"math"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	timeout        = 5 * time.Second
	maxAnswerBytes = 1 << 20
)

// Poller is safe for concurrent use, and keeps no connection between polls.
type Poller struct{ client *http.Client }

// New returns a poller.
func New() *Poller {
	return &Poller{&http.Client{
		Timeout:       timeout,
		Transport:     &http.Transport{DisableKeepAlives: true, MaxResponseHeaderBytes: maxAnswerBytes},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Read polls a signal once.
func (p *Poller) Read(ctx context.Context, signal policyrecord.Signal) (float64, pressure.Fault) {
	address, err := policyrecord.FillSecrets(signal.URL, os.Getenv)
	if err != nil {
		return 0, pressure.FaultUnreachable
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, pressure.FaultUnreachable
	}
	request.Header.Set("Accept", "application/json")
	response, err := p.client.Do(request)
	if err != nil {
		return 0, pressure.FaultUnreachable
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return 0, pressure.FaultStatus
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswerBytes))
	if err != nil {
		return 0, pressure.FaultTooLarge
	}
	return numberAt(string(body), signal.Path)
}

// numberAt also takes a number in quotes, which is how Prometheus gives one.
func numberAt(answer, path string) (float64, pressure.Fault) {
	found := gjson.Parse(answer)
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		found = found.Get(gjson.Escape(name))
	}
	text := found.Raw
	if found.Type == gjson.String {
		text = found.Str
	} else if path == "" {
		text = answer
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, pressure.FaultNoNumber
	}
	return value, ""
}
