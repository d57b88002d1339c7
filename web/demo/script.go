package demo

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// call is one request of the script.
type call struct {
	caller
	at                 time.Time
	method, path, body string
}

func (c call) request(ctx context.Context, gateway string) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, c.method, gateway+c.path, strings.NewReader(c.body))
	if err != nil {
		return nil, err
	}
	request.Header["X-Forwarded-For"] = []string{c.address.String()}
	if c.header != "" {
		request.Header[c.header] = []string{c.credential}
	}
	if c.body != "" {
		request.Header["Content-Type"] = []string{"application/json"}
	}
	if c.path == smsPath {
		request.Header["Idempotency-Key"] = []string{"order-" + strconv.FormatInt(max(0, c.at.UnixMilli()), 36)}
	}
	return request, nil
}

func batchOf(records int) string { return `{"items": [{}` + strings.Repeat(", {}", records-1) + "]}" }

// burst is a tenant's habit of sending too much at once.
type burst struct {
	tenant, method, path, body string
	// It lasts for minutes, once in every so many.
	minutes, every int64
	// calls are spread over that many seconds of each minute.
	calls, seconds int
}

func bursts() []burst {
	return []burst{
		{importer, "GET", "/v1/items/7", "", 4, 211, 190, 60},
		{importer, "POST", "/v1/items/import", batchOf(400), 1, 307, 4, 20},
		{reporter, "POST", "/v1/reports", "", 1, 47, 6, 1},
		{outgrown, "GET", "/v1/items/3", "", 2, 9, 9, 60},
		{outgrown, "GET", "/v1/items?limit=5000", "", 1, 277, 2, 60},
		{shipper, "GET", "/v1/search", "", 2, 67, 45, 60},
		{shipper, "GET", busyPath, "", 1, 173, 8, 60},
		{shipper, "POST", "/v1/items/import", batchOf(800), 1, 419, 2, 60},
		{shipper, "POST", "/graphql", `{"query": "{items(first: 20) {name price}}"}`, 1, 13, 2, 60},
		{shipper, "POST", "/graphql", `{"query": "{items(first: 500) {reviews(first: 500) {text}}}"}`, 1, 383, 2, 60},
		{outgrown, "POST", smsPath, messageTo(toAnyone), 1, 149, 3, 60},
		{reporter, "POST", smsPath, messageTo(toAnyone), 1, 113, 3, 60},
		{overQuota, "POST", smsPath, messageTo(toAnyone), 1, 241, 2, 60},
		{shipper, "POST", smsPath, messageTo(toAbroad), 1, 503, 2, 60},
		{importer, "POST", chatPath, chatRequest, 1, 157, 2, 60},
		{tester, "POST", smsPath, messageTo(toAnyone), 1, 1201, 2, 60},
		{tester, "GET", "/v1/items/1", "", 1, 331, 24, 10},
		{visitor, "GET", "/v1/items/2", "", 1, 61, 3, 60},
		{stranger, "POST", "/login/otp", `{"phone": "050 000 0000"}`, 2, 359, 4, 60},
		{stranger, "GET", "/v1/items", "", 1, 131, 6, 60},
	}
}

// minute returns the calls of the minute that begins at start, in order. The same minute always
// has the same calls, whether it is played as the past or live.
func (c *cast) minute(start time.Time) (calls []call) {
	number := start.Unix() / 60
	random := rand.New(rand.NewPCG(uint64(number), 0))
	add := func(by caller, method, path, body string, seconds int) {
		calls = append(calls, call{by, start.Add(time.Duration(random.Int64N(int64(seconds) * int64(time.Second)))), method, path, body})
	}
	// Ordinary traffic peaks at one in the afternoon in Riyadh, and favours the first tenants.
	daylight := (1 + math.Cos(2*math.Pi*float64((number-10*60)%(24*60))/(24*60))) / 2
	for range 4 + int(14*daylight) + random.IntN(4) {
		callers := c.callers[c.ids[min(random.IntN(len(c.ids)), random.IntN(len(c.ids)))]]
		method, path := ordinaryRequest(random)
		add(callers[random.IntN(len(callers))], method, path, "", 60)
	}
	for _, b := range bursts() {
		if number%b.every < b.minutes {
			for range b.calls*3/4 + random.IntN(b.calls/2) {
				add(c.callers[b.tenant][0], b.method, b.path, b.body, b.seconds)
			}
		}
	}
	inOrder(calls)
	return calls
}

func inOrder(calls []call) {
	slices.SortFunc(calls, func(a, b call) int { return cmp.Compare(a.at.UnixNano(), b.at.UnixNano()) })
}

// opening returns a few calls of each quick kind, so that the screens which show only this run's
// traffic do not start empty.
func (c *cast) opening() (calls []call) {
	random := rand.New(rand.NewPCG(0, 0))
	for i := range 90 {
		if method, path := ordinaryRequest(random); path != "/v1/reports" {
			callers := c.callers[c.ids[i%len(c.ids)]]
			calls = append(calls, call{caller: callers[i%len(callers)], method: method, path: path})
		}
	}
	for _, b := range bursts() {
		if b.path != "/v1/reports" {
			calls = append(calls, call{caller: c.callers[b.tenant][0], method: b.method, path: b.path, body: b.body})
		}
	}
	return calls
}

func ordinaryRequest(random *rand.Rand) (method, path string) {
	id := 1 + random.IntN(500)
	switch share := random.IntN(100); {
	case share < 60:
		return "GET", fmt.Sprint("/v1/items/", id)
	case share < 72:
		return "GET", "/v1/items"
	case share < 84:
		return "GET", "/v1/search"
	case share < 95:
		return "PUT", fmt.Sprint("/v1/items/", id)
	case share < 99:
		return "GET", fmt.Sprint("/v1/invoices/", id)
	}
	return "POST", "/v1/reports"
}
