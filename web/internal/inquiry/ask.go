package inquiry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	// timeout is real time, since it measures a real connection.
	timeout        = 10 * time.Second
	maxAnswerBytes = 64 << 10
)

// dotSegment finds what a server that unescapes a path before it routes would take for a step.
var dotSegment = regexp.MustCompile(`(^|[/\\])\.\.?($|[/\\;])`)

// address fills a status URL's placeholders, escaped so that they read the same in a path and a query.
func address(template string, o ledger.Operation) (string, error) {
	path, _, _ := strings.Cut(template, "?")
	for placeholder, value := range map[string]string{"{operation}": o.ID, "{tenant}": cmp.Or(o.Tenant, policyrecord.NoTenant)} {
		if strings.Contains(path, placeholder) && dotSegment.MatchString(value) {
			return "", errors.New("an id with . or .. between slashes could name another resource: put " + placeholder + " in the URL's query")
		}
		template = strings.ReplaceAll(template, placeholder, strings.ReplaceAll(url.QueryEscape(value), "+", "%20"))
	}
	return policyrecord.FillSecrets(template, os.Getenv) // An escaped id cannot name one.
}

// ask returns Settled or Released only for a clear answer, and no state for any other.
func (c *class) ask(ctx context.Context, o ledger.Operation) (ledger.State, policyrecord.Money, error) {
	target, err := address(c.url, o)
	if err != nil {
		return "", 0, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil {
		return "", 0, errors.Unwrap(err)
	}
	request.Header = http.Header{
		"Accept": {"application/json"}, "Cache-Control": {"no-cache"}, "User-Agent": {"Falaj"},
		"Falaj-Operation-Id": {o.ID}, "Falaj-Class": {o.Class},
	}
	if o.Tenant != "" {
		request.Header.Set("Falaj-Tenant", o.Tenant)
	}
	response, err := c.client.Do(request)
	if err != nil {
		return "", 0, errors.Unwrap(err) // The wrapper quotes the URL, which may hold a token.
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return "", 0, fmt.Errorf("it answered %d, and only a 200 counts", response.StatusCode)
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswerBytes))
	if err != nil {
		return "", 0, fmt.Errorf("its answer was cut short, or is over %d KiB", maxAnswerBytes>>10)
	}
	return read(body, o.Currency)
}

func read(body []byte, currency string) (ledger.State, policyrecord.Money, error) {
	var answer struct {
		State, Currency string
		Cost            json.Number
	}
	if json.Unmarshal(body, &answer) != nil {
		return "", 0, errors.New("its answer is not a JSON object with a state, and a cost as a decimal number")
	}
	cost, costErr := policyrecord.ParseMoney(answer.Cost.String())
	switch state := ledger.State(strings.ToLower(answer.State)); {
	case state == "running":
		return "", 0, nil
	case state == ledger.Released && (answer.Cost == "" || costErr == nil && cost == 0):
		return state, 0, nil
	case state == ledger.Released:
		return "", 0, errors.New("its answer says released, and yet gives a cost")
	case state != ledger.Settled:
		return "", 0, errors.New("its answer's state is not settled, released or running")
	case costErr != nil:
		return "", 0, fmt.Errorf("its answer's cost is missing, or %w", costErr)
	case answer.Currency != "" && currency != "" && !strings.EqualFold(answer.Currency, currency):
		return "", 0, fmt.Errorf("its answer's currency is not %s", currency)
	}
	return ledger.Settled, cost, nil
}
